"""A chart in box-drawing characters."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from tacit.charts.chart import Chart, Tone
from tacit.charts.layout import FRAME, PlacedArrow, PlacedBox, Sheet, lay_out, widest

_STYLES = {Tone.HONEST: "blue", Tone.QUIET: "dim", Tone.HOSTILE: "red", Tone.COMPROMISE: "magenta"}
_FANCY = "│─╭╮╰╯┬├┤►◄●═╞╡"
_ASCII = "|-+++++++><o=++"


class _Pen:
    def __init__(self, sheet: Sheet, *, ascii_only: bool) -> None:
        self.sheet = sheet
        self.glyphs = str.maketrans(_FANCY, _ASCII if ascii_only else _FANCY)
        lifelines = {lane.x for lane in sheet.lanes}
        self.lifelines = "".join("│" if x in lifelines else " " for x in range(sheet.width))

    def stroke(self, glyphs: str, style: str) -> Text:
        return Text(glyphs.translate(self.glyphs), style)

    def over(self, left: int, *pieces: Text) -> Text:
        """A row of lifelines, with something drawn over it."""
        right = left + sum(piece.cell_len for piece in pieces)
        before, after = self.lifelines[:left], self.lifelines[right:].rstrip()
        return Text.assemble(self.stroke(before, "dim"), *pieces, self.stroke(after, "dim"))

    def headings(self) -> Iterator[Text]:
        for index in range(max(len(lane.heading) for lane in self.sheet.lanes)):
            row = Text()
            for lane in self.sheet.lanes:
                for left, line in lane.heading[index : index + 1]:
                    row.append(" " * (left - row.cell_len) + line, f"bold {_STYLES[lane.tone]}")
            yield row
        yield self.over(0)

    def box(self, box: PlacedBox) -> Iterator[Text]:
        style, inside = _STYLES[box.tone], box.width - FRAME

        def framed(*pieces: Text) -> Text:
            return self.over(box.left, self.stroke("│ ", style), *pieces, self.stroke(" │", style))

        first, *rest = box.title
        rule = "─" * (inside - cell_len(first))
        if not (rest or box.lines):
            yield self.over(box.left, Text(f"[ {first} ]", f"bold {style}"))
            return
        title = Text(f" {first} ", f"bold {style}")
        yield self.over(box.left, self.stroke("╭", style), title, self.stroke(f"{rule}╮", style))
        for line in rest:
            yield framed(Text(set_cell_size(line, inside), f"bold {style}"))
        for deed in box.lines:
            thing = Text(set_cell_size(deed.thing, inside - box.indent), "bold" * deed.decisive)
            yield framed(Text(deed.verb.ljust(box.indent), style), thing)
        edge = ("┬" if box.left + x == box.stem else "─" for x in range(1, box.width - 1))
        yield self.over(box.left, self.stroke(f"╰{''.join(edge)}╯", style))

    def arrow(self, arrow: PlacedArrow) -> Iterator[Text]:
        style, (low, high) = _STYLES[arrow.tone], sorted((arrow.start, arrow.end))
        line, right_tail, left_tail = "═╞╡" if arrow.tone is Tone.HOSTILE else "─├┤"
        shaft = "".join("●" if x == arrow.tap else line for x in range(low + 1, high))
        forwards = arrow.start < arrow.end
        drawn = f"{right_tail}{shaft[:-1]}►" if forwards else f"◄{shaft[1:]}{left_tail}"
        left = low if forwards else low + 1
        ink = "" if arrow.tone is Tone.HONEST else style
        start, width = arrow.left - 1 - left, widest(arrow.label) + 2
        if len(arrow.label) == 1 and arrow.tap is None and 2 <= start <= len(drawn) - width - 2:
            before, after = drawn[:start], drawn[start + width :]
            label = Text(f" {arrow.label[0]} ", ink)
            yield self.over(left, self.stroke(before, style), label, self.stroke(after, style))
            return
        for text in arrow.label:
            yield self.over(arrow.left, Text(text, ink))
        yield self.over(left, self.stroke(drawn, style))


def draw(chart: Chart, width: int, *, ascii_only: bool = False) -> Iterator[Text]:
    pen = _Pen(lay_out(chart, width), ascii_only=ascii_only)
    yield from pen.headings()
    for row in pen.sheet.rows:
        yield from pen.box(row) if isinstance(row, PlacedBox) else pen.arrow(row)
    yield pen.over(0)
