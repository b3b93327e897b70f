"""Protocols side by side: the shape of each honest run, and the claims that they share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from tacit.charts.chart import Arrow, Side
from tacit.engines.base import DECISIVE, Verdict
from tacit.site.content import Entry, Protocol


@dataclass(frozen=True)
class Mark:
    entry: Entry
    word: str
    style: str
    detail: str


@dataclass(frozen=True)
class SharedClaim:
    name: str
    words: str
    marks: Sequence[Mark | None]


@dataclass(frozen=True)
class Comparison:
    title: str
    protocols: Sequence[Protocol]
    facts: Sequence[tuple[str, Sequence[int | None]]]
    claims: Sequence[SharedClaim]


def _mark(entry: Entry, detail: str) -> Mark:
    verdicts = {cell.outcome.verdict for cell in entry.cells}
    decided = verdicts.intersection(DECISIVE)
    if len(decided) > 1:
        word = "disputed"
    elif decided:
        word = "holds" if Verdict.VERIFIED in decided else "fails"
    else:
        word = "undecided" if Verdict.UNDECIDED in verdicts else "not run"
    style = "wrong" if entry.failed else {"holds": "holds", "fails": "limit"}.get(word, "idle")
    return Mark(entry, word, style, detail)


def _words(sentence: str) -> tuple[str, ...]:
    """A range such as `1 to 6` is one word."""
    return tuple(re.findall(r"\d+(?: (?:to|and|or) \d+)+\S*|\S+", sentence))


def _kept(words: Sequence[str], other: Sequence[str]) -> list[bool]:
    """For each word of a sentence, whether the other has it too."""
    blocks = SequenceMatcher(None, words, other, autojunk=False).get_matching_blocks()
    shared = {index for start, _, size in blocks for index in range(start, start + size)}
    return [index in shared for index in range(len(words))]


def _runs(words: Sequence[str], kept: Iterable[bool]) -> Iterator[tuple[bool, str]]:
    for is_kept, run in groupby(zip(kept, words, strict=True), lambda pair: pair[0]):
        yield is_kept, " ".join(word for _, word in run)


def _gaps(words: Sequence[str], other: Sequence[str]) -> list[str]:
    return [text for is_kept, text in _runs(words, _kept(words, other)) if not is_kept]


def _differ_in_numbers(first: Sequence[str], second: Sequence[str]) -> bool:
    gaps = _gaps(first, second) + _gaps(second, first)
    return all(any(map(str.isdigit, gap)) for gap in gaps)


def _shared(name: str, entries: Sequence[Entry | None]) -> SharedClaim:
    """The most common sentence heads the row. Where others differ from it only in their
    stages, it has gaps, and each cell has its own words."""
    sentences = [_words(entry.words) for entry in entries if entry and entry.words]
    usual = max(sentences, key=sentences.count, default=())
    alike = {each for each in sentences if _differ_in_numbers(usual, each)}
    common = map(all, zip(*(_kept(usual, each) for each in alike), strict=True))
    heading = " ".join(text if is_kept else "…" for is_kept, text in _runs(usual, common))

    def mark(entry: Entry) -> Mark:
        own = _words(entry.words)
        if own not in alike:
            return _mark(entry, "worded otherwise" if own else "")
        return _mark(entry, "; ".join(_gaps(own, _words(heading))))

    return SharedClaim(name, heading, [mark(entry) if entry else None for entry in entries])


def _flights(protocol: Protocol) -> int | None:
    chart = protocol.honest and protocol.honest.explanation.chart
    if not chart:
        return None
    sides = (row.source.side for row in chart.rows if isinstance(row, Arrow))
    return len(list(groupby(side for side in sides if side is not Side.MIDDLE)))


def _stages(protocol: Protocol) -> int | None:
    return len({stage.name for stage in protocol.overview.stages}) if protocol.overview else None


def _compared(title: str, protocols: Sequence[Protocol]) -> Comparison:
    columns = [{entry.name: entry for entry in protocol.entries} for protocol in protocols]
    entries = (entry for protocol in protocols for entry in protocol.entries)
    names = dict.fromkeys(e.name for e in sorted(entries, key=lambda entry: entry.is_limit))
    rows = {name: [column.get(name) for column in columns] for name in names}
    facts = [
        ("Flights in the honest run", list(map(_flights, protocols))),
        ("Stages in the honest run", list(map(_stages, protocols))),
    ]
    shared = [_shared(name, row) for name, row in rows.items() if len(row) - row.count(None) > 1]
    return Comparison(title, protocols, [fact for fact in facts if any(fact[1])], shared)


def comparisons(protocols: Sequence[Protocol]) -> Iterator[Comparison]:
    """The main protocols with each other, and then each with its own variants."""
    names = {protocol.model.name for protocol in protocols}
    heads = [protocol for protocol in protocols if protocol.model.part_of not in names]
    if len(heads) > 1:
        yield _compared("The protocols", heads)
    for head in heads:
        parts = [protocol for protocol in protocols if protocol.model.part_of == head.model.name]
        family = _compared(f"Variants of {head.model.name}", [head, *parts])
        if family.claims:
            yield family
