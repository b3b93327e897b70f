"""What the exports reach: one IR function for each use of a generic one, constants and records."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from extraction import ir
from extraction.evaluate import Evaluator, Value, to_data
from extraction.hacspec import instructions
from extraction.hacspec.crates import Associated, Crates, Foreign, Item, Module, commented
from extraction.hacspec.syntax import Node, segments
from extraction.walk import exported_part

INTEGERS: dict[str, ir.Int | ir.Size] = {"usize": ir.SIZE} | {
    f"{sign}{bits}": ir.Int(bits, sign == "i") for sign in "ui" for bits in (8, 16, 32, 64)
}
SECRET_INTEGERS: dict[tuple[str, ...], ir.Int | ir.Size] = {
    ("libcrux_secrets", name.upper()): type_ for name, type_ in INTEGERS.items() if name != "usize"
}

Argument = ir.Literal | ir.Record
"""What a generic parameter stands for."""


@dataclass(frozen=True)
class Context:
    """Where a piece of source stands, and what the generic parameters and `Self` are there."""

    module: Module
    generics: tuple[tuple[str, Argument], ...] = ()

    def generic(self, name: str) -> Argument | None:
        return dict(self.generics).get(name)


@dataclass(frozen=True)
class Definition:
    item: Item
    context: Context

    @property
    def owner(self) -> str:
        """The struct or the module that it is in, for its name in C."""
        owner = self.context.generic("Self")
        return owner.name.lower() if isinstance(owner, ir.Record) else self.item.module.name


@dataclass(frozen=True)
class Declared:
    """A type as the source states it."""

    type: ir.Type
    secrecy: ir.Secrecy = ir.Secrecy.PUBLIC
    reference: ir.Mode | None = None


class Program:
    def __init__(
        self,
        crates: Crates,
        translate_function: Callable[[Program, Definition, str], ir.Function],
        translate_constant: Callable[[Program, Context, Node, ir.Type], Value],
    ) -> None:
        """The two translators call back here for what they meet, so they are passed in."""
        self.crates = crates
        self.translate_function = translate_function
        self.translate_constant = translate_constant
        self.names: dict[Definition | bytes, str] = {}
        self.functions: dict[str, ir.Function] = {}
        self.constants: dict[str, ir.Constant] = {}
        self.values: dict[str, Value] = {}
        self.records: dict[Item, ir.Record | None] = {}

    def evaluator(self, position: ir.Position) -> Evaluator:
        return Evaluator(self.values, self.functions, position)

    def _name(self, key: Definition | bytes, *candidates: str) -> str:
        taken = set(self.names.values())
        numbered = (f"{candidates[-1]}_{n}" for n in range(2, len(taken) + 3))
        self.names[key] = next(name for name in (*candidates, *numbered) if name not in taken)
        return self.names[key]

    # Paths

    def lookup(self, path: Node, context: Context) -> Definition | Argument | Foreign:
        first, *rest = segments(path)
        match context.generic(first), rest:
            case None, _:
                pass
            case argument, [] if argument is not None:
                return argument
            case ir.Record() as record, [name]:
                return self.member(record, name, path)
            case _:
                raise path.unknown()
        match self.crates.resolve(path, context.module):
            case Item() as item if item.node.kind == "struct_item":
                return self.record(item)
            case Item() as item:
                return Definition(item, Context(item.module))
            case Associated(owner, name):
                return self.member(self.record(owner), name, path)
            case Foreign() as foreign:
                return foreign
        raise path.refusal(f"`{path.text}` is a module")

    def member(self, record: ir.Record, name: str, use: Node) -> Definition:
        found = []
        for implementation in self.crates.implementations:
            target, item = implementation.target, implementation.members.get(name)
            if item and (isinstance(target, str) or self.records.get(target) == record):
                blanket = ((target, record),) if isinstance(target, str) else ()
                found.append(Definition(item, Context(item.module, (("Self", record), *blanket))))
        if len(found) != 1:
            raise use.refusal(f"`{record.name}` has {len(found)} members named `{name}`")
        return found[0]

    # Types

    def declared(self, node: Node, context: Context) -> Declared:
        match node.kind:
            case "reference_type":
                mode = ir.Mode.INOUT if node.has("mutable_specifier") else ir.Mode.IN
                return replace(self.plain(node["type"], context), reference=mode)
            case "array_type":
                element, length = self.plain(node["element"], context), node.get("length")
                count = None if length is None else self.count(length, context)
                return Declared(ir.Array(element.type, count), element.secrecy)
            case "primitive_type" if node.text in (*INTEGERS, "bool"):
                return Declared(INTEGERS.get(node.text, ir.BOOL))
            case "type_identifier" | "scoped_type_identifier":
                match self.lookup(node, context):
                    case ir.Record() as record:
                        return Declared(record)
                    case Foreign(path) if path in SECRET_INTEGERS:
                        return Declared(SECRET_INTEGERS[path], ir.Secrecy.SECRET)
                    case Foreign(path) if path == (instructions.CRATE, "Vector"):
                        return Declared(ir.V512, ir.Secrecy.SECRET)
                    case Definition(item, inner) if item.node.kind == "type_item":
                        return self.plain(item.node["type"], inner)
        raise node.refusal(f"unsupported type: `{node.excerpt}`")

    def plain(self, node: Node, context: Context) -> Declared:
        declared = self.declared(node, context)
        if declared.reference:
            raise node.refusal("only a parameter or a `let` may be a reference")
        return declared

    def count(self, node: Node, context: Context) -> int:
        value = self.translate_constant(self, context, node, ir.SIZE)
        assert isinstance(value, int)
        return value

    def record(self, item: Item) -> ir.Record:
        if item not in self.records:
            self.records[item] = None
            body = item.node["body"]
            if item.node.get("type_parameters") or body.kind != "field_declaration_list":
                raise item.node.refusal("a struct must have named fields, and no parameters")
            if any(r and r.name == item.name for r in self.records.values()):
                raise item.node.refusal(f"two structs would be named `{item.name}` in C")
            members = []
            for node, _, comment in commented(body):
                member = self.plain(node["type"], Context(item.module))
                members.append(ir.Member(node["name"].text, member.type, member.secrecy, comment))
            self.records.pop(item)  # It must come after the records of its members.
            self.records[item] = ir.Record(item.name, tuple(members), item.comment)
        if (record := self.records[item]) is None:
            raise item.node.refusal(f"`{item.name}` contains itself")
        return record

    # Values

    def constant(self, definition: Definition) -> ir.Global:
        item, context = definition.item, definition.context
        type_ = self.plain(item.node["type"], context).type
        if definition not in self.names:
            qualified = f"{definition.owner.upper()}_{item.name}"
            candidates = (qualified,) if context.generics else (item.name, qualified)
            name = self._name(definition, *candidates)
            value = self.translate_constant(self, context, item.node["value"], type_)
            self._define(item.node.position, name, value, type_, item.comment)
            if isinstance(value, int) and item.node["value"].text.startswith("0x"):
                assert isinstance(type_, ir.Scalar)
                self.constants[name] = replace(
                    self.constants[name], value=ir.Literal(value, type_, True)
                )
        if self.names[definition] not in self.values:
            raise item.node.refusal(f"`{item.name}` is defined by itself")
        return ir.Global(self.names[definition], type_)

    def string(self, text: bytes, position: ir.Position) -> ir.Global:
        type_ = ir.Array(ir.U8, len(text))
        if text not in self.names:
            words = "".join(c if c.isalnum() else " " for c in text.decode()).upper().split()
            name = self._name(text, "_".join(["TEXT", *words]))
            self._define(position, name, list(text), type_, f'"{text.decode()}"')
        return ir.Global(self.names[text], type_)

    def _define(
        self, position: ir.Position, name: str, value: Value, type_: ir.Type, comment: str
    ) -> None:
        self.values[name] = value
        self.constants[name] = ir.Constant(position, name, to_data(value, type_), comment)

    def function(self, generic: Definition, arguments: list[Argument], use: Node) -> ir.Function:
        item = generic.item
        if item.node.kind != "function_item":
            raise use.refusal(f"`{item.name}` is not a function")
        names = [parameter["name"].text for parameter in generic_parameters(item)]
        if len(names) != len(arguments):
            raise use.refusal(f"write out the generic arguments: `{item.name}::<...>`")
        generics = generic.context.generics + tuple(zip(names, arguments, strict=True))
        definition = Definition(item, Context(item.module, generics))
        if definition not in self.names:
            suffix = (a.name.lower() if isinstance(a, ir.Record) else a.value for a in arguments)
            words = (generic.owner, item.name, *(str(s).replace("-", "minus") for s in suffix))
            name = self._name(definition, "_".join(words))
            self.functions[name] = self.translate_function(self, definition, name)
        if self.names[definition] not in self.functions:
            raise use.refusal(f"`{item.name}` is recursive")
        return self.functions[self.names[definition]]

    # Modules

    def module(self, name: str, comment: str, exports: Iterable[ir.Function]) -> ir.Module:
        """Leaves out what was needed only to compute constants."""
        exported = {function.name for function in exports}
        functions = [
            replace(function, linkage=ir.Linkage.EXPORT) if function.name in exported else function
            for function in self.functions.values()
        ]
        return ir.Module(
            name,
            comment,
            *exported_part(self.constants.values(), functions),
            tuple(record for record in self.records.values() if record),
        )


def generic_parameters(item: Item) -> list[Node]:
    parameters = item.node.get("type_parameters")
    for parameter in parameters.children if parameters else ():
        if parameter.kind not in ("const_parameter", "type_parameter"):
            raise parameter.unknown()
    return parameters.children if parameters else []
