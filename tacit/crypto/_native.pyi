# scripts/build_bindings.py makes this module from tacit.h.

from typing import Any

ffi: Any
lib: Any
