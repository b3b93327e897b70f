"""The proof that a module of the IR computes its Gallina, for proofs/Code/Link/ to check.

Each function gets a model, which calls its Gallina on its parameters, and a lemma that
one tactic proves. The tactic is told only which variables make up the state of each loop.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from extraction import ir
from extraction.coq.functions import FunctionPrinter
from extraction.coq.gallina import block_state
from extraction.coq.layout import RESULT, cells, integer, leaves, slots, stride
from extraction.coq.modules import file_name
from extraction.walk import reaching_while, statements


def coq_list(items: Sequence[object]) -> str:
    return f"[{'; '.join(map(str, items))}]"


def _is_nested(type_: ir.Type) -> bool:
    return isinstance(type_, ir.Array) and isinstance(type_.element, ir.Array)


def _kind(type_: ir.Type, numbers: str | None = None) -> str:
    """`numbers` replaces the type of its cells."""
    shape = f"(RowsOf {stride(type_)})" if _is_nested(type_) else "Flat"
    count = "None" if cells(type_) is None else f"(Some {cells(type_)})"
    return f"Kind {numbers or integer(type_).replace('Size', '(Unsigned 64)')} {shape} {count}"


def _datum(term: str, type_: ir.Type) -> str:
    if isinstance(type_, ir.Array):
        return f"Rows {term}" if _is_nested(type_) else f"Row {term}"
    return f"Row [Z.b2z {term}]" if type_ == ir.BOOL else f"Row [{term}]"


def _local_kinds(body: ir.Block) -> dict[str, str]:
    """A counter up to a length has no known bound. A remainder that is kept has its divisor's."""
    kinds = {n: _kind(t) for variable in _declared(body) for n, t in _leaves(variable).items()}
    assigned = [s.target for s in statements(body) if isinstance(s, ir.Assign)]
    for statement in statements(body):
        match statement:
            case ir.For(_, counter, _, ir.Length()):
                kinds[counter.name] = _kind(counter.type, "Size")
            case ir.Let(_, variable, ir.Binary(ir.Op.REM, _, ir.Literal(divisor))) if (
                variable.type == ir.U64 and variable not in assigned
            ):
                kinds[variable.name] = _kind(variable.type, f"(Unsigned {divisor.bit_length()})")
    return kinds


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
        function, given, final = self.function, [], []
        for i, slot in enumerate(slots(function)):
            if isinstance(slot.type, ir.Array):
                given.append(_datum(f"old{i}", slot.type))
            else:
                given.append(f"Row old{i}" if slot.mode is ir.Mode.OUT else f"Row [old{i}]")
            final.append(given[-1] if slot.mode is ir.Mode.IN else _datum(f"new{i}", slot.type))
        written = [p.variable for p in function.parameters if p.mode is not ir.Mode.IN]
        written += [ir.Var(RESULT, function.result)] if function.result else []
        call = [f"{self.gallina}.{function.name}", *["fuel"] * takes_fuel, *self.arguments()]
        return (
            f"Definition model_{function.name} : model := {{|\n"
            f"  kinds := {coq_list([_kind(slot.type) for slot in slots(function)])};\n"
            f"  before fuel given next := match given with\n"
            f"    | {coq_list(given)} =>\n"
            f"      match {' '.join(call)} with\n"
            f"      {self.pattern(written)} => next {coq_list(final)} end\n"
            f"    | _ => False end |}}."
        )

    def loop(self, loop: ir.For | ir.While) -> str:
        own = {name for variable in _declared((loop,)) for name in _leaves(variable)}
        kept = [number for name, number in self.numbers.items() if name not in own]
        changed, state = block_state(self.module, loop.body), "e"
        for name, type_ in (leaf for variable in changed for leaf in _leaves(variable).items()):
            number = self.numbers[name]
            state = f"(assign {state} {number} ({_datum(f'new{number}', type_)}))"
        return f"loop {coq_list(kept)}%nat (fun e '{self.pattern(changed)} => {state})"

    def lemma(self, index: int) -> str:
        name, body = self.function.name, self.function.body
        kinds = _local_kinds(body)
        others = [kinds[n] for n in list(self.numbers)[len(slots(self.function)) :]]
        loops = [self.loop(s) for s in statements(body) if isinstance(s, ir.For | ir.While)]
        return (
            f"Lemma link_{name} : matches (firstn {index} models)\n"
            f"  {file_name(self.module)}.function_{name} model_{name} {coq_list(others)}.\n"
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
    proof = "".join(f"(conj (ex_intro _ _ link_{name})\n  " for name in callees)
    parts = [
        f"(* Generated by `make verify`: {module.name}.inc computes its Gallina. *)",
        "From Tacit Require Import Code.Link.Tactics.\n"
        f"From Tacit Require Generated.{file} Generated.{file}Gallina.",
        *(linker.model(linker.function.name in takes_fuel) for linker in linkers),
        f"Definition models := {coq_list([f'model_{name}' for name in callees])}.",
        *(linker.lemma(i) for i, linker in enumerate(linkers)),
        f"Theorem linked : is_linked {file}.code models.\n"
        f"Proof. apply link_sound; [reflexivity |]. exact {proof}I{')' * len(callees)}. Qed.",
    ]
    return "\n\n".join(parts) + "\n"


def link_files(modules: Sequence[ir.Module]) -> dict[str, str]:
    """Each file's path below the logical root `Tacit`, and its text."""
    linked = (module for module in modules if not module.features)
    return {f"Generated/{file_name(module)}Link.v": print_link(module) for module in linked}
