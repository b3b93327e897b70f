"""A function of the IR as a term of proofs/Code/Semantics/Syntax.v, node for node."""

from collections.abc import Iterator, Mapping
from textwrap import indent

from extraction import ir
from extraction.coq.layout import RESULT, cells, integer, leaves, slots, stride
from extraction.wellformed import is_nothing

_OPERATORS = {op: op.name.title() for op in ir.Op} | {
    ir.Op.ADD: "Plus",
    ir.Op.SUB: "Minus",
    ir.Op.MUL: "Times",
    ir.Op.WRAPPING_ADD: "WrappingPlus",
    ir.Op.WRAPPING_SUB: "WrappingMinus",
    ir.Op.WRAPPING_MUL: "WrappingTimes",
    ir.Op.SHL: "ShiftLeft",
    ir.Op.SHR: "ShiftRight",
    ir.Op.ROTL: "RotateLeft",
    ir.Op.ROTR: "RotateRight",
    ir.Op.EQ: "Equal",
    ir.Op.NE: "Unequal",
    ir.Op.LT: "Less",
    ir.Op.LE: "AtMost",
    ir.Op.GT: "Greater",
    ir.Op.GE: "AtLeast",
}


def number(value: int) -> str:
    return f"({value})" if value < 0 else str(value)


def items(value: ir.Expr) -> Iterator[ir.Expr]:
    """The numbers of an array, row by row."""
    if isinstance(value, ir.Elements):
        for item in value.items:
            yield from items(item)
    else:
        yield value


def _chain(arguments: list[str]) -> str:
    return "".join(f"({argument} " for argument in arguments) + "End" + ")" * len(arguments)


class FunctionPrinter:
    def __init__(self, function: ir.Function, callees: Mapping[str, tuple[int, ir.Function]]):
        self.function = function
        self.callees = callees
        self.variables = {slot.name: i for i, slot in enumerate(slots(function))}

    def text(self) -> str:
        parameters, body = len(self.variables), self.block(self.function.body)
        legend = ", ".join(f"{i} {name}" for name, i in self.variables.items())
        return f"(* {legend} *)\n{{| parameters := {parameters}; body := {body} |}}"

    def variable(self, place: ir.Expr, members: tuple[str, ...] = ()) -> int:
        if isinstance(place, ir.Field):
            return self.variable(place.base, (place.name, *members))
        assert isinstance(place, ir.Var), "an array of records has no layout"
        return self.variables.setdefault(".".join((place.name, *members)), len(self.variables))

    def place(self, place: ir.Expr) -> str:
        match place:
            case ir.Global(name):
                return f"(Table constant_{name})"
            case ir.Index(base, start):
                return self.place(ir.Slice(base, start, ir.Literal(1, ir.SIZE)))
            case ir.Slice(base, start, length):
                bounds = f"{self.expr(start)} {self.expr(length)}"
                return f"(Part {self.place(base)} {stride(base.type)} {bounds})"
        return f"(Whole {self.variable(place)})"

    def places(self, place: ir.Expr) -> list[str]:
        """One for each leaf of a record."""
        if isinstance(place.type, ir.Record):
            return [f"(Whole {self.variable(place, leaf.members)})" for leaf in leaves(place.type)]
        return [self.place(place)]

    def word(self, view: ir.View) -> str:
        assert isinstance(view.base.type, ir.Array)
        cell = view.base.type.element
        assert isinstance(cell, ir.Int | ir.Vector)
        base, offset = self.place(view.base), self.expr(view.offset)
        return f"{base} {cell.bits // 8} {offset} {view.type.bits // 8}"

    def expr(self, expr: ir.Expr) -> str:
        match expr:
            case ir.Literal(value):
                return f"(Number {number(value)})"
            case ir.View(type=ir.Int(signed=True)):
                return f"(Cast {integer(expr.type)} (LoadWord {self.word(expr)}))"
            case ir.View():
                return f"(LoadWord {self.word(expr)})"
            case ir.Length(span):
                return f"(Length {self.variable(span)} {stride(span.type)})"
            case ir.Unary(ir.UnaryOp.BARRIER, operand):
                return self.expr(operand)
            case ir.Unary(ir.UnaryOp.NEGATE, operand):
                return f"(Binary Minus {integer(expr.type)} (Number 0) {self.expr(operand)})"
            case ir.Unary(_, operand):
                ones = "(Number (-1))"
                return f"(Binary WrappingMinus {integer(expr.type)} {ones} {self.expr(operand)})"
            case ir.Binary(ir.Op.BOTH, left, right):
                return f"(Choice {self.expr(left)} {self.expr(right)} (Number 0))"
            case ir.Binary(ir.Op.EITHER, left, right):
                return f"(Choice {self.expr(left)} (Number 1) {self.expr(right)})"
            case ir.Binary(op, left, right):
                operands = f"{self.expr(left)} {self.expr(right)}"
                return f"(Binary {_OPERATORS[op]} {integer(left.type)} {operands})"
            case ir.Cast(operand, type_):
                return f"(Cast {integer(type_)} {self.expr(operand)})"
            case ir.Intrinsic(instruction, arguments):
                values = [f"Value {self.expr(argument)}" for argument in arguments]
                return f"(Apply {instruction.name} {_chain(values)})"
            case ir.Call(name, arguments):
                return f"(Call {self.call(name, arguments)})"
        return f"(Load {self.place(expr)})"

    def call(self, name: str, arguments: tuple[ir.Expr, ...], result: int | None = None) -> str:
        index, callee = self.callees[name]
        given = [] if result is None else [f"Writes (Whole {result})"]
        for argument, parameter in zip(arguments, callee.parameters, strict=True):
            if is_nothing(argument):
                given.append("Reads (Table [])")
            elif parameter.mode is not ir.Mode.IN:
                given += [f"Writes {place}" for place in self.places(argument)]
            elif isinstance(argument.type, ir.Scalar):
                given.append(f"Value {self.expr(argument)}")
            else:
                given += [f"Reads {place}" for place in self.places(argument)]
        return f"{index} (* {name} *) {_chain(given)}"

    def block(self, block: ir.Block) -> str:
        lines = ";\n".join(line for statement in block for line in self.statement(statement))
        return f"(block [\n{indent(lines, '  ')}])"

    def statement(self, statement: ir.Statement) -> Iterator[str]:
        match statement:
            case ir.Let(_, variable, value):
                for leaf in leaves(variable.type):
                    yield f"Declare {self.variable(variable, leaf.members)} {cells(leaf.type)}"
                if value is not None:
                    yield from self.assign(variable, value)
            case ir.Assign(_, target, value):
                yield from self.assign(target, value)
            case ir.Do(_, name, arguments):
                yield f"Do {self.call(name, arguments)}"
            case ir.Declassify(_, variable):
                for leaf in leaves(variable.type):
                    yield f"Declassify {self.variable(variable, leaf.members)}"
            case ir.If(_, condition, then, otherwise):
                yield f"If {self.expr(condition)} {self.block(then)} {self.block(otherwise)}"
            case ir.For(position, counter, start, stop, body, step):
                if step != 1:
                    raise ir.Refusal(position, "Coq's loops count up by one")
                bounds = f"{self.expr(start)} {self.expr(stop)}"
                yield f"For {self.variable(counter)} {bounds} {self.block(body)}"
            case ir.While(_, condition, body):
                yield f"While {self.expr(condition)} {self.block(body)}"
            case ir.Return(_, value):
                if value is not None:
                    yield from self.assign(ir.Var(RESULT, value.type), value)
                yield "Return"

    def assign(self, target: ir.Place, value: ir.Expr) -> Iterator[str]:
        match target, value:
            case ir.View(), _:
                yield f"StoreWord {self.word(target)} {self.expr(value)}"
            case _, ir.Zeros():
                yield from (f"Clear {place}" for place in self.places(target))
            case _, ir.Elements():
                for i, item in enumerate(items(value)):
                    cell = f"(Part {self.place(target)} 1 (Number {i}) (Number 1))"
                    yield f"Store {cell} {self.expr(item)}"
            case _ if not isinstance(target.type, ir.Scalar):
                pairs = zip(self.places(target), self.places(value), strict=True)
                yield from (f"Copy {to} {source}" for to, source in pairs)
            case ir.Var(), ir.Call(name, arguments) if any(
                parameter.mode is not ir.Mode.IN for parameter in self.callees[name][1].parameters
            ):
                yield f"Do {self.call(name, arguments, self.variable(target))}"
            case ir.Var() | ir.Field(), _:
                yield f"Assign {self.variable(target)} {self.expr(value)}"
            case _:
                yield f"Store {self.place(target)} {self.expr(value)}"
