"""Runs the IR on integers and arrays, to work out constants and tables."""

import operator
from collections.abc import Callable, Mapping
from copy import deepcopy

from extraction import ir
from extraction.wellformed import describe, value_range

Value = int | list["Value"]
Variables = dict[str, Value]

_MAX_STEPS = 200_000

_WRAPPING = {
    ir.Op.WRAPPING_ADD: ir.Op.ADD,
    ir.Op.WRAPPING_SUB: ir.Op.SUB,
    ir.Op.WRAPPING_MUL: ir.Op.MUL,
    ir.Op.SHL: ir.Op.SHL,
}


def _quotient(a: int, b: int) -> int:
    """Rounded towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_EXACT: dict[ir.Op, Callable[[int, int], int]] = {
    ir.Op.ADD: operator.add,
    ir.Op.SUB: operator.sub,
    ir.Op.MUL: operator.mul,
    ir.Op.DIV: _quotient,
    ir.Op.REM: lambda a, b: a - b * _quotient(a, b),
    ir.Op.AND: operator.and_,
    ir.Op.OR: operator.or_,
    ir.Op.XOR: operator.xor,
    ir.Op.SHL: operator.lshift,
    ir.Op.SHR: operator.rshift,
    ir.Op.EQ: operator.eq,
    ir.Op.NE: operator.ne,
    ir.Op.LT: operator.lt,
    ir.Op.LE: operator.le,
    ir.Op.GT: operator.gt,
    ir.Op.GE: operator.ge,
}


def _wrap(value: int, type_: ir.Scalar) -> int:
    values = value_range(type_)
    return (value - values.start) % (values.stop - values.start) + values.start


def _zeros(type_: ir.Type) -> Value:
    if isinstance(type_, ir.Array):
        return [_zeros(type_.element) for _ in range(type_.length or 0)]
    return 0


def to_data(value: Value, type_: ir.Type) -> ir.Literal | ir.Elements:
    """A value as an expression. Tables of unsigned words are bit patterns, shown in hexadecimal."""
    if isinstance(value, int):
        assert isinstance(type_, ir.Scalar)
        return ir.Literal(value, type_)
    assert isinstance(type_, ir.Array)
    element, words = type_.element, [item for item in value if isinstance(item, int)]
    if isinstance(element, ir.Int) and not element.signed and max(words, default=0) >= 2**16:
        return ir.Elements(tuple(ir.Literal(word, element, True) for word in words), type_)
    return ir.Elements(tuple(to_data(item, element) for item in value), type_)


class Evaluator:
    """Every error of the IR's semantics that it meets is a refusal at `position`."""

    def __init__(
        self,
        constants: Mapping[str, Value],
        functions: Mapping[str, ir.Function],
        position: ir.Position,
    ) -> None:
        self.constants = constants
        self.functions = functions
        self.position = position
        self.steps = 0

    def error(self, reason: str) -> ir.Refusal:
        return ir.Refusal(self.position, f"cannot compute this constant: {reason}")

    def call(self, name: str, arguments: list[Value]) -> Value:
        """The result, or the value of the first parameter if that is where the result goes."""
        function = self.functions[name]
        parameters = [p.variable for p in function.parameters]
        given = [_zeros(p.type) for p in parameters[: len(parameters) - len(arguments)]] + arguments
        variables = {p.name: value for p, value in zip(parameters, given, strict=True)}
        result = self.block(function.body, variables)
        if function.result is None:
            return variables[parameters[0].name]
        assert result is not None
        return result

    def block(self, block: ir.Block, variables: Variables) -> Value | None:
        """None if it reaches its end."""
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise self.error(f"it takes more than {_MAX_STEPS} steps")
        for statement in block:
            if (result := self.statement(statement, variables)) is not None:
                return result
        return None

    def statement(self, statement: ir.Statement, variables: Variables) -> Value | None:
        match statement:
            case ir.Comment():
                pass
            case ir.Let(_, variable, None):
                variables[variable.name] = _zeros(variable.type)
            case ir.Let(_, ir.Var(name), value) | ir.Assign(_, ir.Var(name), value) if value:
                variables[name] = deepcopy(self.value(value, variables))
            case ir.Assign(_, ir.Index() as target, value):
                array, index = self.element(target, variables)
                array[index] = deepcopy(self.value(value, variables))
            case ir.If(_, condition, then, otherwise):
                return self.block(
                    then if self.value(condition, variables) else otherwise, variables
                )
            case ir.While(_, condition, body):
                while self.value(condition, variables):
                    if (result := self.block(body, variables)) is not None:
                        return result
            case ir.Return(_, value):
                return 0 if value is None else self.value(value, variables)
            case _:
                raise self.error(f"the statement at {statement.position} is not supported")
        return None

    def element(self, place: ir.Index, variables: Variables) -> tuple[list[Value], int]:
        array, index = self.value(place.base, variables), self.number(place.index, variables)
        if isinstance(array, int) or not 0 <= index < len(array):
            raise self.error("an access is out of bounds")
        return array, index

    def number(self, expr: ir.Expr, variables: Variables) -> int:
        value = self.value(expr, variables)
        if not isinstance(value, int):
            raise self.error("an array is used as a number")
        return value

    def value(self, expr: ir.Expr, variables: Variables) -> Value:
        match expr:
            case ir.Literal(value, type_):
                return self.fitting(value, type_)
            case ir.Var(name) if name in variables:
                return variables[name]
            case ir.Global(name):
                return self.constants[name]
            case ir.Index():
                array, index = self.element(expr, variables)
                return array[index]
            case ir.Elements(items):
                return [self.value(item, variables) for item in items]
            case ir.Zeros(ir.Array() as type_):
                return _zeros(type_)
            case ir.Cast(operand, ir.Size()):
                return self.fitting(self.number(operand, variables), ir.SIZE)
            case ir.Cast(operand, type_):
                return _wrap(self.number(operand, variables), type_)
            case ir.Unary(ir.UnaryOp.NEGATE, operand):
                return self.fitting(-self.number(operand, variables), expr.type)
            case ir.Unary(ir.UnaryOp.COMPLEMENT, operand) if isinstance(expr.type, ir.Int):
                return _wrap(~self.number(operand, variables), expr.type)
            case ir.Unary(ir.UnaryOp.NOT, operand):
                return 1 - self.number(operand, variables)
            case ir.Binary():
                return self.binary(expr, variables)
            case ir.Call(name, arguments) if all(
                p.mode is ir.Mode.IN for p in self.functions[name].parameters
            ):
                return self.call(name, [self.value(a, variables) for a in arguments])
        raise self.error("it is not known at compile time")

    def fitting(self, value: int, type_: ir.Type) -> int:
        if not isinstance(type_, ir.Scalar) or value not in value_range(type_):
            raise self.error(f"{value} is no {describe(type_)}")
        return value

    def binary(self, expr: ir.Binary, variables: Variables) -> int:
        op, type_ = expr.op, expr.left.type
        a = self.number(expr.left, variables)
        if op in (ir.Op.BOTH, ir.Op.EITHER):
            return self.number(expr.right, variables) if bool(a) == (op is ir.Op.BOTH) else a
        b = self.number(expr.right, variables)
        bits = type_.bits if isinstance(type_, ir.Int) else 32
        if op in ir.SHIFTS and not 0 <= b < bits:
            raise self.error("a shift by the width or more")
        if op in (ir.Op.DIV, ir.Op.REM) and b == 0:
            raise self.error("a division by zero")
        if op in (ir.Op.ROTL, ir.Op.ROTR):
            left = b if op is ir.Op.ROTL else bits - b
            return _wrap(a << left | a % 2**bits >> (bits - left), self.integer(type_))
        exact = int(_EXACT[_WRAPPING.get(op, op)](a, b))
        if op in _WRAPPING and isinstance(type_, ir.Int):
            return _wrap(exact, type_)
        return self.fitting(exact, expr.type)

    def integer(self, type_: ir.Type) -> ir.Int:
        if not isinstance(type_, ir.Int):
            raise self.error(f"no rotation of {describe(type_)}")
        return type_
