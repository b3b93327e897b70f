"""What an observer is told. Events hold secrets and plaintext: they are for study and tests."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum


class Side(StrEnum):
    CLIENT = "client"
    SERVER = "server"

    @property
    def other(self) -> "Side":
        return Side.SERVER if self is Side.CLIENT else Side.CLIENT


class Authentication(StrEnum):
    """What one side knows of its peer."""

    NONE = "none"  # The peer could be anyone.
    IMPLICIT = "implicit"  # Only the named peer can read data, but it may not be there.
    EXPLICIT = "explicit"  # The named peer is there, and saw the same handshake.


class Secrecy(StrEnum):
    """The level of a key, as docs/kemtls.md defines them."""

    NONE = "none"  # There is no key.
    STATIC = "static"  # It is secret while a long-term key is: there is no forward secrecy.
    WFS1 = "wfs1"
    WFS2 = "wfs2"
    FS = "fs"


@dataclass(frozen=True)
class Sent:
    """A message, or ApplicationData, Alert or ChangeCipherSpec, with the sender's guarantees."""

    side: Side
    name: str
    data: bytes = field(repr=False)  # with the header, for a handshake message
    records: bytes = field(repr=False)
    key: str | None
    secrecy: Secrecy
    authentication: Authentication


@dataclass(frozen=True)
class Received:
    """The same, once it is parsed and before it is checked."""

    side: Side
    name: str
    data: bytes = field(repr=False)
    key: str | None


@dataclass(frozen=True)
class Secret:
    side: Side
    name: str
    value: bytes = field(repr=False)
    client_random: bytes = field(repr=False)


@dataclass(frozen=True)
class TrafficKeys:
    """`side` starts to use these for the records of `sender`."""

    side: Side
    name: str
    sender: Side
    key: bytes = field(repr=False)
    iv: bytes = field(repr=False)


@dataclass(frozen=True)
class Authenticated:
    side: Side
    authentication: Authentication


@dataclass(frozen=True)
class Work:
    """An operation of asymmetric cryptography. It is the one event that no seed fixes."""

    side: Side
    name: str
    seconds: float


Event = Sent | Received | Secret | TrafficKeys | Authenticated | Work
Observer = Callable[[Event], object]
