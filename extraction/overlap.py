"""Decides, conservatively, that two places share no element."""

from collections import Counter
from dataclasses import dataclass

from extraction import ir

# A sum of multiples of opaque expressions, with the constant term under None.
Linear = Counter[ir.Expr | None]


def _linear(expr: ir.Expr) -> Linear:
    match expr:
        case ir.Literal(value):
            return Counter({None: value})
        case ir.Binary(ir.Op.ADD, left, right):
            return _plus(_linear(left), _linear(right))
        case ir.Binary(ir.Op.SUB, left, right):
            return _plus(_linear(left), _linear(right), -1)
        case ir.Binary(ir.Op.MUL, ir.Literal(factor), other) | ir.Binary(
            ir.Op.MUL, other, ir.Literal(factor)
        ):
            return _plus(Counter(), _linear(other), factor)
    return Counter({expr: 1})


def _plus(a: Linear, b: Linear, factor: int = 1) -> Linear:
    return Counter({term: a[term] + factor * b[term] for term in a.keys() | b.keys()})


def difference(a: ir.Expr, b: ir.Expr) -> int | None:
    """a - b, if that is the same whatever the variables hold."""
    return _constant(_plus(_linear(a), _linear(b), -1))


def _constant(value: Linear) -> int | None:
    varies = any(factor for term, factor in value.items() if term is not None)
    return None if varies else value[None]


@dataclass(frozen=True)
class _Range:
    start: Linear
    stop: Linear

    def precedes(self, other: "_Range") -> bool:
        gap = _constant(_plus(other.start, self.stop, -1))
        return gap is not None and gap >= 0


def _path(place: ir.Place) -> list[str | _Range]:
    """The variable, then a member's name or a range of elements for each level below it."""
    match place:
        case ir.Var(name) | ir.Global(name):
            return [name]
        case ir.Field(base, name):
            return [*_path(base), name]
        case ir.View(base):
            return _path(base)
        case ir.Index(base, index):
            return _narrow(base, _linear(index), Counter({None: 1}))
        case ir.Slice(base, start, length):
            return _narrow(base, _linear(start), _linear(length))


def _narrow(base: ir.Place, start: Linear, length: Linear) -> list[str | _Range]:
    if isinstance(base, ir.Slice):
        return _narrow(base.base, _plus(start, _linear(base.start)), length)
    return [*_path(base), _Range(start, _plus(start, length))]


def disjoint(a: ir.Place, b: ir.Place) -> bool:
    for x, y in zip(_path(a), _path(b), strict=False):
        if isinstance(x, _Range) and isinstance(y, _Range):
            if x.precedes(y) or y.precedes(x):
                return True
        elif x != y:
            return True
    return False
