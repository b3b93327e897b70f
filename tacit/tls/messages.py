"""Handshake messages: those of RFC 8446, section 4, and AuthKEM's KEMEncapsulation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from tacit.crypto import SHA256
from tacit.tls.alerts import Alert, require
from tacit.tls.extensions import Extensions, encode_extensions, read_extensions
from tacit.tls.wire import Reader, codes, integer, parse, vector

TLS12, TLS13 = 0x0303, 0x0304
RETRY_RANDOM = SHA256.digest(b"HelloRetryRequest")
HEADER = 4


class Message(ABC):
    code: ClassVar[int]

    @abstractmethod
    def body(self) -> bytes: ...

    @classmethod
    @abstractmethod
    def read(cls, reader: Reader) -> Self: ...

    @property
    def name(self) -> str:
        return type(self).__name__

    def encode(self) -> bytes:
        return integer(1, self.code) + vector(3, self.body())


def _read_hello(reader: Reader) -> tuple[int, bytes, bytes]:
    version, random, session_id = reader.integer(2), reader.take(32), reader.vector(1, empty=True)
    if len(session_id) > 32:
        raise reader.fault("has a session id of more than 32 bytes")
    return version, random, session_id


def _read_no_context(reader: Reader) -> None:
    """Only authentication after the handshake has a context, and no mode does that."""
    context = reader.vector(1, empty=True)
    require(not context, Alert.ILLEGAL_PARAMETER, "a certificate request context is not empty")


@dataclass(frozen=True)
class ClientHello(Message):
    code = 1
    random: bytes
    session_id: bytes
    suites: tuple[int, ...]
    extensions: Extensions
    version: int = TLS12
    compression: bytes = b"\0"

    def body(self) -> bytes:
        start = integer(2, self.version) + self.random + vector(1, self.session_id)
        offers = codes(2, self.suites) + vector(1, self.compression)
        return start + offers + encode_extensions(self.extensions)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        version, random, session_id = _read_hello(reader)
        suites, compression = reader.codes(2), reader.vector(1)
        extensions = read_extensions(reader) if reader else {}  # Older versions may stop here.
        return cls(random, session_id, suites, extensions, version, compression)


@dataclass(frozen=True)
class ServerHello(Message):
    """A HelloRetryRequest is one of these with a fixed `random`."""

    code = 2
    random: bytes
    session_id: bytes
    suite: int
    extensions: Extensions
    version: int = TLS12
    compression: int = 0

    @property
    def name(self) -> str:
        return "HelloRetryRequest" if self.random == RETRY_RANDOM else "ServerHello"

    def body(self) -> bytes:
        start = integer(2, self.version) + self.random + vector(1, self.session_id)
        choices = integer(2, self.suite) + integer(1, self.compression)
        return start + choices + encode_extensions(self.extensions)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        version, random, session_id = _read_hello(reader)
        suite, compression = reader.integer(2), reader.integer(1)
        extensions = read_extensions(reader) if reader else {}
        return cls(random, session_id, suite, extensions, version, compression)


@dataclass(frozen=True)
class NewSessionTicket(Message):
    """There is no resumption, so a client reads a ticket and drops it."""

    code = 4
    lifetime: int
    age_add: int
    nonce: bytes
    ticket: bytes
    extensions: Extensions

    def body(self) -> bytes:
        times = integer(4, self.lifetime) + integer(4, self.age_add)
        ticket = vector(1, self.nonce) + vector(2, self.ticket)
        return times + ticket + encode_extensions(self.extensions)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        lifetime, age_add = reader.integer(4), reader.integer(4)
        nonce, ticket = reader.vector(1, empty=True), reader.vector(2)
        return cls(lifetime, age_add, nonce, ticket, read_extensions(reader))


@dataclass(frozen=True)
class EncryptedExtensions(Message):
    code = 8
    extensions: Extensions

    def body(self) -> bytes:
        return encode_extensions(self.extensions)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        return cls(read_extensions(reader))


@dataclass(frozen=True)
class Certificate(Message):
    """Certificates in DER, the sender's own first."""

    code = 11
    chain: tuple[bytes, ...]

    def body(self) -> bytes:
        return vector(1) + vector(3, *(vector(3, der) + vector(2) for der in self.chain))

    @classmethod
    def read(cls, reader: Reader) -> Self:
        _read_no_context(reader)
        entries = reader.items(3, lambda r: (r.vector(3), read_extensions(r)), empty=True)
        bare = not any(extensions for _, extensions in entries)
        require(bare, Alert.UNSUPPORTED_EXTENSION, "no extension of a certificate was asked for")
        return cls(tuple(der for der, _ in entries))


@dataclass(frozen=True)
class CertificateRequest(Message):
    code = 13
    extensions: Extensions

    def body(self) -> bytes:
        return vector(1) + encode_extensions(self.extensions)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        _read_no_context(reader)
        return cls(read_extensions(reader))


@dataclass(frozen=True)
class CertificateVerify(Message):
    """The proof is a signature, or a MAC in semi-static Diffie-Hellman."""

    code = 15
    scheme: int
    proof: bytes

    def body(self) -> bytes:
        return integer(2, self.scheme) + vector(2, self.proof)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        return cls(reader.integer(2), reader.vector(2, empty=True))


@dataclass(frozen=True)
class Finished(Message):
    code = 20
    mac: bytes

    def body(self) -> bytes:
        return self.mac

    @classmethod
    def read(cls, reader: Reader) -> Self:
        return cls(reader.rest())


@dataclass(frozen=True)
class KeyUpdate(Message):
    code = 24
    requested: bool

    def body(self) -> bytes:
        return integer(1, self.requested)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        requested = reader.integer(1)
        require(requested <= 1, Alert.ILLEGAL_PARAMETER, "KeyUpdate holds neither 0 nor 1")
        return cls(bool(requested))


@dataclass(frozen=True)
class KEMEncapsulation(Message):
    """The models' KemCiphertext: CKC from the client, and SKC from the server."""

    code = 30
    ciphertext: bytes

    def body(self) -> bytes:
        return vector(1) + vector(2, self.ciphertext)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        _read_no_context(reader)
        return cls(reader.vector(2, empty=True))


KINDS: dict[int, type[Message]] = {kind.code: kind for kind in Message.__subclasses__()}


def decode(data: bytes) -> Message:
    """One message, with its header."""
    code, body = parse(data, "a message", lambda r: (r.integer(1), r.vector(3, empty=True)))
    require(code in KINDS, Alert.UNEXPECTED_MESSAGE, f"no message has the type {code}")
    return parse(body, KINDS[code].__name__, KINDS[code].read)
