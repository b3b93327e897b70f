"""Rust's syntax tree, from tree-sitter, with a file and a line on every node."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import tree_sitter
import tree_sitter_rust

from extraction import ir

_PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_rust.language()))
COMMENTS = ("line_comment", "block_comment")


@dataclass(frozen=True)
class Node:
    raw: tree_sitter.Node
    file: str
    first_line: int = 1
    """The line of the file at which the parsed text begins."""

    def _wrap(self, raw: tree_sitter.Node) -> Node:
        return Node(raw, self.file, self.first_line)

    @property
    def kind(self) -> str:
        return self.raw.type

    @property
    def text(self) -> str:
        return (self.raw.text or b"").decode()

    @property
    def position(self) -> ir.Position:
        return ir.Position(self.file, self.first_line + self.raw.start_point[0])

    @property
    def last_line(self) -> int:
        return self.position.line + self.text.rstrip().count("\n")

    @property
    def with_comments(self) -> list[Node]:
        return [self._wrap(child) for child in self.raw.named_children]

    @property
    def children(self) -> list[Node]:
        return [child for child in self.with_comments if child.kind not in COMMENTS]

    @property
    def tokens(self) -> list[Node]:
        """The children with the keywords and the punctuation between them."""
        return [self._wrap(child) for child in self.raw.children if child.type not in COMMENTS]

    def has(self, kind: str) -> bool:
        return any(token.kind == kind for token in self.tokens)

    def get(self, field: str) -> Node | None:
        child = self.raw.child_by_field_name(field)
        return None if child is None else self._wrap(child)

    def __getitem__(self, field: str) -> Node:
        if (child := self.get(field)) is None:
            raise self.refusal(f"`{self.excerpt}` needs a {field}")
        return child

    @property
    def excerpt(self) -> str:
        line = self.text.partition("\n")[0]
        return line if len(line) <= 60 and line == self.text else f"{line[:60]} ..."

    def refusal(self, reason: str) -> ir.Refusal:
        return ir.Refusal(self.position, reason)

    def unknown(self) -> ir.Refusal:
        return self.refusal(f"unsupported {self.kind.replace('_', ' ')}: `{self.excerpt}`")


def _parse(text: str, file: str, first_line: int) -> Node:
    node = Node(_PARSER.parse(text.encode()).root_node, file, first_line)
    if not node.raw.has_error:
        return node
    while broken := [token for token in node.tokens if token.raw.has_error]:
        node = broken[0]
    raise node.refusal("syntax error")


def parse_file(root: Path, path: Path) -> Node:
    file = path.relative_to(root).as_posix()
    try:
        return _parse(path.read_text(encoding="utf-8-sig"), file, 1)
    except (OSError, UnicodeDecodeError) as error:
        raise ir.Refusal(ir.Position(file, 1), f"cannot be read: {error}") from error


def parse_expression(tokens: Node) -> Node:
    """The expression that an attribute holds between its parentheses."""
    item = _parse(f"const C: bool = {tokens.text};", tokens.file, tokens.position.line)
    return item.children[0]["value"]


def comment_text(node: Node) -> str:
    """Without its marks, or the backslashes that keep brackets from being links."""
    if node.kind == "block_comment":
        lines = node.text[2:-2].strip("*! \n").splitlines()
        return "\n".join(line.strip().removeprefix("* ") for line in lines)
    text = node.text.rstrip().lstrip("/").removeprefix("!").removeprefix(" ")
    return text.replace("\\[", "[").replace("\\]", "]")


def segments(path: Node) -> tuple[str, ...]:
    """The names of `a::b::c`."""
    match path.kind:
        case "scoped_identifier" | "scoped_type_identifier":
            return (*segments(path["path"]), path["name"].text)
        case "identifier" | "type_identifier" | "primitive_type" | "crate" | "super" | "self":
            return (path.text,)
    raise path.unknown()
