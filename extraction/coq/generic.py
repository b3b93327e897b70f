"""The key schedules of hacspec/spec as Coq functions that are generic over their primitives.

The IR has one copy of a function for each hash, so these are printed from the Rust itself. Coq then
checks each against those copies. As there, a function returns the arguments that it writes.
"""

import ast
from collections.abc import Iterator, Sequence, Set

from extraction import ir
from extraction.hacspec.crates import Crates, Item, Module, commented
from extraction.hacspec.syntax import Node, segments
from extraction.walk import reaching_while

_TRAITS = ("tacit_spec::primitives::Primitives", "tacit_spec::draft09::Draft09")
# The Rust's name for the type that has the primitives, and Coq's for the record of them.
_P = "P"
# On two sides that differ, `reflexivity` alone would go on to unfold the hash.
_THEOREM = """Theorem all fuel : are_specified fuel.
Proof.
  repeat apply conj.
  all: cbv; lazymatch goal with |- ?a = ?b => constr_eq a b end; reflexivity.
Qed."""


def _name(item: Item) -> str:
    return f"{item.module.name}_{item.name}"


def _type(node: Node, owner: str) -> str:
    """`owner` is the record that has the associated types, or nothing within that record."""
    match node.kind:
        case "reference_type":
            return _type(node["type"], owner)
        case "array_type" if not node.get("length"):
            return f"list ({_type(node['element'], owner)})"
        case "primitive_type" if node.text == "u8":
            return "Z"
        case "scoped_type_identifier":
            return f"{node['name'].text} {owner}".strip()
    raise node.unknown()


def _parameters(function: Node) -> list[Node]:
    return function["parameters"].children


def _is_written(parameter: Node) -> bool:
    return parameter["type"].has("mutable_specifier")


def _field(method: Node) -> str:
    given = [_type(parameter["type"], "") for parameter in _parameters(method)]
    results = [p["type"] for p in _parameters(method) if _is_written(p)]
    results += filter(None, [method.get("return_type")])
    result = " * ".join(_type(each, "") for each in results)
    return f"{method['name'].text} : {' -> '.join([*given, result])}"


class _Printer:
    def __init__(self, crates: Crates) -> None:
        self.crates = crates
        self.methods = {
            node["name"].text: node
            for trait in map(self.find, _TRAITS)
            if isinstance(trait, Item)
            for node, _, _ in commented(trait.node["body"])
            if node.kind == "function_signature_item"
        }
        self.definitions: dict[str, str] = {}  # each after those that it calls

    def find(self, path: str) -> object:
        return self.crates.find(tuple(path.split("::")), Module("", None))

    def callee(self, path: Node, module: Module) -> tuple[str, Node]:
        """Its name in Coq, and its declaration."""
        path = path["function"] if path.kind == "generic_function" else path
        first, *rest = segments(path)
        if first == _P and rest and rest[0] in self.methods:
            return f"ScheduleGeneric.{rest[0]}", self.methods[rest[0]]
        if isinstance(item := self.crates.resolve(path, module), Item):
            return self.define(item), item.node
        raise path.unknown()

    def expr(self, node: Node, module: Module) -> str:
        match node.kind:
            case "identifier":
                return node.text
            case "reference_expression":
                return self.expr(node["value"], module)
            case "unary_expression" if node.has("*"):
                return self.expr(node.children[0], module)
            case "array_expression" if not node.children:
                return "[]"
            case "string_literal":
                return f"[{'; '.join(map(str, ast.literal_eval(node.text)))}]"
            case "call_expression" if not node["function"].get("field"):
                name, _ = self.callee(node["function"], module)
                arguments = (self.expr(each, module) for each in node["arguments"].children)
                return f"({' '.join([name, _P, *arguments])})"
            case "call_expression" if node["function"]["field"].text == "as_ref":
                return f"(as_ref {_P} {self.expr(node['function']['value'], module)})"
        raise node.unknown()

    def binding(self, statement: Node, module: Module) -> tuple[list[Node], Node]:
        """The variables that a statement gives a value, and that value."""
        if statement.kind == "let_declaration":
            return [statement["pattern"]], statement["value"]
        (node,) = statement.children
        match node.kind:
            case "assignment_expression":
                return [node["left"]], node["right"]
            case "call_expression":
                _, callee = self.callee(node["function"], module)
                pairs = zip(node["arguments"].children, _parameters(callee), strict=True)
                return [argument for argument, parameter in pairs if _is_written(parameter)], node
        raise node.unknown()

    def body(self, item: Item) -> Iterator[str]:
        results = [p["pattern"].text for p in _parameters(item.node) if _is_written(p)]
        for node in item.node["body"].children:
            if node.kind in ("let_declaration", "expression_statement"):
                targets, value = self.binding(node, item.module)
                names = ", ".join(self.expr(target, item.module) for target in targets)
                pattern = names if len(targets) == 1 else f"'({names})"
                yield f"let {pattern} := {self.expr(value, item.module)} in"
            else:
                results.append(self.expr(node, item.module))
        yield results[0] if len(results) == 1 else f"({', '.join(results)})"

    def define(self, item: Item) -> str:
        if (name := _name(item)) not in self.definitions:
            parameters = "".join(
                f" ({p['pattern'].text} : {_type(p['type'], _P)})" for p in _parameters(item.node)
            )
            lines = [f"Definition {name} ({_P} : primitives){parameters} :=", *self.body(item)]
            self.definitions[name] = "\n  ".join(lines) + "."
        return name

    def print_definitions(self) -> str:
        fields = ["Byte : Type", "Value : Type", "as_ref : Value -> list Byte"]
        fields += map(_field, self.methods.values())
        parts = [
            "(* Generated by `make verify`: the key schedules, over any primitives. *)",
            "From Coq Require Import List ZArith.\nImport ListNotations.\nLocal Open Scope Z.",
            "Record primitives := {\n  " + ";\n  ".join(fields) + " }.",
            *self.definitions.values(),
        ]
        return "\n\n".join(parts) + "\n"

    def print_instances(self, hashes: Sequence[str], fuelled: Set[str]) -> str:
        def specified(name: str) -> str:
            return f"ScheduleSpec.{name}" + " fuel" * (name in fuelled)

        def instance(hash_: str) -> str:
            fields = ["Byte := Z", "Value := list Z", "as_ref := fun value => value"]
            fields += (f"{method} := {specified(f'{hash_}_{method}')}" for method in self.methods)
            head = f"Definition {hash_} (fuel : nat) : primitives := {{|\n  "
            return head + ";\n  ".join(fields) + " |}."

        equations = (
            f"{name} ({hash_} fuel) = {specified(f'{name}_{hash_}')}"
            for name in self.definitions
            for hash_ in hashes
        )
        primitives = (f"{hash_}_{method}" for hash_ in hashes for method in self.methods)
        parts = [
            "(* Generated by `make verify`: with a hash's HKDF, they are the specification. *)",
            "From Coq Require Import ZArith.\n"
            "From Tacit Require Import Generated.ScheduleSpec Generated.ScheduleGeneric.",
            *map(instance, hashes),
            "Definition are_specified (fuel : nat) : Prop :=\n  "
            + " /\\\n  ".join(equations)
            + ".",
            f"Local Opaque {' '.join(primitives)}.",
            _THEOREM,
        ]
        return "\n\n".join(parts) + "\n"


def generic_files(
    crates: Crates, modules: Sequence[str], hashes: Sequence[str], specified: ir.Module
) -> dict[str, str]:
    """Every function of `modules`, and the theorem that with each struct of `hashes` it is its
    namesake in `specified`."""
    printer = _Printer(crates)
    for module in map(printer.find, modules):
        assert isinstance(module, Module)
        for item in module.names.values():
            if isinstance(item, Item) and item.node.kind == "function_item":
                printer.define(item)
    suffixes = [path.rpartition("::")[2].lower() for path in hashes]
    return {
        "Generated/ScheduleGeneric.v": printer.print_definitions(),
        "Generated/ScheduleInstances.v": printer.print_instances(
            suffixes, reaching_while(specified)
        ),
    }
