"""Checks the rules that `ir` states: types, scopes, who writes what, and no aliasing.

Neither front end is a compiler, so this is what stands between their mistakes and the C.
"""

from itertools import permutations

from extraction import ir
from extraction.overlap import disjoint
from extraction.walk import operands, root, values_read

_WHOLE = ir.Int | ir.Size


def check(module: ir.Module) -> None:
    functions: dict[str, ir.Function] = {}
    names: set[str] = set()
    items: tuple[ir.Constant | ir.Function, ...] = (*module.constants, *module.functions)
    for item in items:
        if item.name in names:
            raise ir.Refusal(item.position, f"two definitions would be named `{item.name}` in C")
        names.add(item.name)
        checker = _Checker(module, functions, item.position)
        if isinstance(item, ir.Constant):
            checker.initialiser(item.value)
        else:
            checker.function(item)
            functions[item.name] = item


def value_range(type_: ir.Scalar) -> range:
    match type_:
        case ir.Bool():
            return range(2)
        case ir.Size():
            return range(2**32)
        case ir.Int(bits, True):
            return range(-(2 ** (bits - 1)), 2 ** (bits - 1))
        case ir.Int(bits) | ir.Vector(bits):
            return range(2**bits)


def describe(type_: ir.Type) -> str:
    match type_:
        case ir.Bool():
            return "bool"
        case ir.Size():
            return "usize"
        case ir.Int(bits, signed):
            return f"{'i' if signed else 'u'}{bits}"
        case ir.Vector(bits):
            return f"u{bits}"
        case ir.Array(element, length):
            return f"[{describe(element)}{'' if length is None else f'; {length}'}]"
        case ir.Record(name):
            return name


def is_nothing(expr: ir.Expr) -> bool:
    """Whether it is an empty array, which C passes as a null pointer."""
    return isinstance(expr, ir.Zeros) and isinstance(expr.type, ir.Array) and expr.type.length == 0


def _always_returns(block: ir.Block) -> bool:
    return any(
        isinstance(s, ir.Return)
        or (isinstance(s, ir.If) and _always_returns(s.then) and _always_returns(s.otherwise))
        for s in block
    )


class _Checker:
    def __init__(
        self, module: ir.Module, functions: dict[str, ir.Function], position: ir.Position
    ) -> None:
        self.module = module
        self.functions = functions
        self.position = position
        self.constants = {c.name: c.value.type for c in module.constants}
        self.scope: dict[str, ir.Type] = {}
        self.frozen: set[str] = set()
        self.result: ir.Scalar | None = None

    def require(self, condition: bool, reason: str) -> None:
        if not condition:
            raise ir.Refusal(self.position, reason)

    def same(self, found: ir.Type, wanted: ir.Type) -> None:
        self.require(found == wanted, f"expected {describe(wanted)}, found {describe(found)}")

    def function(self, function: ir.Function) -> None:
        self.result = function.result
        for parameter in function.parameters:
            self.declare(parameter.variable)
            if parameter.mode is ir.Mode.IN:
                self.frozen.add(parameter.variable.name)
        self.require(
            function.result is None or _always_returns(function.body),
            f"`{function.name}` can end without a result",
        )
        self.block(function.body)

    def declare(self, variable: ir.Var) -> None:
        self.require(variable.name not in self.scope, f"`{variable.name}` is declared twice")
        self.scope[variable.name] = variable.type

    def block(self, block: ir.Block) -> None:
        outer = dict(self.scope)
        for statement in block:
            self.position = statement.position
            self.statement(statement)
        self.scope = outer

    def statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Let(_, variable, value):
                span = isinstance(variable.type, ir.Array) and not variable.type.length
                self.require(not span, "a local array needs a constant, positive length")
                if value is not None:
                    self.initialiser(value)
                    self.same(value.type, variable.type)
                self.declare(variable)
            case ir.Assign(_, target, value):
                self.assignment(target, value)
            case ir.Do(_, name, arguments):
                self.require(self.call(name, arguments) is None, f"the result of `{name}` is lost")
            case ir.Declassify(_, variable):
                self.expr(variable)
            case ir.If(_, condition, then, otherwise):
                self.typed(condition, ir.BOOL)
                self.block(then)
                self.block(otherwise)
            case ir.While(_, condition, body):
                self.typed(condition, ir.BOOL)
                self.block(body)
            case ir.For():
                self.loop(statement)
            case ir.Return(_, None):
                self.require(self.result is None, "a result is missing")
            case ir.Return(_, value) if value is not None:
                self.require(value.type == self.result, "the result is not of the declared type")
                self.expr(value, effects=True)

    def initialiser(self, value: ir.Expr) -> None:
        if isinstance(value, ir.Elements):
            self.require(len(value.items) == value.type.length, "wrong number of elements")
            for item in value.items:
                self.same(item.type, value.type.element)
                if isinstance(item, ir.Elements):
                    self.initialiser(item)
                else:
                    self.require(isinstance(item.type, ir.Scalar), "an element must be a number")
                    self.expr(item)
        elif not isinstance(value, ir.Zeros):
            self.expr(value, effects=True)

    def assignment(self, target: ir.Place, value: ir.Expr) -> None:
        self.written(target)
        self.same(value.type, target.type)
        if isinstance(value, ir.Zeros):
            return
        self.expr(value, effects=isinstance(target, ir.Var))
        if isinstance(value, ir.Place) and not isinstance(value.type, ir.Scalar):
            self.require(disjoint(target, value), "a copy may overlap its source")

    def loop(self, loop: ir.For) -> None:
        self.require(isinstance(loop.counter.type, _WHOLE), "a loop counts with an integer")
        self.require(loop.step != 0, "a loop's step is zero")
        self.typed(loop.start, loop.counter.type)
        self.typed(loop.stop, loop.counter.type)
        frozen = self.frozen
        self.frozen = frozen | {loop.counter.name} | values_read(loop.stop)
        self.declare(loop.counter)
        self.block(loop.body)
        del self.scope[loop.counter.name]
        self.frozen = frozen

    def written(self, place: ir.Expr) -> None:
        self.require(isinstance(place, ir.Place), "only a variable or part of one can be written")
        assert isinstance(place, ir.Place)
        self.expr(place)
        variable = root(place)
        self.require(
            isinstance(variable, ir.Var) and variable.name not in self.frozen,
            f"`{variable.name}` may not be written here",
        )

    def call(
        self, name: str, arguments: tuple[ir.Expr, ...], effects: bool = True
    ) -> ir.Scalar | None:
        self.require(name in self.functions, f"`{name}` is unknown or recursive")
        callee = self.functions[name]
        self.require(len(arguments) == len(callee.parameters), f"wrong arguments for `{name}`")
        passed: list[tuple[ir.Place, bool]] = []
        for argument, parameter in zip(arguments, callee.parameters, strict=True):
            wanted, writes = parameter.variable.type, parameter.mode is not ir.Mode.IN
            if isinstance(wanted, ir.Array) and isinstance(argument.type, ir.Array):
                length = argument.type.length if wanted.length is None else wanted.length
                wanted = ir.Array(wanted.element, length)
            if is_nothing(argument):
                self.same(argument.type, wanted)
                continue
            self.typed(argument, wanted)
            if writes:
                self.require(effects, f"`{name}` writes an argument inside an expression")
                self.require(not isinstance(argument, ir.View), "a view cannot be an output")
                self.written(argument)
            if isinstance(argument, ir.Place) and (writes or not isinstance(wanted, ir.Scalar)):
                passed.append((argument, writes))
        for (a, writes), (b, _) in permutations(passed, 2):
            self.require(not writes or disjoint(a, b), f"arguments of `{name}` may overlap")
        return callee.result

    def typed(self, expr: ir.Expr, wanted: ir.Type) -> None:
        self.expr(expr)
        self.same(expr.type, wanted)

    def expr(self, expr: ir.Expr, effects: bool = False) -> None:
        if isinstance(expr, ir.Call):
            result = self.call(expr.function, expr.arguments, effects)
            self.require(result == expr.type, f"`{expr.function}` has another type of result")
            return
        for operand in operands(expr):
            self.expr(operand)
        match expr:
            case ir.Var(name, type_):
                self.require(self.scope.get(name) == type_, f"`{name}` is not declared so")
            case ir.Global(name, type_):
                self.require(self.constants.get(name) == type_, f"`{name}` is not declared so")
            case ir.Literal(value, type_):
                self.require(value in value_range(type_), f"{value} is no {describe(type_)}")
            case ir.Elements() | ir.Zeros():
                self.require(False, "an array's elements may only initialise a variable")
            case ir.Index(base, index):
                self.within(base, index, 1)
            case ir.Slice(base, start, length):
                self.require(isinstance(length.type, _WHOLE), "a length must be an integer")
                self.within(base, start, length.value if isinstance(length, ir.Literal) else 0)
            case ir.View():
                self.view(expr)
            case ir.Field(base, name, type_):
                members = base.type.members if isinstance(base.type, ir.Record) else ()
                self.require((name, type_) in [(m.name, m.type) for m in members], f"no `{name}`")
            case ir.Length(span):
                is_span = isinstance(span.type, ir.Array) and span.type.length is None
                self.require(is_span, f"`{span.name}` is no span")
            case ir.Unary():
                self.unary(expr)
            case ir.Binary():
                self.binary(expr)
            case ir.Cast(operand):
                self.require(isinstance(operand.type, _WHOLE | ir.Bool), "only numbers are cast")
            case ir.Intrinsic(instruction, arguments):
                self.require(bool(self.module.features), "an instruction in portable code")
                self.require(
                    tuple(a.type for a in arguments) == instruction.operands,
                    f"wrong operands for {instruction.name}",
                )
                self.require(
                    all(isinstance(arguments[i], ir.Literal) for i in instruction.immediates),
                    f"{instruction.name} needs a constant operand",
                )

    def within(self, base: ir.Place, start: ir.Expr, count: int, scale: int = 1) -> None:
        self.require(isinstance(base.type, ir.Array), "only an array can be indexed")
        self.require(isinstance(start.type, _WHOLE), "an index must be an integer")
        assert isinstance(base.type, ir.Array)
        first = start.value if isinstance(start, ir.Literal) else 0
        fits = base.type.length is None or first + count <= base.type.length * scale
        self.require(first >= 0 and count >= 0 and fits, "an access is out of bounds")

    def view(self, view: ir.View) -> None:
        element = view.base.type.element if isinstance(view.base.type, ir.Array) else None
        self.require(
            element == ir.U8
            or (bool(self.module.features) and isinstance(element, ir.Int | ir.Vector)),
            "a word can only be read from bytes",
        )
        assert isinstance(element, ir.Int | ir.Vector)
        self.within(view.base, view.offset, view.type.bits // 8, element.bits // 8)

    def unary(self, expr: ir.Unary) -> None:
        type_ = expr.type
        allowed = {
            ir.UnaryOp.NEGATE: isinstance(type_, ir.Int) and type_.signed,
            ir.UnaryOp.COMPLEMENT: isinstance(type_, ir.Int),
            ir.UnaryOp.NOT: type_ == ir.BOOL,
            ir.UnaryOp.BARRIER: isinstance(type_, ir.Int) and not type_.signed,
        }
        self.require(allowed[expr.op], f"no `{expr.op.value}` on {describe(type_)}")

    def binary(self, expr: ir.Binary) -> None:
        op, type_ = expr.op, expr.left.type
        if op in (ir.Op.BOTH, ir.Op.EITHER):
            allowed = type_ == ir.BOOL
        elif op in (ir.Op.ROTL, ir.Op.ROTR):
            allowed = isinstance(type_, ir.Int) and not type_.signed
        elif op in (ir.Op.WRAPPING_ADD, ir.Op.WRAPPING_SUB, ir.Op.WRAPPING_MUL, ir.Op.SHL):
            allowed = isinstance(type_, ir.Int)  # On a size, they would depend on its width.
        else:
            allowed = isinstance(type_, _WHOLE)
        self.require(allowed, f"no `{op.value}` on {describe(type_)}")
        if op not in ir.SHIFTS:
            self.same(expr.right.type, type_)
            return
        self.require(isinstance(expr.right.type, _WHOLE), "a shift count must be an integer")
        if isinstance(expr.right, ir.Literal):
            bits = type_.bits if isinstance(type_, ir.Int) else 32
            self.require(0 <= expr.right.value < bits, "a shift by the width or more")
