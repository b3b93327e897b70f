"""The ephemeral key exchange. Our C does ML-KEM and joins the halves of a hybrid group."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tacit import crypto
from tacit.crypto import RandomSource
from tacit.tls.alerts import Alert, TlsError


class Group(IntEnum):
    X25519MLKEM768 = 0x11EC
    SECP256R1MLKEM768 = 0x11EB
    SECP384R1MLKEM1024 = 0x11ED
    MLKEM768 = 0x0201
    MLKEM1024 = 0x0202
    MLKEM512 = 0x0200
    X25519 = 0x001D
    SECP256R1 = 0x0017
    SECP384R1 = 0x0018

    @property
    def has_kem(self) -> bool:
        return "MLKEM" in self.name


def curve_key(curve: ec.EllipticCurve, random: RandomSource) -> ec.EllipticCurvePrivateKey:
    """With 64 more bits than the order has, the scalar's bias is negligible."""
    wide = int.from_bytes(random(curve.key_size // 8 + 8), "big")
    return ec.derive_private_key(wide % (curve.group_order - 1) + 1, curve)


def uncompressed(key: ec.EllipticCurvePublicKey) -> bytes:
    return key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


class _NoCurve:
    point = b""

    def exchange(self, point: bytes) -> bytes:
        return b""


class _X25519:
    def __init__(self, random: RandomSource) -> None:
        self._key = x25519.X25519PrivateKey.from_private_bytes(bytes(random(32)))
        self.point = self._key.public_key().public_bytes_raw()

    def exchange(self, point: bytes) -> bytes:
        """An all-zero result is a ValueError."""
        return self._key.exchange(x25519.X25519PublicKey.from_public_bytes(point))


class _NistCurve:
    def __init__(self, curve: ec.EllipticCurve, random: RandomSource) -> None:
        self._key = curve_key(curve, random)
        self.point = uncompressed(self._key.public_key())

    def exchange(self, point: bytes) -> bytes:
        if point[:1] != b"\4":
            raise ValueError("the point is not uncompressed")
        peer = ec.EllipticCurvePublicKey.from_encoded_point(self._key.curve, point)
        return self._key.exchange(ec.ECDH(), peer)


def _curve_half(group: Group, random: RandomSource) -> _NoCurve | _X25519 | _NistCurve:
    match group:
        case Group.X25519 | Group.X25519MLKEM768:
            return _X25519(random)
        case Group.SECP256R1 | Group.SECP256R1MLKEM768:
            return _NistCurve(ec.SECP256R1(), random)
        case Group.SECP384R1 | Group.SECP384R1MLKEM1024:
            return _NistCurve(ec.SECP384R1(), random)
    return _NoCurve()


@contextmanager
def checking(what: str, alert: Alert = Alert.ILLEGAL_PARAMETER) -> Iterator[None]:
    """Both libraries refuse a bad key, point or length with a ValueError."""
    try:
        yield
    except ValueError as error:
        raise TlsError(alert, f"{what} is invalid: {error}") from None


class Ephemeral:
    """The client's key. It draws the curve's secret first, and then the KEM's."""

    def __init__(self, group: Group, random: RandomSource) -> None:
        self.group = group
        self._curve = _curve_half(group, random)
        self.share = self._curve.point
        if group.has_kem:
            self.share, self._kem = crypto.Group(group).client_share(self._curve.point, random)

    def secret(self, share: bytes) -> bytes:
        """The secret with a server's share, or in a classical group with its static key."""
        if not self.group.has_kem:
            return self._curve.exchange(share)
        point = crypto.Group(self.group).server_point(share)
        return self._kem.client_secret(share, self._curve.exchange(point))


def respond(group: Group, share: bytes, random: RandomSource) -> tuple[bytes, bytes]:
    """The server's share and the secret."""
    curve = _curve_half(group, random)
    if not group.has_kem:
        return curve.point, curve.exchange(share)
    kem = crypto.Group(group)
    return kem.server_share(share, curve.point, curve.exchange(kem.client_point(share)), random)
