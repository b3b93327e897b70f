"""SHA-256 and SHA-384, with HMAC, HKDF and the running hash of a handshake."""

from dataclasses import dataclass, field
from typing import Any

from tacit.crypto._calls import (
    ZERO,
    BytesLike,
    Function,
    as_label,
    call,
    data,
    exactly,
    not_empty,
    output,
    short,
    text,
)
from tacit.crypto._native import lib
from tacit.crypto._structs import Kind, State


def sha256_path() -> str:
    """The code that SHA-256 runs on this machine: "sha-ni" or "portable"."""
    return text(lib.tacit_sha256_path())


@dataclass(frozen=True, slots=True)
class Hash:
    """`SHA256` or `SHA384`. Digests, MACs and secrets are `size` bytes long."""

    name: str
    size: int
    _id: int = field(repr=False)

    def digest(self, message: BytesLike) -> bytes:
        """The hash of a message."""
        out, m = ZERO * self.size, data("message", message)
        call(lib.tacit_digest, self._id, out, self.size, m, len(m))
        return out

    def hmac(self, key: BytesLike, message: BytesLike) -> bytes:
        """HMAC (RFC 2104)."""
        return self._fill(lib.tacit_hmac, None, data("key", key), data("message", message))

    def extract(self, salt: BytesLike, ikm: BytesLike) -> bytes:
        """HKDF-Extract (RFC 5869)."""
        return self._fill(lib.tacit_hkdf_extract, None, data("salt", salt), data("ikm", ikm))

    def expand(self, prk: BytesLike, info: BytesLike, length: int) -> bytes:
        """HKDF-Expand (RFC 5869), to at most 255 hashes."""
        key, out = exactly("prk", prk, self.size), output("length", length, self.size)
        return self._fill(lib.tacit_hkdf_expand, out, key, data("info", info))

    def expand_label(
        self, secret: BytesLike, label: BytesLike, context: BytesLike, length: int
    ) -> bytes:
        """HKDF-Expand-Label (RFC 8446, 7.1). It adds "tls13 ", and does not hash the context."""
        key, out = exactly("secret", secret, self.size), output("length", length, self.size)
        name, ctx = as_label(label), short("context", context)
        function = lib.tacit_hkdf_expand_label
        call(function, self._id, out, len(out), key, len(key), name, len(name), ctx, len(ctx))
        return out

    def _fill(self, function: Function, out: bytes | None, first: Any, second: Any) -> bytes:
        """Calls a function of two inputs, whose output is `out` or else as long as the hash."""
        out = ZERO * self.size if out is None else out
        call(function, self._id, out, len(out), first, len(first), second, len(second))
        return out


SHA256 = Hash("SHA-256", lib.TACIT_SHA256_BYTES, lib.TACIT_SHA256)
SHA384 = Hash("SHA-384", lib.TACIT_SHA384_BYTES, lib.TACIT_SHA384)


def size_of(hash: Hash) -> int:
    """The size of an argument that should be a hash."""
    if not isinstance(hash, Hash):
        raise TypeError(f"hash must be SHA256 or SHA384, not {type(hash).__name__}")
    return hash.size


def verify_mac(expected: BytesLike, received: BytesLike) -> None:
    """Compares a MAC with the peer's in constant time, and raises unless they are the same."""
    ours = not_empty("expected", expected)
    theirs = exactly("received", received, len(ours))
    call(lib.tacit_verify_mac, ours, len(ours), theirs, len(theirs))


_TRANSCRIPT = Kind("tacit_transcript")


class Transcript(State):
    """The running hash of a handshake's messages."""

    __slots__ = ()

    def __init__(self, hash: Hash) -> None:
        size_of(hash)
        call(lib.tacit_transcript_start, self._start(_TRANSCRIPT, hash), hash._id)

    def update(self, message: BytesLike) -> None:
        """Adds a message."""
        m = data("message", message)
        self._call(lib.tacit_transcript_update, m, len(m))

    def digest(self) -> bytes:
        """The hash of the messages so far. More may follow."""
        out = ZERO * self._size
        self._call(lib.tacit_transcript_digest, out, self._size)
        return out

    def retry(self) -> None:
        """Replaces the first ClientHello by its message_hash, before a HelloRetryRequest."""
        self._call(lib.tacit_transcript_retry)
