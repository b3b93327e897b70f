"""A module of the IR as plain Coq functions, over proofs/Code/Spec/Prelude.v.

A function takes its `IN` and `INOUT` parameters, and returns those that it writes, then its result.
If it can reach a `While`, it takes `fuel` first. A `Size` has 64 bits. Where the IR has an error,
the function still has a value: arithmetic is exact, and an array reads as zero out of bounds.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import indent

from extraction import ir, wellformed
from extraction.walk import expressions, operands, root, statements, subexpressions

# Coq's keywords, and the names that the printed terms use.
_RESERVED = """
    as at by cofix else end exists exists2 fix for forall fun if in let match mod return then using
    where with bool false list negb true tt low_bits signed_bits rotate_left rotate_right filled
    first_result for_each fuel inner_array item len slice splice update while digits from_digits
    compute word_at with_word_at left right
"""

_OPERATORS = {
    ir.Op.ADD: "{a} + {b}",
    ir.Op.SUB: "{a} - {b}",
    ir.Op.MUL: "{a} * {b}",
    ir.Op.DIV: "{a} / {b}",
    ir.Op.REM: "{a} mod {b}",
    ir.Op.WRAPPING_ADD: "{wrap} ({a} + {b})",
    ir.Op.WRAPPING_SUB: "{wrap} ({a} - {b})",
    ir.Op.WRAPPING_MUL: "{wrap} ({a} * {b})",
    ir.Op.AND: "Z.land {a} {b}",
    ir.Op.OR: "Z.lor {a} {b}",
    ir.Op.XOR: "Z.lxor {a} {b}",
    ir.Op.SHL: "{wrap} (Z.shiftl {a} {b})",
    ir.Op.SHR: "Z.shiftr {a} {b}",
    ir.Op.ROTL: "rotate_left {bits} {a} {b}",
    ir.Op.ROTR: "rotate_right {bits} {a} {b}",
    ir.Op.EQ: "{a} =? {b}",
    ir.Op.NE: "negb ({a} =? {b})",
    ir.Op.LT: "{a} <? {b}",
    ir.Op.LE: "{a} <=? {b}",
    ir.Op.GT: "{b} <? {a}",
    ir.Op.GE: "{b} <=? {a}",
    ir.Op.BOTH: "{a} && {b}",
    ir.Op.EITHER: "{a} || {b}",
}

# Where a call leaves an empty array that it writes.
_DISCARDED = ir.Var("_", ir.BOOL)


def _comment(text: str) -> str:
    harmless = text.replace('"', "'").replace("(*", "( *").replace("*)", "* )")
    return f"(* {harmless} *)\n" if text else ""


def _tuple(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})" if parts else "tt"


def _pattern(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"'{_tuple(names)}"


def _let(names: Sequence[str], value: str) -> str:
    return f"let {_pattern(names)} := {value} in\n"


def _nested(text: str) -> str:
    return "\n" + indent(text, "  ")


def _bits(type_: ir.Type) -> int:
    return type_.bits if isinstance(type_, ir.Int | ir.Vector) else 64


def _is_signed(type_: ir.Type) -> bool:
    return isinstance(type_, ir.Int) and type_.signed


def _cell_bytes(view: ir.View) -> int:
    assert isinstance(view.base.type, ir.Array)
    return _bits(view.base.type.element) // 8


def _wrap(type_: ir.Type) -> str:
    return f"{'signed' if _is_signed(type_) else 'low'}_bits {_bits(type_)}"


def _holds(wide: ir.Type, narrow: ir.Type) -> bool:
    if _is_signed(wide) == _is_signed(narrow):
        return _bits(narrow) <= _bits(wide)
    return _is_signed(wide) and _bits(narrow) < _bits(wide)


def _returns(block: ir.Block) -> bool:
    return any(isinstance(statement, ir.Return) for statement in statements(block))


def _variables(expr: ir.Expr) -> set[str]:
    return {part.name for part in subexpressions(expr) if isinstance(part, ir.Var)}


class _Printer:
    def __init__(self, module: ir.Module) -> None:
        self.functions: Mapping[str, ir.Function] = {f.name: f for f in module.functions}
        self.taken = {*_RESERVED.split(), *self.functions, *(c.name for c in module.constants)}
        self.taken |= {f"{r.name}_{m.name}" for r in module.records for m in r.members}
        self.position = ir.Position(module.name, 0)
        self.has_result = False

    def refusal(self, what: str) -> ir.Refusal:
        return ir.Refusal(self.position, f"Coq's specification cannot hold {what}")

    def name(self, variable: ir.Var) -> str:
        return variable.name + "'" * (variable.name in self.taken)

    def type(self, type_: ir.Type) -> str:
        match type_:
            case ir.Bool():
                return "bool"
            case ir.Size() | ir.Int() | ir.Vector():
                return "Z"
            case ir.Array(element):
                return f"(list {self.type(element)})"
            case ir.Record(name):
                return name

    def zeros(self, type_: ir.Type) -> str:
        match type_:
            case ir.Array(element, length):
                return f"(filled {length or 0} {self.zeros(element)})"
            case ir.Record(name, members):
                return f"(Build_{name} {' '.join(self.zeros(m.type) for m in members)})"
        return "false" if type_ == ir.BOOL else "0"

    def expr(self, expr: ir.Expr) -> str:
        """A name, a number, or a term in brackets."""
        match expr:
            case ir.Var():
                return self.name(expr)
            case ir.Global(name):
                return name
            case ir.Literal(value) if value < 0:
                return f"({value})"
            case ir.Literal(value, type_):
                return str(bool(value)).lower() if type_ == ir.BOOL else str(value)
            case ir.Index(base, index):
                read = "inner_array" if isinstance(expr.type, ir.Array) else "item"
                return f"({read} {self.expr(base)} {self.expr(index)})"
            case ir.Slice(base, start, length):
                return f"(slice {self.expr(base)} {self.expr(start)} {self.expr(length)})"
            case ir.View(base, offset, type_) if not _is_signed(type_):
                word = f"{self.expr(base)} {self.expr(offset)} {type_.bits // 8}"
                if _cell_bytes(expr) == 1:
                    return f"(from_digits 8 (slice {word}))"
                return f"(word_at {_cell_bytes(expr)} {word})"
            case ir.Intrinsic(instruction, arguments):
                # Coq takes exponential time to infer the types of many nested lists.
                given = "".join(f"(@cons Z {self.expr(argument)} " for argument in arguments)
                return f"(compute {instruction.name} {given}(@nil Z){')' * len(arguments)})"
            case ir.Field(base, name):
                return f"({self.type(base.type)}_{name} {self.expr(base)})"
            case ir.Elements(items):
                return f"[{'; '.join(map(self.expr, items))}]"
            case ir.Zeros(type_):
                return self.zeros(type_)
            case ir.Length(span):
                return f"(len {self.name(span)})"
            case ir.Unary(ir.UnaryOp.NOT, operand):
                return f"(negb {self.expr(operand)})"
            case ir.Unary(ir.UnaryOp.BARRIER, operand):
                return self.expr(operand)
            case ir.Unary(ir.UnaryOp.NEGATE, operand) if _is_signed(expr.type):
                return f"(- {self.expr(operand)})"
            case ir.Unary(ir.UnaryOp.COMPLEMENT, operand) if _is_signed(expr.type):
                return f"(-1 - {self.expr(operand)})"
            case ir.Unary(ir.UnaryOp.COMPLEMENT, operand):
                return f"({2 ** _bits(expr.type) - 1} - {self.expr(operand)})"
            case ir.Binary(ir.Op.DIV | ir.Op.REM, left) if _is_signed(left.type):
                raise self.refusal("a signed division")
            case ir.Binary(op, left, right):
                a, b = self.expr(left), self.expr(right)
                bits, wrap = _bits(left.type), _wrap(left.type)
                return f"({_OPERATORS[op].format(a=a, b=b, bits=bits, wrap=wrap)})"
            case ir.Cast(operand) if operand.type == ir.BOOL:
                return f"(Z.b2z {self.expr(operand)})"
            case ir.Cast(ir.Length() as length, type_):
                # A list may be longer than any number of the type.
                return f"({_wrap(type_)} {self.expr(length)})"
            case ir.Cast(operand, type_) if not _holds(type_, operand.type):
                return f"({_wrap(type_)} {self.expr(operand)})"
            case ir.Cast(operand):
                return self.expr(operand)
            case ir.Call(name, arguments) if not self.written(name, arguments):
                return self.call(name, arguments)
        raise self.refusal("this expression")

    def passed(self, name: str, arguments: Sequence[ir.Expr], but: ir.Mode) -> list[ir.Expr]:
        pairs = zip(arguments, self.functions[name].parameters, strict=True)
        return [argument for argument, parameter in pairs if parameter.mode is not but]

    def call(self, name: str, arguments: Sequence[ir.Expr]) -> str:
        return f"({' '.join([name, *map(self.expr, self.passed(name, arguments, ir.Mode.OUT))])})"

    def written(self, name: str, arguments: Sequence[ir.Expr]) -> list[ir.Place]:
        written = self.passed(name, arguments, ir.Mode.IN)
        return [a if isinstance(a, ir.Place) else _DISCARDED for a in written]

    def effect(self, statement: ir.Statement) -> tuple[list[ir.Place], str] | None:
        """The places that a simple statement writes, and the tuple of their new values."""
        match statement:
            case ir.Do(_, name, arguments):
                return self.written(name, arguments), self.call(name, arguments)
            case ir.Let(_, target, ir.Call(name, arguments)) | ir.Assign(
                _, target, ir.Call(name, arguments)
            ):
                return [*self.written(name, arguments), target], self.call(name, arguments)
            case ir.Assign(_, target, ir.Zeros(ir.Array(element, None))):
                return [target], f"(filled (len {self.expr(target)}) {self.zeros(element)})"
            case ir.Let(_, target, value) | ir.Assign(_, target, value):
                return [target], self.expr(value) if value else self.zeros(target.type)
        return None

    def state(self, block: ir.Block) -> list[ir.Var]:
        inside = list(statements(block))
        own = [_DISCARDED, *(s.variable for s in inside if isinstance(s, ir.Let))]
        roots = (root(place) for s in inside if (e := self.effect(s)) for place in e[0])
        return list(dict.fromkeys(r for r in roots if isinstance(r, ir.Var) and r not in own))

    def changed(self, block: ir.Block) -> list[str]:
        return [self.name(variable) for variable in self.state(block)]

    def store(self, place: ir.Place, value: str) -> str:
        match place:
            case ir.Var():
                return _let([self.name(place)], value)
            case ir.Index(base, index):
                return self.store(base, f"(update {self.expr(base)} {self.expr(index)} {value})")
            case ir.Slice(base, start):
                return self.store(base, f"(splice {self.expr(base)} {self.expr(start)} {value})")
            case ir.View(base, offset, type_) if _cell_bytes(place) == 1:
                part = ir.Slice(base, offset, ir.Literal(type_.bits // 8, ir.SIZE))
                return self.store(part, f"(digits 8 {type_.bits // 8} {value})")
            case ir.View(base, offset, type_):
                word = f"{self.expr(base)} {self.expr(offset)} {type_.bits // 8}"
                return self.store(base, f"(with_word_at {_cell_bytes(place)} {word} {value})")
            case ir.Field(base, name) if isinstance(record := base.type, ir.Record):
                members = (
                    value if m.name == name else self.expr(ir.Field(base, m.name, m.type))
                    for m in record.members
                )
                return self.store(base, f"(Build_{record.name} {' '.join(members)})")
        raise self.refusal("this assignment")

    def stores(self, places: list[ir.Place], values: str) -> str:
        if len(places) == 1:
            return self.store(places[0], values)
        if {root(p).name for p in places} & {n for p in places for n in self.in_indices(p)}:
            raise self.refusal("a call that writes one of its own indices")
        names = [
            self.name(p) if isinstance(p, ir.Var) else f"new'{i}" for i, p in enumerate(places)
        ]
        pairs = zip(places, names, strict=True)
        parts = "".join(self.store(p, name) for p, name in pairs if not isinstance(p, ir.Var))
        return _let(names, values) + parts

    def in_indices(self, place: ir.Expr) -> Iterator[str]:
        for i, operand in enumerate(operands(place)):
            yield from _variables(operand) if i else self.in_indices(operand)

    def is_overwritten(self, variable: ir.Var, block: ir.Block) -> bool:
        """Whether its first use gives it a whole value, so that it needs none before."""
        for statement in block:
            uses = (e for s in statements((statement,)) for e in expressions(s))
            if any(variable.name in _variables(use) for use in uses):
                if isinstance(statement, ir.Do):
                    read = self.passed(statement.function, statement.arguments, ir.Mode.OUT)
                    return variable in statement.arguments and variable not in read
                return isinstance(statement, ir.Assign) and statement.target == variable
        return False

    def block(self, block: ir.Block, end: str, returning: Callable[[list[str]], str]) -> str:
        """Its value is `end` if it runs through, and `returning` of the result if it returns."""
        if not block:
            return end
        statement, later = block[0], block[1:]
        self.position = statement.position

        def then(first: ir.Block = ()) -> str:
            return self.block(first + later, end, returning)

        def inner(body: ir.Block, state: list[str]) -> str:
            return _nested(self.block(body, _tuple(state), returning))

        match statement:
            case ir.Comment(_, text):
                return _comment(text) + then()
            case ir.Declassify():
                return then()
            case ir.Let(_, variable, None) if self.is_overwritten(variable, later):
                return then()
            case ir.Return(at, ir.Call(name, arguments) as call) if self.written(name, arguments):
                result = ir.Var("result'", call.type)
                return then((ir.Let(at, result, call), ir.Return(at, result)))
            case ir.Return(_, value):
                return returning([self.expr(value)] if value else [])
            case ir.If(_, condition, yes, no) if _returns(yes + no):
                return f"if {self.expr(condition)} then{_nested(then(yes))}\nelse\n{then(no)}"
            case ir.If(_, condition, yes, no):
                state = self.changed(yes + no)
                after = f"if {self.expr(condition)} then{inner(yes, state)}\nelse{inner(no, state)}"
                return _let(state, after) + then()
            case ir.For(_, counter, start, stop, body, 1) if not _returns(body):
                state, bounds = self.changed(body), f"{self.expr(start)} {self.expr(stop)}"
                step = f"(fun {self.name(counter)} {_pattern(state)} =>{inner(body, state)})"
                after = f"for_each {bounds} {step} {_tuple(state)}"
                return _let(state, after) + then()
            case ir.For(_, counter, start, stop, body, 1) if not self.changed(body):
                bounds = f"{self.expr(start)} {self.expr(stop)}"
                step = self.block(body, "None", lambda result: f"Some {_tuple(result)}")
                found = returning(["found'"] if self.has_result else [])
                return (
                    f"match first_result {bounds} (fun {self.name(counter)} =>{_nested(step)})\n"
                    f"with Some found' => {found} | None =>\n{then()}\nend"
                )
            case ir.While(_, condition, body) if not _returns(body):
                state = self.changed(body)
                test = f"(fun {_pattern(state)} => {self.expr(condition)})"
                step = f"(fun {_pattern(state)} =>{inner(body, state)})"
                after = f"while fuel {test} {step} {_tuple(state)}"
                return _let(state, after) + then()
        if effect := self.effect(statement):
            return self.stores(*effect) + then()
        raise self.refusal("this loop")

    def function(self, function: ir.Function) -> str:
        self.position, self.has_result = function.position, function.result is not None
        parameters, blanks, written = "", [], []
        for parameter in function.parameters:
            variable = parameter.variable
            if parameter.mode is ir.Mode.OUT:
                blanks.append(ir.Let(function.position, variable))
            else:
                parameters += f" ({self.name(variable)} : {self.type(variable.type)})"
            if parameter.mode is not ir.Mode.IN:
                written.append(self.name(variable))
        body = self.block(
            (*blanks, *function.body), _tuple(written), lambda result: _tuple(written + result)
        )
        head = f"{_comment(function.comment)}Definition {function.name}{parameters}"
        return f"{head} :={_nested(body)}."

    def record(self, record: ir.Record) -> str:
        members = (f"{record.name}_{m.name} : {self.type(m.type)}" for m in record.members)
        return f"Record {record.name} := {{ {'; '.join(members)} }}."


def block_state(module: ir.Module, block: ir.Block) -> list[ir.Var]:
    """The variables from outside a block that it writes, in the order that its Gallina has them."""
    return _Printer(module).state(block)


def outputs_from_zeros(module: ir.Module, function: ir.Function) -> list[ir.Var]:
    """The arrays that a function gives out, and whose Gallina starts from zeros."""
    printer = _Printer(module)
    outputs = (p.variable for p in function.parameters if p.mode is ir.Mode.OUT)
    arrays = (output for output in outputs if isinstance(output.type, ir.Array))
    return [array for array in arrays if not printer.is_overwritten(array, function.body)]


def print_function(module: ir.Module, function: ir.Function) -> str:
    return _Printer(module).function(function)


def print_functions(module: ir.Module) -> str:
    wellformed.check(module)
    printer = _Printer(module)
    parts = [
        f"(* Generated by `make verify`: {module.comment} *)",
        f"From Tacit Require Import Code.{'Link.Words' if module.features else 'Spec.Prelude'}.",
        *map(printer.record, module.records),
        *(f"Definition {c.name} := {printer.expr(c.value)}." for c in module.constants),
        "Section Fuel.\nVariable fuel : nat.",
        *map(printer.function, module.functions),
        "End Fuel.",
    ]
    return "\n\n".join(parts) + "\n"
