"""Refuses any branch, index, length, loop bound, shift count or division that depends on a secret.

Only exports are labelled. From each, the checker follows the data through every statement and
call, and analyses a function once for each combination of labels that reaches it. An array has
one label, and a record one for each member. Since no branch depends on a secret, there are no
implicit flows to track.
"""

from extraction import ir
from extraction.walk import operands

# A label is the set of a value's secret parts. A part is named by the members that lead to it, so
# a number or an array of numbers has the one part (). A state is the label of all variables.
Part = tuple[str, ...]
Label = frozenset[Part]

_PUBLIC: Label = frozenset()
_RESULT = "<result>"


def check(module: ir.Module) -> None:
    analysis = _Analysis(module)
    for function in module.functions:
        if function.linkage is ir.Linkage.EXPORT:
            _check_export(analysis, function)


def _check_export(analysis: "_Analysis", function: ir.Function) -> None:
    declared = _PUBLIC.union(
        *(
            _under((p.variable.name,), _declared(p.variable.type, p.secrecy))
            for p in function.parameters
        )
    )
    allowed = declared | _under((_RESULT,), _declared(ir.BOOL, function.result_secrecy))
    if leaks := analysis.run(function, declared) - allowed:
        part = min(leaks)
        what = "result" if part == (_RESULT,) else f"output `{'.'.join(part)}`"
        raise ir.Refusal(
            function.position, f"the public {what} of `{function.name}` depends on a secret"
        )


def _declared(type_: ir.Type, secrecy: ir.Secrecy) -> Label:
    match type_:
        case ir.Array(element):
            return _declared(element, secrecy)
        case ir.Record(_, members):
            return _PUBLIC.union(
                *(_under((m.name,), _declared(m.type, m.secrecy)) for m in members)
            )
    return frozenset({()}) if secrecy is ir.Secrecy.SECRET else _PUBLIC


def _under(prefix: Part, label: Label) -> Label:
    return frozenset(prefix + part for part in label)


def _select(state: Label, prefix: Part) -> Label:
    return frozenset(part[len(prefix) :] for part in state if part[: len(prefix)] == prefix)


def _forget(state: Label, prefix: Part) -> Label:
    return frozenset(part for part in state if part[: len(prefix)] != prefix)


class _Analysis:
    def __init__(self, module: ir.Module) -> None:
        self.functions = {function.name: function for function in module.functions}
        self.summaries: dict[tuple[str, Label], Label] = {}
        self.callers: list[str] = []

    def run(self, function: ir.Function, entry: Label) -> Label:
        """The labels of the parameters and the result on exit."""
        key = (function.name, entry)
        if key not in self.summaries:
            self.callers.append(function.name)
            frame = _Frame(self, function.position, entry)
            frame.block(function.body)
            visible = {_RESULT, *(p.variable.name for p in function.parameters)}
            final = frame.state | frame.returned
            self.summaries[key] = frozenset(part for part in final if part[0] in visible)
            self.callers.pop()
        return self.summaries[key]


class _Frame:
    def __init__(self, analysis: _Analysis, position: ir.Position, state: Label) -> None:
        self.analysis = analysis
        self.position = position
        self.state = state
        self.returned = _PUBLIC

    def public(self, expr: ir.Expr, what: str) -> None:
        if self.label(expr):
            chain = " > ".join(self.analysis.callers)
            raise ir.Refusal(self.position, f"{what} depends on a secret (in {chain})")

    def block(self, block: ir.Block) -> None:
        for statement in block:
            self.position = statement.position
            self.statement(statement)

    def statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Let(_, variable, value):
                self.write(variable, _PUBLIC if value is None else self.label(value))
            case ir.Assign(_, target, value):
                self.write(target, self.label(value))
            case ir.Do(_, name, arguments):
                self.call(name, arguments)
            case ir.Declassify(_, variable):
                self.write(variable, _PUBLIC)
            case ir.If(_, condition, then, otherwise):
                self.public(condition, "a branch")
                before = self.state
                self.block(then)
                after_then, self.state = self.state, before
                self.block(otherwise)
                self.state |= after_then
            case ir.For(_, counter, start, stop, body):
                self.public(start, "a loop bound")
                self.write(counter, _PUBLIC)
                self.loop(stop, body)
            case ir.While(_, condition, body):
                self.loop(condition, body)
            case ir.Return(_, value):
                result = _PUBLIC if value is None else self.label(value)
                self.returned |= self.state | _under((_RESULT,), result)
                self.state = _PUBLIC

    def loop(self, bound: ir.Expr, body: ir.Block) -> None:
        position = self.position
        while True:
            self.position = position
            self.public(bound, "a loop bound")
            before = self.state
            self.block(body)
            self.state |= before
            if self.state == before:
                return

    def locate(self, place: ir.Place) -> tuple[Part, bool]:
        """The part of the state that holds a place, and whether the place is all of that part."""
        match place:
            case ir.Var(name):
                return (name,), True
            case ir.Global(name):
                return ("<constant>", name), True
            case ir.Field(base, name):
                part, whole = self.locate(base)
                return (*part, name), whole
            case ir.Index(base, index) | ir.View(base, index):
                self.public(index, "an index")
            case ir.Slice(base, start, length):
                self.public(start, "an index")
                self.public(length, "a length")
        return self.locate(base)[0], False

    def write(self, place: ir.Place, label: Label) -> None:
        part, whole = self.locate(place)
        self.store(part, whole, label)

    def store(self, part: Part, whole: bool, label: Label) -> None:
        kept = _forget(self.state, part) if whole else self.state
        self.state = kept | _under(part, label)

    def call(self, name: str, arguments: tuple[ir.Expr, ...]) -> Label:
        callee = self.analysis.functions[name]
        pairs = list(zip(callee.parameters, arguments, strict=True))
        # An OUT argument's label goes in too: nothing here shows that the callee overwrites it all.
        entry = _PUBLIC.union(*(_under((p.variable.name,), self.label(a)) for p, a in pairs))
        outputs = [
            (p.variable.name, *self.locate(a))
            for p, a in pairs
            if p.mode is not ir.Mode.IN and isinstance(a, ir.Place)
        ]
        final = self.analysis.run(callee, entry)
        for parameter, part, whole in outputs:
            self.store(part, whole, _select(final, (parameter,)))
        return _select(final, (_RESULT,))

    def label(self, expr: ir.Expr) -> Label:
        if isinstance(expr, ir.Place):
            return _select(self.state, self.locate(expr)[0])
        match expr:
            case ir.Length():
                return _PUBLIC
            case ir.Call(name, arguments):
                return self.call(name, arguments)
            case ir.Binary(ir.Op.DIV | ir.Op.REM, left, right):
                self.public(left, "a division")
                self.public(right, "a division")
                return _PUBLIC
            case ir.Binary(op, left, right) if op in ir.SHIFTS:
                self.public(right, "a shift count")
                return self.label(left)
            case ir.Binary(ir.Op.BOTH | ir.Op.EITHER, left, right):
                self.public(left, "a branch")
                self.public(right, "a branch")
                return _PUBLIC
            case ir.Cast(operand) if operand.type == ir.BOOL:
                # C compilers are apt to branch when they turn a comparison into a number.
                self.public(operand, "a branch")
                return _PUBLIC
        return _PUBLIC.union(*map(self.label, operands(expr)))
