"""Expressions in C, with the casts that keep C's promotions from changing their meaning.

`int` has 32 bits, conversions to signed types wrap and `>>` is arithmetic: see primitives.inc.
"""

from dataclasses import dataclass

from extraction import ir
from extraction.printer.names import Names, scalar_type
from extraction.wellformed import is_nothing

_WRAPPING = {ir.Op.WRAPPING_ADD: "+", ir.Op.WRAPPING_SUB: "-", ir.Op.WRAPPING_MUL: "*"}
_ARITHMETIC = ("+", "-", "*")
_COMPARISONS = tuple(op.value for op in ir.COMPARISONS)


@dataclass(frozen=True)
class Text:
    code: str
    operator: str = ""
    """The outermost operator, if that is an infix one."""
    is_int: bool = False
    """The value is right, but its C type is `int` and its IR type is not."""

    @property
    def tight(self) -> str:
        return f"({self.code})" if self.operator else self.code


def _cast(text: Text, type_: ir.Scalar) -> Text:
    return Text(f"({scalar_type(type_)}){text.tight}")


def _infix(left: Text, operator: str, right: Text, is_int: bool = False) -> Text:
    """Parentheses are left out only where no reader needs C's table of precedence."""

    def binds_tighter(inner: str) -> bool:
        return (
            (inner == "*" and operator in ("+", "-"))
            or (inner in _ARITHMETIC and operator in _COMPARISONS)
            or (inner in _COMPARISONS and operator in ("&&", "||"))
        )

    chained = (left.operator == operator and operator in ("*", "&", "|", "^", "&&", "||")) or (
        {left.operator, operator} <= {"+", "-"}
    )
    a = left.code if chained or binds_tighter(left.operator) else left.tight
    b = right.code if binds_tighter(right.operator) else right.tight
    return Text(f"{a} {operator} {b}", operator, is_int)


def _is_narrow(type_: ir.Type) -> bool:
    return isinstance(type_, ir.Int) and type_.bits < 32


def vector_words(literal: ir.Literal) -> list[str]:
    """A vector's 64-bit words, lowest first."""
    assert isinstance(literal.type, ir.Vector)
    words = (literal.value >> shift & (2**64 - 1) for shift in range(0, literal.type.bits, 64))
    return [f"{'(long long)' if word >> 63 else ''}{word:#018x}" for word in words]


def _literal(literal: ir.Literal) -> Text:
    value, type_ = literal.value, literal.type
    digits = f"{value:#x}" if literal.hexadecimal else str(value)
    match type_:
        case ir.Bool():
            return Text("true" if value else "false")
        case ir.Vector(bits):
            family = "_mm" if bits == 128 else f"_mm{bits}"
            if value == 0:
                return Text(f"{family}_setzero_si{bits}()")
            words = ", ".join(reversed(vector_words(literal)))
            return Text(f"{family}_set_epi64{'' if bits == 512 else 'x'}({words})")
        case _ if abs(value) < 2**31:
            return Text(digits, is_int=type_ != ir.I32)
        case ir.Int(bits, True) if value == -(2 ** (bits - 1)):
            return Text(f"INT{bits}_MIN")
        case ir.Int(64, signed):
            return Text(f"{'' if signed else 'U'}INT64_C({digits})")
    return Text(f"{digits}u") if type_ == ir.U32 else Text(f"(size_t){digits}u")


class Expressions:
    """Prints the expressions of one function."""

    def __init__(
        self,
        names: Names,
        functions: dict[str, ir.Function],
        pointers: frozenset[str],
        position: ir.Position,
    ) -> None:
        self.names = names
        self.functions = functions
        self.pointers = pointers
        self.position = position

    def value(self, expr: ir.Expr) -> str:
        """An expression of exactly its IR type, to be stored or passed."""
        text = self.text(expr)
        if text.is_int and not isinstance(expr, ir.Literal):
            assert isinstance(expr.type, ir.Scalar)
            return _cast(text, expr.type).code
        return text.code

    def address(self, place: ir.Expr) -> str:
        """A pointer to a place, or to the first element of an array."""
        if isinstance(place, ir.Var) and place.name in self.pointers:
            return self.names.local(place.name)
        code = self.text(place).code
        return code if isinstance(place.type, ir.Array) else f"&{code}"

    def length(self, array: ir.Expr) -> Text:
        assert isinstance(array.type, ir.Array)
        if array.type.length is not None:
            return Text(str(array.type.length))
        assert isinstance(array, ir.Slice | ir.Var)
        return self.text(array.length if isinstance(array, ir.Slice) else ir.Length(array))

    def size(self, place: ir.Expr) -> str:
        """In bytes."""
        if not isinstance(place.type, ir.Array):
            return f"sizeof({self.names.declaration(place.type)})"
        if place.type.element == ir.U8:
            return self.length(place).code
        return f"{self.length(place).tight} * sizeof({self.names.declaration(place.type.element)})"

    def element(self, base: ir.Place, index: Text) -> str:
        if isinstance(base, ir.Slice):
            start = self.text(base.start)
            if start.code != "0":
                index = start if index.code == "0" else _infix(start, "+", index)
            return self.element(base.base, index)
        return f"{self.text(base).code}[{index.code}]"

    def view_address(self, view: ir.View, qualifier: str) -> str:
        assert isinstance(view.base.type, ir.Array)
        offset = self.text(view.offset)
        if offset.code == "0":
            return self.address(view.base)
        if view.base.type.element == ir.U8:
            return "&" + self.element(view.base, offset)
        return _infix(Text(f"({qualifier}uint8_t *){self.address(view.base)}"), "+", offset).code

    def store(self, view: ir.View, value: ir.Expr) -> str:
        assert isinstance(value.type, ir.Int | ir.Vector)
        if isinstance(value.type, ir.Int) and value.type.signed:
            value = ir.Cast(value, ir.Int(value.type.bits))
        return f"tacit_store{view.type.bits}({self.view_address(view, '')}, {self.value(value)})"

    def call(self, name: str, arguments: tuple[ir.Expr, ...]) -> str:
        printed = []
        for argument, parameter in zip(arguments, self.functions[name].parameters, strict=True):
            type_, reads = parameter.variable.type, parameter.mode is ir.Mode.IN
            if reads and isinstance(type_, ir.Scalar):
                printed.append(self.value(argument))
            elif is_nothing(argument):
                printed.append("NULL")
            elif reads and isinstance(type_, ir.Array) and isinstance(type_.element, ir.Array):
                # Before C23, a pointer to an array does not convert to one to a constant array.
                pointer = self.names.declaration(type_.element, "(*)")
                printed.append(f"(const {pointer}){self.address(argument)}")
            else:
                printed.append(self.address(argument))
            if isinstance(type_, ir.Array) and type_.length is None:
                printed.append(self.length(argument).code)
        return f"{self.names.function(name)}({', '.join(printed)})"

    def text(self, expr: ir.Expr) -> Text:
        match expr:
            case ir.Var(name):
                local = self.names.local(name)
                return Text(f"(*{local})" if name in self.pointers else local)
            case ir.Global(name):
                return Text(self.names.constant(name))
            case ir.Index(base, index):
                return Text(self.element(base, self.text(index)))
            case ir.Slice(base, ir.Literal(0)):
                return self.text(base)
            case ir.Slice(base, start):
                return Text("&" + self.element(base, self.text(start)))
            case ir.View(type=type_):
                load = Text(f"tacit_load{type_.bits}({self.view_address(expr, 'const ')})")
                return _cast(load, type_) if isinstance(type_, ir.Int) and type_.signed else load
            case ir.Field(ir.Var(name), member) if name in self.pointers:
                return Text(f"{self.names.local(name)}->{member}")
            case ir.Field(base, member):
                return Text(f"{self.text(base).code}.{member}")
            case ir.Literal():
                return _literal(expr)
            case ir.Elements(items):
                return Text("{" + ", ".join(map(self.value, items)) + "}")
            case ir.Zeros():
                raise AssertionError("zeros are printed by their statement")
            case ir.Length(span):
                return Text(self.names.length(span.name))
            case ir.Unary():
                return self.unary(expr)
            case ir.Binary():
                return self.binary(expr)
            case ir.Cast(operand, type_):
                return _cast(self.text(operand), type_)
            case ir.Intrinsic(instruction, arguments):
                return Text(instruction.c.format(*(self.operand(a) for a in arguments)))
            case ir.Call(name, arguments):
                return Text(self.call(name, arguments))

    def operand(self, expr: ir.Expr) -> str:
        """For an instruction's template, which may put a cast in front of it."""
        code = self.value(expr)
        return f"({code})" if isinstance(expr, ir.Binary) else code

    def widened(self, expr: ir.Expr) -> Text:
        """An operand that decides the C type of its operation."""
        text = self.text(expr)
        assert isinstance(expr.type, ir.Scalar)
        return _cast(text, expr.type) if text.is_int and not _is_narrow(expr.type) else text

    def unary(self, expr: ir.Unary) -> Text:
        type_ = expr.type
        assert isinstance(type_, ir.Scalar)
        if expr.op is ir.UnaryOp.BARRIER:
            assert isinstance(type_, ir.Int)
            barrier = Text(f"tacit_barrier{max(type_.bits, 32)}({self.value(expr.operand)})")
            return _cast(barrier, type_) if _is_narrow(type_) else barrier
        operand = self.widened(expr.operand).tight
        text = Text(expr.op.value + (f"({operand})" if operand.startswith("-") else operand))
        return _cast(text, type_) if _is_narrow(type_) else text

    def binary(self, expr: ir.Binary) -> Text:
        op, type_ = expr.op, expr.left.type
        assert isinstance(type_, ir.Scalar)
        if op in (ir.Op.DIV, ir.Op.REM):
            return self.binary(self.without_division(expr))
        if op in (ir.Op.ROTL, ir.Op.ROTR):
            assert isinstance(type_, ir.Int)
            count = expr.right
            if count.type != ir.U32 and not isinstance(count, ir.Literal):
                count = ir.Cast(count, ir.U32)
            arguments = f"{self.value(expr.left)}, {self.value(count)}"
            return Text(f"tacit_{op.value}{type_.bits}({arguments})")
        right = self.text(expr.right)
        decides = op in ir.SHIFTS or (right.is_int and op not in ir.COMPARISONS)
        left = self.widened(expr.left) if decides else self.text(expr.left)
        if op not in _WRAPPING and op is not ir.Op.SHL:
            return _infix(left, op.value, right, _is_narrow(expr.type))
        assert isinstance(type_, ir.Int)
        return _wrapping(left, _WRAPPING.get(op, op.value), right, type_)

    def without_division(self, expr: ir.Binary) -> ir.Binary:
        match expr.right:
            case ir.Literal(divisor, ir.Size() | ir.Int(_, False)) if divisor.bit_count() == 1:
                if expr.op is ir.Op.REM:
                    return ir.Binary(ir.Op.AND, expr.left, ir.Literal(divisor - 1, expr.right.type))
                return ir.Binary(ir.Op.SHR, expr.left, ir.Literal(divisor.bit_length() - 1, ir.U32))
        raise ir.Refusal(
            self.position, "a division is only by a constant power of two, of an unsigned number"
        )


def _wrapping(left: Text, operator: str, right: Text, type_: ir.Int) -> Text:
    """An operation modulo 2^bits. It is done in an unsigned type wherever a signed could trap."""
    if not _is_narrow(type_) and not type_.signed:
        return _infix(left, operator, right)
    fits_int = _is_narrow(type_) and (type_, operator) not in (
        (ir.U16, "*"),
        (ir.I8, "<<"),
        (ir.I16, "<<"),
    )
    if not fits_int:
        unsigned = ir.Int(type_.bits if operator == "<<" else max(type_.bits, 32))
        left = _cast(left, unsigned)
        if type_.signed and operator != "<<":
            right = _cast(right, unsigned)
    return _cast(_infix(left, operator, right), type_)
