"""The backends by name, and the marks that run a test on each of them."""

import platform
from functools import cache
from pathlib import Path

import pytest

from tests.code.harness.backends import Hacspec, Server
from tests.code.harness.build import PORTABLE, slow

DEFAULT = "gcc -O2"
JASMIN = f"{DEFAULT} -DTACIT_JASMIN"

# A target's triple, and its emulator.
TARGETS = {
    "aarch64": ("aarch64-linux-gnu", "qemu-aarch64"),
    "armv7": ("arm-linux-gnueabihf", "qemu-arm"),
    "s390x": ("s390x-linux-gnu", "qemu-s390x"),
}

CRATES = ("spec", "impl")
NATIVE = ("portable", "accelerated", "assembly")
ELSEWHERE = (*TARGETS, "qemu64", "tcc")


@cache
def offered_paths():
    """The code that ML-KEM and SHA-256 should run on this machine, by what Linux says of it."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return "portable", "portable"
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return (
        "avx2" if {"avx2", "bmi1", "bmi2", "popcnt"} <= flags else "portable",
        "sha-ni" if {"sha_ni", "avx"} <= flags else "portable",
    )


def need_path(path):
    if path not in offered_paths():
        pytest.skip(f"this machine does not run the {path} code")


def emulated(target, level="-O2"):
    triple, emulator = TARGETS[target]
    return Server(f"{triple}-gcc {level} -static", under=emulator)


def start(name):
    match name:
        case "spec" | "impl":
            return Hacspec(name)
        case "portable":
            return Server(f"{DEFAULT} {PORTABLE}")
        case "accelerated" | "assembly":  # AVX2, and SHA-NI too where the processor has it
            need_path("avx2")
            return Server(JASMIN if name == "assembly" else DEFAULT)
        case "qemu64":  # x86-64 with no extension beyond SSE3
            if platform.machine() != "x86_64":
                pytest.skip("needs x86-64 Linux")
            return Server(DEFAULT, under="qemu-x86_64 -cpu qemu64")
        case "tcc":
            return Server("tcc -DTACIT_STANDARD_C")
        case _:
            return emulated(name)


def on(*names):
    """Runs a test with each of these as its `backend`."""
    cases = [slow(name) if name in ELSEWHERE else name for name in names]
    return pytest.mark.parametrize("backend", cases, indirect=True)


everywhere = on(*CRATES, *NATIVE, *ELSEWHERE)
in_every_build = on(*NATIVE, *ELSEWHERE)
