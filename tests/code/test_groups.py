"""The shares and secrets of the ML-KEM groups, with `cryptography` as the peer and as the curve."""

import itertools
import random
import struct

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, mlkem, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.code.harness.header import MACROS, Status
from tests.code.harness.misuse import check_refusal
from tests.code.harness.platforms import NATIVE, in_every_build, on
from tests.code.harness.reference import GROUPS
from tests.code.harness.script import Author, play

CURVES = {"SecP256r1MLKEM768": ec.SECP256R1(), "SecP384r1MLKEM1024": ec.SECP384R1()}


@pytest.mark.parametrize(
    ("name", "code", "sizes"),
    [
        ("MLKEM512", 0x0200, (800, 768, 32, 0, 0)),
        ("MLKEM768", 0x0201, (1184, 1088, 32, 0, 0)),
        ("MLKEM1024", 0x0202, (1568, 1568, 32, 0, 0)),
        ("SECP256R1MLKEM768", 0x11EB, (1249, 1153, 64, 65, 32)),
        ("X25519MLKEM768", 0x11EC, (1216, 1120, 64, 32, 32)),
        ("SECP384R1MLKEM1024", 0x11ED, (1665, 1665, 80, 97, 48)),
    ],
)
def test_code_points_and_sizes(backend, name, code, sizes):
    assert MACROS[f"GROUP_{name}"] == code
    backend.do("group_get_sizes", code)
    assert struct.unpack("5N", backend.dump("group_sizes")) == sizes
    assert max(sizes[:2]) <= MACROS["GROUP_MAX_SHARE_BYTES"]
    assert sizes[2] <= MACROS["GROUP_MAX_SECRET_BYTES"]
    assert sizes[3] <= MACROS["GROUP_MAX_POINT_BYTES"]


def curve_key(name, rng):
    """A point, and the function that gives the shared secret with a peer's."""
    if name in CURVES:
        key = ec.derive_private_key(rng.getrandbits(250), CURVES[name])
        point = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        decode = ec.EllipticCurvePublicKey.from_encoded_point
        return point, lambda peer: key.exchange(ec.ECDH(), decode(key.curve, peer))
    if name.startswith("X25519"):
        key = x25519.X25519PrivateKey.from_private_bytes(rng.randbytes(32))
        decode = x25519.X25519PublicKey.from_public_bytes
        return key.public_key().public_bytes_raw(), lambda peer: key.exchange(decode(peer))
    return b"", lambda peer: b""


def curve_keys(name, rng):
    """Two keys whose shared secret begins with a zero byte, if there is a curve."""
    ours = curve_key(name, rng)
    peers = (curve_key(name, rng) for _ in itertools.count())
    return ours, next(peer for peer in peers if not any(ours[1](peer[0])[:1]))


with_a_peer = pytest.mark.parametrize("name", [name for name in GROUPS if name != "MLKEM512"])


@on(*NATIVE)
@with_a_peer
def test_as_the_client_of_another_stack(backend, name):
    group, rng = GROUPS[name], random.Random(name)
    (point, exchange), (peer_point, peer_exchange) = curve_keys(name, rng)
    size, _, secret_size = group.lengths
    hello = backend.value("group_client_share", size, group.code, point, rng.randbytes(64))

    pk, seen = group.split(hello)
    ss, ct = getattr(mlkem, f"MLKEM{group.n}PublicKey").from_public_bytes(pk).encapsulate()
    reply, expected = group.join(ct, peer_point), group.join(ss, peer_exchange(seen))

    ecdh = exchange(backend.value("group_server_point", group.point, group.code, reply))
    assert backend.value("group_client_secret", secret_size, group.code, reply, ecdh) == expected


@on(*NATIVE)
@with_a_peer
def test_as_the_server_of_another_stack(backend, name):
    group, rng = GROUPS[name], random.Random(name)
    (point, exchange), (peer_point, peer_exchange) = curve_keys(name, rng)
    key = getattr(mlkem, f"MLKEM{group.n}PrivateKey").from_seed_bytes(rng.randbytes(64))
    hello = group.join(key.public_key().public_bytes_raw(), peer_point)

    ecdh = exchange(backend.value("group_client_point", group.point, group.code, hello))
    inputs = group.code, hello, point, ecdh, rng.randbytes(32)
    reply, secret = backend.outputs("group_server_share", group.lengths[1:], *inputs)

    ct, seen = group.split(reply)
    assert secret == group.join(key.decapsulate(ct), peer_exchange(seen))


def exchange_of(backend, name):
    """The calls of one good exchange, by name, after which the backend holds the client's key."""
    author = Author(name)
    author.group(GROUPS[name])
    play(backend, author.lines)
    return {call.name.removeprefix("group_"): call for call, _ in author.lines}


@in_every_build
@pytest.mark.parametrize("name", GROUPS)
def test_a_public_key_out_of_range(backend, name):
    group, call = GROUPS[name], exchange_of(backend, name)["server_share"]
    pk, point = group.split(call.values["client_share"])
    for bad in (b"\xff\xff" + pk[2:], pk[:-34] + b"\xff\xff" + pk[-32:]):
        check_refusal(backend, call.changed(client_share=group.join(bad, point)), Status.PUBLIC_KEY)


@in_every_build
@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("form", [0, 2, 3, 6])
def test_a_point_that_is_not_uncompressed(backend, name, form):
    calls = exchange_of(backend, name)
    for operation, parameter in (
        ("client_share", "point"),
        ("client_point", "client_share"),
        ("server_share", "client_share"),
        ("server_share", "point"),
        ("server_point", "server_share"),
        ("client_secret", "server_share"),
    ):
        call = calls[operation]
        changed = call.changed(**{parameter: bytes([form]) + call.values[parameter][1:]})
        check_refusal(backend, changed, Status.CURVE)


@in_every_build
@pytest.mark.parametrize("operation", ["server_share", "client_secret"])
def test_x25519_must_not_give_zero(backend, operation):
    call = exchange_of(backend, "X25519MLKEM768")[operation]
    check_refusal(backend, call.changed(ecdh=bytes(32)), Status.CURVE)
    for bit in range(256):
        ecdh = (1 << bit).to_bytes(32)
        status, *_, secret = backend.answer(call.changed(ecdh=ecdh))
        assert (status, secret[32:]) == (Status.OK, ecdh)


def test_a_key_serves_only_its_own_group(backend):
    finishes = {name: exchange_of(backend, name)["client_secret"] for name in GROUPS}
    for name, other in itertools.permutations(GROUPS, 2):
        exchange_of(backend, name)
        check_refusal(backend, finishes[other], Status.STATE)
