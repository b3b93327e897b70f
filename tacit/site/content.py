"""What the pages show, gathered from a finished run. A link is a path from the site's root."""

import asyncio
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tacit.claims import Model
from tacit.display import WORDS
from tacit.engines import ENGINES
from tacit.engines.base import DECISIVE, Outcome, Verdict
from tacit.engines.coq import Coq
from tacit.errors import TacitError
from tacit.excerpts import Listing, Stated, read_listing
from tacit.explain import NO_HONEST_RUN, Explainer, Explanation, Overview, in_words
from tacit.results import Row, Status
from tacit.runner import Run
from tacit.site.folder import Slugs

NOT_SELECTED = "it was not selected"


@dataclass(frozen=True)
class Cell:
    engine: str
    outcome: Outcome
    expected: Verdict

    @property
    def title(self) -> str:
        return ENGINES[self.engine].title

    @property
    def word(self) -> str:
        return WORDS.get(self.outcome.verdict, self.outcome.verdict)

    @property
    def style(self) -> str:
        verdict = self.outcome.verdict
        if verdict in WORDS:
            return "idle"
        if verdict is not self.expected:
            return "wrong"
        return "holds" if verdict is Verdict.VERIFIED else "limit"


@dataclass(frozen=True)
class Entry:
    """One claim, and its page."""

    row: Row
    link: str  # without a suffix, which is .html for the page and .svg for the chart
    words: str
    cells: Sequence[Cell]
    statements: Mapping[str, Stated]  # by the suffix of the model's file
    explanation: Explanation

    @property
    def name(self) -> str:
        return self.row.claim.lemma

    @property
    def is_limit(self) -> bool:
        return self.row.claim.expected is Verdict.FALSIFIED

    @property
    def failed(self) -> bool:
        return self.row.status() is Status.FAILED


@dataclass(frozen=True)
class Protocol:
    model: Model
    slug: str
    entries: Sequence[Entry]
    listings: Mapping[str, Listing]
    overview: Overview | None
    no_run: str  # why there is no overview

    @property
    def honest(self) -> Entry | None:
        name = self.overview and self.overview.run.chart and self.overview.lemma
        return next((entry for entry in self.entries if entry.name == name), None)


@dataclass(frozen=True)
class SourceFile:
    name: str
    link: str
    lines: Sequence[str]


@dataclass
class Site:
    run: Run
    protocols: list[Protocol] = field(default_factory=list)
    sources: dict[Path, SourceFile] = field(default_factory=dict)

    def provers(self) -> Iterator[tuple[str, str]]:
        """Each one's title, and its version or why it was not run."""
        for name, engine in ENGINES.items():
            unused = "no model here needs it" if self.run.selects(name) else NOT_SELECTED
            reason = self.run.absent.get(name, unused)
            yield engine.title, self.run.versions.get(name) or f"not run: {reason}"


def _cell(row: Row, name: str) -> Cell:
    suffix = ENGINES[name].suffix
    if name in row.claim.not_applicable:
        otherwise = Outcome(Verdict.NOT_APPLICABLE, row.claim.not_applicable[name])
    elif suffix in row.model.files:
        otherwise = Outcome(Verdict.NOT_RUN, NOT_SELECTED)
    else:
        otherwise = Outcome(Verdict.NOT_APPLICABLE, f"there is no {suffix} file")
    return Cell(name, row.outcomes.get(name) or otherwise, row.claim.expected)


async def _listings(model: Model) -> dict[str, Listing]:
    listings = {}
    for suffix, path in model.files.items():
        try:
            listings[suffix] = await read_listing(path, suffix)
        except TacitError:
            continue  # an engine that reads the file gives this as its reason
    return listings


async def _entry(
    row: Row, link: str, listings: Mapping[str, Listing], explainer: Explainer | None
) -> Entry:
    name, by_coq = row.claim.lemma, _cell(row, Coq.name).outcome
    statements = {end: each.lemmas[name] for end, each in listings.items() if name in each.lemmas}
    if explainer and by_coq.verdict in DECISIVE:
        explanation = await explainer.explain(name)
    else:
        why = f"Charts come from Coq, which has no verdict here: {by_coq.reason.rstrip('.')}."
        explanation = Explanation(by_coq, why)
    words = in_words(row.model, row.claim, statements.get(Coq.suffix))
    return Entry(row, link, words, [_cell(row, each) for each in ENGINES], statements, explanation)


async def _protocol(run: Run, rows: Sequence[Row], slug: str) -> Protocol:
    model, slugs = rows[0].model, Slugs("index")
    listings, coq = await _listings(model), run.engines.get((model.name, Coq.name))
    known = {row.claim.lemma: _cell(row, Coq.name).outcome for row in rows}
    explainer = Explainer(model, coq, known) if isinstance(coq, Coq) else None
    entries = await asyncio.gather(
        *(_entry(row, f"{slug}/{slugs.new(row.claim.lemma)}", listings, explainer) for row in rows)
    )
    overview = await explainer.overview() if explainer else None
    no_run = overview.run.finding if overview else NO_HONEST_RUN
    if not explainer:
        no_run = entries[0].explanation.finding
    limits_last = sorted(entries, key=lambda entry: entry.is_limit)
    return Protocol(model, slug, limits_last, listings, overview, no_run)


def _sources(protocols: Sequence[Protocol]) -> dict[Path, SourceFile]:
    """Named from the folder that holds them all, so that the site shows no more of a disk."""
    texts = {
        path: text
        for protocol in protocols
        for listing in protocol.listings.values()
        for path, text in listing.files.items()
    }
    if not texts:
        return {}
    root, slugs = os.path.commonpath([path.resolve().parent for path in texts]), Slugs()
    files: dict[Path, SourceFile] = {}
    for path, text in texts.items():
        if (real := path.resolve()) not in files:
            name = real.relative_to(root).as_posix()
            lines = text.removesuffix("\n").expandtabs(4).split("\n")
            files[real] = SourceFile(name, f"source/{slugs.new(name)}.html", lines)
    return {path: files[path.resolve()] for path in texts}


async def gather(run: Run, on_change: Callable[[], None]) -> Site:
    window = asyncio.Semaphore(run.pool.jobs + 1)

    async def work(rows: Sequence[Row], slug: str) -> Protocol:
        async with window:
            protocol = await _protocol(run, rows, slug)
        on_change()
        return protocol

    slugs = Slugs("source")
    names = [(rows, slugs.new(Path(rows[0].model.name).name)) for rows in run.by_model()]
    protocols = await asyncio.gather(*(work(rows, slug) for rows, slug in names))
    return Site(run, protocols, _sources(protocols))
