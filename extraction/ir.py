"""The typed intermediate representation that both front ends produce.

Semantics. A state maps each variable to a value: a number, a vector, an array or a record. There
are no pointers. Arguments are copied in, and those of `OUT` and `INOUT` parameters are copied
back. `wellformed` makes sure that a written argument overlaps no other, so C may pass addresses.
Expressions have no effects, with one exception: a call that writes an argument, which may only be
the whole expression of a `Let`, `Do` or `Return`, or of an `Assign` to a variable.

These are errors, with no meaning: an access out of bounds, a read of something never written, a
shift by the width or more, and overflow in an operator that is not `WRAPPING_`.

An execution leaks its conditions, loop bounds, indices, lengths, shift counts and the operands of
divisions. `secrecy` makes sure that none of them depends on a secret.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class Position:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Refusal(Exception):
    """Source that the extractor will not translate."""

    def __init__(self, position: Position, reason: str) -> None:
        super().__init__(f"{position}: {reason}")
        self.position = position
        self.reason = reason


class Secrecy(Enum):
    PUBLIC = auto()
    SECRET = auto()


# Types


@dataclass(frozen=True)
class Bool:
    pass


@dataclass(frozen=True)
class Int:
    """A two's-complement integer of 8, 16, 32 or 64 bits."""

    bits: int
    signed: bool = False


@dataclass(frozen=True)
class Size:
    """An index or a length: unsigned, as wide as an address, and at least 32 bits."""


@dataclass(frozen=True)
class Vector:
    """128, 256 or 512 bits, on which only an `Intrinsic` computes."""

    bits: int


@dataclass(frozen=True)
class Array:
    """`length` is None for a span: a parameter or a slice whose length is known at run time."""

    element: Type
    length: int | None


@dataclass(frozen=True)
class Member:
    name: str
    type: Type
    secrecy: Secrecy = Secrecy.SECRET
    comment: str = ""


@dataclass(frozen=True)
class Record:
    name: str
    members: tuple[Member, ...]
    comment: str = ""


Scalar = Bool | Int | Size | Vector
Type = Scalar | Array | Record

BOOL, SIZE = Bool(), Size()
U8, U16, U32, U64 = Int(8), Int(16), Int(32), Int(64)
I8, I16, I32, I64 = Int(8, True), Int(16, True), Int(32, True), Int(64, True)
V128, V256, V512 = Vector(128), Vector(256), Vector(512)


# Places: expressions that can also be written, or passed as arrays. Indices may be of any
# integer type.


@dataclass(frozen=True)
class Var:
    """A parameter or a local variable. A name is not declared again while it is in scope."""

    name: str
    type: Type


@dataclass(frozen=True)
class Global:
    """A `Constant` of the module."""

    name: str
    type: Type


@dataclass(frozen=True)
class Index:
    base: Place
    index: Expr

    @property
    def type(self) -> Type:
        assert isinstance(self.base.type, Array)
        return self.base.type.element


@dataclass(frozen=True)
class Slice:
    """`length` elements from `start`. It is a span unless `length` is a `Literal`."""

    base: Place
    start: Expr
    length: Expr

    @property
    def type(self) -> Array:
        assert isinstance(self.base.type, Array)
        fixed = self.length.value if isinstance(self.length, Literal) else None
        return Array(self.base.type.element, fixed)


@dataclass(frozen=True)
class View:
    """The little-endian word that starts `offset` bytes into an array, at any alignment.

    The array holds bytes; in a module with `features`, any integers or vectors.
    """

    base: Place
    offset: Expr
    type: Int | Vector


@dataclass(frozen=True)
class Field:
    base: Place
    name: str
    type: Type


Place = Var | Global | Index | Slice | View | Field


# Other expressions


@dataclass(frozen=True)
class Literal:
    """A value in its type's range. A vector is one unsigned number, lane 0 lowest."""

    value: int
    type: Scalar
    hexadecimal: bool = False


@dataclass(frozen=True)
class Elements:
    """An array, element by element: only the value of a `Let` or a `Constant`."""

    items: tuple[Expr, ...]
    type: Array


@dataclass(frozen=True)
class Zeros:
    """An array or a record of zeros: only the value of a `Let` or an `Assign`.

    With no elements, it may also be the argument for a span.
    """

    type: Array | Record


@dataclass(frozen=True)
class Length:
    """The length of a span parameter."""

    span: Var
    type: Size = SIZE


class UnaryOp(Enum):
    NEGATE = "-"
    COMPLEMENT = "~"
    NOT = "!"
    BARRIER = "barrier"
    """The identity on an unsigned integer, which a compiler cannot see through."""


@dataclass(frozen=True)
class Unary:
    op: UnaryOp
    operand: Expr

    @property
    def type(self) -> Type:
        return self.operand.type


class Op(Enum):
    ADD = "+"
    SUB = "-"
    MUL = "*"
    WRAPPING_ADD = "wrapping_add"
    WRAPPING_SUB = "wrapping_sub"
    WRAPPING_MUL = "wrapping_mul"
    DIV = "/"
    """Like `REM`, of an unsigned number by a literal power of two, so that nothing divides."""
    REM = "%"
    AND = "&"
    OR = "|"
    XOR = "^"
    SHL = "<<"
    """Drops the bits that leave the type."""
    SHR = ">>"
    """Arithmetic on signed types."""
    ROTL = "rotate_left"
    ROTR = "rotate_right"
    EQ = "=="
    NE = "!="
    LT = "<"
    LE = "<="
    GT = ">"
    GE = ">="
    BOTH = "&&"
    """Like `EITHER`, it branches on its left operand."""
    EITHER = "||"


SHIFTS = frozenset({Op.SHL, Op.SHR, Op.ROTL, Op.ROTR})
COMPARISONS = frozenset({Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE})


@dataclass(frozen=True)
class Binary:
    """The operands have one type, except that the count of a shift is of any integer type."""

    op: Op
    left: Expr
    right: Expr

    @property
    def type(self) -> Type:
        return BOOL if self.op in COMPARISONS else self.left.type


@dataclass(frozen=True)
class Cast:
    """The number of `type` that is congruent to the operand: it truncates, or extends."""

    operand: Expr
    type: Int | Size


@dataclass(frozen=True)
class Instruction:
    """A constant-time machine instruction: a pure function of its operands."""

    name: str
    operands: tuple[Scalar, ...]
    result: Scalar
    c: str
    """A C call or cast, with `{0}`, `{1}`, ... for the operands, each of which it uses once."""
    immediates: tuple[int, ...] = ()
    """The positions of the operands that must be a `Literal`."""


@dataclass(frozen=True)
class Intrinsic:
    instruction: Instruction
    arguments: tuple[Expr, ...]

    @property
    def type(self) -> Scalar:
        return self.instruction.result


@dataclass(frozen=True)
class Call:
    """A call that has a result. Arrays, records and written arguments are places."""

    function: str
    arguments: tuple[Expr, ...]
    type: Scalar


Expr = Place | Literal | Elements | Zeros | Length | Unary | Binary | Cast | Intrinsic | Call


# Statements


@dataclass(frozen=True)
class Let:
    """Declares a variable until the end of its block, unwritten if there is no value."""

    position: Position
    variable: Var
    value: Expr | None = None


@dataclass(frozen=True)
class Assign:
    """Arrays and records are copied whole, and must not overlap."""

    position: Position
    target: Place
    value: Expr


@dataclass(frozen=True)
class Do:
    """A call of a function that has no result."""

    position: Position
    function: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Declassify:
    """From here on, the whole of the variable's present value is public."""

    position: Position
    variable: Var


@dataclass(frozen=True)
class If:
    position: Position
    condition: Expr
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class For:
    """Declares `counter` and runs it from `start`, by `step`, until it reaches or passes `stop`.

    `step` may be negative. The body writes neither the counter nor anything that `stop` reads.
    """

    position: Position
    counter: Var
    start: Expr
    stop: Expr
    body: Block
    step: int = 1
    unroll: bool = False
    """A hint to the C compiler, for a loop of at most 64 rounds."""


@dataclass(frozen=True)
class While:
    position: Position
    condition: Expr
    body: Block


@dataclass(frozen=True)
class Return:
    position: Position
    value: Expr | None = None


@dataclass(frozen=True)
class Comment:
    """Text without its comment marks. An empty one is a blank line."""

    position: Position
    text: str


Statement = Let | Assign | Do | Declassify | If | For | While | Return | Comment
Block = tuple[Statement, ...]


# Modules


class Mode(Enum):
    IN = auto()
    """Never written, whatever its type."""
    OUT = auto()
    """Unwritten on entry."""
    INOUT = auto()


@dataclass(frozen=True)
class Parameter:
    """`secrecy` counts on exports only, on entry and on exit; everywhere else it is inferred.

    A record's members carry their own.
    """

    variable: Var
    mode: Mode = Mode.IN
    secrecy: Secrecy = Secrecy.SECRET


class Linkage(Enum):
    """Who may call a function, with a hint to the C compiler."""

    INTERNAL = auto()
    INLINE = auto()
    NEVER_INLINE = auto()
    EXPORT = auto()


@dataclass(frozen=True)
class Function:
    """`result_secrecy` counts on exports only."""

    position: Position
    name: str
    parameters: tuple[Parameter, ...]
    result: Scalar | None
    body: Block
    linkage: Linkage = Linkage.INTERNAL
    result_secrecy: Secrecy = Secrecy.PUBLIC
    comment: str = ""


@dataclass(frozen=True)
class Constant:
    """Public data: a `Literal`, or `Elements` of such."""

    position: Position
    name: str
    value: Literal | Elements
    comment: str = ""


@dataclass(frozen=True)
class Module:
    """One C file. A function comes after all that it calls, so nothing is recursive."""

    name: str
    comment: str
    constants: tuple[Constant, ...]
    functions: tuple[Function, ...]
    records: tuple[Record, ...] = ()
    prefix: str = ""
    """Put before each name in C, where all modules share one translation unit."""
    features: tuple[str, ...] = ()
    """The x86-64 extensions that it needs, as GCC names them. Portable code has none."""
