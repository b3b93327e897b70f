"""Text, paths and commands in a form that is safe to show, and short."""

import os
import shutil
import sys
from pathlib import Path

from rich.text import Text


def printable(text: str) -> str:
    """Text from a user's file, with nothing that steers a terminal or reorders a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "?" for c in text)


def plain(text: str, style: str = "") -> Text:
    """Text from a user's file: neither markup nor terminal control."""
    return Text(printable(text), style)


def shortest(path: Path) -> Path:
    """A path from the working directory, if it lies under that."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100
    return absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else path


def program() -> str:
    """How the caller's shell can start this command again. `make prove` leaves it off PATH."""
    found, started = shutil.which("tacit"), Path(sys.argv[0])
    on_path = found and Path(found).resolve() == started.resolve()
    if on_path or started.name != "tacit" or not started.is_file():
        return "tacit"
    return str(shortest(started))
