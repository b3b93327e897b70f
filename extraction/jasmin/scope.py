"""What the names of a Jasmin program stand for."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from extraction import ir
from extraction.jasmin.targets import Target

# Jasmin's `int`, which exists only at compile time. Constants are worked out exactly. What varies,
# such as a loop's counter, stays in the C, where it must fit 32 bits.
INT = ir.I32

SPAN = ir.Array(ir.U8, None)

_TYPES: dict[str, ir.Type] = {
    "int": INT,
    **{f"u{word.bits}": word for word in (ir.U8, ir.U16, ir.U32, ir.U64)},
}

T = TypeVar("T")


@dataclass(frozen=True)
class Flag:
    """A misspeculation flag. It is zero in every execution that the IR describes."""


@dataclass(frozen=True)
class Address:
    """The first of the two variables that stand for a span. The second means its `ir.Length`."""

    span: ir.Var


Local = ir.Var | ir.Global | Flag | Address | ir.Length


@dataclass(frozen=True)
class Signature:
    """How a call in Jasmin, which returns its arrays, becomes one in the IR, which writes them."""

    function: ir.Function
    arguments: tuple[ir.Parameter, ...]
    """The parameters that Jasmin passes, in its order. It passes a span as two arguments."""
    results: tuple[ir.Parameter | None, ...]
    """For each result in Jasmin, the parameter that holds it, or None for the IR's result."""


@dataclass
class Names(Generic[T]):
    """The definitions of one sort, under their full names."""

    sort: str
    entries: dict[str, T] = field(default_factory=dict)

    def define(self, position: ir.Position, name: str, entry: T) -> None:
        if name in self.entries:
            raise ir.Refusal(position, f"the {self.sort} `{name}` is defined twice")
        self.entries[name] = entry

    def find(self, position: ir.Position, namespace: tuple[str, ...], name: str) -> T:
        """Looks in the innermost namespace first."""
        for depth in range(len(namespace), -1, -1):
            full = "::".join((*namespace[:depth], name))
            if full in self.entries:
                return self.entries[full]
        raise ir.Refusal(position, f"the {self.sort} `{name}` is unknown")


@dataclass
class Definitions:
    target: Target
    types: Names[ir.Type] = field(default_factory=lambda: Names("type", dict(_TYPES)))
    globals: Names[ir.Global] = field(default_factory=lambda: Names("variable"))
    functions: Names[Signature] = field(default_factory=lambda: Names("function"))
    params: dict[str, ir.Literal] = field(default_factory=dict)
    """The value of each `param`, under its name in the IR."""

    def __post_init__(self) -> None:
        self.types.entries |= {f"u{vector.bits}": vector for vector in self.target.vectors}
