"""A Jasmin file: its syntax tree, and the comments that go with each part of it."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from extraction import ir


class Node(Tree[Any]):
    children: list[Any]
    """The grammar fixes which of them are tokens, nodes or None."""


@cache
def _parser() -> Lark:
    return Lark.open(
        "grammar.lark", rel_to=__file__, parser="lalr", propagate_positions=True, tree_class=Node
    )


class Source:
    def __init__(self, path: Path, root: Path) -> None:
        self.path = path
        self.name = Path(os.path.relpath(path, root)).as_posix()
        self.text = path.read_bytes().decode("utf-8-sig", errors="replace")
        try:
            self.tree = cast(Node, _parser().parse(self.text))
        except UnexpectedToken as error:
            raise self._unknown(error.line, error.token or "the end of the file") from None
        except UnexpectedCharacters as error:
            raise self._unknown(error.line, error.char) from None
        lines = enumerate(self.text.split("\n"), 1)
        self._notes = {number: "" for number, line in lines if not line.strip()}
        self._add_comments(_parser().lex(self.text, dont_ignore=True))

    def _unknown(self, line: int, found: str) -> ir.Refusal:
        reason = f"`{found}` is a syntax error, or Jasmin that the extractor does not know"
        return ir.Refusal(ir.Position(self.name, line), reason)

    def _add_comments(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if token.type == "COMMENT":
                text = token[2:] if token.startswith("//") else token[2:-2]
                for number, line in enumerate(text.split("\n"), token.line or 0):
                    self._notes[number] = line.removeprefix(" ").rstrip()

    def position(self, node: Node) -> ir.Position:
        return ir.Position(self.name, node.meta.line)

    def excerpt(self, node: Node) -> str:
        return " ".join(self.text[node.meta.start_pos : node.meta.end_pos].split())

    def notes(self, last_line: int) -> list[str]:
        """The comments and blank lines up to a line. Each is handed out once."""
        return [self._notes.pop(number) for number in sorted(self._notes) if number <= last_line]

    def heading(self) -> str:
        """The comment that opens the file, if a blank line sets it apart."""
        first = self.tree.children[0].meta.line if self.tree.children else 1
        lines = self.text.split("\n")[: first - 1]
        blank = next((number for number, line in enumerate(lines) if not line.strip()), 0)
        return "\n".join(self.notes(blank))
