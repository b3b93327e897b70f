"""The table of claims and verdicts, and the notes below it."""

import shlex
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from tacit.claims import Model
from tacit.engines import ENGINES
from tacit.engines.base import DECISIVE, Outcome, Verdict
from tacit.engines.coq import Coq
from tacit.engines.tamarin import Tamarin
from tacit.results import CACHED, Row
from tacit.runner import Run
from tacit.text import plain

REDRAW_SECONDS = 0.25

WORDS = {Verdict.NOT_RUN: "not run", Verdict.NOT_APPLICABLE: "n/a"}


def _cell(row: Row, outcome: Outcome | None) -> Text:
    if outcome is None:
        return Text("...", "dim")
    if outcome.verdict in WORDS:
        return Text(WORDS[outcome.verdict], "dim")
    good = "yellow" if outcome.warnings else "green"
    style = good if outcome.verdict is row.claim.expected else "bold red"
    mark = "*" if outcome.cached else " "
    return Text.assemble((f"{outcome.verdict:9}", style), (f"{outcome.seconds:5.1f}s{mark}", "dim"))


def _table(rows: Sequence[Row], run: Run) -> Table:
    model = rows[0].model
    title = plain(model.title, "bold") + plain(model.assumes and f"\n{model.assumes}", "not bold")
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0))
    table.add_column("Claim", overflow="fold")
    for name in rows[0].outcomes:
        table.add_column(f"{ENGINES[name].title} {run.versions.get(name, '')}", no_wrap=True)
    for expected in DECISIVE:
        section = [row for row in rows if row.claim.expected is expected]
        if section and expected is Verdict.FALSIFIED:
            table.add_section()
            table.add_row(Text("Limits: each must fall to an attack", "bold"))
        for row in section:
            cells = (_cell(row, outcome) for outcome in row.outcomes.values())
            table.add_row(plain(row.claim.sentence), *cells)
    return table


async def prove_in_view(run: Run, console: Console, explaining: Callable[[Model], str]) -> None:
    """Prints each model's table when it is complete, and keeps the next one up to date.
    `explaining` gives the command that explains a model."""
    waiting = deque(run.by_model())
    drawn = 0.0

    def redraw() -> None:
        nonlocal drawn
        while waiting and all(all(row.outcomes.values()) for row in waiting[0]):
            live.update("")
            console.print(_table(waiting.popleft(), run))
        if waiting and console.is_terminal and time.monotonic() - drawn > REDRAW_SECONDS:
            live.update(_table(waiting[0], run), refresh=True)
            drawn = time.monotonic()

    with Live(console=console, auto_refresh=False, transient=True) as live:
        redraw()
        await run.prove(redraw)
    for note in _notes(run):
        console.print(note, soft_wrap=True)
    sum_up(run, console, explaining)


def sum_up(run: Run, console: Console, explaining: Callable[[Model], str]) -> None:
    for row in filter(_falls_in_view, run.rows):
        command = f"{explaining(row.model)} {shlex.quote(row.claim.lemma)}"
        console.print(plain(f"See why {row.claim.lemma} fails: {command}"), soft_wrap=True)
    console.print(Text(run.summary(), "bold red" if run.failed() else "bold green"))


def _falls_in_view(row: Row) -> bool:
    """Whether a claim is falsified against expectation, in a way that Coq can show."""
    verdicts = {name: outcome.verdict for name, outcome in row.finished().items()}
    by_coq = verdicts.get(Coq.name, verdicts.get(Tamarin.name))
    return by_coq is Verdict.FALSIFIED and row.claim.expected is not by_coq


def _notes(run: Run) -> Iterator[Text]:
    def label(row: Row) -> str:
        return f"{row.model.name} {row.claim.lemma}" if len(run.models) > 1 else row.claim.lemma

    remarks: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in run.rows:
        for name, outcome in row.finished().items():
            if outcome.reason and name not in run.absent and name not in row.claim.not_applicable:
                remarks[name, outcome.reason].append(label(row))
            for warning in outcome.warnings:
                remarks[name, f"warning: {warning}"].append(label(row))
    for (name, remark), lemmas in remarks.items():
        which = ", ".join(lemmas) if len(lemmas) <= 3 else f"{len(lemmas)} lemmas"
        yield plain(f"{ENGINES[name].title}, {which}: {remark}", "yellow")
    for name, reason in sorted(run.absent.items()):
        yield plain(f"{ENGINES[name].title} was not run: {reason}", "dim")
    if any(outcome.cached for row in run.rows for outcome in row.finished().values()):
        yield Text(f"* {CACHED}", "dim")
