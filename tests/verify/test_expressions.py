"""Random integer expressions mean the same in Coq, in the evaluator and in C, errors included."""

import random

import pytest

from extraction import ir
from extraction.evaluate import Evaluator
from extraction.pipeline import to_c
from extraction.walk import subexpressions
from tests.code.harness.build import slow
from tests.code.test_extraction import HERE, INTEGERS, random_expression, random_number, variable
from tests.verify.harness.native import Native
from tests.verify.harness.semantics import FAULT, Call, in_coq

PARAMETERS = tuple(ir.Parameter(variable(type_)) for type_ in INTEGERS)


def random_functions(rng, count):
    functions = []
    while len(functions) < count:
        type_ = rng.choice(INTEGERS)
        body = (ir.Return(HERE, random_expression(rng, type_, 3)),)
        name = f"f{len(functions)}"
        function = ir.Function(HERE, name, PARAMETERS, type_, body, ir.Linkage.EXPORT)
        try:
            to_c(ir.Module("random", "", (), (function,)))
        except ir.Refusal:
            continue
        functions.append(function)
    return tuple(functions)


def evaluated(function, arguments):
    try:
        result = Evaluator({}, {function.name: function}, HERE).call(function.name, arguments)
    except ir.Refusal:
        return FAULT
    return [[number] for number in (result, *arguments)]


@pytest.mark.parametrize(("seed", "count"), [(0, 200), slow(1, 600), slow(2, 600)])
def test_coq_agrees_with_the_evaluator_and_the_c(tmp_path, seed, count):
    rng = random.Random(seed)
    module = ir.Module("random", "", (), random_functions(rng, count))
    parts = (part for f in module.functions for part in subexpressions(f.body[0].value))
    operators = {part.op for part in parts if isinstance(part, ir.Binary)}
    assert operators == set(ir.Op) - {ir.Op.BOTH, ir.Op.EITHER}

    cases = [(f, [random_number(rng, t) for t in INTEGERS]) for f in module.functions * 2]
    calls = [Call(f.name, [[None], *([number] for number in given)]) for f, given in cases]
    endings = in_coq(tmp_path, module, calls)
    assert 0 < endings.count(FAULT) < len(endings) / 2
    native = Native(tmp_path, module, to_c(module))
    for (function, given), call, ending in zip(cases, calls, endings, strict=True):
        assert ending == evaluated(function, given), (function.body, given)
        if ending != FAULT:
            native.check(call, ending)
