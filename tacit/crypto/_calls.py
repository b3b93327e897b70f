"""How arguments reach the C, and how its statuses become exceptions.

An output is a new `bytes`, which the C fills before anything else has seen it. That is faster
than a buffer of cffi's, and leaves no second copy of a secret.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from tacit.crypto import errors
from tacit.crypto._native import ffi, lib

if TYPE_CHECKING:
    from typing_extensions import Buffer

    BytesLike: TypeAlias = Buffer
else:
    BytesLike = bytes | bytearray | memoryview

RandomSource: TypeAlias = Callable[[int], BytesLike]
"""Returns that many fresh, secret bytes, as `os.urandom` does."""

Function: TypeAlias = Callable[..., int]

ZERO = b"\0"
"""`ZERO * n` is twice as fast as `bytes(n)`, but is no new object if n is 1."""

_ERRORS: dict[int, type[errors.CryptoError]] = {
    lib.TACIT_ERROR_PUBLIC_KEY: errors.PublicKeyError,
    lib.TACIT_ERROR_SECRET_KEY: errors.SecretKeyError,
    lib.TACIT_ERROR_LENGTH: errors.LengthError,
    lib.TACIT_ERROR_LABEL: errors.LabelError,
    lib.TACIT_ERROR_RANDOM: errors.RandomError,
    lib.TACIT_ERROR_STATE: errors.StateError,
    lib.TACIT_ERROR_UNSUPPORTED: errors.UnsupportedError,
    lib.TACIT_ERROR_CURVE: errors.CurveError,
    lib.TACIT_ERROR_MISMATCH: errors.MismatchError,
}


def text(pointer: Any) -> str:
    return str(ffi.string(pointer), "ascii")


def failure(status: int, function: Function) -> errors.CryptoError:
    if status == lib.TACIT_ERROR_STATE:
        cause = "the call is out of order, or its object was wiped"
    else:
        cause = text(lib.tacit_strerror(status))
    return _ERRORS.get(status, errors.CryptoError)(f"{function.__name__}: {cause}")


def call(function: Function, *arguments: object) -> None:
    if status := function(*arguments):
        del arguments  # A traceback must not keep a struct from being wiped.
        raise failure(status, function)


def data(name: str, value: BytesLike) -> Any:
    """An input as cffi takes it, whose `len` counts bytes. Only a strided one is copied."""
    if type(value) is bytes:
        return value
    try:
        view = memoryview(value)
    except TypeError:
        raise TypeError(f"{name} must be bytes-like, not {type(value).__name__}") from None
    return ffi.from_buffer("uint8_t[]", view) if view.c_contiguous else view.tobytes()


def exactly(name: str, value: BytesLike, size: int) -> Any:
    buffer = value if type(value) is bytes else data(name, value)
    if len(buffer) != size:
        raise errors.LengthError(f"{name} must be {size} bytes, not {len(buffer)}")
    return buffer


def not_empty(name: str, value: BytesLike) -> Any:
    buffer = data(name, value)
    if len(buffer) == 0:
        raise errors.LengthError(f"{name} must not be empty")
    return buffer


def short(name: str, value: BytesLike) -> Any:
    """An input whose length is encoded in one byte."""
    buffer = data(name, value)
    if len(buffer) > 255:
        raise errors.LengthError(f"{name} must be at most 255 bytes, not {len(buffer)}")
    return buffer


def as_label(value: BytesLike) -> Any:
    buffer = data("label", value)
    if not 1 <= len(buffer) <= 249:
        raise errors.LabelError(f"label must be 1 to 249 bytes, not {len(buffer)}")
    return buffer


def integer(name: str, value: int) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None


def output(name: str, length: int, hash_size: int) -> bytes:
    """Room for an output of HKDF-Expand, whose length the caller chose."""
    size = length if type(length) is int else integer(name, length)
    if not 0 <= size <= 255 * hash_size:
        raise errors.LengthError(f"{name} must be 0 to {255 * hash_size}, not {size}")
    return bytes(size)


def _draw(handle: Any, out: Any, size: int) -> int:
    source, raised = ffi.from_handle(handle)
    try:
        ffi.memmove(out, exactly("its result", source(size), size), size)
    except BaseException as error:  # None may cross the C.
        raised.append(error)
        return 1
    return 0


ffi.def_extern("python_random", error=1)(_draw)


class Source:
    """A random source, as the last two arguments of a C function."""

    __slots__ = ("_raised", "rng", "state")

    def __init__(self, random: RandomSource | None) -> None:
        self._raised: list[BaseException] = []
        if random is None:
            self.rng, self.state = ffi.addressof(lib, "tacit_system_random"), ffi.NULL
        elif callable(random):
            self.rng, self.state = lib.python_random, ffi.new_handle((random, self._raised))
        else:
            raise TypeError(f"random must be callable, not {type(random).__name__}")

    def fail(self, status: int, function: Function) -> NoReturn:
        """Raises the error of a function that was given this source."""
        raised = self._raised
        if raised and isinstance(raised[0], Exception):
            raise errors.RandomError(f"the random source failed: {raised[0]}") from raised.pop()
        raise raised.pop() if raised else failure(status, function)


SYSTEM = Source(None)


def _check_that_outputs_are_filled() -> None:
    """Refuses a Python that gives the C a copy of a `bytes`, or that shares short ones."""
    probe = bytes(bytearray(b"\xff\xff"))
    lib.tacit_wipe(probe, len(probe))
    if any(probe) or bytes(1) is bytes(1) or ZERO * 2 is ZERO * 2:
        raise ImportError("tacit.crypto needs CPython, where C can fill a new bytes object")


_check_that_outputs_are_filled()
