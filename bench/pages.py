"""What the pages of results share: tables, the style of their charts, and where both go."""

import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
DARK, LIGHT = "#2166ac", "#92c5de"


def processor() -> str:
    info = Path("/proc/cpuinfo")
    pattern = r"cpu family\s*: (\d+)\nmodel\s*: (\d+)\nmodel name\s*: (.*)"
    found = re.search(pattern, info.read_text()) if info.exists() else None
    return f"{found[3]} (family {found[1]}, model {found[2]})" if found else platform.machine()


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def new_chart(width: float, height: float) -> "Figure":
    import matplotlib.figure  # Slow to load, and seldom needed.

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tacit", "font.size": 9})
    return matplotlib.figure.Figure(figsize=(width, height), layout="constrained")


def record(name: str, text: str, chart: "Figure") -> None:
    """Rewrites the marked part of a page under docs/, and the chart beside it."""
    page, marked = DOCS / f"{name}.md", r"(?<=<!-- results -->\n)(.*)(?=<!-- end)"
    before, _, after = re.split(marked, page.read_text(encoding="utf-8"), flags=re.S)
    chart.savefig(page.with_suffix(".svg"), metadata={"Date": None})
    page.write_text(f"{before}{text}\n{after}", encoding="utf-8")
