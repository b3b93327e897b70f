"""The Jasmin front end. docs/jasmin.md lists the part of the language that it translates."""

from pathlib import Path

from extraction import ir
from extraction.jasmin.program import translate_file


def translate(root: Path) -> list[ir.Module]:
    return [translate_file(path, root) for path in sorted(root.glob("jasmin/*.jazz"))]
