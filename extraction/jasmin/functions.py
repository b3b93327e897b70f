"""Jasmin's functions in the IR.

Jasmin passes arrays by value and returns those that it changed. Here a parameter that is returned
becomes `INOUT`, a local array that is returned becomes `OUT`, and a number is the result.
An address and a length that are marked `input` or `output` become one span.
"""

from collections.abc import Iterator
from dataclasses import replace

from extraction import ir
from extraction.jasmin.contracts import read_contract
from extraction.jasmin.expressions import Expressions
from extraction.jasmin.scope import SPAN, Signature
from extraction.jasmin.source import Node
from extraction.jasmin.statements import Statements, annotations
from extraction.walk import statements

_LINKAGE = {None: ir.Linkage.NEVER_INLINE, "inline": ir.Linkage.INLINE, "export": ir.Linkage.EXPORT}
_SPAN_MODES = {"input": ir.Mode.IN, "output": ir.Mode.INOUT}


def lower_function(e: Expressions, node: Node, name: str, comment: str) -> Signature:
    notes, linkage, _, groups, kinds, body = node.children
    *nodes, give = body.children
    position = e.source.position(node)
    lowering = Statements(e, body)
    modes = dict(each for group in groups.children for each in _declare(lowering, group))
    inputs = list(modes)
    block = lowering.sequence(nodes)

    outputs = [lowering.local(give, result) for result in give.children] if give else []
    if [output.type for output in outputs] != [e.type(kind.children[1]) for kind in kinds.children]:
        raise e.refusal(give or node, "the results are not of the declared types")
    numbers = [output for output in outputs if not isinstance(output.type, ir.Array)]
    if len(numbers) > 1 or len(set(outputs)) < len(outputs):
        raise e.refusal(give, "a function may return distinct arrays, and one number")
    if give:
        block += tuple(lowering.notes(give))
        block += tuple(ir.Return(e.source.position(give), number) for number in numbers)

    # The C is wiped by its caller, so `stackzero` concerns jasminc alone.
    known = ("ct", "sct", "stackzero") if linkage == "export" else ()
    contract = annotations(e, notes, known)
    secrecy = _secrecy(position, contract, inputs, outputs) if known else {}

    parameters: dict[ir.Var, ir.Parameter] = {}
    for output in outputs:
        if output not in inputs and output not in numbers:
            if linkage == "export":
                raise e.refusal(give, "an export returns no array but its parameters")
            parameters[output] = ir.Parameter(output, ir.Mode.OUT)
            block = _without_declaration(block, output)
    for variable in inputs:
        parameter = ir.Parameter(
            variable, modes[variable], secrecy.get(variable, ir.Secrecy.SECRET)
        )
        if isinstance(variable.type, ir.Array):
            if variable in outputs:
                parameter = replace(parameter, mode=ir.Mode.INOUT)
        elif any(isinstance(s, ir.Assign) and s.target == variable for s in statements(block)):
            parameter = replace(parameter, variable=ir.Var(f"{variable.name}_in", variable.type))
            block = (ir.Let(position, variable, parameter.variable), *block)
        parameters[variable] = parameter

    result = numbers[0].type if numbers else None
    assert isinstance(result, ir.Scalar | None)
    function = ir.Function(
        position,
        name,
        tuple(parameters.values()),
        result,
        block,
        _LINKAGE[linkage],
        secrecy.get(None, ir.Secrecy.PUBLIC),
        comment,
    )
    results = tuple(None if output in numbers else parameters[output] for output in outputs)
    return Signature(function, tuple(parameters[variable] for variable in inputs), results)


def _declare(lowering: Statements, group: Node) -> Iterator[tuple[ir.Var, ir.Mode]]:
    """The parameters that share a type, with their modes unless they are returned."""
    e = lowering.e
    notes, kind, *names = group.children
    storage, type_ = kind.children[0].children, e.type(kind.children[1])
    if marks := list(annotations(e, notes, tuple(_SPAN_MODES))):
        if len(marks) > 1:
            raise e.refusal(group, "a span is either `input` or `output`")
        span = ir.Var(str(names[0]), SPAN)
        lowering.declare_span(group, kind, names, span)
        yield span, _SPAN_MODES[marks[0]]
        return
    for name in names:
        variable = ir.Var(str(name), type_)
        lowering.declare(group, name, variable)
        if storage == ["reg", "ptr"]:
            lowering.pointers.add(variable)
        yield variable, ir.Mode.IN


def _without_declaration(block: ir.Block, variable: ir.Var) -> ir.Block:
    kept: list[ir.Statement] = []
    for statement in block:
        if not isinstance(statement, ir.Let) or statement.variable != variable:
            kept.append(statement)
        elif statement.value is not None:
            kept.append(ir.Assign(statement.position, variable, statement.value))
    return tuple(kept)


def _secrecy(
    position: ir.Position, contract: dict[str, str], inputs: list[ir.Var], outputs: list[ir.Var]
) -> dict[ir.Var | None, ir.Secrecy]:
    """The label of the number that is returned is under None. A span's contents are secret."""
    arguments = [v for v in inputs for _ in range(2 if v.type == SPAN else 1)]
    given, returned = read_contract(position, contract, (len(arguments), len(outputs)))
    labels: dict[ir.Var | None, ir.Secrecy] = {}
    for variable, level in zip(arguments, given, strict=True):
        if variable.type != SPAN:
            labels[variable] = level
        elif level is ir.Secrecy.SECRET:
            raise ir.Refusal(position, f"the address and length of `{variable.name}` are public")
    for output, level in zip(outputs, returned, strict=True):
        key = output if isinstance(output.type, ir.Array) else None
        if labels.setdefault(key, level) is not level:
            raise ir.Refusal(position, f"`{output.name}` must leave as secret as it came")
    return labels
