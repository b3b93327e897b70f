"""How the IR's types become rows of cells, as proofs/Code/Semantics/Syntax.v describes."""

from collections.abc import Iterator
from dataclasses import dataclass

from extraction import ir


@dataclass(frozen=True)
class Leaf:
    """A part of a variable that is no record. In Coq it is a variable of its own."""

    members: tuple[str, ...]
    type: ir.Type
    secrecy: ir.Secrecy


def leaves(type_: ir.Type, secrecy: ir.Secrecy = ir.Secrecy.SECRET) -> Iterator[Leaf]:
    if not isinstance(type_, ir.Record):
        yield Leaf((), type_, secrecy)
        return
    for member in type_.members:
        for leaf in leaves(member.type, member.secrecy):
            yield Leaf((member.name, *leaf.members), leaf.type, leaf.secrecy)


@dataclass(frozen=True)
class Slot:
    """One parameter of a function in Coq."""

    name: str
    type: ir.Type
    mode: ir.Mode
    secrecy: ir.Secrecy


RESULT = "<result>"


def slots(function: ir.Function) -> list[Slot]:
    """A result comes first, as an output."""
    result = function.result and Slot(RESULT, function.result, ir.Mode.OUT, function.result_secrecy)
    return ([result] if result else []) + [
        Slot(".".join((p.variable.name, *leaf.members)), leaf.type, p.mode, leaf.secrecy)
        for p in function.parameters
        for leaf in leaves(p.variable.type, p.secrecy)
    ]


def cells(type_: ir.Type) -> int | None:
    """None for a span."""
    if isinstance(type_, ir.Array):
        return None if type_.length is None else type_.length * stride(type_)
    assert isinstance(type_, ir.Scalar), "an array of records has no layout"
    return 1


def stride(array: ir.Type) -> int:
    assert isinstance(array, ir.Array)
    return cells(array.element) or 0


def integer(type_: ir.Type) -> str:
    """The type of each cell."""
    match type_:
        case ir.Array(element):
            return integer(element)
        case ir.Bool():
            return "(Unsigned 1)"
        case ir.Size():
            return "Size"
        case ir.Int(bits, True):
            return f"(Signed {bits})"
        case ir.Int(bits) | ir.Vector(bits):
            return f"(Unsigned {bits})"
    raise AssertionError("a record has no one type of cell")
