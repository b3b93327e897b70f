"""No branch and no address in the binaries depends on a secret, by valgrind's tracking of bits."""

import pytest

from tests.code.harness.build import LIBRARY, PROBES, compiled, matrix, need
from tests.code.harness.probes import check_against_spec, planted

pytestmark = pytest.mark.slow

PORTABLE = "-DTACIT_FORCE_PORTABLE"


def under_valgrind(command, library=LIBRARY):
    valgrind = need("valgrind")
    probe = compiled(f"{command} -DTAINT", PROBES / "run.c", library=library)
    return check_against_spec(valgrind, "--quiet", "--error-exitcode=1", probe)


@pytest.mark.parametrize("command", matrix())
@pytest.mark.parametrize("backend", ["portable", "avx2"], indirect=True)
def test_nothing_leaks(backend, command):
    flag = PORTABLE if backend.path == "portable" else ""
    assert under_valgrind(f"{command} {flag}") == backend.path


@pytest.mark.parametrize(
    ("leak", "report"),
    [
        ("if (reject) { tacit_wipe_portable(); }", "Conditional jump"),
        ("reject |= ciphertext[m[0]];", "Use of uninitialised"),
    ],
)
def test_a_planted_leak_is_found(tmp_path, leak, report):
    line = "uint8_t reject = mlkem_differ_1088(ciphertext, c_again);"
    library = planted(tmp_path, "mlkem768_portable.inc", line, line + leak)
    with pytest.raises(AssertionError, match=report):
        under_valgrind(f"cc -O2 {PORTABLE}", library)
