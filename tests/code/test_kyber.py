"""Round-3 Kyber against the files of its submission."""

import hashlib
import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.code.harness.kem import (
    Kem,
    every_coefficient_is_checked,
    every_hashed_byte_is_checked,
    flipped,
)
from tests.code.harness.platforms import with_every_kem
from tests.code.harness.reference import SIZES
from tests.code.harness.sources import external, parse_fields

pytestmark = [with_every_kem, pytest.mark.parametrize("n", SIZES)]

# SHA-256 of the submission's PQCkemKAT files.
DIGESTS = {
    512: "e9c2bd37133fcb40772f81559f14b1f58dccd1c816701be9ba6214d43baf4547",
    768: "a1e122cad3c24bc51622e4c242d8b8acbcd3f618fee4220400605ca8f9ea02c2",
    1024: "89248f2f33f7f4f7051729111f3049c409a933ec904aedadf035f30fa5646cd5",
}


class Drbg:
    """The AES-256 CTR DRBG of SP 800-90A, from which NIST's generator of answers draws."""

    def __init__(self, seed):
        self.key, self.counter = bytes(32), 0
        self._update(seed)

    def _blocks(self, size):
        first = ((self.counter + 1) % 2**128).to_bytes(16)
        self.counter += size // 16
        return Cipher(algorithms.AES(self.key), modes.CTR(first)).encryptor().update(bytes(size))

    def _update(self, provided):
        state = bytes(a ^ b for a, b in zip(self._blocks(48), provided, strict=True))
        self.key, self.counter = state[:32], int.from_bytes(state[32:])

    def draw(self, size):
        output = self._blocks(size)
        self._update(bytes(48))
        return output


def known_answer(kem, seed):
    drbg = Drbg(seed)
    pk, sk = kem.keypair(drbg.draw(32) + drbg.draw(32))
    ct, ss = kem.enc(pk, drbg.draw(32))
    assert kem.dec(ct, sk) == ss
    return {"seed": seed, "pk": pk, "sk": sk, "ct": ct, "ss": ss}


def test_the_published_digest(backend, n):
    kem, seeds, lines = Kem(backend, n, "kyber"), Drbg(bytes(range(48))), [f"# Kyber{n}", ""]
    for count in range(100):
        fields = known_answer(kem, seeds.draw(48)).items()
        lines += [f"count = {count}", *(f"{k} = {v.hex().upper()}" for k, v in fields), ""]
    assert hashlib.sha256("\n".join([*lines, ""]).encode()).hexdigest() == DIGESTS[n]


def test_the_published_files(backend, n):
    cases = parse_fields(external(f"kyber-round3/PQCkemKAT_{SIZES[n].sk}.rsp").read_text())
    assert len(cases) == 100
    for count, case in enumerate(cases):
        assert {"count": count} | known_answer(Kem(backend, n, "kyber"), case["seed"]) == case


def test_implicit_rejection(backend, n):
    kem, rng = Kem(backend, n, "kyber"), random.Random(n)
    pk, sk = kem.keypair(rng.randbytes(64))
    ct, _ = kem.enc(pk, rng.randbytes(32))
    for position in (*range(0, len(ct), 13), len(ct) - 1):
        changed = flipped(ct, position, rng)
        expected = hashlib.shake_256(sk[-32:] + hashlib.sha3_256(changed).digest()).digest(32)
        assert kem.dec(changed, sk) == expected


@pytest.mark.slow
@pytest.mark.parametrize("suite", [every_coefficient_is_checked, every_hashed_byte_is_checked])
def test_keys_are_checked(backend, n, suite):
    suite(Kem(backend, n, "kyber"))
