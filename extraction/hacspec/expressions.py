"""Rust's expressions. References are erased, and so is the difference between `u8` and `U8`.

There is no type inference: a literal takes its type from its suffix, from the other operand, or
from where it is going, and is refused if none of them has one.
"""

import ast
import re

from extraction import ir
from extraction.hacspec.frame import Destination, Frame, size
from extraction.hacspec.program import INTEGERS, Definition
from extraction.hacspec.syntax import Node
from extraction.overlap import difference
from extraction.wellformed import describe

OPERATORS = {op.value: op for op in ir.Op if not op.value[0].isalpha()}

_INTEGER = re.compile(r"(0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+|[0-9]+)([ui](?:8|16|32|64)|usize)?")
_REFERENCE_METHODS = ("as_ref", "as_mut", "classify_ref", "declassify_ref")
_MAX_ELEMENTS = 2**16


def is_untyped(node: Node) -> bool:
    match node.kind:
        case "integer_literal":
            return re.search(r"[ui]", node.text) is None
        case "parenthesized_expression" | "unary_expression":
            return is_untyped(node.children[0])
        case "binary_expression":
            op = OPERATORS[node["operator"].text]
            right_follows = op in ir.SHIFTS or is_untyped(node["right"])
            return op not in ir.COMPARISONS and is_untyped(node["left"]) and right_follows
    return False


def bounds(range_: Node) -> tuple[Node | None, Node | None]:
    tokens = range_.tokens
    if range_.kind != "range_expression" or not range_.has(".."):
        raise range_.refusal(f"only a half-open range is supported here: `{range_.excerpt}`")
    first, last = (None if token.kind == ".." else token for token in (tokens[0], tokens[-1]))
    return first, last


def sole_expression(block: Node) -> Node:
    """What stands in `{ ... }`, where statements would run out of order."""
    if block.kind != "block":
        return block
    match block.children:
        case [only] if only.kind != "expression_statement":
            return only
        case [only] if not only.has(";"):
            return only.children[0]
    raise block.refusal("a block within an expression may hold one expression only")


class Expressions(Frame):
    def call(self, node: Node, expected: ir.Type | None, out: Destination | None) -> ir.Expr | None:
        raise NotImplementedError

    def is_reference(self, node: Node) -> bool:
        match node.kind:
            case "reference_expression" | "string_literal":
                return True
            case "identifier" | "self":
                return node.text in self.bindings and self.bindings[node.text].is_reference
            case "parenthesized_expression":
                return self.is_reference(node.children[0])
            case "call_expression":
                method = node["function"].get("field")
                return method is not None and method.text in _REFERENCE_METHODS
        return False

    def stored(
        self, node: Node, expected: ir.Type | None, out: Destination | None = None
    ) -> ir.Expr:
        """A value that will be copied somewhere, which a reference must not be."""
        if self.is_reference(node):
            raise node.refusal("only a parameter or a `let` may be a reference")
        return self.expr(node, expected, out)

    def expr(self, node: Node, expected: ir.Type | None, out: Destination | None = None) -> ir.Expr:
        """`out` is given only for the whole expression of a statement, which may have effects."""
        match node.kind:
            case "integer_literal":
                return self.integer(node, expected)
            case "boolean_literal":
                return ir.Literal(int(node.text == "true"), ir.BOOL)
            case "string_literal" if re.fullmatch(r'b"[ !#-\[\]-~]+"', node.text):
                return self.program.string(ast.literal_eval(node.text), node.position)
            case "identifier" | "self" if node.text in self.bindings:
                return self.bindings[node.text].place
            case "identifier" | "scoped_identifier" | "type_identifier" | "scoped_type_identifier":
                return self.named(node)
            case "parenthesized_expression":
                return self.expr(node.children[0], expected, out)
            case "reference_expression" if not node.has("raw"):
                return self.expr(node["value"], expected)
            case "const_block":
                value = self.expr(sole_expression(node["body"]), expected)
                self.evaluate(value)
                return self.folded(value)
            case "unary_expression":
                return self.unary(node, expected)
            case "binary_expression":
                return self.operation(node, expected)
            case "type_cast_expression" if node["type"].text in INTEGERS:
                return self.cast(self.expr(node["value"], None), INTEGERS[node["type"].text])
            case "index_expression":
                return self.index(node)
            case "field_expression":
                return self.field(node)
            case "array_expression":
                return self.array(node, expected)
            case "struct_expression":
                return self.struct(node, out or self.temporary)
            case "if_expression":
                return self.choice(node, expected, out or self.temporary)
            case "call_expression":
                if (result := self.call(node, expected, out)) is None:
                    raise node.refusal(f"`{node.excerpt}` has no value")
                return result
        raise node.unknown()

    def integer(self, node: Node, expected: ir.Type | None, sign: int = 1) -> ir.Literal:
        if (parts := _INTEGER.fullmatch(node.text.replace("_", ""))) is None:
            raise node.unknown()
        digits, suffix = parts.groups()
        type_ = INTEGERS[suffix] if suffix else expected
        if not isinstance(type_, ir.Int | ir.Size):
            raise node.refusal(f"give `{node.text}` a type, as in `{node.text}u32`")
        value = int(digits, 10 if digits.isdigit() else 0)
        return ir.Literal(sign * value, type_, digits.startswith("0x"))

    def named(self, node: Node) -> ir.Expr:
        match self.program.lookup(node, self.context):
            case ir.Literal() as argument:
                return argument
            case Definition() as definition if definition.item.node.kind == "const_item":
                return self.program.constant(definition)
        raise node.refusal(f"`{node.text}` is not a variable or a constant of these crates")

    def unary(self, node: Node, expected: ir.Type | None) -> ir.Expr:
        symbol, inner = node.tokens[0].text, node.children[0]
        if symbol == "-" and inner.kind == "integer_literal":
            return self.integer(inner, expected, -1)
        operand = self.expr(inner, expected)
        if symbol == "*":
            return operand
        if symbol == "-":
            return ir.Unary(ir.UnaryOp.NEGATE, operand)
        op = ir.UnaryOp.NOT if operand.type == ir.BOOL else ir.UnaryOp.COMPLEMENT
        return ir.Unary(op, operand)

    def pair(self, left: Node, right: Node, expected: ir.Type | None) -> tuple[ir.Expr, ir.Expr]:
        """Two operands of one type."""
        if is_untyped(left) and not is_untyped(right):
            b = self.expr(right, expected)
            return self.expr(left, b.type), b
        a = self.expr(left, expected)
        return a, self.expr(right, a.type)

    def operation(self, node: Node, expected: ir.Type | None) -> ir.Expr:
        op, left, right = OPERATORS[node["operator"].text], node["left"], node["right"]
        if op in ir.SHIFTS:
            return self.binary(op, self.expr(left, expected), self.expr(right, ir.U32))
        if op in (ir.Op.BOTH, ir.Op.EITHER):
            return self.binary(op, self.expr(left, ir.BOOL), self.in_place(right, ir.BOOL))
        return self.binary(op, *self.pair(left, right, None if op in ir.COMPARISONS else expected))

    def in_place(self, node: Node, expected: ir.Type | None) -> ir.Expr:
        """An expression that is evaluated late, often or never, so none of it can be done first."""
        with self.nested() as statements:
            value = self.expr(node, expected)
        if statements:
            raise node.refusal(f"`{node.excerpt}` needs a temporary: bind that part with `let`")
        return value

    def position_in(self, node: Node) -> ir.Expr:
        return self.used_as_size(self.expr(node, ir.SIZE))

    def index(self, node: Node) -> ir.Place:
        array, selector = node.children
        base = self.place(self.expr(array, None))
        whole = self.length(base, array)
        if selector.kind != "range_expression":
            return ir.Index(base, self.position_in(selector))
        first, last = bounds(selector)
        start = size(0) if first is None else self.position_in(first)
        stop = whole if last is None else self.position_in(last)
        fixed = difference(self.folded(stop), self.folded(start))
        match stop:
            case _ if fixed is not None:
                return ir.Slice(base, start, size(fixed))
            case ir.Binary(ir.Op.ADD, left, length) if left == start:
                return ir.Slice(base, start, length)
        return ir.Slice(base, start, stop if first is None else ir.Binary(ir.Op.SUB, stop, start))

    def field(self, node: Node) -> ir.Place:
        base = self.place(self.expr(node["value"], None))
        return self.member(base, node["field"])

    def member(self, base: ir.Place, name: Node) -> ir.Field:
        for member in base.type.members if isinstance(base.type, ir.Record) else ():
            if member.name == name.text:
                return ir.Field(base, member.name, member.type)
        raise name.refusal(f"{describe(base.type)} has no field `{name.text}`")

    def array(self, node: Node, expected: ir.Type | None) -> ir.Expr:
        element = expected.element if isinstance(expected, ir.Array) else None
        if length := node.get("length"):
            item = self.stored(node.children[0], element)
            count = self.program.count(length, self.context)
            if not 0 < count <= _MAX_ELEMENTS:
                raise length.refusal(f"an array has from 1 to {_MAX_ELEMENTS} elements")
            type_ = ir.Array(item.type, count)
            is_zero = isinstance(item, ir.Zeros) or (
                isinstance(item, ir.Literal) and not item.value
            )
            return ir.Zeros(type_) if is_zero else ir.Elements((item,) * count, type_)
        if not node.children:
            return ir.Zeros(ir.Array(element or ir.U8, 0))
        items = [self.stored(node.children[0], element)]
        items += [self.stored(child, items[0].type) for child in node.children[1:]]
        return ir.Elements(tuple(items), ir.Array(items[0].type, len(items)))

    def struct(self, node: Node, out: Destination) -> ir.Place:
        target = out(self.program.plain(node["name"], self.context).type)
        for initialiser in node["body"].children:
            if initialiser.kind == "shorthand_field_initializer":
                name = value = initialiser.children[0]
            elif initialiser.kind == "field_initializer":
                name, value = initialiser["field"], initialiser["value"]
            else:
                raise initialiser.unknown()
            if initialiser.has("attribute_item"):
                raise initialiser.children[0].unknown()
            member = self.member(target, name)
            self.assign(member, self.stored(value, member.type))
        return target

    def choice(self, node: Node, expected: ir.Type | None, out: Destination) -> ir.Expr:
        condition = self.expr(node["condition"], ir.BOOL)
        arms = [
            sole_expression(node["consequence"]),
            sole_expression(node["alternative"].children[0]),
        ]
        if isinstance(condition, ir.Literal):
            return self.stored(arms[0 if condition.value else 1], expected)
        with self.nested() as then:
            first = self.stored(arms[0], expected)
        with self.nested() as otherwise:
            second = self.stored(arms[1], first.type)
        return self.select(condition, (then, first), (otherwise, second), out)

    def select(
        self,
        condition: ir.Expr,
        then: tuple[list[ir.Statement], ir.Expr],
        otherwise: tuple[list[ir.Statement], ir.Expr],
        out: Destination,
    ) -> ir.Place:
        """Each arm is a value, after the statements that it needs."""
        target = out(then[1].type)
        a, b = ((*before, ir.Assign(self.position, target, v)) for before, v in (then, otherwise))
        self.emit(ir.If(self.position, condition, a, b))
        return target
