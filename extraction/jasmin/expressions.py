"""Jasmin's types and expressions in the IR.

Jasmin silently truncates a word that is too wide for its use. Here widths must agree, and only an
`int` is converted without a cast.
"""

import operator
from collections import ChainMap
from collections.abc import Callable

from extraction import ir
from extraction.jasmin.instructions import LOWER_HALF, OPERATORS
from extraction.jasmin.scope import INT, Address, Definitions, Flag, Local
from extraction.jasmin.source import Node, Source
from extraction.wellformed import describe, value_range

_COMPARISONS = {op.value: op for op in ir.COMPARISONS}

# On an `int`: the operator, and its meaning on constants.
_INT_OPS: dict[str, tuple[ir.Op, Callable[[int, int], int]]] = {
    "+": (ir.Op.ADD, operator.add),
    "-": (ir.Op.SUB, operator.sub),
    "*": (ir.Op.MUL, operator.mul),
    ">>": (ir.Op.SHR, operator.rshift),
    "<<": (ir.Op.SHL, operator.lshift),
    "/": (ir.Op.DIV, operator.floordiv),
    "%": (ir.Op.REM, operator.mod),
}

_WORD_OPS = {
    "+": ir.Op.WRAPPING_ADD,
    "-": ir.Op.WRAPPING_SUB,
    "*": ir.Op.WRAPPING_MUL,
    "/": ir.Op.DIV,
    "%": ir.Op.REM,
    "&": ir.Op.AND,
    "|": ir.Op.OR,
    "^": ir.Op.XOR,
    "<<": ir.Op.SHL,
    ">>": ir.Op.SHR,
    "<<r": ir.Op.ROTL,
    ">>r": ir.Op.ROTR,
    **_COMPARISONS,
}

_WIDEST_SHIFT = 256


def _is_word(type_: ir.Type) -> bool:
    return isinstance(type_, ir.Int) and not type_.signed


class Expressions:
    def __init__(self, source: Source, definitions: Definitions, namespace: tuple[str, ...]):
        self.source = source
        self.definitions = definitions
        self.namespace = namespace
        self.locals: ChainMap[str, Local] = ChainMap()

    def refusal(self, node: Node, reason: str) -> ir.Refusal:
        return ir.Refusal(self.source.position(node), reason)

    def named_type(self, node: Node, name: str) -> ir.Type:
        return self.definitions.types.find(self.source.position(node), self.namespace, name)

    def type(self, node: Node) -> ir.Type:
        name, length = node.children
        named = self.named_type(node, name)
        if length is None:
            return named
        return ir.Array(self.word_type(node, named), self.literal(length).value)

    def word_type(self, node: Node, type_: ir.Type) -> ir.Int | ir.Vector:
        if not isinstance(type_, ir.Int | ir.Vector) or type_ == INT:
            raise self.refusal(node, "the elements of an array must be words")
        return type_

    def variable(self, node: Node, name: str) -> ir.Var | ir.Global:
        match self.locals.get(name):
            case Flag():
                raise self.refusal(node, f"the flag `{name}` is only for `#protect`")
            case Address():
                raise self.refusal(node, f"the address `{name}` is only for accesses and calls")
            case ir.Length():
                raise self.refusal(node, f"the length `{name}` may only be read")
            case ir.Var() | ir.Global() as local:
                return local
        return self.definitions.globals.find(self.source.position(node), self.namespace, name)

    def meaning(self, node: Node) -> Local | None:
        """That of an expression that is just a local name."""
        return self.locals.get(node.children[0]) if node.data == "variable" else None

    def span(self, address: Node, length: Node) -> ir.Var:
        match self.meaning(address), self.meaning(length):
            case Address(span), ir.Length(measured) if span == measured:
                return span
        raise self.refusal(address, "a span is passed as its address, then its own length")

    def folded(self, expr: ir.Expr) -> ir.Literal | None:
        """The exact value of an `int` that is made of numbers and `param`s."""
        match expr:
            case ir.Literal() if expr.type == INT:
                return expr
            case ir.Global(name):
                return self.definitions.params.get(name)
            case ir.Binary(op, left, right) if expr.type == INT:
                a, b = self.folded(left), self.folded(right)
                if a and b:
                    value = dict(_INT_OPS.values())[op](a.value, b.value)
                    return ir.Literal(value, INT, a.hexadecimal)
        return None

    def literal(self, node: Node) -> ir.Literal:
        literal = self.folded(self.expr(node))
        if literal is None:
            raise self.refusal(node, "this must be made of numbers and `param`s")
        return literal

    def typed(self, node: Node, wanted: ir.Type) -> ir.Expr:
        return self.converted(node, self.expr(node), wanted)

    def converted(self, node: Node, expr: ir.Expr, wanted: ir.Type) -> ir.Expr:
        if expr.type == wanted:
            return expr
        if expr.type != INT or not isinstance(wanted, ir.Int):
            raise self.refusal(node, f"expected {describe(wanted)}, found {describe(expr.type)}")
        if isinstance(expr, ir.Literal):
            return ir.Literal(expr.value % 2**wanted.bits, wanted, expr.hexadecimal)
        return ir.Cast(expr, wanted)

    def expr(self, node: Node) -> ir.Expr:
        match node:
            case Node("number", [digits]):
                hexadecimal = digits.lower().startswith("0x")
                return ir.Literal(int(digits, 16 if hexadecimal else 10), INT, hexadecimal)
            case Node("binary", [left, symbol, lanes, right]):
                return self.binary(node, left, symbol, lanes, right)
            case Node("negation", [_, operand]):
                return self.integer(node, ir.Literal(0, INT), "-", self.typed(operand, INT))
            case Node("complement", [operand]):
                word = self.expr(operand)
                if not _is_word(word.type):
                    raise self.refusal(node, f"no `!` on {describe(word.type)}")
                return ir.Unary(ir.UnaryOp.COMPLEMENT, word)
            case Node("cast", [target, operand]):
                return self.cast(node, target, self.expr(operand))
            case Node("instruction", [name, *operands]):
                return self.instruction(node, name, list(map(self.expr, operands)))
            case Node("variable") if isinstance(length := self.meaning(node), ir.Length):
                return ir.Cast(length, ir.U64)
        return self.place(node)

    def place(self, node: Node) -> ir.Place:
        if node.data == "memory":
            return self.memory(node)
        base = self.variable(node, node.children[0])
        if node.data == "variable":
            return base
        _, unscaled, view, index_node, length = node.children
        if not isinstance(base.type, ir.Array):
            raise self.refusal(node, f"`{base.name}` is no array")
        element = self.word_type(node, base.type.element)
        word = self.word_type(node, self.named_type(node, view)) if view else element
        index = self.index(index_node)
        count = 1 if length is None else self.literal(length).value
        stride = 1 if unscaled else word.bits // 8
        if first := self.folded(index):
            last = first.value * stride + count * word.bits // 8
            if first.value < 0 or last > (base.type.length or 0) * element.bits // 8:
                raise self.refusal(node, "an access is out of bounds")

        if word == element and not unscaled:
            if length is None:
                return ir.Index(base, index)
            return ir.Slice(base, index, ir.Literal(count, INT))
        if length is not None:
            raise self.refusal(node, "a subarray is counted in its array's own elements")
        if unscaled or word.bits <= element.bits:
            return ir.View(base, self.scaled(node, stride, index), word)
        elements = word.bits // element.bits
        window = ir.Slice(base, self.scaled(node, elements, index), ir.Literal(elements, INT))
        return ir.View(window, ir.Literal(0, INT), word)

    def memory(self, node: Node) -> ir.View:
        view, name, _, offset_node = node.children
        address = self.locals.get(name)
        if not isinstance(address, Address):
            raise self.refusal(node, f"`{name}` is not the address of a span")
        offset = ir.Literal(0, INT) if offset_node is None else self.index(offset_node)
        if (first := self.folded(offset)) and first.value < 0:
            raise self.refusal(node, "an access is out of bounds")
        return ir.View(address.span, offset, self.word_type(node, self.named_type(node, view)))

    def index(self, node: Node) -> ir.Expr:
        index = self.expr(node)
        if index.type not in (INT, ir.U64):
            raise self.refusal(node, "an index must be an int or a u64")
        return index

    def scaled(self, node: Node, factor: int, index: ir.Expr) -> ir.Expr:
        if factor == 1:
            return index
        if index.type == INT:
            return self.integer(node, ir.Literal(factor, INT), "*", index)
        return ir.Binary(ir.Op.MUL, ir.Literal(factor, ir.U64), index)

    def cast(self, node: Node, target: str, operand: ir.Expr) -> ir.Expr:
        if target == "uint" and operand.type in (ir.U8, ir.U16):
            return ir.Cast(operand, INT)
        if target == "128u" and operand.type == ir.V256:
            return ir.Intrinsic(LOWER_HALF, (operand,))
        if target in ("8u", "16u", "32u", "64u") and isinstance(operand.type, ir.Int):
            word = ir.Int(int(target.removesuffix("u")))
            if operand.type == INT:
                return self.converted(node, operand, word)
            return ir.Cast(operand, word)
        raise self.refusal(node, f"no cast `({target})` of {describe(operand.type)}")

    def instruction(self, node: Node, name: str, operands: list[ir.Expr]) -> ir.Intrinsic:
        target = self.definitions.target
        if name not in target.instructions:
            raise self.refusal(node, f"the instruction `{name}` is unknown for {target.name}")
        instruction = target.instructions[name]
        if len(operands) != len(instruction.operands):
            raise self.refusal(node, f"`{name}` takes {len(instruction.operands)} operands")
        arguments = []
        for i, (operand, type_) in enumerate(zip(operands, instruction.operands, strict=True)):
            constant = self.folded(operand) if i in instruction.immediates else None
            arguments.append(self.converted(node, constant or operand, type_))
        return ir.Intrinsic(instruction, tuple(arguments))

    def binary(
        self, node: Node, left: Node, symbol: str, lanes: str | None, right: Node
    ) -> ir.Expr:
        b = self.expr(right)
        and_not = left.data == "complement" and symbol == "&" and not lanes
        if and_not and isinstance(b.type, ir.Vector):
            return self.instruction(node, f"VPANDN_{b.type.bits}", [self.expr(*left.children), b])
        a = self.expr(left)
        if lanes or isinstance(a.type, ir.Vector):
            if symbol not in OPERATORS:
                raise self.refusal(node, f"no `{symbol}` on vectors")
            suffix = lanes or describe(a.type).removeprefix("u")
            return self.instruction(node, f"{OPERATORS[symbol]}_{suffix}", [a, b])
        if a.type == b.type == INT:
            return self.integer(node, a, symbol, b)
        return self.word(node, a, symbol, b)

    def integer(self, node: Node, a: ir.Expr, symbol: str, b: ir.Expr) -> ir.Expr:
        if symbol in _COMPARISONS:
            return ir.Binary(_COMPARISONS[symbol], a, b)
        if symbol not in _INT_OPS:
            raise self.refusal(node, f"no `{symbol}` on int")
        expr = ir.Binary(_INT_OPS[symbol][0], a, b)
        x, y = self.folded(a), self.folded(b)
        if x is None or y is None:
            if expr.op in (ir.Op.SHL, ir.Op.DIV, ir.Op.REM):
                raise self.refusal(node, f"`{symbol}` on an int needs numbers and `param`s")
            return ir.Binary(expr.op, a, y) if y and expr.op is ir.Op.SHR else expr
        if expr.op in ir.SHIFTS and not 0 <= y.value <= _WIDEST_SHIFT:
            raise self.refusal(node, f"a shift count must be from 0 to {_WIDEST_SHIFT}")
        if expr.op in (ir.Op.DIV, ir.Op.REM) and (x.value < 0 or y.value <= 0):
            raise self.refusal(node, "a division of a negative number, or by zero or less")
        value = self.folded(expr)
        assert value is not None
        # Sums and products of `param`s say more than their value, so they stay where C can do them.
        readable = expr.op in (ir.Op.ADD, ir.Op.SUB, ir.Op.MUL) and (a, b) != (x, y)
        fits = all(number.value in value_range(INT) for number in (x, y, value))
        return expr if readable and fits else value

    def word(self, node: Node, a: ir.Expr, symbol: str, b: ir.Expr) -> ir.Expr:
        type_ = b.type if a.type == INT else a.type
        signed = symbol.removesuffix("s") in _COMPARISONS and symbol.endswith("s")
        op = _WORD_OPS.get(symbol[:-1] if signed else symbol)
        if op is None or not _is_word(type_):
            raise self.refusal(node, f"no `{symbol}` on {describe(type_)}")
        assert isinstance(type_, ir.Int)
        if op in ir.SHIFTS:
            return ir.Binary(op, a, self.folded(b) or self.converted(node, b, INT))
        a, b = self.converted(node, a, type_), self.converted(node, b, type_)
        if signed:
            a, b = (ir.Cast(operand, ir.Int(type_.bits, signed=True)) for operand in (a, b))
        return ir.Binary(op, a, b)
