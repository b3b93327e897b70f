"""SHA-3, SHAKE, SHA-2, HMAC, HKDF and the running transcript hash."""

import hashlib
import hmac
import random

import pytest

from tests.code.harness.backends import Call
from tests.code.harness.header import Status
from tests.code.harness.kem import flipped
from tests.code.harness.platforms import CRATES, everywhere, in_every_build, on
from tests.code.harness.reference import HASHES
from tests.code.harness.sources import acvp, packaged, wycheproof

# The C exports no SHA-3 of its own: there, ML-KEM's vectors exercise it.
in_hacspec = on(*CRATES)
both_hashes = pytest.mark.parametrize("bits", HASHES)


@in_hacspec
@pytest.mark.parametrize(("bits", "count"), [(224, 245), (256, 237), (384, 205), (512, 173)])
def test_sha3(backend, bits, count):
    cases = [
        c for kind in ("Short", "Long") for c in packaged(f"hashes/SHA3/SHA3_{bits}{kind}Msg.rsp")
    ]
    assert len(cases) == count
    for case in cases:
        assert backend.value("sha3", bits // 8, case["Msg"]) == case["MD"]


@in_hacspec
@pytest.mark.parametrize(("bits", "count"), [(128, 1563), (256, 1619)])
def test_shake(backend, bits, count):
    kinds = ("ShortMsg", "LongMsg", "VariableOut")
    cases = [c for kind in kinds for c in packaged(f"hashes/SHAKE/SHAKE{bits}{kind}.rsp")]
    assert len(cases) == count
    for case in cases:
        expected = case["Output"]
        assert backend.value(f"shake{bits}", len(expected), case["Msg"]) == expected


@everywhere
@pytest.mark.parametrize(("bits", "count"), [(256, 129), (384, 257)])
def test_sha2(backend, bits, count):
    kinds = ("Short", "Long")
    cases = [c for kind in kinds for c in packaged(f"hashes/SHA2/SHA{bits}{kind}Msg.rsp")]
    assert len(cases) == count
    for case in cases:
        assert backend.value("digest", bits // 8, bits, case["Msg"]) == case["MD"]


def mac(backend, bits, key, text):
    return backend.value("hmac", bits // 8, bits, key, text)


@everywhere
@both_hashes
def test_hmac_rfc_4231(backend, bits):
    cases = packaged(f"HMAC/rfc-4231-sha{bits}.txt")
    assert len(cases) == 6
    for case in cases:
        assert mac(backend, bits, case["Key"], case["Msg"]) == case["MD"]


@everywhere
@both_hashes
def test_hmac_wycheproof(backend, bits):
    cases = wycheproof(f"hmac_sha{bits}")
    assert len(cases) == 174
    for case in cases:
        tag = mac(backend, bits, case["key"], case["msg"])[: case["tagSize"] // 8]
        assert (tag == case["tag"]) == (case["result"] == "valid")


@everywhere
@both_hashes
def test_hmac_acvp(backend, bits):
    cases = acvp(f"HMAC-SHA2-{bits}-2.0")
    assert len(cases) == 150
    for case in cases:
        assert mac(backend, bits, case["key"], case["msg"])[: case["macLen"] // 8] == case["mac"]


@everywhere
@both_hashes
def test_hmac_at_every_length_around_a_block(backend, bits):
    rng = random.Random(3)
    for length in range(300):
        key, text = rng.randbytes(length), rng.randbytes(299 - length)
        assert mac(backend, bits, key, text) == hmac.digest(key, text, f"sha{bits}")


def hkdf(backend, bits, salt, ikm, info, length):
    prk = backend.value("hkdf_extract", bits // 8, bits, salt, ikm)
    return backend.call("hkdf_expand", [length], bits, prk, info)


@everywhere
def test_hkdf_rfc_5869(backend):
    cases = packaged("KDF/rfc-5869-HKDF-SHA256.txt") + packaged("KDF/hkdf-generated.txt")
    assert len(cases) == 4
    for case in cases:
        answer = hkdf(backend, 256, case["salt"], case["IKM"], case["info"], case["L"])
        assert answer == (Status.OK, case["OKM"])


@everywhere
@pytest.mark.parametrize(("bits", "valid"), [(256, 83), (384, 80)])
def test_hkdf_wycheproof(backend, bits, valid):
    cases = wycheproof(f"hkdf_sha{bits}")
    assert [sum(c["result"] == r for c in cases) for r in ("valid", "invalid")] == [valid, 3]
    for case in cases:
        refused = (Status.LENGTH, bytes(case["size"]))
        expected = (Status.OK, case["okm"]) if case["result"] == "valid" else refused
        answer = hkdf(backend, bits, case["salt"], case["ikm"], case["info"], case["size"])
        assert answer == expected


@everywhere
@both_hashes
def test_a_transcript_in_pieces(backend, bits):
    """Pieces of every length up to two blocks, with the digest taken after each."""
    rng, expected = random.Random(bits), hashlib.new(f"sha{bits}")
    backend.do("transcript_start", bits)
    for length in [0, *rng.sample(range(260), 260), 5000]:
        piece = rng.randbytes(length)
        backend.do("transcript_update", piece)
        expected.update(piece)
        assert backend.value("transcript_digest", bits // 8) == expected.digest()


@in_every_build
@pytest.mark.parametrize("length", [1, 12, 32, 48, 100])
def test_every_byte_of_a_mac_is_compared(backend, length):
    rng = random.Random(length)
    call = Call("verify_mac", (), (rng.randbytes(length),) * 2)
    assert backend.answer(call) == (Status.OK,)
    for position in range(length):
        changed = call.changed(received=flipped(call.inputs[0], position, rng))
        assert backend.answer(changed) == (Status.MISMATCH,)


def test_empty_macs_do_not_match(backend):
    assert backend.call("verify_mac", [], b"", b"") == (Status.LENGTH,)
