"""A sequence chart, before it has a size."""

from dataclasses import dataclass
from enum import Enum, IntEnum


class Side(IntEnum):
    LEFT = -1
    MIDDLE = 0
    RIGHT = 1


class Tone(Enum):
    HONEST = "honest"
    QUIET = "quiet"  # set-up, and messages that go nowhere
    HOSTILE = "hostile"
    COMPROMISE = "compromise"


@dataclass(frozen=True)
class Lane:
    name: str
    side: Side
    role: str = ""
    absent: bool = False  # the role takes no part in the trace
    passive: bool = False  # the network, where it only carries messages


@dataclass(frozen=True)
class Deed:
    verb: str
    thing: str
    decisive: bool = False  # the lemma turns on it


@dataclass(frozen=True)
class Box:
    lane: Lane
    title: str
    deeds: tuple[Deed, ...]
    tone: Tone


@dataclass(frozen=True)
class Arrow:
    source: Lane
    target: Lane
    label: str
    tone: Tone
    overheard: bool = False  # it passes the attacker, who makes use of it


@dataclass(frozen=True)
class Note:
    title: str
    items: tuple[str, ...]
    tone: Tone


@dataclass(frozen=True)
class Chart:
    lanes: tuple[Lane, ...]  # from left to right
    rows: tuple[Box | Arrow, ...]
    notes: tuple[Note, ...]
