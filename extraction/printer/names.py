"""C's names for the IR's types and variables."""

from extraction import ir

_RESERVED = frozenset(
    """
    asm auto bool break case char const continue default do double else enum extern false float
    for goto if inline int linux long memcpy memset register restrict return short signed sizeof
    static struct switch true typedef typeof union unix unsigned void volatile while i386 index
    """.split()  # noqa: SIM905
)


def scalar_type(type_: ir.Scalar) -> str:
    match type_:
        case ir.Bool():
            return "bool"
        case ir.Size():
            return "size_t"
        case ir.Int(bits, signed):
            return f"{'' if signed else 'u'}int{bits}_t"
        case ir.Vector(bits):
            return f"__m{bits}i"


class Names:
    """Names within a module. No local variable hides a keyword or a name of the module."""

    def __init__(self, module: ir.Module) -> None:
        self.prefix = module.prefix
        self.taken = _RESERVED | {
            *(self.function(f.name) for f in module.functions),
            *(self.constant(c.name) for c in module.constants),
            *(self.function(r.name) for r in module.records),
        }

    def function(self, name: str) -> str:
        return self.prefix + name

    def constant(self, name: str) -> str:
        return (self.prefix.upper() if name.isupper() else self.prefix) + name

    def local(self, name: str) -> str:
        """One-to-one: a name that ends in `_` or `_len` moves too, out of the others' way."""
        clashes = name in self.taken or name.endswith(("_", "_len")) or name.startswith("tacit_")
        return name + "_" if clashes else name

    def length(self, span: str) -> str:
        return self.local(span) + "_len"

    def declaration(self, type_: ir.Type, name: str = "") -> str:
        match type_:
            case ir.Array(element, length):
                return self.declaration(element, f"{name}[{length}]")
            case ir.Record(record):
                return f"{self.function(record)} {name}".strip()
        return f"{scalar_type(type_)} {name}".strip()
