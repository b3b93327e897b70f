"""No branch and no address in the binaries depends on a secret. See probes/taint.h."""

import pytest

from tests.code.harness.backends import Server
from tests.code.harness.build import NO_AVX512, ONE_SET, PORTABLE, matrix, on_x86_linux
from tests.code.harness.platforms import need_path
from tests.code.harness.script import only, script
from tests.code.harness.taint import play_tainted, under_msan

pytestmark = pytest.mark.slow

VALGRIND = "valgrind --quiet --error-exitcode=1 --exit-on-first-error=yes"
SHA_MODELS = f"-DTACIT_FORCE_SHA_NI -include sha_models.h {ONE_SET}"


def under_valgrind(command, fault=None):
    command = f"{command} -DUNDER_VALGRIND -include taint.h"
    return Server(command, under=VALGRIND, taints=True, fault=fault)


def sha_under_msan(command, fault=None):
    return under_msan(f"{command} {ONE_SET} {NO_AVX512}", fault=fault)


def hash_calls():
    return only(lambda call: call.function.is_of_a_hash)


@pytest.mark.parametrize("command", [*matrix(), *matrix(["-O2 -DTACIT_STANDARD_C"])])
def test_the_portable_code(command):
    with under_valgrind(f"{command} {PORTABLE}") as server:
        assert server.paths == ("portable", "portable")
        play_tainted(server, script())


@on_x86_linux
@pytest.mark.parametrize("command", matrix())
def test_the_avx2_code(command):
    need_path("avx2")
    with under_valgrind(command) as server:
        assert server.paths[0] == "avx2"
        play_tainted(server, script())


@on_x86_linux
@pytest.mark.parametrize("command", matrix(compilers=["clang", "clang-19"]))
def test_the_sha_ni_code_by_msan(command):
    need_path("sha-ni")
    with sha_under_msan(command) as server:
        assert server.paths[1] == "sha-ni"
        play_tainted(server, hash_calls())


@on_x86_linux
@pytest.mark.parametrize("command", matrix(compilers=["gcc"]))
def test_the_sha_ni_code_with_models(command):
    need_path("avx2")
    with under_valgrind(f"{command} {SHA_MODELS}") as server:
        assert server.paths[1] == "sha-ni"
        play_tainted(server, hash_calls())


@pytest.mark.parametrize(
    ("checker", "command", "fault", "report"),
    [
        (under_valgrind, f"gcc -O2 {PORTABLE}", "branch", "Conditional jump"),
        (under_valgrind, f"gcc -O2 {PORTABLE}", "lookup", "Use of uninitialised"),
        (under_valgrind, f"gcc -O2 {SHA_MODELS}", "branch", "Conditional jump"),
        (under_valgrind, f"gcc -O2 {SHA_MODELS}", "lookup", "Use of uninitialised"),
        (sha_under_msan, "clang -O2", "branch", "use-of-uninitialized-value"),
        (sha_under_msan, "clang -O2", "lookup", "use-of-uninitialized-value"),
    ],
)
def test_a_planted_leak_is_found(checker, command, fault, report):
    if SHA_MODELS in command:
        need_path("avx2")
    with pytest.raises(AssertionError, match=report), checker(command, fault) as server:
        server.value("tls13_traffic_update", 32, 256, bytes(32))


def test_the_declassifications_are_needed():
    """Without them the matrix's seed counts as a secret, and sampling from it as a leak."""
    command = f"gcc -O2 {PORTABLE} -DUNDER_VALGRIND"
    server = Server(command, under=VALGRIND, taints=True)
    with pytest.raises(AssertionError, match=r"Conditional jump|Use of uninit"), server:
        server.outputs("mlkem768_keypair_derand", [1184, 2400], bytes(64))
