"""SHA-3, SHAKE, SHA-256, HMAC and HKDF against published vectors."""

import hashlib
import hmac
import random

import pytest

from tests.code.harness.backends import ERROR_LENGTH, OK
from tests.code.harness.sources import acvp, packaged, wycheproof

# The C exports no SHA-3 of its own: there, ML-KEM's vectors exercise it.
in_hacspec = pytest.mark.parametrize("backend", ["spec", "impl"], indirect=True)
everywhere = pytest.mark.parametrize("backend", ["spec", "impl", "portable"], indirect=True)


@in_hacspec
@pytest.mark.parametrize(("bits", "count"), [(224, 245), (256, 237), (384, 205), (512, 173)])
def test_sha3(backend, bits, count):
    cases = [
        c for kind in ("Short", "Long") for c in packaged(f"hashes/SHA3/SHA3_{bits}{kind}Msg.rsp")
    ]
    assert len(cases) == count
    for case in cases:
        assert backend.value("sha3", case["Msg"], length=bits // 8) == case["MD"]


@in_hacspec
@pytest.mark.parametrize(("bits", "count"), [(128, 1563), (256, 1619)])
def test_shake(backend, bits, count):
    kinds = ("ShortMsg", "LongMsg", "VariableOut")
    cases = [c for kind in kinds for c in packaged(f"hashes/SHAKE/SHAKE{bits}{kind}.rsp")]
    assert len(cases) == count
    for case in cases:
        expected = case["Output"]
        assert backend.value(f"shake{bits}", case["Msg"], length=len(expected)) == expected


@everywhere
def test_sha256(backend):
    cases = [c for kind in ("Short", "Long") for c in packaged(f"hashes/SHA2/SHA256{kind}Msg.rsp")]
    assert len(cases) == 129
    for case in cases:
        assert backend.value("sha256", case["Msg"]) == case["MD"]


@everywhere
def test_hmac_rfc_4231(backend):
    cases = packaged("HMAC/rfc-4231-sha256.txt")
    assert len(cases) == 6
    for case in cases:
        assert backend.value("hmac_sha256", case["Key"], case["Msg"]) == case["MD"]


@everywhere
def test_hmac_wycheproof(backend):
    cases = wycheproof("hmac_sha256")
    assert len(cases) == 174
    for case in cases:
        tag = backend.value("hmac_sha256", case["key"], case["msg"])[: case["tagSize"] // 8]
        assert (tag == case["tag"]) == (case["result"] == "valid")


@everywhere
def test_hmac_acvp(backend):
    cases = acvp("HMAC-SHA2-256-2.0")
    assert len(cases) == 150
    for case in cases:
        tag = backend.value("hmac_sha256", case["key"], case["msg"])
        assert tag[: case["macLen"] // 8] == case["mac"]


@everywhere
def test_hmac_at_every_length_around_a_block(backend):
    rng = random.Random(3)
    for length in range(200):
        key, text = rng.randbytes(length), rng.randbytes(199 - length)
        assert backend.value("hmac_sha256", key, text) == hmac.digest(key, text, hashlib.sha256)


def hkdf(backend, salt, ikm, info, length):
    prk = backend.value("hkdf_sha256_extract", salt, ikm)
    return backend.call("hkdf_sha256_expand", [length], prk, info)


@everywhere
def test_hkdf_rfc_5869(backend):
    cases = packaged("KDF/rfc-5869-HKDF-SHA256.txt") + packaged("KDF/hkdf-generated.txt")
    assert len(cases) == 4
    for case in cases:
        assert hkdf(backend, case["salt"], case["IKM"], case["info"], case["L"]) == (
            OK,
            case["OKM"],
        )


@everywhere
def test_hkdf_wycheproof(backend):
    cases = wycheproof("hkdf_sha256")
    assert [sum(c["result"] == result for c in cases) for result in ("valid", "invalid")] == [83, 3]
    for case in cases:
        refused = (ERROR_LENGTH, bytes(case["size"]))
        expected = (OK, case["okm"]) if case["result"] == "valid" else refused
        assert hkdf(backend, case["salt"], case["ikm"], case["info"], case["size"]) == expected
