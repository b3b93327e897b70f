"""The state of one function's translation: its variables, and the statements made so far."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from extraction import ir
from extraction.evaluate import Value, to_data
from extraction.hacspec.program import Context, Program
from extraction.hacspec.syntax import Node
from extraction.walk import operands, root, subexpressions, values_read

Destination = Callable[[ir.Type], ir.Place]
"""Gives the place for a value that takes statements to compute, once its type is known."""


@dataclass(frozen=True)
class Binding:
    """What a Rust variable stands for. A reference is only another name for a place."""

    place: ir.Place
    is_reference: bool = False


def size(value: int) -> ir.Literal:
    return ir.Literal(value, ir.SIZE)


class Frame:
    def __init__(self, program: Program, context: Context, position: ir.Position) -> None:
        self.program = program
        self.context = context
        self.position = position
        self.output: list[ir.Statement] = []
        self.bindings: dict[str, Binding] = {}
        self.in_scope: set[str] = set()
        self.temporaries: set[str] = set()
        self.pinned: set[str] = set()
        """The variables on which the place of some reference depends."""
        self.sizes: set[str] = set()
        """The variables that were seen to be a `usize`."""

    def emit(self, statement: ir.Statement) -> None:
        self.output.append(statement)

    @contextmanager
    def nested(self) -> Iterator[list[ir.Statement]]:
        """A scope, which collects its own statements."""
        saved = self.output, self.bindings, self.in_scope, self.pinned, self.position
        self.output, self.bindings = [], dict(self.bindings)
        self.in_scope, self.pinned = set(self.in_scope), set(self.pinned)
        yield self.output
        self.output, self.bindings, self.in_scope, self.pinned, self.position = saved

    def fresh(self, name: str) -> str:
        """Rust lets a variable hide another, and the IR does not."""
        candidates = (name if n == 1 else f"{name}{n}" for n in count(1))
        name = next(c for c in candidates if c not in self.in_scope | self.temporaries)
        self.in_scope.add(name)
        return name

    def declare(self, name: str, type_: ir.Type, value: ir.Expr | None = None) -> ir.Var:
        variable = ir.Var(name, type_)
        self.emit(ir.Let(self.position, variable, value))
        return variable

    def temporary(
        self, type_: ir.Type, value: ir.Expr | None = None, name: str = "temporary"
    ) -> ir.Var:
        name = self.fresh(name)
        self.temporaries.add(name)
        return self.declare(name, type_, value)

    def place(self, value: ir.Expr) -> ir.Place:
        """The value itself, or else a variable that holds it."""
        return value if isinstance(value, ir.Place) else self.temporary(value.type, value)

    def alias(self, name: str, place: ir.Place) -> None:
        self.bindings[name] = Binding(place, is_reference=True)
        while not isinstance(place, ir.Var | ir.Global):
            self.pinned.update(*map(values_read, operands(place)[1:]))
            place = place.base

    def writable(self, target: ir.Expr) -> ir.Place:
        if not isinstance(target, ir.Place):
            raise ir.Refusal(self.position, "only a variable or part of one can be written")
        if (name := root(target).name) in self.pinned:
            raise ir.Refusal(self.position, f"`{name}` changes while a reference is indexed by it")
        return target

    def assign(self, target: ir.Expr, value: ir.Expr) -> None:
        """Does nothing if the value was computed in place."""
        if value is not target:
            source = self.place(value) if isinstance(value, ir.Elements) else value
            self.emit(ir.Assign(self.position, self.writable(target), source))

    def used_as_size(self, expr: ir.Expr) -> ir.Expr:
        """Notes the variables whose type this use decides."""
        match expr:
            case ir.Var(name):
                self.sizes.add(name)
            case ir.Binary(op, left, right) if op not in ir.COMPARISONS:
                for operand in (left,) if op in ir.SHIFTS else (left, right):
                    self.used_as_size(operand)
        return expr

    def evaluate(self, expr: ir.Expr) -> Value:
        return self.program.evaluator(self.position).value(expr, {})

    def is_constant(self, expr: ir.Expr) -> bool:
        known = ir.Literal | ir.Global | ir.Index | ir.Elements | ir.Zeros | ir.Binary | ir.Cast
        return all(
            isinstance(part, known)
            or (isinstance(part, ir.Unary) and part.op is not ir.UnaryOp.BARRIER)
            for part in subexpressions(expr)
        )

    def folded(self, expr: ir.Expr) -> ir.Expr:
        """With numbers in the place of its constant operands, names and all."""
        if self.is_constant(expr):
            return to_data(self.evaluate(expr), expr.type)
        if isinstance(expr, ir.Binary):
            return ir.Binary(expr.op, self.folded(expr.left), self.folded(expr.right))
        return expr

    def binary(self, op: ir.Op, left: ir.Expr, right: ir.Expr) -> ir.Expr:
        """Folds arithmetic on numbers. Named constants stay, unless C would have to divide them."""
        if op not in ir.SHIFTS and left.type != right.type:
            return ir.Binary(op, left, right)  # `wellformed` refuses it.
        if op in (ir.Op.DIV, ir.Op.REM) and self.is_constant(right):
            right = self.folded(right)
            left = self.folded(left) if self.is_constant(left) else left
        both = isinstance(left, ir.Literal) and isinstance(right, ir.Literal)
        return self.folded(ir.Binary(op, left, right)) if both else ir.Binary(op, left, right)

    def cast(self, operand: ir.Expr, type_: ir.Int | ir.Size) -> ir.Expr:
        if operand.type == type_:
            return operand
        cast = ir.Cast(operand, type_)
        return self.folded(cast) if isinstance(operand, ir.Literal) else cast

    def length(self, array: ir.Expr, node: Node) -> ir.Expr:
        match array, array.type:
            case _, ir.Array(_, int() as length):
                return size(length)
            case ir.Slice(length=length), _:
                return length
            case ir.Var() as span, ir.Array():
                return ir.Length(span)
        raise node.refusal(f"`{node.excerpt}` is not an array")
