"""Runs the targets of fuzz/ under libFuzzer, ASan and UBSan, from valid inputs and a fixed seed.

TACIT_FUZZ_SECONDS=600 runs each for that long instead, from a random seed.
"""

import hashlib
import os
import re
import subprocess
from functools import cache

import pytest

from tests.code.harness.build import LIBRARY, ROOT, compiled, need, run
from tests.code.harness.sources import packaged

pytestmark = pytest.mark.slow

FUZZ = ROOT / "tests" / "code" / "fuzz"
CLANG = "clang -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all"
COPIES = ("-DTACIT_PREFIX=default_", "-DTACIT_PREFIX=portable_ -DTACIT_FORCE_PORTABLE")


def usual(*buffers):
    """Buffers of the lengths that the target expects: see fuzz.h."""
    return b"".join(b"\0" + buffer for buffer in buffers)


def length(n):
    return b"\xff" + n.to_bytes(2, "little")


@cache
def vector(level):
    return packaged(f"asymmetric/MLKEM/kat_MLKEM_{level}.rsp")[0]


def kem_seeds():
    for number, level in enumerate((512, 768, 1024)):
        case = vector(level)
        pk, sk = case["pk"], case["sk"]
        # No mutation would find this: a key that passes the hash check, with nothing in range.
        wild = b"\xff" * len(pk)
        unreduced = wild[32:] + wild + hashlib.sha3_256(wild).digest() + case["z"]
        for kyber, key in ((0, sk), (1, sk), (0, unreduced)):
            rest = usual(pk, key, case["ct"], case["d"] + case["z"], case["msg"])
            yield bytes([number, kyber]) + rest


def groups_seeds():
    for group, level, point, ecdh in (
        (0x0200, 512, 0, 0),
        (0x0201, 768, 0, 0),
        (0x0202, 1024, 0, 0),
        (0x11EB, 768, 65, 32),
        (0x11EC, 768, 32, 32),
        (0x11ED, 1024, 97, 48),
    ):
        case, curve = vector(level), b"\4" * point
        shares = [k + curve if group == 0x11EC else curve + k for k in (case["pk"], case["ct"])]
        rest = usual(*shares, curve, b"\1" * ecdh, case["d"] + case["z"])
        yield group.to_bytes(2, "little") + rest + bytes(4)


def hashes_seeds():
    for number, n in enumerate((32, 48)):
        yield bytes([number, 0, 0]) + usual(bytes(n), b"finished", bytes(n))
        longest = length(249) + b"l" * 249 + length(255) + b"c" * 255
        yield bytes([number, 0]) + length(255 * n) + usual(b"s" * n) + longest


HANDSHAKES = (
    "tls13_ start handshake master application resumption",
    "tls13_ start_psk external_binder resumption_binder early psk_handshake master application",
    " tls13_start tls13_handshake semistatic_verify semistatic_mixed_master tls13_application",
    "kemtls_ start handshake authenticate master client_finished client_application"
    " server_finished server_application",
    "kemtls_ start handshake authenticate mutual_master",
    "pdk_ start early handshake master server_finished server_application client_finished"
    " client_application",
    "pdk_ start handshake mutual_master",
    "optls_ start static early handshake master server_finished client_finished application",
)


def steps():
    return re.findall(
        r"^  (?:STEP|LAST)\(([a-z]\w+)", (FUZZ / "schedules.c").read_text(), re.MULTILINE
    )


def schedules_seeds():
    for number, n in enumerate((32, 48)):
        for handshake in HANDSHAKES:
            prefix, *names = handshake.split(" ")
            calls = (bytes([steps().index(prefix + name), 0, 0, 0]) for name in names)
            yield bytes([number]) + b"".join(call + usual(b"ikm.", bytes(n)) for call in calls)


# Each target's seeds, its number of runs, and the report of its fault in faults.c.
TARGETS = {
    "kem": (kem_seeds, 3_000, "violated: paths_agree"),
    "groups": (groups_seeds, 3_000, "violated: status == TACIT_OK || is_zero"),
    "hashes": (hashes_seeds, 8_000, "out of bounds"),
    "schedules": (schedules_seeds, 20_000, "violated: memcmp(&schedule, &before"),
}


def fuzzer(target, folder, *extra):
    """A program, and a folder of its seeds."""
    traced = [need("clang"), *CLANG.split()[1:], "-Wall", "-Werror", f"-I{LIBRARY}"]
    objects = []
    for number, copy in enumerate(COPIES):
        # Tracing each comparison in the arithmetic would cost much and guide nothing.
        flags = f"{copy} -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp -c"
        objects += [compiled(f"{CLANG} {flags}", LIBRARY / "tacit.c"), folder / f"{number}.o"]
        source = FUZZ / f"{target}.c"
        run(*traced, *copy.split(), "-fsanitize=fuzzer-no-link", "-c", source, "-o", objects[-1])
    run(*traced, "-fsanitize=fuzzer", FUZZ / "driver.c", *extra, *objects, "-o", folder / target)
    (folder / "corpus").mkdir()
    for number, seed in enumerate(TARGETS[target][0]()):
        (folder / "corpus" / str(number)).write_bytes(seed)
    return folder / target


def fuzz(program, *options):
    command = [program, "-max_len=8000", "-reload=0", *options, "corpus"]
    return subprocess.run(command, cwd=program.parent, capture_output=True, text=True)


@pytest.mark.parametrize("target", TARGETS)
def test_the_fuzzer_finds_nothing(target, tmp_path):
    if seconds := os.environ.get("TACIT_FUZZ_SECONDS"):
        options = [f"-max_total_time={seconds}"]
    else:
        options = ["-seed=1", f"-runs={TARGETS[target][1]}"]
    done = fuzz(fuzzer(target, tmp_path), "-timeout=60", *options)
    assert done.returncode == 0, f"The input is in {tmp_path}.\n{done.stderr[-6000:]}"
    assert "NEW " in done.stderr


@pytest.mark.parametrize("target", TARGETS)
def test_the_fuzzer_finds_a_planted_fault(target, tmp_path):
    faulty = re.findall(r"^FAULTY\((\w+)", (FUZZ / "faults.c").read_text(), re.MULTILINE)
    wraps = [f"-Wl,--wrap=portable_{name}" for name in faulty]
    program = fuzzer(target, tmp_path, FUZZ / "faults.c", *wraps)
    assert fuzz(program, "-runs=0").returncode == 0
    assert TARGETS[target][2] in fuzz(program, "-seed=1", "-runs=200000").stderr


def test_the_sequences_have_every_call_on_a_schedule():
    declared = re.findall(r"tacit_(\w+)\(tacit_schedule \*", (LIBRARY / "tacit.h").read_text())
    assert sorted(steps()) == sorted(declared)
