"""How much stack the C uses, and that it leaves nothing there. `pytest -s` shows the figures."""

import pytest

from tests.code.harness.build import LIBRARY, PROBES, compiled, matrix, run
from tests.code.harness.probes import planted, valid_inputs

PORTABLE = "-DTACIT_FORCE_PORTABLE"


def measure(command, library=LIBRARY):
    """For each operation, the bytes used and the bytes left behind that depend on the inputs."""
    probe = compiled(command, PROBES / "stack.c", library / "tacit.c", library=library)
    first, second = valid_inputs(0), valid_inputs(1)
    figures = {
        name: tuple(map(int, run(probe, str(number), stdin=bytes(first) + bytes(second)).split()))
        for number, (name, *_) in enumerate(first.calls())
    }
    print(command, figures)
    return figures


def check(figures, for_mlkem):
    """The bounds are those of docs/library.md."""
    for name, (used, left_behind) in figures.items():
        assert 1024 < used <= (for_mlkem if name.startswith("mlkem") else 4096), name
        assert left_behind == 0, name


@pytest.mark.parametrize("command", matrix())
def test_the_portable_path_fits_in_8_kib_and_wipes(command):
    check(measure(f"{command} {PORTABLE}"), 8192)


@pytest.mark.parametrize("command", [*matrix(), "cc -O2 -no-pie -fno-pie"])
def test_the_default_path_wipes(command):
    check(measure(command), 25088 if "-O0" in command else 18432)


def test_a_missing_wipe_is_found(tmp_path):
    library = planted(tmp_path, "tacit.c", "tacit_wipe_##wipe();", "")
    for _, left_behind in measure(f"cc -O2 {PORTABLE}", library).values():
        assert left_behind >= 32
