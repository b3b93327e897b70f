"""The extensions of hellos and other messages. docs/wire-profile.md defines the private ones."""

from collections.abc import Callable, Collection, Mapping
from enum import IntEnum
from typing import TypeVar

from tacit.tls.alerts import Alert, require
from tacit.tls.wire import Reader, integer, parse, vector

T = TypeVar("T")
Extensions = Mapping[int, bytes]


class Extension(IntEnum):
    SERVER_NAME = 0
    SUPPORTED_GROUPS = 10
    SIGNATURE_ALGORITHMS = 13
    EARLY_DATA = 42
    SUPPORTED_VERSIONS = 43
    COOKIE = 44
    SIGNATURE_ALGORITHMS_CERT = 50
    KEY_SHARE = 51
    STORED_AUTH_KEY = 0xFF10
    EARLY_AUTH = 0xFF11
    KNOWN_CONFIGURATION = 0xFF12
    EARLY_DATA_LENGTH = 0xFF13
    PSK_IDENTITY = 0xFF14


def encode_extensions(extensions: Extensions) -> bytes:
    return vector(2, *(entry(code, body) for code, body in extensions.items()))


def read_extensions(reader: Reader) -> Extensions:
    return _distinct(reader.items(2, lambda r: read_entry(r, empty=True), empty=True), "extension")


def entry(code: int, body: bytes) -> bytes:
    """An extension, or a key share: the two have one layout."""
    return integer(2, code) + vector(2, body)


def read_entry(reader: Reader, *, empty: bool = False) -> tuple[int, bytes]:
    return reader.integer(2), reader.vector(2, empty=empty)


def read_shares(reader: Reader) -> dict[int, bytes]:
    return _distinct(reader.items(2, read_entry, empty=True), "key share")


def _distinct(entries: tuple[tuple[int, bytes], ...], what: str) -> dict[int, bytes]:
    found = dict(entries)
    require(len(found) == len(entries), Alert.ILLEGAL_PARAMETER, f"one {what} comes twice")
    return found


def server_name(name: str) -> bytes:
    return vector(2, b"\0", vector(2, name.encode("ascii")))


def read_server_name(reader: Reader) -> str | None:
    names = reader.items(2, lambda r: (r.integer(1), r.vector(2)))
    hosts = [name.decode("latin-1") for kind, name in names if kind == 0]
    sound = len(hosts) <= 1 and all(h.isascii() and h.isprintable() for h in hosts)
    require(sound, Alert.ILLEGAL_PARAMETER, "server_name does not hold one host name")
    return hosts[0] if hosts else None


def read_stored_auth_key(reader: Reader) -> tuple[bytes, bytes]:
    """The hash of the server's key, and the ciphertext for it."""
    return reader.vector(1), reader.vector(2)


def read_nothing(reader: Reader) -> None:
    """For an extension that must be empty."""


def extension(extensions: Extensions, code: Extension, read: Callable[[Reader], T]) -> T:
    """The contents of an extension that must be there."""
    name = code.name.lower()
    require(code in extensions, Alert.MISSING_EXTENSION, f"there is no {name}")
    return parse(extensions[code], name, read)


def check_answers(answers: Extensions, offered: Collection[int], allowed: Collection[int]) -> None:
    """A server may answer only what was offered, each in its own message (RFC 8446, 4.2)."""
    for code in answers:
        require(code in offered, Alert.UNSUPPORTED_EXTENSION, f"extension {code} was not offered")
        require(code in allowed, Alert.ILLEGAL_PARAMETER, f"extension {code} is out of place")
