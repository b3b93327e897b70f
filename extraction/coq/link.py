"""The proof that a module of the IR computes its Gallina, for proofs/Code/Link/ to check.

Each function gets a model, which calls its Gallina on its parameters, and a lemma that
one tactic proves. The tactic is told only which variables make up the state of each loop.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from extraction import ir
from extraction.coq.functions import FunctionPrinter
from extraction.coq.gallina import block_state, outputs_from_zeros, print_function
from extraction.coq.layout import RESULT, cells, integer, leaves, slots, stride
from extraction.coq.modules import file_name
from extraction.walk import expressions, reaching_while, statements, subexpressions

_DATA = ("Row", "Rows", "Planes", "Stacks")

# A table of this many cells keeps its name in the proofs, which makes them faster.
_LARGE = 32

# Coq unfolds these last when it compares two terms, or never.
_FOLDED = """Local Opaque compute word_at with_word_at first_result.
Local Strategy 1 [Z.add Z.sub Z.mul Z.div Z.modulo Z.land Z.lor Z.lxor Z.shiftl Z.shiftr Z.eqb
  Z.ltb Z.leb low_bits signed_bits rotate_left rotate_right digits from_digits
  len filled item inner_array update slice splice]."""


def coq_list(items: Sequence[object]) -> str:
    return f"[{'; '.join(map(str, items))}]"


def _depth(type_: ir.Type) -> int:
    return 1 + _depth(type_.element) if isinstance(type_, ir.Array) else 0


def _shape(type_: ir.Type) -> str:
    match type_:
        case ir.Array(ir.Array(ir.Array()) as element):
            return f"(ArraysOf {stride(type_)} {_shape(element)})"
        case ir.Array(ir.Array()):
            return f"(RowsOf {stride(type_)})"
    return "Flat"


def _numbers(type_: ir.Type) -> str:
    return integer(type_).replace("Size", "(Unsigned 64)")


def _kind(type_: ir.Type, numbers: str) -> str:
    """`numbers` is the type of its cells."""
    count = "None" if cells(type_) is None else f"(Some {cells(type_)})"
    return f"Kind {numbers} {_shape(type_)} {count}"


def _datum(term: str, type_: ir.Type) -> str:
    if isinstance(type_, ir.Array):
        return f"{_DATA[_depth(type_) - 1]} {term}"
    return f"Row [Z.b2z {term}]" if type_ == ir.BOOL else f"Row [{term}]"


def _is_named(table: ir.Type) -> bool:
    return _depth(table) > 1 or (cells(table) or 0) >= _LARGE


def _table(file: str, constant: ir.Constant) -> str:
    name, type_ = constant.name, constant.value.type
    kind, datum = _kind(type_, _numbers(type_)), _datum(f"{file}Gallina.{name}", type_)
    return (
        f"Lemma checked_{name} : is_table {file}.constant_{name} ({kind}) ({datum}) = true.\n"
        "Proof. now vm_compute. Qed.\n"
        f"Definition table_{name} := Build_table {file}.constant_{name}\n"
        f"  ({kind}) ({datum}) checked_{name}."
    )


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

    def kind(self, type_: ir.Type) -> str:
        """A vector that is stored in an array of `i16` leaves unsigned numbers in its cells."""
        numbers = _numbers(type_)
        if self.module.features and isinstance(type_, ir.Array):
            numbers = numbers.replace("(Signed 16)", "(Signed 17)")
        return _kind(type_, numbers)

    def parameter_kind(self, type_: ir.Type) -> str:
        """For an array of one array, a caller may pass a part whose length it has computed."""
        match type_:
            case ir.Array(ir.Array(), 1):
                return self.kind(replace(type_, length=None))
        return self.kind(type_)

    def local_kinds(self) -> dict[str, str]:
        """A length, or a counter up to one, has no known bound. A remainder has its divisor's."""
        body = self.function.body
        kinds = {n: self.kind(t) for local in _declared(body) for n, t in _leaves(local).items()}
        assigned = [s.target for s in statements(body) if isinstance(s, ir.Assign)]
        for statement in statements(body):
            match statement:
                case ir.For(_, local, _, ir.Length()) | ir.Let(_, local, ir.Length()):
                    kinds[local.name] = _kind(local.type, "Size")
                case ir.Let(_, local, ir.Binary(ir.Op.REM, _, ir.Literal(divisor))) if (
                    local.type == ir.U64 and local not in assigned
                ):
                    kinds[local.name] = _kind(local.type, f"(Unsigned {divisor.bit_length()})")
        return kinds

    def tables(self) -> list[str]:
        whole = (e for statement in statements(self.function.body) for e in expressions(statement))
        read = (p for e in whole for p in subexpressions(e) if isinstance(p, ir.Global))
        return sorted({f"table_{table.name}" for table in read if _is_named(table.type)})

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

    def model(self, takes_fuel: bool, prefix: str = "model") -> str:
        function, given, final = self.function, [], []
        for i, slot in enumerate(slots(function)):
            if isinstance(slot.type, ir.Array):
                given.append(_datum(f"old{i}", slot.type))
            else:
                given.append(f"Row old{i}" if slot.mode is ir.Mode.OUT else f"Row [old{i}]")
            final.append(given[-1] if slot.mode is ir.Mode.IN else _datum(f"new{i}", slot.type))
        written = [p.variable for p in function.parameters if p.mode is not ir.Mode.IN]
        written += [ir.Var(RESULT, function.result)] if function.result else []
        kinds = [self.parameter_kind(slot.type) for slot in slots(function)]
        call = [f"{self.gallina}.{function.name}", *["fuel"] * takes_fuel, *self.arguments()]
        return (
            f"Definition {prefix}_{function.name} : model := {{|\n"
            f"  kinds := {coq_list(kinds)};\n"
            f"  before fuel given next := match given with\n"
            f"    | {coq_list(given)} =>\n"
            f"      match {' '.join(call)} with\n"
            f"      {self.pattern(written)} => next {coq_list(final)} end\n"
            f"    | _ => False end |}}."
        )

    def reusing(self) -> str:
        """A model that starts each output from what it held, and the proof that it is the same."""
        function, outputs = self.function, outputs_from_zeros(self.module, self.function)
        name, inner = function.name, f"Reusing_{function.name}"
        parameters = tuple(
            replace(p, mode=ir.Mode.INOUT) if p.variable in outputs else p
            for p in function.parameters
        )
        other = replace(self, function=replace(function, parameters=parameters), gallina=inner)
        numbers = coq_list([self.numbers[output.name] for output in outputs])
        return (
            f"Module {inner}.\nImport {self.gallina}.\n"
            f"{print_function(self.module, other.function)}\nEnd {inner}.\n"
            f"{other.model(takes_fuel=False, prefix='reusing')}\n"
            f"Lemma overwrites_{name} : refines model_{name} reusing_{name}.\n"
            f"Proof. overwrites {numbers}%nat. Qed."
        )

    def loop(self, loop: ir.For | ir.While) -> str:
        names = {name for variable in _declared((loop,)) for name in _leaves(variable)}
        own = f"({coq_list(sorted(self.numbers[name] for name in names))}%nat : list nat)"
        if self.function.result and any(isinstance(s, ir.Return) for s in statements(loop.body)):
            found = _datum("found", self.function.result)
            return f"search {own} (fun e found => assign e 0 ({found}))"
        changed, state = block_state(self.module, loop.body), "e"
        for name, type_ in (leaf for variable in changed for leaf in _leaves(variable).items()):
            number = self.numbers[name]
            state = f"(assign {state} {number} ({_datum(f'new{number}', type_)}))"
        return f"loop {own} (fun e '{self.pattern(changed)} => {state})"

    def lemma(self, index: int) -> str:
        name, body = self.function.name, self.function.body
        kinds = self.local_kinds()
        others = [kinds[n] for n in list(self.numbers)[len(slots(self.function)) :]]
        loops = [self.loop(s) for s in statements(body) if isinstance(s, ir.For | ir.While)]
        reuses = bool(outputs_from_zeros(self.module, self.function))
        first = f"apply (matches_refined _ _ _ _ _ _ overwrites_{name}); " * reuses
        return (
            f"Lemma link_{name} : matches (firstn {index} models)\n"
            f"  {file_name(self.module)}.function_{name} model_{name}\n"
            f"  {coq_list(self.tables())} {coq_list(others)}.\n"
            f"Proof. {first}link_by ltac:(fun _ => {' + '.join(loops) or 'fail'}). Qed.\n"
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
    tables = [constant for constant in module.constants if _is_named(constant.value.type)]
    proof = "".join(f"  link_next link_{name}.\n" for name in callees)
    parts = [
        f"(* Generated by `make verify`: {module.name}.inc computes its Gallina. *)",
        "From Tacit Require Import Code.Link.Tactics.\n"
        f"From Tacit Require Generated.{file} Generated.{file}Gallina.",
        *(linker.model(linker.function.name in takes_fuel) for linker in linkers),
        f"Definition models := {coq_list([f'model_{name}' for name in callees])}.",
        *(linker.reusing() for linker in linkers if outputs_from_zeros(module, linker.function)),
        *(_table(file, table) for table in tables),
        _FOLDED + "".join(f"\nLocal Opaque {file}Gallina.{table.name}." for table in tables),
        *(linker.lemma(i) for i, linker in enumerate(linkers)),
        f"Theorem linked : is_linked {file}.code models.\n"
        f"Proof.\n  apply link_sound; [reflexivity |].\n{proof}  exact I.\nQed.",
    ]
    return "\n\n".join(parts) + "\n"


def link_files(modules: Sequence[ir.Module]) -> dict[str, str]:
    """Each file's path below the logical root `Tacit`, and its text."""
    return {f"Generated/{file_name(module)}Link.v": print_link(module) for module in modules}
