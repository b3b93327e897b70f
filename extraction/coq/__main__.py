"""`python -m extraction.coq` checks the proofs about the generated C, and prints their table."""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from extraction import ir
from extraction.coq.build import Rejected, compile_files, recheck, sources
from extraction.pipeline import ROOT, modules, stale_files
from tacit.coq.library import axioms_in

BUILD = ROOT / "build" / "verify"
PROPERTIES = ("constant time", "safe", "equals the specification")
ALLOWED_AXIOMS: frozenset[str] = frozenset()
# Wider than any row, so that no name is cut short.
_CONSOLE = Console(width=160)

Listed = dict[str, list[tuple[str, str]]]
"""Under "export" and under each property, the file and the name of some functions."""


def verify(folder: Path) -> Listed:
    shipped = modules()
    files = sources(ROOT, shipped)
    compile_files(folder, files)
    if extra := axioms_in((folder / "axioms.out").read_text(encoding="utf-8")) - ALLOWED_AXIOMS:
        raise Rejected(f"the proofs rest on {', '.join(sorted(extra))}, which is not allowed")
    recheck(folder, files)
    if stale := stale_files(shipped):
        raise Rejected(f"{', '.join(stale)} is not the code that was proved: run `make extract`")
    listed: Listed = defaultdict(list)
    printed = (folder / "table.out").read_text(encoding="utf-8")
    for title, file, name in re.findall(r'\("([^"]+)",\s+"([^"]+)",\s+"([^"]+)"\)', printed):
        listed[title].append((file, name))
    return listed


def totals(listed: Listed) -> dict[str, list[int]]:
    """For each file, how many exports it has, and how many of those have each property."""
    return {
        file: [sum(f == file for f, _ in listed[title]) for title in ("export", *PROPERTIES)]
        for file in dict.fromkeys(file for file, _ in listed["export"])
    }


def refuse_gaps(listed: Listed) -> None:
    for title in PROPERTIES:
        if gaps := [export for export in listed["export"] if export not in listed[title]]:
            names = ", ".join(f"{name} in {file}" for file, name in gaps)
            raise Rejected(f'the column "{title}" has a gap: {names}')


def show(listed: Listed) -> None:
    functions = Table("File", "Function", *map(str.capitalize, PROPERTIES), box=box.SIMPLE)
    for export in listed["export"]:
        verdicts = ("[green]proved" if export in listed[p] else "[yellow]gap" for p in PROPERTIES)
        functions.add_row(*export, *verdicts)
    files = Table("File", "Exports", *map(str.capitalize, PROPERTIES), box=box.SIMPLE)
    for file, counts in totals(listed).items():
        files.add_row(file, *map(str, counts))
    _CONSOLE.print(functions, files)


def show_others(folder: Path) -> None:
    """The names that Report.v has Coq print, each group as one tuple."""
    groups = Table("Besides", "Proved", box=box.SIMPLE)
    for group in ("theorems", "vectors", "witnesses"):
        printed = (folder / f"{group}.out").read_text(encoding="utf-8")
        names = re.findall(r"[\w.]+", printed[printed.index("(") : printed.index(")")])
        groups.add_row(group.capitalize(), "\n".join(names))
    _CONSOLE.print(groups)


def main() -> None:
    argparse.ArgumentParser(prog="python -m extraction.coq", description=__doc__).parse_args()
    print("Checking the proofs about the C. The first time takes some minutes.", file=sys.stderr)
    try:
        listed = verify(BUILD)
        show(listed)
        refuse_gaps(listed)
        show_others(BUILD)
    except ir.Refusal as refusal:
        sys.exit(f"{refusal.position}: error: {refusal.reason}")
    except Rejected as rejection:
        sys.exit(f"error: {rejection}")
    print("Coq and coqchk accept these proofs. docs/trust.md says what stays trusted.")


if __name__ == "__main__":
    main()
