"""The text of a theory once comments, `#include` and `#ifdef` are dealt with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tacit.errors import Position, TacitError
from tacit.files import MAX_FILE_BYTES, read_text

MAX_INCLUDES = 500

# A tactic is only a search hint, and its regular expressions may hold any character.
_TACTIC = r"""\btactic\s*:\s*\w+(?:
      \s+ | //[^\n]* | /\*(?s:.*?)\*/ | [&|] | not\b
    | presort\s*:\s*\w+ | (?:de)?prio\s*:\s*(?:\{\w*\})? | \w+(?:[ \t]*"[^"]*")+
)*"""
_FLAG = r"(?:not\s+|¬\s*)?(?!not\b)\w+"
_TOKEN = re.compile(
    rf"""(?P<constant>'[^'\n]*')
    | (?P<ignored>//[^\n]* | \b[^\W\d_]+\{{\*(?:[^*\\]|\\[*\\])*\*\}} | {_TACTIC})
    | (?P<comment>/\*)
    | \#include\s*"(?P<include>[^"\n]*)"
    | \#define\s+(?P<define>\w+)
    | \#ifdef\s+(?P<ifdef>{_FLAG}(?:\s*[&|∧∨]\s*{_FLAG})*)
    | (?P<malformed>\#ifdef\b)
    | (?P<else>\#else\b)
    | (?P<endif>\#endif\b)""",  # noqa: RUF001
    re.VERBOSE,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")


@dataclass(frozen=True)
class Source:
    text: str
    origins: tuple[Position, ...]  # one for each line of the text
    files: Mapping[Path, str] = field(default_factory=dict)  # each file that was read, whole

    def position(self, line: int) -> Position:
        return self.origins[min(line, len(self.origins)) - 1]


@dataclass
class _Reader:
    files: dict[Path, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    origins: list[Position] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    includes: int = 0
    length: int = 0

    def emit(self, text: str, start: Position) -> None:
        self.length += len(text)
        if self.length > MAX_FILE_BYTES:
            raise TacitError(f"the theory is longer than {MAX_FILE_BYTES:,} characters", start)
        for offset, line in enumerate(text.split("\n")):
            if line.strip():
                self.lines.append(line)
                self.origins.append(Position(start.path, start.line + offset))

    def holds(self, condition: str) -> bool:
        def literal(text: str) -> bool:
            *negation, flag = text.replace("¬", "not ").split()
            return (flag in self.flags) != bool(negation)

        alternatives = re.split("[|∨]", condition)  # noqa: RUF001
        return any(all(map(literal, re.split("[&∧]", each))) for each in alternatives)

    def include(self, path: Path, chain: tuple[Path, ...], at: Position | None) -> None:
        self.includes += 1
        if path.resolve() in chain:
            raise TacitError(f"{path} includes itself", at)
        if self.includes > MAX_INCLUDES:
            raise TacitError(f"more than {MAX_INCLUDES} files are included", at)
        text = self.files[path] = read_text(path, at)
        conditions: list[tuple[bool, Position]] = []
        start = index = 0
        line = 1
        while token := _TOKEN.search(text, index):
            index = token.end()
            if token["constant"]:
                continue
            active = all(taken for taken, _ in conditions)
            if active:
                self.emit(text[start : token.start()], Position(path, line))
            line += text.count("\n", start, token.start())
            here = Position(path, line)
            match token.lastgroup:
                case "comment":
                    index = _end_of_comment(text, index, here)
                case "include" if active:
                    self.include(path.parent / token["include"], (*chain, path.resolve()), here)
                case "define" if active:
                    self.flags.add(token["define"])
                case "ifdef":
                    conditions.append((self.holds(token["ifdef"]), here))
                case "malformed":
                    raise TacitError("#ifdef takes flags with not, & and |, and no brackets", here)
                case "else" | "endif" if not conditions:
                    raise TacitError(f"{token[0]} without #ifdef", here)
                case "else":
                    conditions.append((not conditions.pop()[0], here))
                case "endif":
                    conditions.pop()
            line += text.count("\n", token.start(), index)
            start = index
        if conditions:
            raise TacitError("#endif is missing", conditions[-1][1])
        self.emit(text[start:], Position(path, line))


def _end_of_comment(text: str, index: int, start: Position) -> int:
    depth = 1
    for edge in _COMMENT_EDGE.finditer(text, index):
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    raise TacitError("this comment is never closed", start)


def read_source(path: Path) -> Source:
    reader = _Reader()
    reader.include(path, (), None)
    if not reader.lines:
        raise TacitError("there is no theory in this file", path)
    return Source("\n".join(reader.lines), tuple(reader.origins), reader.files)
