"""Placing a chart's lanes, boxes and labels across a given number of character cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from rich.cells import cell_len, chop_cells

from tacit.charts.chart import Arrow, Box, Chart, Deed, Lane, Side, Tone
from tacit.text import printable

NARROWEST = 24
LANE_GAP = 44  # between two lanes, if there is room
CLOSEST_LANES = 14  # any closer, and the sessions of one side share a lane
NARROWEST_TEXT = 32  # rather than wrap tighter, text covers the next lane
WIDEST_BOX = 66
FRAME = 4  # a box's two borders, and the space inside each


@dataclass(frozen=True)
class PlacedLane:
    x: int
    heading: tuple[tuple[int, str], ...]  # each line, and its left edge
    tone: Tone


@dataclass(frozen=True)
class PlacedBox:
    left: int
    width: int
    stem: int
    title: tuple[str, ...]
    indent: int  # of each line's thing, behind its verb
    lines: tuple[Deed, ...]
    tone: Tone


@dataclass(frozen=True)
class PlacedArrow:
    start: int
    end: int
    left: int  # of the label
    label: tuple[str, ...]
    tone: Tone
    tap: int | None  # where the attacker listens


@dataclass(frozen=True)
class Sheet:
    width: int
    lanes: tuple[PlacedLane, ...]
    rows: tuple[PlacedBox | PlacedArrow, ...]


def wrap(text: str, width: int) -> tuple[str, ...]:
    """Breaks at a space in as few brackets as it can without wasting half of a line, and inside
    a word only if that is wider than a line."""
    words = [piece for word in printable(text).split() for piece in _pieces(word, width)]
    lines, start = [], 0
    while start < len(words):
        breaks: list[tuple[bool, bool, int, int]] = []
        length, depth = -1, 0
        for end in range(start, len(words)):
            if (length := length + 1 + cell_len(words[end])) > width and breaks:
                break
            depth += sum(map(words[end].count, "(<")) - sum(map(words[end].count, ")>"))
            breaks.append((end + 1 == len(words), 2 * length >= width, -depth, end + 1))
        _, is_full, _, stop = max(breaks)
        stop = stop if is_full else breaks[-1][-1]
        lines.append(" ".join(words[start:stop]))
        start = stop
    return tuple(lines) or ("",)


def _pieces(word: str, width: int) -> list[str]:
    return chop_cells(word, width) if cell_len(word) > width else [word]


def widest(lines: Sequence[str]) -> int:
    return max(map(cell_len, lines), default=0)


def _around(x: int, width: int, low: int, high: int) -> int:
    """The left edge of something as nearly centred on `x` as `low` and `high` allow."""
    return max(low, min(x - width // 2, high - width))


class _Layout:
    def __init__(self, chart: Chart, width: int) -> None:
        columns = [[lane] for lane in chart.lanes]
        if width < CLOSEST_LANES * len(columns):
            columns = [list(lanes) for _, lanes in groupby(chart.lanes, lambda lane: lane.side)]
        gaps = len(columns) - 1
        self.width = width = max(NARROWEST, min(width, LANE_GAP * max(gaps, 2) + 8))
        margin = min(4, width // 12)
        # A role that is absent gets half the room.
        shares = [1 if a[0].absent or b[0].absent else 2 for a, b in pairwise(columns)]
        self.xs = [
            margin + (width - 1 - 2 * margin) * before // sum(shares) if gaps else width // 2
            for before in accumulate(shares, initial=0)
        ]
        self.x = {lane: x for x, lanes in zip(self.xs, columns, strict=True) for lane in lanes}
        self.columns, self.remarks = columns, chart.remarks

    def lane(self, lanes: Sequence[Lane]) -> PlacedLane:
        first, x = lanes[0], self.x[lanes[0]]
        index = self.xs.index(x)
        low = (self.xs[index - 1] + x) // 2 + 1 if index else 0
        high = (self.xs[index + 1] + x) // 2 if index + 1 < len(self.xs) else self.width
        name = first.name if len(lanes) == 1 else ", ".join(dict.fromkeys(n.role for n in lanes))
        remark = self.remarks.get(first) if len(lanes) == 1 else None
        lines = wrap(name, high - low) + (wrap(remark, high - low) if remark else ())
        heading = tuple((_around(x, cell_len(line), low, high), line) for line in lines)
        tone = Tone.HOSTILE if first.side is Side.MIDDLE else Tone.HONEST
        return PlacedLane(x, heading, Tone.QUIET if first.absent or first.passive else tone)

    def box(self, box: Box) -> PlacedBox:
        x = self.x[box.lane]
        busy = [other for lane, other in self.x.items() if not lane.absent]
        low = max((other + 2 for other in busy if other < x), default=0)
        high = min((other - 1 for other in busy if other > x), default=self.width)
        if high - low < NARROWEST_TEXT + FRAME:
            low, high = 0, self.width
        room = min(high - low, WIDEST_BOX) - FRAME
        indent = widest([deed.verb for deed in box.deeds]) + 1
        lines = [
            Deed("" if number else deed.verb, line, deed.decisive)
            for deed in box.deeds
            for number, line in enumerate(wrap(deed.thing, room - indent))
        ]
        title = wrap(box.title, room)
        width = FRAME + max(widest(title), indent + widest([line.thing for line in lines]))
        left = _around(x, width, low, high)
        return PlacedBox(left, width, x, title, indent, tuple(lines), box.tone)

    def arrow(self, arrow: Arrow) -> PlacedArrow:
        start, end = self.x[arrow.source], self.x[arrow.target]
        low, high = min(start, end) + 2, max(start, end) - 1
        middle = (low + high) // 2
        if high - low < min(NARROWEST_TEXT, cell_len(arrow.label)):
            low, high = 0, self.width
        label = wrap(arrow.label, high - low)
        taps = (x for lane, x in self.x.items() if lane.side is Side.MIDDLE and arrow.overheard)
        left = _around(middle, widest(label), low, high)
        return PlacedArrow(start, end, left, label, arrow.tone, next(taps, None))


def lay_out(chart: Chart, width: int) -> Sheet:
    layout = _Layout(chart, width)
    rows = (layout.box(row) if isinstance(row, Box) else layout.arrow(row) for row in chart.rows)
    return Sheet(layout.width, tuple(map(layout.lane, layout.columns)), tuple(rows))
