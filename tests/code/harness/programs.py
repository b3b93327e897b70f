"""Links a build of the library into probes/server.c, whose table of calls is generated here."""

import hashlib
import os
import re
from functools import cache

from tests.code.harness.build import LIBRARY, PROBES, ROOT, assembly, compiled, object_file
from tests.code.harness.header import FUNCTIONS, STRUCTS, Kind

# The table has the functions, and then for each struct its size and its alignment.
ENTRIES = [*FUNCTIONS, *(f"{what} {struct}" for struct in STRUCTS for what in ("size", "align"))]


def is_built(name, command):
    """A build of one parameter set leaves out the functions of the others."""
    only, needed = re.search(r"MLKEM_SET=(\d+)", command), re.match(r"(?:mlkem|kyber)(\d+)", name)
    return not only or not needed or only[1] == needed[1]


def _argument(parameter, a):
    match parameter.kind:
        case Kind.NUMBER:
            return f"({parameter.c_type}){a}.size"
        case Kind.RANDOM:
            return f"{a}.at ? replay : NULL, &{a}"
        case _:
            return f"{a}.at, {a}.size" if parameter.has_length else f"{a}.at"


def _body(entry):
    match entry.split():
        case ["size", struct]:
            return f"return (int)sizeof(tacit_{struct});"
        case ["align", struct]:
            return f"struct s {{ char c; tacit_{struct} x; }}; return (int)offsetof(struct s, x);"
    function = FUNCTIONS[entry]
    arguments = [_argument(p, f"a[{i}]") for i, p in enumerate(function.parameters)]
    if "char" in function.returns:
        return f"return spell(&a[{len(arguments) - 1}], tacit_{entry}({''.join(arguments[:-1])}));"
    call = f"tacit_{entry}({'NULL, ' * (entry == 'system_random')}{', '.join(arguments)})"
    return f"{call}; return 0;" if function.returns == "void" else f"return {call};"


def _table(command):
    built = {i: entry for i, entry in enumerate(ENTRIES) if is_built(entry, command)}
    lines = ['#include "server.h"']
    for i, entry in built.items():
        lines.append(f"static int call_{i}(struct argument *a) {{")
        lines.append(f"  frame = __builtin_frame_address(0); {_body(entry)}\n}}")
    lines.append("int (*const calls[])(struct argument *) = {")
    text = "\n".join([*lines, *(f"  [{i}] = call_{i}," for i in built), "};\n"])
    path = ROOT / "build" / "code" / f"calls-{hashlib.sha256(text.encode()).hexdigest()[:12]}.c"
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_text(text)
    return partial.replace(path)


@cache
def server_program(command, fault=None, library=LIBRARY, traced=False):
    """The server with the library that `command` builds, and perhaps a fault of probes/faults.c."""
    parts = [PROBES / "server.c", _table(command), object_file(command, library)]
    parts += assembly() if "-DTACIT_JASMIN" in command else []
    # The server is optimised only where that can change the library's code.
    flags = "" if "-flto" in command else " -O0"
    if fault:
        parts.append(PROBES / "faults.c")
        flags += f" -DFAULT={fault} -Wl,--wrap=tacit_tls13_traffic_update"
    if traced:
        parts.append(PROBES / "tracer.c")
        flags += " -DTRACED -static"
    return compiled(command + flags, *parts, library=library)
