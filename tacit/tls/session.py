"""What all states share: the transcript, the keys in use, and the bytes that wait to be sent."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any, ClassVar, Generic, TypeVar, get_args

from tacit.tls.alerts import Alert, require
from tacit.tls.certificates import Peer
from tacit.tls.config import Config
from tacit.tls.events import (
    Authenticated,
    Authentication,
    Event,
    Secrecy,
    Secret,
    Sent,
    Side,
    TrafficKeys,
    Work,
)
from tacit.tls.groups import Group
from tacit.tls.limits import MAX_PLAINTEXT
from tacit.tls.messages import Message
from tacit.tls.modes import Mode
from tacit.tls.records import EARLY_SUITE, Content, Protection, plain_record
from tacit.tls.wire import vector

M = TypeVar("M", bound=Message)
_MESSAGE_HASH = b"\xfe"
_LEVELS = {
    Authentication.NONE: Secrecy.WFS1,
    Authentication.IMPLICIT: Secrecy.WFS2,
    Authentication.EXPLICIT: Secrecy.FS,
}


class Await(ABC, Generic[M]):
    """A state. It waits for a message of type M, and holds just the secrets that it still needs."""

    expects: ClassVar[tuple[type[Message], ...]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        (awaited,) = get_args(cls.__orig_bases__[0])  # type: ignore[attr-defined]
        cls.expects = get_args(awaited) or (awaited,)

    @abstractmethod
    def receive(self, s: "Session", message: M) -> "State":
        """Checks the message, which is in the transcript by now, and sends what follows it."""


State = Await[Any]


class Session:
    def __init__(self, side: Side, config: Config) -> None:
        self.side, self.config, self.mode = side, config, config.mode
        self.suite = EARLY_SUITE
        self.group: Group | None = None
        self.client_random = b""
        self.server_name: str | None = None
        self.messages: list[bytes] = []
        self.reading: Protection | None = None
        self.writing: Protection | None = None
        self.fragments = bytearray()  # of handshake messages not yet taken
        self.outgoing = bytearray()
        self.closed = False  # Nothing may follow an alert that this side has sent.
        self.owes_key_update = False
        self.skippable = 0  # bytes of early records that may still be dropped unread
        self.early_data_due = 0  # bytes still to come under ETK
        self.after_early_data: Protection | None = None
        self.early_data_accepted = False
        self.peer: Peer | None = None
        self.psk_identity: bytes | None = None
        self.authentication = Authentication.NONE
        self._link = b""

    # The transcript

    def transcript(self, *, without_last: bool = False) -> bytes:
        messages = self.messages[:-1] if without_last else self.messages
        return self.suite.hash.digest(b"".join(messages))

    def restart_transcript(self) -> None:
        """Before a HelloRetryRequest, only the hash of ClientHello stays (RFC 8446, 4.4.1)."""
        digest = self.suite.hash.digest(self.messages[0])
        self.messages = [_MESSAGE_HASH + vector(3, digest), self.messages[-1]]

    # Sending

    def send(self, message: Message) -> None:
        self.messages.append(message.encode())
        self.emit(Content.HANDSHAKE, message.name, self.messages[-1])

    def emit(self, content: Content, name: str, data: bytes) -> None:
        seal = self.writing.seal if self.writing else plain_record
        starts = range(0, len(data), MAX_PLAINTEXT)
        records = b"".join(seal(content, data[at : at + MAX_PLAINTEXT]) for at in starts)
        self.outgoing += records
        key = self.writing.name if self.writing else None
        self.tell(Sent(self.side, name, data, records, key, self._secrecy(), self.authentication))

    def _secrecy(self) -> Secrecy:
        if not self.writing:
            return Secrecy.NONE
        if self.writing.is_early or self.mode is Mode.OPTLS_PSK:
            return Secrecy.STATIC
        return _LEVELS[self.authentication]

    # Keys

    def stage(self, name: str, secret: bytes) -> Protection:
        """The keys of a traffic secret."""
        self.show(name, secret)
        return Protection.of_secret(name, self.suite, secret)

    def write_with(self, keys: Protection) -> None:
        self.writing = keys
        self.tell(TrafficKeys(self.side, keys.name, self.side, keys.key, keys.iv))

    def read_with(self, keys: Protection) -> None:
        self.require_end_of_record()
        self.reading = keys
        self.tell(TrafficKeys(self.side, keys.name, self.side.other, keys.key, keys.iv))

    def switch_to(self, client: Protection, server: Protection) -> None:
        """Changes both directions."""
        own, peer = (client, server) if self.side is Side.CLIENT else (server, client)
        self.read_with(peer)
        self.write_with(own)

    def require_end_of_record(self) -> None:
        require(not self.fragments, Alert.UNEXPECTED_MESSAGE, "a record spans a change of keys")

    def authenticate(self, level: Authentication) -> None:
        """Nothing is learnt of a peer that has no credential, or one that was not checked."""
        if self.psk_identity or (self.peer and self.config.verify):
            self.authentication = level
            self.tell(Authenticated(self.side, level))

    # The observer. Nothing below changes a handshake.

    def tell(self, event: Event) -> None:
        if self.config.observer:
            self.config.observer(event)

    def show(self, name: str, value: bytes) -> None:
        self.tell(Secret(self.side, name, value, self.client_random))

    def show_link(self, name: str, secret: bytes | None = None, source: str = "") -> None:
        """The next secret in the chain from ES to MS, which takes in `secret`, called `source`.

        The schedules in C give out no link of their chain, so this derives it again to show it.
        """
        if not self.config.observer:
            return
        hash = self.suite.hash
        salt = zeros = bytes(hash.size)
        if name != "ES":
            salt = hash.expand_label(self._link, b"derived", hash.digest(b""), hash.size)
            self.show(f"salt of {name}", salt)
        if secret:
            self.show(source, secret)
        self._link = hash.extract(salt, secret or zeros)
        self.show(name, self._link)

    def show_finished_keys(self, client: bytes | None = None, server: bytes | None = None) -> None:
        """From two traffic secrets as in TLS 1.3, or else from MS as in KEMTLS."""
        if not self.config.observer:
            return
        hash = self.suite.hash
        for name, secret, label in ("fk_c", client, b"c finished"), ("fk_s", server, b"s finished"):
            source, label = (secret, b"finished") if secret else (self._link, label)
            self.show(name, hash.expand_label(source, label, b"", hash.size))

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.tell(Work(self.side, name, perf_counter() - start))
