"""ML-KEM's vectors through both crates, in all parameter sets, and through each path of the C."""

import pytest

from tests.code.harness.kem import KEM_SUITES, Kem, accumulated

HACSPEC = [(crate, n) for crate in ("spec", "impl") for n in (512, 768, 1024)]


@pytest.mark.parametrize(
    ("backend", "n", "suite"),
    [
        pytest.param(
            backend, n, suite, marks=pytest.mark.slow if suite is accumulated and n != 768 else ()
        )
        for backend, n in [*HACSPEC, ("portable", 768), ("avx2", 768)]
        for suite in KEM_SUITES
    ],
    indirect=["backend"],
)
def test_vectors(backend, n, suite):
    suite(Kem(backend, n))
