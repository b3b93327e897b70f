"""The proof that a module of the IR computes its Gallina, for proofs/Code/Link/ to check.

Each function gets a model, which calls its Gallina on the rows of its parameters, and a lemma that
one tactic proves. The tactic is told only which variables make up the state of each loop.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from extraction import ir
from extraction.coq.functions import FunctionPrinter
from extraction.coq.gallina import _Printer
from extraction.coq.layout import RESULT, cells, leaves, slots
from extraction.coq.modules import file_name
from extraction.walk import expressions, reaching_while, statements, subexpressions

# Link/Conditions.v lacks the signed numbers, words and arrays of arrays that ML-KEM uses.
_LINKED = ("key_schedules", "groups")
# Its count of bits for a length.
_UNBOUNDED = 65


def coq_list(items: Sequence[object]) -> str:
    return f"[{'; '.join(map(str, items))}]"


def _bits(type_: ir.Type) -> int:
    match type_:
        case ir.Array(element):
            return _bits(element)
        case ir.Int(bits):
            return bits
    return 1 if type_ == ir.BOOL else 64


def _row(term: str, type_: ir.Type) -> str:
    if isinstance(type_, ir.Array):
        return term
    return f"[Z.b2z {term}]" if type_ == ir.BOOL else f"[{term}]"


def _leaves(variable: ir.Var) -> dict[str, ir.Type]:
    return {".".join((variable.name, *leaf.members)): leaf.type for leaf in leaves(variable.type)}


def _declared(block: ir.Block) -> Iterator[ir.Var]:
    for statement in statements(block):
        match statement:
            case ir.Let(_, variable) | ir.For(_, variable):
                yield variable


@dataclass(frozen=True)
class Linker:
    module: ir.Module
    function: ir.Function
    numbers: Mapping[str, int]
    gallina: str
    """The file that has the Gallina."""

    def packed(self, name: str, type_: ir.Type, prefix: str) -> str:
        """A variable as a term or a pattern, with one name for each leaf."""
        if isinstance(type_, ir.Record):
            members = (self.packed(f"{name}.{m.name}", m.type, prefix) for m in type_.members)
            return f"({self.gallina}.Build_{type_.name} {' '.join(members)})"
        if type_ == ir.BOOL and prefix == "old":
            return f"(negb (is_zero old{self.numbers[name]}))"
        return f"{prefix}{self.numbers[name]}"

    def pattern(self, variables: Sequence[ir.Var]) -> str:
        return f"({', '.join(self.packed(v.name, v.type, 'new') for v in variables) or 'tt'})"

    def arguments(self) -> list[str]:
        read = (p.variable for p in self.function.parameters if p.mode is not ir.Mode.OUT)
        return [self.packed(variable.name, variable.type, "old") for variable in read]

    def model(self, takes_fuel: bool) -> str:
        function, given, sizes, final = self.function, [], "", []
        for i, slot in enumerate(slots(function)):
            is_array, is_blank = isinstance(slot.type, ir.Array), slot.mode is ir.Mode.OUT
            given.append(f"old{i}" if is_array or is_blank else f"[old{i}]")
            final.append(given[-1] if slot.mode is ir.Mode.IN else _row(f"new{i}", slot.type))
            if is_array and is_blank:
                sizes += f"len old{i} = {cells(slot.type)} /\\ "
        written = [p.variable for p in function.parameters if p.mode is not ir.Mode.IN]
        written += [ir.Var(RESULT, function.result)] if function.result else []
        call = [f"{self.gallina}.{function.name}", *["fuel"] * takes_fuel, *self.arguments()]
        return (
            f"Definition model_{function.name} (fuel : nat) : model := {{|\n"
            f"  widths := {coq_list([_bits(slot.type) for slot in slots(function)])};\n"
            f"  before given next := match given with\n"
            f"    | {coq_list(given)} => {sizes}\n"
            f"      match {' '.join(call)} with\n"
            f"      {self.pattern(written)} => next {coq_list(final)} end\n"
            f"    | _ => False end |}}."
        )

    def changed(self, block: ir.Block) -> list[ir.Var]:
        """A loop's state, in the order that the Gallina has it."""
        printer = _Printer(self.module)
        used = (p for s in statements(block) for e in expressions(s) for p in subexpressions(e))
        variables = {printer.name(part): part for part in used if isinstance(part, ir.Var)}
        return [variables[name] for name in printer.changed(block)]

    def loop(self, loop: ir.For | ir.While) -> str:
        own = {name for variable in _declared((loop,)) for name in _leaves(variable)}
        kept = [number for name, number in self.numbers.items() if name not in own]
        changed, state = self.changed(loop.body), "e"
        for name, type_ in (leaf for variable in changed for leaf in _leaves(variable).items()):
            number = self.numbers[name]
            state = f"(assign {state} {number} {_row(f'new{number}', type_)})"
        return f"loop {coq_list(kept)}%nat (fun e '{self.pattern(changed)} => {state})"

    def lemma(self, index: int) -> str:
        name, body = self.function.name, self.function.body
        bits = {n: _bits(t) for variable in _declared(body) for n, t in _leaves(variable).items()}
        for statement in statements(body):
            if isinstance(statement, ir.For) and isinstance(statement.stop, ir.Length):
                bits[statement.counter.name] = _UNBOUNDED
        others = [bits[n] for n in list(self.numbers)[len(slots(self.function)) :]]
        loops = [self.loop(s) for s in statements(body) if isinstance(s, ir.For | ir.While)]
        return (
            f"Lemma link_{name} fuel : matches fuel (firstn {index} (models fuel))\n"
            f"  {file_name(self.module)}.function_{name} (model_{name} fuel) {coq_list(others)}.\n"
            f"Proof. link_by ltac:(fun _ => {' + '.join(loops) or 'fail'}). Qed.\n"
            f"Local Opaque {self.gallina}.{name}."
        )


def each_linker(module: ir.Module, gallina: str) -> Iterator[Linker]:
    callees = {function.name: (i, function) for i, function in enumerate(module.functions)}
    for function in module.functions:
        printer = FunctionPrinter(function, callees)
        printer.text()  # This numbers the variables.
        yield Linker(module, function, printer.variables, gallina)


def print_link(module: ir.Module) -> str:
    file, takes_fuel = file_name(module), reaching_while(module)
    linkers = list(each_linker(module, f"{file}Gallina"))
    callees = [function.name for function in module.functions]
    proof = "".join(f"(conj (ex_intro _ _ (link_{name} fuel))\n  " for name in callees)
    parts = [
        f"(* Generated by `make verify`: {module.name}.inc computes its Gallina. *)",
        "From Tacit Require Import Code.Link.Tactics.\n"
        f"From Tacit Require Generated.{file} Generated.{file}Gallina.",
        *(linker.model(linker.function.name in takes_fuel) for linker in linkers),
        f"Definition models fuel := {coq_list([f'model_{name} fuel' for name in callees])}.",
        *(linker.lemma(i) for i, linker in enumerate(linkers)),
        "Theorem linked fuel :\n"
        f"  Forall2 implements (models fuel) (link leak 64 fuel (functions {file}.code)).\n"
        f"Proof. apply link_sound. exact {proof}I{')' * len(callees)}. Qed.",
    ]
    return "\n\n".join(parts) + "\n"


def link_files(modules: Sequence[ir.Module]) -> dict[str, str]:
    """Each file's path below the logical root `Tacit`, and its text."""
    linked = (module for module in modules if module.name in _LINKED)
    return {f"Generated/{file_name(module)}Link.v": print_link(module) for module in linked}
