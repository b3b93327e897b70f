"""The Jasmin front end. docs/jasmin-subset.md lists the part of Jasmin that it translates."""

from pathlib import Path

from extraction import ir
from extraction.jasmin.program import symbols, translate_file


def translate(root: Path) -> list[ir.Module]:
    return [translate_file(path, root) for path in _programs(root)]


def assembly_names(root: Path) -> dict[str, str]:
    """From each export's name in C, with its prefix, to its symbol in jasminc's output."""
    return {c: symbol for path in _programs(root) for c, symbol in symbols(path, root).items()}


def _programs(root: Path) -> list[Path]:
    return sorted(root.glob("jasmin/*.jazz"))
