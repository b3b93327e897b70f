"""The error that every command reports as a message rather than as a traceback."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Position:
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class TacitError(Exception):
    """A wrong call, or an input that Tacit or a prover cannot take."""

    def __init__(self, message: str, at: Position | Path | None = None) -> None:
        super().__init__(f"{at}: {message}" if at else message)
