"""The life of the library's opaque structs."""

from collections import deque
from threading import Lock
from typing import Any, NoReturn, Self

from tacit.crypto._calls import Function, failure
from tacit.crypto._native import ffi, lib

_wipe = lib.tacit_wipe


class Kind:
    """A type of struct. It keeps the last one that was wiped, which saves allocating the next."""

    __slots__ = ("new", "size")

    def __init__(self, name: str) -> None:
        size = self.size = ffi.sizeof(name)
        pointer, guard, allocate = ffi.typeof(f"{name} *"), ffi.gc, ffi.new
        spare: deque[Any] = deque(maxlen=1)

        def wipe(struct: Any) -> None:
            _wipe(struct, size)
            spare.append(struct)

        def new() -> Any:
            """One of all zeros, which is wiped when it is dropped."""
            try:
                return guard(spare.pop(), wipe)
            except IndexError:
                return guard(allocate(pointer), wipe)

        self.new = new


class Struct:
    """Owns a struct, which is wiped when it is dropped, by `wipe`, or at the end of a `with`."""

    # A subclass sets these itself, since a chain of constructors would take longer than the C.
    __slots__ = ("_kind", "_owner", "_struct")
    _kind: Kind
    _owner: Any  # The parameter set, the group or the hash.
    _struct: Any

    def wipe(self) -> None:
        """Erases the contents. Each later call raises `StateError`."""
        # A call under way in another thread keeps the old struct whole, and drops it on return.
        self._struct = self._kind.new()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.wipe()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._owner.name}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle {type(self).__name__}: it must stay in this process")


class State(Struct):
    """A struct that calls change, so threads take turns at it."""

    __slots__ = ("_lock", "_size")
    _size: int

    def _start(self, kind: Kind, hash: Any) -> Any:
        """Gives the new struct, which no other thread has yet."""
        self._kind, self._owner, self._size, self._lock = kind, hash, hash.size, Lock()
        struct = self._struct = kind.new()
        return struct

    def _call(self, function: Function, *arguments: object) -> None:
        with self._lock:
            status = function(self._struct, *arguments)
        if status:
            raise failure(status, function)

    def copy(self) -> Self:
        """A second one in the same state, which goes on independently."""
        twin = object.__new__(type(self))
        struct = twin._start(self._kind, self._owner)
        with self._lock:
            ffi.memmove(struct, self._struct, self._kind.size)
        return twin

    __copy__ = copy
