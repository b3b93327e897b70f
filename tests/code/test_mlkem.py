"""ML-KEM's vectors, in every parameter set and form of key, through both crates and each build."""

import pytest

from tests.code.harness.kem import KEM_SUITES, Kem, accumulated
from tests.code.harness.platforms import CRATES, NATIVE, on, with_every_kem
from tests.code.harness.reference import SIZES


@with_every_kem
@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("suite", KEM_SUITES)
def test_vectors(backend, n, suite):
    suite(Kem(backend, n))


@pytest.mark.slow
@on(*CRATES, *NATIVE)
@pytest.mark.parametrize("n", SIZES)
def test_ten_thousand_rounds(backend, n):
    accumulated(Kem(backend, n))
