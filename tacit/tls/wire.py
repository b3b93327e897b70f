"""The presentation language of TLS (RFC 8446, section 3). A `width` is a number of bytes."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from tacit.tls.alerts import Alert, TlsError, require

T = TypeVar("T")


def integer(width: int, value: int) -> bytes:
    return value.to_bytes(width, "big")


def vector(width: int, *parts: bytes) -> bytes:
    """The parts, after their total length."""
    body = b"".join(parts)
    require(len(body) < 256**width, Alert.INTERNAL_ERROR, "a field is too long to send")
    return integer(width, len(body)) + body


def codes(width: int, values: Iterable[int]) -> bytes:
    """A vector of 16-bit code points."""
    return vector(width, *(integer(2, value) for value in values))


class Reader:
    """A cursor. Every fault of syntax is a decode_error that names `what` is being read."""

    def __init__(self, data: bytes, what: str) -> None:
        self._data, self._at, self._what = data, 0, what

    def __bool__(self) -> bool:
        return self._at < len(self._data)

    def fault(self, problem: str) -> TlsError:
        return TlsError(Alert.DECODE_ERROR, f"{self._what} {problem}")

    def take(self, count: int) -> bytes:
        if self._at + count > len(self._data):
            raise self.fault("is cut short")
        self._at += count
        return self._data[self._at - count : self._at]

    def rest(self) -> bytes:
        return self.take(len(self._data) - self._at)

    def integer(self, width: int) -> int:
        return int.from_bytes(self.take(width), "big")

    def vector(self, width: int, *, empty: bool = False) -> bytes:
        body = self.take(self.integer(width))
        if not body and not empty:
            raise self.fault("has an empty field")
        return body

    def items(
        self, width: int, item: Callable[["Reader"], T], *, empty: bool = False
    ) -> tuple[T, ...]:
        inner, found = Reader(self.vector(width, empty=empty), self._what), []
        while inner:
            found.append(item(inner))
        return tuple(found)

    def codes(self, width: int) -> tuple[int, ...]:
        return self.items(width, lambda reader: reader.integer(2))


def parse(data: bytes, what: str, read: Callable[[Reader], T]) -> T:
    """What `read` makes of all of `data`."""
    reader = Reader(data, what)
    value = read(reader)
    if reader:
        raise reader.fault("has bytes left over")
    return value
