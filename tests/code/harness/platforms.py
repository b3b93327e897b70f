"""The backends by name, and the marks that run a test on each of them."""

import platform
from functools import cache
from pathlib import Path

import pytest

from tests.code.harness.backends import Hacspec, Server
from tests.code.harness.build import NO_AVX512, PORTABLE, slow

DEFAULT = "gcc -O2"
JASMIN = f"{DEFAULT} -DTACIT_JASMIN"

# A target's triple, and its emulator.
TARGETS = {
    "aarch64": ("aarch64-linux-gnu", "qemu-aarch64"),
    "armv7": ("arm-linux-gnueabihf", "qemu-arm"),
    "s390x": ("s390x-linux-gnu", "qemu-s390x"),
}

CRATES = ("spec", "impl")
NATIVE = ("portable", "accelerated", "avx512", "assembly")
ELSEWHERE = (*TARGETS, "qemu64", "tcc")


# What each path needs, as Linux names it.
_AVX2 = {"avx2", "bmi1", "bmi2", "popcnt"}
_NEEDS = {
    "avx512": _AVX2 | {"avx512f", "avx512bw", "avx512vbmi", "avx512_vbmi2", "avx512_vnni"},
    "avx2": _AVX2,
    "sha-ni": {"sha_ni", "avx"},
    "portable": set(),
}


@cache
def runs(path):
    is_x86_linux = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    return _NEEDS[path] <= set(Path("/proc/cpuinfo").read_text().split() if is_x86_linux else ())


def offered_paths(command=DEFAULT):
    """The code that a build's ML-KEM and SHA-256 should run on this machine."""
    widest = () if NO_AVX512 in command or command == JASMIN else ("avx512",)
    choices = (*widest, "avx2", "portable"), ("sha-ni", "portable")
    return tuple(next(filter(runs, paths)) for paths in choices)


def need_path(path):
    if not runs(path):
        pytest.skip(f"this machine does not run the {path} code")


def emulated(target, level="-O2"):
    triple, emulator = TARGETS[target]
    return Server(f"{triple}-gcc {level} -static", under=emulator)


def start(name):
    match name:
        case "spec" | "impl" | "models":
            return Hacspec(name)
        case "portable":
            return Server(f"{DEFAULT} {PORTABLE}")
        case "accelerated" | "assembly":  # AVX2, and SHA-NI too where the processor has it
            need_path("avx2")
            return Server(JASMIN if name == "assembly" else f"{DEFAULT} {NO_AVX512}")
        case "avx512":
            need_path("avx512")
            return Server(DEFAULT)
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
with_every_kem = on(*CRATES, "models", *NATIVE, *ELSEWHERE)
in_every_build = on(*NATIVE, *ELSEWHERE)
