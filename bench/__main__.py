"""Builds the library in each way, times it beside its peers, and prints the ratios."""

import argparse
import ctypes
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from bench import bindings, handshakes, pages, report
from bench.results import ASSEMBLY, AVX2, DEFAULT, PORTABLE, Paths, compare

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "bench"

LIBRARY = "mlkem512 mlkem768 mlkem1024 kyber hybrid schedules server transcript python".split()  # noqa: SIM905
PARTS = [*LIBRARY, "handshakes"]
X86 = platform.machine() == "x86_64"
CC = os.environ.get("CC", "cc")
# libcrux is much slower unless the whole program may assume AVX2.
AVX2_FLAGS = "-C target-cpu=x86-64-v3"


def output(*command: str | Path, **environment: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True, env=os.environ | environment)


def version(program: str) -> str:
    line = output(*shlex.split(program), "--version").splitlines()[0]
    name = "rustc" if "rustc" in line else "Clang" if "clang" in line else "GCC"
    return " ".join([name, *re.findall(r"\d+\.\d+\.\d+", line)[:1]])


def other_compilers() -> list[str]:
    return [cc for cc in ("gcc", "clang") if shutil.which(cc) and version(cc) != version(CC)]


def settings() -> dict[str, list[str]]:
    """What `make lib` is given for each build that this machine can make."""
    flags = f"CPPFLAGS={os.environ.get('CPPFLAGS', '')}"
    builds: dict[str, list[str]] = {DEFAULT: []}
    if X86:
        builds[AVX2] = [f"{flags} -DTACIT_NO_AVX512"]
    builds |= {version(cc).split()[0]: [f"CC={cc}"] for cc in other_compilers()}
    if X86 and sys.platform == "linux" and shutil.which("jasminc"):
        builds[ASSEMBLY] = [*builds[AVX2], "JASMIN=1"]
    return builds | {PORTABLE: [f"{flags} -DTACIT_FORCE_PORTABLE"]}


def library(build: str) -> Path:
    return BUILD / build.lower() / f"libtacit.{'dylib' if sys.platform == 'darwin' else 'so'}"


def make(build: str, given: list[str]) -> Paths:
    output("make", "--silent", "lib", f"BUILD={library(build).parent}", "JASMIN=0", *given)
    loaded = ctypes.CDLL(str(library(build)))
    loaded.tacit_mlkem_path.restype = loaded.tacit_sha256_path.restype = ctypes.c_char_p
    return Paths(loaded.tacit_mlkem_path().decode(), loaded.tacit_sha256_path().decode())


def race(
    rounds: int, parts: list[str], builds: Iterable[str], flags: str
) -> dict[str, dict[str, float]]:
    """Microseconds, by work and then by implementation."""
    cargo = ["cargo", "run", "--quiet", "--release", "--locked", f"--target-dir={BUILD}"]
    arguments = [str(rounds), ",".join(parts), *(f"{name}={library(name)}" for name in builds)]
    lines = output(*cargo, "--manifest-path=bench/Cargo.toml", "--", *arguments, RUSTFLAGS=flags)
    (BUILD / "times.tsv").write_text(lines)
    times: dict[str, dict[str, float]] = {}
    for line in lines.splitlines():
        work, name, time = line.split("\t")
        times.setdefault(work, {})[name] = float(time)
    return times


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=40, help="visits to each kind of work")
    parser.add_argument("--record", action="store_true", help="rewrite the results under docs/")
    given = parser.parse_args()
    if unknown := [part for part in given.parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]}: choose from {', '.join(PARTS)}")
    if given.record and set() < {*given.parts} & {*LIBRARY} < {*LIBRARY}:
        parser.error("the library's parts can only be recorded together")
    if given.rounds < 1:
        parser.error("at least one round is needed")
    return given


def time_library(parts: list[str], given: argparse.Namespace) -> None:
    contests = [part for part in parts if part != "python"]
    wanted = settings() if contests else {DEFAULT: []}
    builds = {name: make(name, setting) for name, setting in wanted.items()}
    paths = builds[DEFAULT]
    flags = os.environ.get("RUSTFLAGS", AVX2_FLAGS if paths.mlkem != "portable" else "")
    tools = ", ".join(map(version, [CC, *other_compilers(), "rustc"]))
    sections = [
        f"{pages.processor()}, with the paths `{paths.mlkem}` and `{paths.sha256}`.\n"
        f"{tools} with `{flags or 'no flags'}`, Python {platform.python_version()}."
    ]
    print(sections[0], flush=True)
    if contests:
        times = race(given.rounds, contests, builds, flags)
        results = {work: compare(work, entries, builds) for work, entries in times.items()}
        sections.append(report.ratios(results, list(builds)))
        print(f"\nTimes as fast as the fastest peer, with targets in brackets:\n\n{sections[-1]}")
    if "python" in parts:
        calls = bindings.measure(given.rounds, ROOT / "extraction" / "c", library(DEFAULT).parent)
        sections.append(report.overhead_summary(calls))
        print(f"\n{report.overheads(calls)}\n\n{sections[-1]}")
    if given.record:
        pages.record("performance", "\n\n".join(sections), report.draw(results))


def main() -> None:
    given = arguments()
    chosen = given.parts or PARTS
    if parts := [part for part in LIBRARY if part in chosen]:
        time_library(parts, given)
    if "handshakes" in chosen:
        handshakes.run(given.record)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed.")
