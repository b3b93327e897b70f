"""The header that gives each public symbol the prefix that a build asks for."""

import re

from extraction.printer.module import BANNER

_HEAD = """//
// tacit.h includes this when TACIT_PREFIX is defined.

#define TACIT_PASTE_EXPANDED(prefix, name) prefix##name
#define TACIT_PASTE(prefix, name) TACIT_PASTE_EXPANDED(prefix, name)
"""


def print_prefix(header: str) -> str:
    names = re.findall(r"(?m)^(?:TACIT_STATUS |void |const char \*)tacit_(\w+)\(", header)
    defines = (f"#define tacit_{name} TACIT_PASTE(TACIT_PREFIX, {name})" for name in names)
    return "\n".join([BANNER, _HEAD, *defines, ""])
