"""A chart as an SVG picture that stands alone. Text from a theory is never an attribute."""

from collections.abc import Sequence

import drawsvg
from rich.cells import cell_len

from tacit.charts.chart import Chart, Note, Tone
from tacit.charts.layout import PlacedArrow, PlacedBox, PlacedLane, lay_out, widest, wrap
from tacit.text import printable

FONT_SIZE = 13
CELL = 7.85  # a little more than any common monospaced font needs
LINE = 17
MARGIN = 14
GAP = 7

# For each tone: its ink and its paper, by day and by night.
_COLOURS = {
    Tone.HONEST: (("#1a56a8", "#edf3fc"), ("#8ab8f8", "#16263d")),
    Tone.QUIET: (("#626b76", "#f3f4f6"), ("#9da7b3", "#20252c")),
    Tone.HOSTILE: (("#b9231b", "#fdf0ee"), ("#ff948c", "#38191a")),
    Tone.COMPROMISE: (("#855000", "#fff3d1"), ("#f2c14e", "#362a0e")),
}
_PAGES = (("#1c2128", "#ffffff"), ("#e6edf3", "#0d1117"))


def _style_sheet() -> str:
    def scheme(index: int) -> str:
        ink, paper = _PAGES[index]
        rules = [f"text{{fill:{ink}}} .page{{fill:{paper}}}"]
        for tone, colours in _COLOURS.items():
            name, (ink, paper) = tone.value, colours[index]
            rules.append(
                f"text.{name},.head.{name}{{fill:{ink}}} .line.{name}{{stroke:{ink}}}"
                f" rect.{name}{{fill:{paper};stroke:{ink}}}"
            )
        return "\n".join(rules)

    return (
        "text{font-family:'DejaVu Sans Mono',Menlo,Consolas,monospace} .strong{font-weight:bold}\n"
        ".line{stroke-width:1.4} .life{stroke-opacity:.4} .idle{stroke-dasharray:3 4}\n"
        f"{scheme(0)}\n@media (prefers-color-scheme:dark){{\n{scheme(1)}}}"
    )


def _x(cell: float) -> float:
    return round(MARGIN + cell * CELL, 1)


class _Pen:
    """Draws from top to bottom. Lifelines go on a layer of their own, under the rest."""

    def __init__(self, width: int) -> None:
        self.width, self.y = width, float(MARGIN)
        self.under, self.over = drawsvg.Group(), drawsvg.Group()

    def write(self, text: str, cell: float, line: int, classes: str = "") -> None:
        if text:
            baseline = self.y + line * LINE + FONT_SIZE
            self.over.append(
                drawsvg.Text(text, FONT_SIZE, _x(cell), baseline, class_=classes or None)
            )

    def rectangle(self, left: float, width: float, height: float, classes: str) -> None:
        size = round(width * CELL, 1), height
        self.over.append(drawsvg.Rectangle(_x(left), self.y, *size, rx=5, class_=classes))

    def paragraph(self, lines: Sequence[str], cell: int = 0, classes: str = "") -> None:
        for number, line in enumerate(lines):
            self.write(line, cell, number, classes)
        self.y += len(lines) * LINE

    def headings(self, lanes: Sequence[PlacedLane]) -> None:
        for lane in lanes:
            for number, (left, line) in enumerate(lane.heading):
                self.write(line, left, number, f"strong {lane.tone.value}")
        self.y += max(len(lane.heading) for lane in lanes) * LINE + 3

    def lifeline(self, lane: PlacedLane, top: float) -> None:
        x, idle = _x(lane.x + 0.5), " idle" * (lane.tone is Tone.QUIET)
        classes = f"line life {lane.tone.value}{idle}"
        self.under.append(drawsvg.Line(x, top, x, self.y, class_=classes))

    def box(self, box: PlacedBox) -> None:
        tone = box.tone.value
        self.y += GAP
        self.rectangle(box.left + 0.5, box.width - 1, len(box.title + box.lines) * LINE + 7, tone)
        self.y += 3
        self.paragraph(box.title, box.left + 2, f"strong {tone}")
        for number, deed in enumerate(box.lines):
            self.write(deed.verb, box.left + 2, number, tone)
            self.write(deed.thing, box.left + 2 + box.indent, number, "strong" * deed.decisive)
        self.y += len(box.lines) * LINE + 4

    def arrow(self, arrow: PlacedArrow) -> None:
        tone = arrow.tone.value
        self.y += 4
        self.rectangle(arrow.left - 0.3, widest(arrow.label) + 0.6, len(arrow.label) * LINE, "page")
        self.paragraph(arrow.label, arrow.left, "" if arrow.tone is Tone.HONEST else tone)
        self.y += 4
        start, end, y = _x(arrow.start + 0.5), _x(arrow.end + 0.5), self.y
        back = round(end + (9 if end < start else -9), 1)
        self.over.append(drawsvg.Line(start, y, back, y, class_=f"line {tone}"))
        head = (end, y, back, y - 4, back, y + 4)
        self.over.append(drawsvg.Lines(*head, close=True, class_=f"head {tone}"))
        if arrow.tap is not None:
            self.over.append(drawsvg.Circle(_x(arrow.tap + 0.5), y, 4, class_="head hostile"))
        self.y += 3

    def note(self, note: Note) -> None:
        """The short items of a quiet note share their lines."""
        self.y += GAP
        self.paragraph([note.title], 0, f"strong {note.tone.value}")
        is_quiet, end = note.tone is Tone.QUIET, self.width
        for item in note.items:
            first, *rest = wrap(item, self.width - 2)
            start = (
                end + 4 if is_quiet and not rest and end + 4 + cell_len(first) <= self.width else 0
            )
            self.y -= LINE * bool(start)
            self.paragraph([first], start, "quiet" * is_quiet)
            self.paragraph(rest, 2, "quiet" * is_quiet)
            end = self.width if rest else start + cell_len(first)


def as_svg(chart: Chart, title: str, width: int = 100) -> str:
    """`width` is in characters."""
    sheet = lay_out(chart, width)
    pen = _Pen(sheet.width)
    pen.paragraph(wrap(title, sheet.width), 0, "strong")
    pen.y += GAP
    pen.headings(sheet.lanes)
    top = pen.y
    for row in sheet.rows:
        if isinstance(row, PlacedBox):
            pen.box(row)
        else:
            pen.arrow(row)
    pen.y += GAP
    for lane in sheet.lanes:
        pen.lifeline(lane, top)
    for note in chart.notes:
        pen.note(note)
    size = round(_x(sheet.width) + MARGIN), round(pen.y + MARGIN)
    drawing = drawsvg.Drawing(*size, role="img")
    drawing.append_title(printable(title))
    drawing.append_css(_style_sheet())
    drawing.extend([drawsvg.Rectangle(0, 0, *size, rx=6, class_="page"), pen.under, pen.over])
    return f"{drawing.as_svg()}\n"
