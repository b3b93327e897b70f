"""The functions that draw from the system's random source."""

import pytest

from tests.code.harness.kem import Kem
from tests.code.harness.platforms import in_every_build
from tests.code.harness.reference import SIZES


@in_every_build
@pytest.mark.parametrize("family", ["mlkem", "kyber"])
@pytest.mark.parametrize("n", SIZES)
def test_the_systems_random_source_gives_fresh_keys_that_work(backend, family, n):
    size, kem = SIZES[n], Kem(backend, n, family)
    pairs = [backend.outputs(f"{family}{n}_keypair", [size.pk, size.sk]) for _ in range(2)]
    (pk, sk), (other_pk, other_sk) = pairs
    assert pk != other_pk
    assert sk[-32:] != other_sk[-32:]
    capsules = [backend.outputs(f"{family}{n}_enc", [size.ct, 32], pk) for _ in range(2)]
    assert capsules[0] != capsules[1]
    for ct, ss in capsules:
        assert kem.dec(ct, sk) == ss


@in_every_build
@pytest.mark.parametrize("length", [0, 16, 256, 257, 100_000])
def test_the_systems_random_source_fills_any_length(backend, length):
    first, second = (backend.value("system_random", length) for _ in range(2))
    for end in range(length, 15, -16):
        assert first[end - 16 : end] != second[end - 16 : end]
