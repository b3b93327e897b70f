"""Times Tacit inside OpenSSL and rustls, beside their own code. See docs/integrating.md.

python3 -m integrations.bench BUILD [MILLISECONDS]
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from integrations import programs
from integrations.building import link_with, make_certificate, rustls_peer

# How many times as fast as the stack's own code an exchange in MLKEM768 should be.
TARGETS = {"OpenSSL": 4, "rustls": 3}


def measure(command: list[str | Path], folder: Path) -> dict[tuple[str, str], dict[str, float]]:
    """The median microseconds of each side, for each task and group."""
    lines = subprocess.check_output(command, cwd=folder, text=True).splitlines()
    samples: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for task, group, side, nanoseconds in map(str.split, lines):
        samples[task, group][side].append(int(nanoseconds))
    return {
        case: {side: statistics.median(times) / 1000 for side, times in sides.items()}
        for case, sides in samples.items()
    }


def row(stack: str, task: str, group: str, times: dict[str, float]) -> str:
    ours, host = times["tacit"], times["host"]
    figures = [f"{t:.1f} µs" if task == "exchange" else f"{1e6 / t:,.0f}/s" for t in (ours, host)]
    note = ""
    if (task, group) == ("exchange", "MLKEM768"):
        target = TARGETS[stack.split()[0]]
        note = f"target {target}: {'met' if host / ours >= target else 'MISSED'}"
    if "bare" in times:
        note += f"; the C alone takes {times['bare']:.1f} µs"
    cells = f"{stack:<22}{task:<19}{group:<16}{figures[0]:>10}{figures[1]:>10}{host / ours:>7.2f}"
    return f"{cells}  {note}".rstrip()


def commands(build: Path, folder: Path) -> Iterator[tuple[str, list[str | Path]]]:
    newer, system = programs.find("openssl"), shutil.which("openssl")
    if newer is None:
        print(f"Skipped: {programs.missing('openssl')}.")
    for openssl in dict.fromkeys(Path(path) for path in (newer, system) if path):
        major, minor = programs.version(openssl)
        sources = ["integrations/openssl/bench/bench.c", str(build / "libtacit.a")]
        program = link_with(openssl, folder / f"bench-{major}.{minor}", "-O2", *sources)
        against = "" if (major, minor) >= (3, 5) else " / X25519"
        yield f"OpenSSL {major}.{minor}{against}", [program, build / "tacit.cnf"]
    yield "rustls / aws-lc-rs", [rustls_peer(), "bench", folder]


def main(build: str, milliseconds: str = "1500") -> None:
    rows = [f"{'Stack':<22}{'Task':<19}{'Group':<16}{'Tacit':>10}{'Its own':>10}{'Ratio':>7}"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_certificate(folder)
        for stack, command in list(commands(Path(build).resolve(), folder)):
            results = measure([*command, milliseconds], folder)
            rows += [row(stack, *case, times) for case, times in sorted(results.items())]
    print(*rows, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
