"""The lessons, and what a check of an answer finds."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from tacit.errors import TacitError

EXERCISES = Path(__file__).with_name("exercises")


@dataclass(frozen=True)
class Lesson:
    title: str
    file: str
    one_round_trip: bool = False  # and the client first sees the certificate in the answer

    @property
    def original(self) -> Path:
        """The flawed file. A student gets a copy, and is held to this one's fixed parts."""
        return EXERCISES / self.file


LESSONS = {
    1: Lesson("The attacker", "lesson1.spthy"),
    2: Lesson("Implicit and explicit authentication", "lesson2.spthy"),
    3: Lesson("Match security", "lesson3.spthy"),
    4: Lesson("The three levels of forward secrecy", "lesson4.spthy"),
    5: Lesson("Downgrade", "lesson5.spthy"),
    6: Lesson("Hybrids and the quantum attacker", "lesson6.spthy"),
    7: Lesson("Why OPTLS needs a non-interactive key exchange", "lesson7.spthy", True),
    8: Lesson("From the specification to constant-time C", "lesson8.rs"),
}


class Mark(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    OPEN = "open"


@dataclass(frozen=True)
class Finding:
    """On one lemma, or one function."""

    name: str
    mark: Mark
    remarks: tuple[str, ...] = ()


class Foul(TacitError):
    """An answer that changes the question, so that no verdict on it would count."""
