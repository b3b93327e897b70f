"""The life of the library's opaque structs."""

from threading import Lock
from typing import Any, NoReturn, Self

from tacit.crypto._calls import Function, failure
from tacit.crypto._native import ffi, lib


def _wipe(struct: Any) -> None:
    lib.tacit_wipe(struct, ffi.sizeof(struct[0]))


class Struct:
    """Owns a struct, which is wiped when it is dropped, by `wipe`, or at the end of a `with`."""

    __slots__ = ("_name", "_struct")

    def __init__(self, pointer_type: str, name: str) -> None:
        self._name = name
        self._struct = ffi.gc(ffi.new(pointer_type), _wipe)

    def wipe(self) -> None:
        """Erases the contents. Each later call raises `StateError`."""
        # A call under way in another thread keeps the old struct whole, and drops it on return.
        self._struct = ffi.gc(ffi.new(ffi.typeof(self._struct)), _wipe)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.wipe()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle {type(self).__name__}: it must stay in this process")


class State(Struct):
    """A struct that calls change, so threads take turns at it."""

    __slots__ = ("_lock", "_size")

    def __init__(self, pointer_type: str, hash_name: str, hash_size: int) -> None:
        super().__init__(pointer_type, hash_name)
        self._size = hash_size
        self._lock = Lock()

    def _call(self, function: Function, *arguments: object) -> None:
        with self._lock:
            status = function(self._struct, *arguments)
        if status:
            raise failure(status, function)

    def copy(self) -> Self:
        """A second one in the same state, which goes on independently."""
        twin = object.__new__(type(self))
        State.__init__(twin, ffi.typeof(self._struct), self._name, self._size)
        with self._lock:
            ffi.memmove(twin._struct, self._struct, ffi.sizeof(twin._struct[0]))
        return twin

    __copy__ = copy
