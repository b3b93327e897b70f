"""The items of some crates, and what each path names.

Whatever could change the meaning of other code (a macro, a `cfg`, an operator's implementation) is
refused as its file is read. A function's body is looked at only if an export reaches it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from extraction.hacspec.syntax import COMMENTS, Node, comment_text, parse_file, segments

_NAMED = ("function_item", "const_item", "struct_item", "type_item", "trait_item")
_HARMLESS_ATTRIBUTES = ("allow", "expect", "inline", "must_use", "no_std")
_CONTRACTS = ("hax_lib::requires", "hax_lib::ensures")


@dataclass(eq=False)
class Item:
    node: Node
    module: Module
    attributes: tuple[Node, ...]
    comment: str

    @property
    def name(self) -> str:
        return self.node["name"].text

    def arguments_of(self, attribute: str) -> list[Node]:
        return [
            arguments
            for node in self.attributes
            if node.children[0].text == attribute and (arguments := node.get("arguments"))
        ]


@dataclass(eq=False)
class Module:
    name: str
    parent: Module | None
    names: dict[str, Item | Module] = field(default_factory=dict)
    imports: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def crate(self) -> Module:
        return self.parent.crate if self.parent else self


@dataclass(eq=False)
class Implementation:
    """An `impl` block: for one struct, or for every type that a parameter may stand for."""

    item: Item
    members: dict[str, Item]
    target: Item | str = ""


@dataclass(frozen=True)
class Foreign:
    """A path that leaves these crates. Its meaning must be built in."""

    path: tuple[str, ...]


@dataclass(frozen=True)
class Associated:
    """`Struct::name`."""

    owner: Item
    name: str


Named = Item | Module | Foreign | Associated


def commented(body: Node) -> Iterator[tuple[Node, tuple[Node, ...], str]]:
    """Each declaration of a body, with the attributes and the comment that stand before it."""
    attributes: list[Node] = []
    lines: list[str] = []
    for node in body.with_comments:
        if node.kind in COMMENTS:
            if not node.get("inner"):
                lines.append(comment_text(node))
        elif node.kind == "inner_attribute_item":
            _check_attribute(node.children[0])
        elif node.kind == "attribute_item":
            attributes.append(node.children[0])
        else:
            if not any(attribute.text == "cfg(test)" for attribute in attributes):
                for attribute in attributes:
                    _check_attribute(attribute)
                yield node, tuple(attributes), "\n".join(lines)
            attributes, lines = [], []


def _check_attribute(attribute: Node) -> None:
    if attribute.children[0].text not in (*_HARMLESS_ATTRIBUTES, *_CONTRACTS):
        raise attribute.unknown()


def _imports(node: Node, prefix: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    match node.kind:
        case "scoped_use_list":
            yield from _imports(node["list"], prefix + segments(node["path"]))
        case "use_list":
            for child in node.children:
                yield from _imports(child, prefix)
        case "use_as_clause":
            yield node["alias"].text, prefix + segments(node["path"])
        case "self" if prefix:
            yield prefix[-1], prefix
        case _:
            yield segments(node)[-1], prefix + segments(node)


class Crates:
    def __init__(self, root: Path, libraries: Mapping[str, Path]) -> None:
        """`libraries` gives each crate's name and its lib.rs, somewhere below `root`."""
        self.root = root
        self.implementations: list[Implementation] = []
        self.crates = {name: Module(name, None) for name in libraries}
        for name, path in libraries.items():
            self._read(self.crates[name], path, path.parent)
        for implementation in self.implementations:
            self._link(implementation)

    def _read(self, module: Module, path: Path, folder: Path) -> None:
        for node, attributes, comment in commented(parse_file(self.root, path)):
            item = Item(node, module, attributes, comment)
            if node.kind == "use_declaration":
                module.imports.update(_imports(node["argument"], ()))
            elif node.kind == "impl_item":
                self.implementations.append(Implementation(item, _members(item)))
            elif node.kind not in _NAMED and (node.kind != "mod_item" or node.get("body")):
                raise node.unknown()
            elif item.name in module.names:
                raise node.refusal(f"`{item.name}` is defined twice")
            elif node.kind == "mod_item":
                child = module.names[item.name] = Module(item.name, module)
                nested = folder / item.name / "mod.rs"
                source = nested if nested.exists() else folder / f"{item.name}.rs"
                self._read(child, source, folder / item.name)
            else:
                module.names[item.name] = item
                if node.kind == "trait_item":
                    _check_trait(node)

    def _link(self, implementation: Implementation) -> None:
        node, module = implementation.item.node, implementation.item.module
        if (trait := node.get("trait")) and not isinstance(self.resolve(trait, module), Item):
            raise trait.refusal(f"unsupported implementation of the foreign trait `{trait.text}`")
        if parameters := node.get("type_parameters"):
            if [p["name"].text for p in parameters.children] != [node["type"].text]:
                raise parameters.unknown()
            implementation.target = node["type"].text
            return
        target = self.resolve(node["type"], module)
        if not isinstance(target, Item) or target.node.kind != "struct_item":
            raise node.refusal("only a struct may have an `impl`")
        implementation.target = target

    def resolve(self, path: Node, module: Module) -> Named:
        named = self.find(segments(path), module)
        if named is None:
            raise path.refusal(f"`{path.text}` is not defined")
        return named

    def find(self, path: tuple[str, ...], module: Module, depth: int = 0) -> Named | None:
        """`depth` counts the imports followed, which ends a cycle of them."""
        first, rest = path[0], path[1:]
        named: Named | None
        if first == "crate":
            named = module.crate
        elif first in ("self", "super"):
            named = module if first == "self" else module.parent
        elif first in module.names:
            named = module.names[first]
        elif module.imports.get(first, (first,)) != (first,):
            named = self.find(module.imports[first], module, depth + 1) if depth < 32 else None
        else:
            named = self.crates.get(first, Foreign((first,)))
        return self._descend(named, rest, depth)

    def _descend(self, named: Named | None, rest: tuple[str, ...], depth: int) -> Named | None:
        match named:
            case _ if not rest:
                return named
            case Module() if rest[0] in {"super", *named.names, *named.imports}:
                return self.find(rest, named, depth)
            case Foreign(path):
                return Foreign(path + rest)
            case Item() if named.node.kind == "struct_item" and len(rest) == 1:
                return Associated(named, rest[0])
        return None


def _members(item: Item) -> dict[str, Item]:
    members = {}
    for node, attributes, comment in commented(item.node["body"]):
        if node.kind not in ("function_item", "const_item", "type_item"):
            raise node.unknown()
        members[node["name"].text] = Item(node, item.module, attributes, comment)
    return members


def _check_trait(trait: Node) -> None:
    for node, _, _ in commented(trait["body"]):
        if node.kind == "function_item" or node.get("value"):
            raise node.refusal("unsupported default in a trait")
