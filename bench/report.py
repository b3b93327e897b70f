"""The results as tables in Markdown, and as a chart."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import TYPE_CHECKING, Any

from bench import pages
from bench.results import AVX2, DEFAULT, MOST_PYTHON_OVERHEAD, Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Results = Mapping[str, Mapping[str, Comparison]]
"""By work, and then by build."""
Calls = Mapping[str, tuple[float, float]]
"""Microseconds through Python, and from C."""


def _ratio(comparison: Comparison | None) -> str:
    if comparison is None:
        return ""
    if comparison.target is None:
        return f"{comparison.ratio:.2f}"
    text = f"{comparison.ratio:.2f} ({comparison.target:g})"
    return f"**{text} missed**" if comparison.missed else text


def _time(microseconds: float) -> str:
    return f"{microseconds:.{3 if microseconds < 1 else 2 if microseconds < 100 else 0}f}"


def ratios(results: Results, builds: Sequence[str]) -> str:
    def row(work: str) -> list[str]:
        main = results[work][DEFAULT]
        peer = " + ".join(name.split(",")[0] for name in main.peer.split(" + "))
        times = [_time(main.microseconds), _time(main.peer_microseconds), peer]
        return [work, *times, *(_ratio(results[work].get(build)) for build in builds)]

    names = ["Ratio" if build == DEFAULT else build for build in builds]
    return pages.table(["Work", "Tacit, µs", "Peer, µs", "Fastest peer", *names], map(row, results))


def overheads(calls: Calls) -> str:
    def row(name: str) -> list[str]:
        python, c = calls[name]
        verdict = " missed" if python - c > MOST_PYTHON_OVERHEAD else ""
        return [name, f"{python:.2f}", f"{c:.2f}", f"{python - c:.2f}{verdict}"]

    extra = f"Extra (at most {MOST_PYTHON_OVERHEAD:g})"
    return pages.table(["Call", "Python, µs", "C, µs", extra], map(row, calls))


def overhead_summary(calls: Calls) -> str:
    extra = {name: python - c for name, (python, c) in calls.items()}
    worst = max(extra, key=extra.__getitem__)
    over = sum(time > MOST_PYTHON_OVERHEAD for time in extra.values())
    return (
        f"Python adds {min(extra.values()):.2f} to {extra[worst]:.2f} µs to a call, with a median "
        f"of {median(extra.values()):.2f}, and most to `{worst}`.\n"
        f"Of {len(extra)} calls, {over or 'none'} missed the target of {MOST_PYTHON_OVERHEAD:g} µs."
    )


def draw(results: Results) -> "Figure":
    """A bar for each ratio of the default build, and of the AVX2 one where that has a target."""
    figure = pages.new_chart(8, 1 + 0.26 * len(results))
    axes = figure.subplots()
    series = {
        DEFAULT: (pages.DARK, "Default build, against all peers"),
        AVX2: (pages.LIGHT, "AVX2 on both sides"),
    }
    legend: dict[str, Any] = {}
    for row, builds in enumerate(results.values()):
        paired = AVX2 in builds and builds[AVX2].target is not None
        places = {DEFAULT: row - 0.2, AVX2: row + 0.2} if paired else {DEFAULT: row}
        for build, y in places.items():
            (colour, label), result = series[build], builds[build]
            legend[label] = axes.barh(y, result.ratio, 0.38, color=colour)
            if result.target is not None:
                label, colour = (
                    ("Target missed", "#d6301d") if result.missed else ("Target met", "k")
                )
                legend[label] = axes.scatter(result.target, y, 45, colour, marker="|", zorder=3)
    axes.axvline(1, color="#555555", linewidth=0.8, linestyle="--")
    axes.set_yticks(range(len(results)), list(results))
    axes.set_ylim(len(results) - 0.4, -0.6)
    axes.set_xlabel("Times as fast as the fastest peer")
    axes.set_axisbelow(True)
    axes.grid(axis="x", color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=4, frameon=False)
    return figure
