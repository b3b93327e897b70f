"""Checking an answer that is hacspec: the extractor must find no leak in it, and it must equal
the specification on every input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from extraction import ir, secrecy, wellformed
from extraction.evaluate import Evaluator, Value, Variables
from extraction.hacspec import extract
from extraction.hacspec.crates import Crates, Item
from extraction.printer import print_module
from tacit.course.lessons import Finding, Foul, Mark
from tacit.errors import Position, TacitError
from tacit.files import read_text

Q = 3329
MAX_BLOCKS = 150_000  # calls, branches and rounds of loops, for one function on all of its inputs


@dataclass(frozen=True)
class Specification:
    inputs: range
    result: Callable[[int], int]


# Each is from U32 to U32. The last two are (4.7) and (4.8) of FIPS 203, with d = 1.
SPECIFICATIONS = {
    "reduce_once": Specification(range(2 * Q), lambda x: x % Q),
    "decompress_1": Specification(range(2), lambda y: (Q * y + 1) // 2),
    "compress_1": Specification(range(Q), lambda x: (4 * x + Q) // (2 * Q) % 2),
}


class _TooLong(Exception):
    pass


class _Runner(Evaluator):
    """Also runs what a constant cannot hold."""

    def error(self, reason: str) -> ir.Refusal:
        return ir.Refusal(self.position, reason)

    def block(self, block: ir.Block, variables: Variables) -> Value | None:
        if self.steps >= MAX_BLOCKS:
            raise _TooLong
        return super().block(block, variables)

    def statement(self, statement: ir.Statement, variables: Variables) -> Value | None:
        self.position = statement.position
        match statement:
            case ir.For(_, counter, start, stop, body, step):
                for n in range(self.number(start, variables), self.number(stop, variables), step):
                    variables[counter.name] = n
                    if (result := self.block(body, variables)) is not None:
                        return result
                return None
            case ir.Do(_, name, arguments):
                self.invoke(name, arguments, variables)
                return None
        return super().statement(statement, variables)

    def invoke(self, name: str, arguments: tuple[ir.Expr, ...], variables: Variables) -> Value:
        function = self.functions[name]
        pairs = list(zip(function.parameters, arguments, strict=True))
        inner = {p.variable.name: self.value(a, variables) for p, a in pairs}
        result = self.block(function.body, inner)
        for parameter, argument in pairs:
            value = inner[parameter.variable.name]
            match argument:
                case _ if parameter.mode is ir.Mode.IN:
                    pass
                case ir.Var(target):
                    variables[target] = value
                case ir.Index():
                    array, index = self.element(argument, variables)
                    array[index] = value
        return result or 0

    def value(self, expr: ir.Expr, variables: Variables) -> Value:
        match expr:
            case ir.Unary(ir.UnaryOp.BARRIER, operand):
                return self.value(operand, variables)
            case ir.Call(name, arguments):
                return self.invoke(name, arguments, variables)
            case ir.Slice() | ir.View() | ir.Field() | ir.Length():
                raise self.error("this exercise takes no slices, structs or byte conversions")
        return super().value(expr, variables)


def _still_secret(block: ir.Block) -> ir.Block:
    """Without its declassifications: nothing in these functions may become public."""

    def inner(statement: ir.Statement) -> ir.Statement:
        match statement:
            case ir.If(position, condition, then, otherwise):
                return ir.If(position, condition, _still_secret(then), _still_secret(otherwise))
            case ir.For() | ir.While():
                return replace(statement, body=_still_secret(statement.body))
        return statement

    return tuple(inner(each) for each in block if not isinstance(each, ir.Declassify))


def _data(value: ir.Expr) -> Value:
    if isinstance(value, ir.Elements):
        return [_data(item) for item in value.items]
    assert isinstance(value, ir.Literal)
    return value.value


def _extracted(crates: Crates, name: str, path: Path) -> tuple[ir.Module, ir.Function]:
    signature = f"the function must stay `pub fn {name}(_: U32) -> U32`"
    if not isinstance(crates.crates["lesson"].names.get(name), Item):
        raise Foul(signature, path)
    module = extract(crates, "lesson", "", [f"lesson::{name}"])
    module = replace(
        module, functions=tuple(replace(f, body=_still_secret(f.body)) for f in module.functions)
    )
    secret = (ir.U32, ir.Secrecy.SECRET)
    for function in module.functions:
        taken = [(p.variable.type, p.secrecy) for p in function.parameters]
        given = (function.result, function.result_secrecy)
        if function.linkage is ir.Linkage.EXPORT and taken == [secret] and given == secret:
            return module, function
    raise Foul(signature, path)


def _check_results(module: ir.Module, function: ir.Function, wanted: Specification) -> None:
    constants = {constant.name: _data(constant.value) for constant in module.constants}
    functions: Mapping[str, ir.Function] = {each.name: each for each in module.functions}
    runner = _Runner(constants, functions, function.position)
    for x in wanted.inputs:
        try:
            result = runner.call(function.name, [x])
        except ir.Refusal as error:
            raise ir.Refusal(error.position, f"on {x} it stops: {error.reason}") from None
        if result != wanted.result(x):
            wrong = f"on {x} it gives {result}, and the specification {wanted.result(x)}"
            raise ir.Refusal(function.position, wrong)


def _finding(crates: Crates, name: str, path: Path) -> Finding:
    try:
        module, function = _extracted(crates, name, path)
        secrecy.check(module)
        wellformed.check(module)
        _check_results(module, function, SPECIFICATIONS[name])
    except ir.Refusal as error:
        return Finding(
            name, Mark.FAILS, (f"{Position(path, error.position.line)}: {error.reason}",)
        )
    except _TooLong:
        return Finding(name, Mark.OPEN, ("It runs too long to be tried on every input.",))
    return Finding(name, Mark.HOLDS)


def _crates(path: Path) -> Crates:
    read_text(path)  # so that an unreadable file is reported as any other is
    try:
        return Crates(path.parent, {"lesson": path})
    except ir.Refusal as error:
        raise TacitError(error.reason, Position(path, error.position.line)) from None


def check_functions(path: Path) -> list[Finding]:
    crates = _crates(path)
    return [_finding(crates, name, path) for name in SPECIFICATIONS]


def as_c(path: Path) -> str:
    """What the extractor makes of an answer that passed."""
    paths = [f"lesson::{name}" for name in SPECIFICATIONS]
    lines, depth = [], 0
    for line in print_module(extract(_crates(path), "lesson", "", paths)).splitlines():
        if not line.startswith("//"):  # a student has no clang-format
            depth -= line.startswith("}")
            lines.append("    " * depth + " ".join(line.split()))
            depth += line.endswith("{")
    return "\n".join(lines).strip()
