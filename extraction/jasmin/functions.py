"""Jasmin's functions in the IR.

Jasmin passes arrays by value and returns those that it changed. Here a parameter that is returned
becomes `INOUT`, a local array that is returned becomes `OUT`, and a number is the result.
"""

from dataclasses import replace

from extraction import ir
from extraction.jasmin.contracts import read_contract
from extraction.jasmin.expressions import Expressions
from extraction.jasmin.scope import Signature
from extraction.jasmin.source import Node
from extraction.jasmin.statements import Statements, annotations
from extraction.walk import statements

_LINKAGE = {None: ir.Linkage.NEVER_INLINE, "inline": ir.Linkage.INLINE, "export": ir.Linkage.EXPORT}


def lower_function(e: Expressions, node: Node, name: str, comment: str) -> Signature:
    notes, linkage, _, groups, kinds, body = node.children
    *nodes, give = body.children
    position = e.source.position(node)
    lowering = Statements(e, body)
    inputs = []
    for group in groups.children:
        kind, *names = group.children
        for parameter in names:
            inputs.append(ir.Var(str(parameter), e.type(kind.children[1])))
            lowering.declare(group, parameter, inputs[-1])
            if kind.children[0].children == ["reg", "ptr"]:
                lowering.pointers.add(inputs[-1])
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
        parameter = ir.Parameter(variable, secrecy=secrecy.get(variable, ir.Secrecy.SECRET))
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
    """The label of the number that is returned is under None."""
    given, returned = read_contract(position, contract, (len(inputs), len(outputs)))
    labels: dict[ir.Var | None, ir.Secrecy] = dict(zip(inputs, given, strict=True))
    for output, level in zip(outputs, returned, strict=True):
        key = output if isinstance(output.type, ir.Array) else None
        if labels.setdefault(key, level) is not level:
            raise ir.Refusal(position, f"`{output.name}` must leave as secret as it came")
    return labels
