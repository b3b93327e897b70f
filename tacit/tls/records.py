"""Cipher suites and the record layer (RFC 8446, section 5), which every mode shares."""

from dataclasses import dataclass, field
from enum import IntEnum

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

from tacit.crypto import SHA256, SHA384, Hash, traffic_keys
from tacit.tls.alerts import Alert, TlsError, require
from tacit.tls.limits import MAX_CIPHERTEXT, MAX_PLAINTEXT
from tacit.tls.messages import TLS12
from tacit.tls.wire import integer

HEADER, IV, TAG = 5, 12, 16


class Suite(IntEnum):
    AES_128_GCM_SHA256 = 0x1301
    AES_256_GCM_SHA384 = 0x1302
    CHACHA20_POLY1305_SHA256 = 0x1303

    @property
    def hash(self) -> Hash:
        return SHA384 if self is Suite.AES_256_GCM_SHA384 else SHA256

    @property
    def key_size(self) -> int:
        return 16 if self is Suite.AES_128_GCM_SHA256 else 32


# What protects a record that is sent before the server has chosen.
EARLY_SUITE = Suite.AES_128_GCM_SHA256


class Content(IntEnum):
    CHANGE_CIPHER_SPEC = 20
    ALERT = 21
    HANDSHAKE = 22
    APPLICATION_DATA = 23


_CONTENTS = frozenset(Content)


def _header(content: int, length: int) -> bytes:
    return integer(1, content) + integer(2, TLS12) + integer(2, length)


def plain_record(content: int, data: bytes) -> bytes:
    return _header(content, len(data)) + data


def take_record(buffer: bytearray, *, protected: bool) -> bytes | None:
    """Removes the first record if all of it is there. A bad header fails at once."""
    if len(buffer) < HEADER:
        return None
    content, length = buffer[0], int.from_bytes(buffer[3:HEADER], "big")
    require(content in _CONTENTS, Alert.UNEXPECTED_MESSAGE, f"no record has the type {content}")
    limit = MAX_CIPHERTEXT if protected else MAX_PLAINTEXT
    require(length <= limit, Alert.RECORD_OVERFLOW, f"a record has {length} bytes")
    if len(buffer) < HEADER + length:
        return None
    record = bytes(buffer[: HEADER + length])
    del buffer[: HEADER + length]
    return record


@dataclass
class Protection:
    """One direction's keys, under the name that the models give them."""

    name: str
    suite: Suite
    key: bytes = field(repr=False)
    iv: bytes = field(repr=False)
    secret: bytes | None = field(default=None, repr=False)  # OPTLS has none, and so no KeyUpdate.
    sequence: int = 0

    def __post_init__(self) -> None:
        chacha = self.suite is Suite.CHACHA20_POLY1305_SHA256
        self._aead = ChaCha20Poly1305(self.key) if chacha else AESGCM(self.key)

    @classmethod
    def of_secret(cls, name: str, suite: Suite, secret: bytes) -> "Protection":
        return cls(name, suite, *traffic_keys(suite.hash, secret, suite.key_size), secret)

    @property
    def for_application(self) -> bool:
        return self.name in ("CATS", "SATS", "ATK")

    @property
    def is_early(self) -> bool:
        return self.name in ("ETS", "ETK")

    def _nonce(self) -> bytes:
        return integer(IV, int.from_bytes(self.iv, "big") ^ self.sequence)

    def seal(self, content: int, data: bytes) -> bytes:
        header = _header(Content.APPLICATION_DATA, len(data) + 1 + TAG)
        record = header + self._aead.encrypt(self._nonce(), data + integer(1, content), header)
        self.sequence += 1
        return record

    def _decrypt(self, record: bytes) -> bytes | None:
        try:
            return self._aead.decrypt(self._nonce(), record[HEADER:], record[:HEADER])
        except InvalidTag:
            return None

    def opens(self, record: bytes) -> bool:
        return self._decrypt(record) is not None

    def open(self, record: bytes) -> tuple[int, bytes]:
        """The content type and the data."""
        padded = self._decrypt(record)
        if padded is None:
            raise TlsError(Alert.BAD_RECORD_MAC, f"a record is not under {self.name}")
        self.sequence += 1
        require(len(padded) <= MAX_PLAINTEXT + 1, Alert.RECORD_OVERFLOW, "a record holds too much")
        inner = padded.rstrip(b"\0")
        require(inner, Alert.UNEXPECTED_MESSAGE, "a record holds only padding")
        return inner[-1], inner[:-1]
