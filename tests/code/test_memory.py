"""What the header promises of buffers and structs, and what the sanitisers say of every call."""

import pytest

from tests.code.harness.backends import Server
from tests.code.harness.build import NO_AVX512, PORTABLE
from tests.code.harness.misuse import refuses_bad_input, works_in_place
from tests.code.harness.platforms import in_every_build
from tests.code.harness.script import check, play, script

ASAN = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
MSAN = "-O1 -fsanitize=memory"
SANITISED = {
    "gcc-asan": f"gcc {ASAN}",
    "clang-asan": f"clang {ASAN}",
    "clang-19-asan": f"clang-19 {ASAN}",
    "clang-msan": f"clang {MSAN}",
    "clang-19-msan": f"clang-19 {MSAN}",
}


@in_every_build
def test_a_secret_can_be_updated_in_place(backend):
    assert works_in_place(backend) == 714


@in_every_build
def test_a_struct_can_be_moved_and_a_const_one_is_not_written(backend):
    for call, expected in script():
        if parameter := call.function.struct:
            before = backend.dump(parameter.struct)
            backend.load(parameter.struct, before)
            check(backend, call, expected)
            assert "const" not in parameter.c_type or backend.dump(parameter.struct) == before


@pytest.mark.slow
@pytest.mark.parametrize("path", [PORTABLE, NO_AVX512, ""], ids=["portable", "avx2", "default"])
@pytest.mark.parametrize("build", SANITISED)
def test_sanitisers_find_nothing(build, path):
    with Server(f"{SANITISED[build]} {path}") as server:
        play(server)
        refuses_bad_input(server)
        works_in_place(server)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "fault", "report"),
    [
        ("gcc-asan", "read_beyond", "AddressSanitizer"),
        ("gcc-asan", "misaligned", "misaligned address"),
        ("clang-msan", "uninitialised", "an uninitialised output"),
    ],
)
def test_sanitisers_find_a_planted_fault(build, fault, report):
    command = f"{SANITISED[build]} {PORTABLE}"
    with pytest.raises(AssertionError, match=report), Server(command, fault=fault) as server:
        for _ in range(4):  # at several alignments
            server.value("tls13_traffic_update", 32, 256, bytes(32))
