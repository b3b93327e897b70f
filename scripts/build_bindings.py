"""Compiles the C library into the extension behind tacit.crypto, as tacit.h declares it.

As a program, it puts the extension into this checkout. CC and CFLAGS are respected.
"""

import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from cffi import FFI

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = ROOT / "extraction" / "c"
EXTENSION = Path("tacit/crypto/_native.abi3.so")

# What cffi cannot read: the wrapping for C++, and each directive but the definition of a number.
_UNREADABLE = re.compile(r"^#ifdef __cplusplus\n.*\n|^#(?!define \w+ \d).*\n", re.MULTILINE)


def declarations() -> str:
    header = (LIBRARY / "tacit.h").read_text(encoding="utf-8")
    callback = 'extern "Python" int python_random(void *source, uint8_t *out, size_t out_len);'
    return _UNREADABLE.sub("", header).replace("TACIT_STATUS", "int") + callback


def build(root: Path) -> Path:
    """Writes the extension under `root`. A process that has loaded an older one keeps that."""
    ffi = FFI()
    ffi.cdef(declarations())
    # Hidden symbols cannot be confused with those of another copy of the library in the process.
    flags = ["-O2", "-g0", "-fvisibility=hidden", *shlex.split(os.environ.get("CFLAGS", ""))]
    ffi.set_source(
        "tacit.crypto._native",
        '#include "tacit.h"',
        sources=[str(LIBRARY / "tacit.c")],
        include_dirs=[str(LIBRARY)],
        extra_compile_args=flags,
        py_limited_api=True,
    )
    target = root / EXTENSION
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        partial = target.with_name(f"partial-{os.getpid()}.so")
        shutil.copy(ffi.compile(tmpdir=folder), partial)
    return partial.replace(target)


if __name__ == "__main__":
    build(ROOT)
