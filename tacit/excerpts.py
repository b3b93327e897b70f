"""Where a model states each of its lemmas, in the author's own text."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from tacit.engines.proverif import ProVerif
from tacit.errors import Position, TacitError
from tacit.files import read_text
from tacit.spthy.expressions import words
from tacit.spthy.parser import Node, parse_theory
from tacit.spthy.source import Source, read_source

_COMMENT_ABOVE = re.compile(
    r"(?:^[ \t]*/\*(?P<block>(?:(?!\*/)[\s\S])*)\*/[ \t]*\n|(?P<lines>(?:^[ \t]*//.*\n)+))\Z",
    re.MULTILINE,
)
_LONGEST_COMMENT = 40  # lines
_LEMMA = re.compile(r"""\blemma\s+(\w+)\s*(?:\[[^\]]*\]\s*)?:[^"]*"(?:'[^'\n]*'|[^"'])*\"""")


@dataclass(frozen=True)
class Excerpt:
    at: Position
    lines: tuple[str, ...]

    @property
    def text(self) -> str:
        return dedent("\n".join(self.lines).expandtabs(4))


@dataclass(frozen=True)
class Stated:
    lemma: Excerpt
    comment: str = ""  # the one right above it
    predicates: tuple[Excerpt, ...] = ()  # those that it uses


@dataclass(frozen=True)
class Listing:
    files: Mapping[Path, str]  # the model's file, and all that it includes
    lemmas: Mapping[str, Stated]


def _excerpt(source: Source, first: int, last: int) -> Excerpt:
    start, end = source.position(first), source.position(last)
    lines = source.files[start.path].split("\n")
    stop = max(start.line, end.line) if end.path == start.path else start.line
    return Excerpt(start, tuple(lines[start.line - 1 : stop]))


def _comment(source: Source, at: Position) -> str:
    above = source.files[at.path].split("\n")[: at.line - 1][-_LONGEST_COMMENT:]
    found = _COMMENT_ABOVE.search("".join(f"{line}\n" for line in above))
    text = found["block"] or found["lines"] or "" if found else ""
    return " ".join(re.sub(r"^[ \t]*(\*+|//+)", "", text, flags=re.MULTILINE).split())


def _predicates(source: Source) -> dict[str, Excerpt]:
    try:
        nodes: Iterator[Node] = parse_theory(source).find_data("predicate")
    except TacitError:
        return {}  # Tamarin may read what Coq's engine cannot
    return {words(n)[0]: _excerpt(source, n.meta.line, n.meta.end_line) for n in nodes}


def _used(text: str, predicates: Mapping[str, Excerpt]) -> tuple[Excerpt, ...]:
    found: dict[str, Excerpt] = {}
    texts = [text]
    while texts:
        for name in re.findall(r"(\w+)\s*\((?![^()]*\)\s*@)", texts.pop(0)):
            if name in predicates and name not in found:
                found[name] = predicates[name]
                texts.append(found[name].text)
    return tuple(dict.fromkeys(found.values()))


def _theory_listing(path: Path) -> Listing:
    source = read_source(path)
    predicates, lemmas = _predicates(source), {}
    for found in _LEMMA.finditer(source.text):
        first = source.text.count("\n", 0, found.start()) + 1
        lemma = _excerpt(source, first, first + found[0].count("\n"))
        lemmas[found[1]] = Stated(lemma, _comment(source, lemma.at), _used(found[0], predicates))
    return Listing(source.files, lemmas)


class _Queries(ProVerif):
    """Reads a model as the engine does, with no need for ProVerif."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read()

    def listing(self) -> Listing:
        files = {path: read_text(path) for path in reversed(self.code)}
        lemmas = {}
        for name, query in self.queries.items():
            text = files[query.file]
            first, last = (text.count("\n", 0, index) for index in (query.start, query.end))
            lines = tuple(text.split("\n")[first : last + 1])
            lemmas[name] = Stated(Excerpt(Position(query.file, first + 1), lines))
        return Listing(files, lemmas)


def read_listing(path: Path, suffix: str) -> Listing:
    return _Queries(path).listing() if suffix == ProVerif.suffix else _theory_listing(path)
