"""Traversals of the IR."""

from collections.abc import Iterable, Iterator, Sequence

from extraction import ir


def operands(expr: ir.Expr) -> tuple[ir.Expr, ...]:
    match expr:
        case ir.Var() | ir.Global() | ir.Literal() | ir.Zeros():
            return ()
        case ir.Index(base, inner) | ir.View(base, inner):
            return (base, inner)
        case ir.Slice(base, start, length):
            return (base, start, length)
        case ir.Field(inner) | ir.Length(inner) | ir.Unary(_, inner) | ir.Cast(inner):
            return (inner,)
        case ir.Binary(_, left, right):
            return (left, right)
        case ir.Elements(items) | ir.Intrinsic(_, items) | ir.Call(_, items):
            return items


def subexpressions(expr: ir.Expr) -> Iterator[ir.Expr]:
    yield expr
    for operand in operands(expr):
        yield from subexpressions(operand)


def root(place: ir.Place) -> ir.Var | ir.Global:
    """The variable that a place is part of."""
    return place if isinstance(place, ir.Var | ir.Global) else root(place.base)


def statements(block: ir.Block) -> Iterator[ir.Statement]:
    """Every statement of a block, at any depth."""
    for statement in block:
        yield statement
        match statement:
            case ir.If(then=then, otherwise=otherwise):
                yield from statements(then + otherwise)
            case ir.For(body=body) | ir.While(body=body):
                yield from statements(body)


def values_read(expr: ir.Expr) -> set[str]:
    """The variables whose contents matter, which a span's do not for its length."""
    parts = list(subexpressions(expr))
    variables = [part.name for part in parts if isinstance(part, ir.Var)]
    for part in parts:
        if isinstance(part, ir.Length):
            variables.remove(part.span.name)
    return set(variables)


def expressions(statement: ir.Statement) -> tuple[ir.Expr, ...]:
    """Those of a statement itself, not of the blocks within it."""
    match statement:
        case ir.Let(_, variable, value):
            return (variable,) if value is None else (variable, value)
        case ir.Assign(_, target, value):
            return (target, value)
        case ir.Do(_, _, arguments):
            return arguments
        case ir.Declassify(_, only) | ir.If(_, only) | ir.While(_, only):
            return (only,)
        case ir.For(_, counter, start, stop):
            return (counter, start, stop)
        case ir.Return(_, value):
            return () if value is None else (value,)
        case ir.Comment():
            return ()


def _parts(function: ir.Function) -> Iterator[ir.Statement | ir.Expr]:
    for statement in statements(function.body):
        yield statement
        for expr in expressions(statement):
            yield from subexpressions(expr)


def callees(function: ir.Function) -> Iterator[str]:
    """The functions that it calls directly."""
    return (part.function for part in _parts(function) if isinstance(part, ir.Do | ir.Call))


def exported_part(
    constants: Iterable[ir.Constant], functions: Sequence[ir.Function]
) -> tuple[tuple[ir.Constant, ...], tuple[ir.Function, ...]]:
    """The exports, and all that they reach. A callee comes before its callers."""
    called = {function.name for function in functions if function.linkage is ir.Linkage.EXPORT}
    read = set()
    for function in reversed(functions):
        for part in _parts(function) if function.name in called else ():
            if isinstance(part, ir.Do | ir.Call):
                called.add(part.function)
            elif isinstance(part, ir.Global):
                read.add(part.name)
    return (
        tuple(constant for constant in constants if constant.name in read),
        tuple(function for function in functions if function.name in called),
    )


def reaching_while(module: ir.Module) -> set[str]:
    """The functions that can reach a `While`. A callee comes before its callers."""
    found: set[str] = set()
    for function in module.functions:
        has_while = any(isinstance(s, ir.While) for s in statements(function.body))
        if has_while or found.intersection(callees(function)):
            found.add(function.name)
    return found
