"""Runs the library with its secrets marked as uninitialised. See probes/taint.h."""

from tests.code.harness.backends import Server
from tests.code.harness.header import Status
from tests.code.harness.script import check


def under_msan(command, **options):
    """Passing a secret to a function is no leak."""
    flags = "-fsanitize=memory -fno-sanitize-memory-param-retval -include taint.h"
    return Server(f"{command} {flags}", taints=True, **options)


def play_tainted(server, lines):
    """The secret outputs must come out tainted, or the library has declassified too much."""
    for call, expected in lines:
        check(server, call, expected)
        if expected and expected[0] == Status.OK and call.name != "wipe":
            assert {p.name for p in call.function.outputs if p.is_secret} <= server.tainted, call
