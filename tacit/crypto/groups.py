"""The key shares of TLS 1.3's ML-KEM groups. The caller supplies the elliptic curve."""

from enum import IntEnum
from typing import NoReturn

from tacit.crypto._calls import (
    SYSTEM,
    ZERO,
    BytesLike,
    Function,
    RandomSource,
    Source,
    call,
    exactly,
)
from tacit.crypto._native import ffi, lib
from tacit.crypto._structs import Kind, Struct
from tacit.crypto.errors import UnsupportedError

_KEY = Kind("tacit_group_key")
_client_share = lib.tacit_group_client_share


class Group(IntEnum):
    """A group, by its code point.

    A `point` is the curve's public value, and `ecdh` its shared secret with leading zeros kept. In
    the pure groups both are empty. The caller must check that a peer's point is on its curve.
    """

    MLKEM512 = lib.TACIT_GROUP_MLKEM512
    MLKEM768 = lib.TACIT_GROUP_MLKEM768
    MLKEM1024 = lib.TACIT_GROUP_MLKEM1024
    SECP256R1MLKEM768 = lib.TACIT_GROUP_SECP256R1MLKEM768
    X25519MLKEM768 = lib.TACIT_GROUP_X25519MLKEM768
    SECP384R1MLKEM1024 = lib.TACIT_GROUP_SECP384R1MLKEM1024

    def __init__(self, code: int) -> None:
        sizes = ffi.new("tacit_group_sizes *")
        call(lib.tacit_group_get_sizes, code, sizes)
        self.client_share_size: int = sizes.client_share
        self.server_share_size: int = sizes.server_share
        self.secret_size: int = sizes.secret
        self.point_size: int = sizes.point
        self.ecdh_size: int = sizes.ecdh

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise UnsupportedError(f"no ML-KEM group has the code point {value!r}")

    def client_share(
        self, point: BytesLike = b"", random: RandomSource | None = None
    ) -> tuple[bytes, "GroupKey"]:
        """The client's share, and the key that it keeps for the server's answer."""
        m, n = self.client_share_size, self.point_size
        own = point if type(point) is bytes and len(point) == n else exactly("point", point, n)
        # This is the slowest call, so it does without a constructor.
        share, key = ZERO * m, GroupKey()
        key._owner = self
        key._struct = struct = _KEY.new()
        source = SYSTEM if random is None else Source(random)
        if status := _client_share(self, share, m, struct, own, n, source.rng, source.state):
            source.fail(status, _client_share)
        return share, key

    def client_point(self, client_share: BytesLike) -> bytes:
        """The point in the client's share, for the server's ECDH."""
        share = exactly("client_share", client_share, self.client_share_size)
        return self._point(lib.tacit_group_client_point, share)

    def server_share(
        self,
        client_share: BytesLike,
        point: BytesLike = b"",
        ecdh: BytesLike = b"",
        random: RandomSource | None = None,
    ) -> tuple[bytes, bytes]:
        """The server's share, and the shared secret."""
        peer = exactly("client_share", client_share, self.client_share_size)
        own, dh = exactly("point", point, self.point_size), exactly("ecdh", ecdh, self.ecdh_size)
        share, secret = ZERO * self.server_share_size, ZERO * self.secret_size
        function = lib.tacit_group_server_share
        source = SYSTEM if random is None else Source(random)
        status = function(
            self, share, len(share), secret, len(secret),
            peer, len(peer), own, len(own), dh, len(dh), source.rng, source.state,
        )  # fmt: skip
        if status:
            source.fail(status, function)
        return share, secret

    def server_point(self, server_share: BytesLike) -> bytes:
        """The point in the server's share, for the client's ECDH."""
        share = exactly("server_share", server_share, self.server_share_size)
        return self._point(lib.tacit_group_server_point, share)

    def _point(self, function: Function, share: bytes) -> bytes:
        point = ZERO * self.point_size
        call(function, self, point, len(point), share, len(share))
        return point


class GroupKey(Struct):
    """The client's ephemeral ML-KEM key, from `Group.client_share`."""

    __slots__ = ()
    _kind = _KEY
    _owner: Group

    def client_secret(self, server_share: BytesLike, ecdh: BytesLike = b"") -> bytes:
        """The shared secret."""
        group = self._owner
        peer = exactly("server_share", server_share, group.server_share_size)
        dh = exactly("ecdh", ecdh, group.ecdh_size)
        secret = ZERO * group.secret_size
        inputs = peer, len(peer), dh, len(dh)
        call(lib.tacit_group_client_secret, group, secret, len(secret), self._struct, *inputs)
        return secret
