"""A sequence chart, before it has a size."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from tacit.cache import Entry


class Side(IntEnum):
    LEFT = -1
    MIDDLE = 0
    RIGHT = 1


class Tone(StrEnum):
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
    remarks: Mapping[Lane, str]  # to go under their names
    rows: tuple[Box | Arrow, ...]
    notes: tuple[Note, ...]

    def as_entry(self) -> Entry:
        """For the cache. A lane is written as its index."""

        def plain(value: Any) -> Any:
            if isinstance(value, Lane):
                return self.lanes.index(value)
            return [vars(deed) for deed in value] if isinstance(value, tuple) else value

        return {
            "lanes": [vars(lane) for lane in self.lanes],
            "remarks": [self.remarks.get(lane, "") for lane in self.lanes],
            "rows": [
                {name: plain(value) for name, value in vars(row).items()} for row in self.rows
            ],
            "notes": [vars(note) for note in self.notes],
        }

    @staticmethod
    def from_entry(entry: Entry) -> "Chart":
        lanes = tuple(Lane(**lane | {"side": Side(lane["side"])}) for lane in entry["lanes"])

        def row(fields: Entry) -> Box | Arrow:
            tone = Tone(fields["tone"])
            if "deeds" in fields:
                deeds = tuple(Deed(**deed) for deed in fields["deeds"])
                return Box(lanes[fields["lane"]], fields["title"], deeds, tone)
            ends = lanes[fields["source"]], lanes[fields["target"]]
            return Arrow(*ends, fields["label"], tone, fields["overheard"])

        notes = (Note(n["title"], tuple(n["items"]), Tone(n["tone"])) for n in entry["notes"])
        remarks = {lane: text for lane, text in zip(lanes, entry["remarks"], strict=True) if text}
        return Chart(lanes, remarks, tuple(map(row, entry["rows"])), tuple(notes))
