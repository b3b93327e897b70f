"""Each model of Semantics/Instructions.v gives what this processor gives."""

import itertools
import random
import re

import pytest

from extraction import ir
from extraction.jasmin import instructions
from extraction.jasmin.targets import AVX2, SHANI
from extraction.printer import print_module
from tests.code.harness.build import ROOT, slow
from tests.code.harness.jasmin import need_target
from tests.verify.harness.native import Native, compare
from tests.verify.harness.semantics import Call

HERE = ir.Position("instructions", 1)
TESTED = {
    AVX2.name: [*instructions.AVX2.values(), instructions.LOWER_HALF],
    SHANI.name: [i for name, i in instructions.SHANI.items() if name not in instructions.AVX2],
}

# C compilers take no other immediate for these than 0 and 1.
ONE_BIT = ("VPEXTR_64", "VEXTRACTI128", "VINSERTI128")
SOME_BYTES = (0, 1, 4, 8, 15, 16, 17, 0x1B, 0x20, 0x31, 0x4E, 0x83, 0xAA, 0xD8, 0xFF)
SHIFT_COUNTS = (0, 1, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 2**31 - 1, -1)


def test_each_instruction_has_a_model_and_a_case():
    text = (ROOT / "proofs/Code/Semantics/Instructions.v").read_text(encoding="utf-8")
    models = re.findall(r"\w+", re.search(r"Inductive instruction :=([^.]*)", text)[1])
    defined = set()
    for value in vars(instructions).values():
        group = value.values() if isinstance(value, dict) else [value]
        defined |= {item.name for item in group if isinstance(item, ir.Instruction)}
    assert set(models) == defined == {i.name for group in TESTED.values() for i in group}


def edges(bits):
    top = 2 ** (bits - 1)
    return [0, 1, top - 1, top, top + 1, 2 * top - 1]


def lanes(rng, bits, lane_bits):
    """Lanes at the edges of their own range, of a signed byte's, and of a shift count's."""
    chosen = [*edges(lane_bits), 63, 64, 127, 128, -128, -129, rng.getrandbits(lane_bits)]
    return sum(rng.choice(chosen) % 2**lane_bits << at for at in range(0, bits, lane_bits))


def operands(rng, types, rounds):
    """Tuples of them: all pairs of extreme lanes, and then mixed edges and random bits."""
    if types[1:] == [ir.I32]:
        return [(*a, n) for n in SHIFT_COUNTS for a in operands(rng, types[:1], rounds)[-5:]]
    extremes = [
        [short * (2**t.bits // 0xFFFF) for short in (0, 0x7FFF, 0x8000, 0xFFFF)] for t in types
    ]
    return list(itertools.product(*extremes)) + [
        tuple(
            lanes(rng, t.bits, min(size, t.bits)) if size else rng.getrandbits(t.bits)
            for t in types
        )
        for size in (8, 16, 32, 64, None) * rounds
    ]


def applying(name, instruction, types, immediates):
    """`out[i][j]` is the instruction on the i-th of each operand, with the j-th immediate."""
    out = ir.Var("out", ir.Array(ir.Array(instruction.result, len(immediates)), None))
    columns = [ir.Var(f"operand{n}", ir.Array(t, None)) for n, t in enumerate(types)]
    i = ir.Var("i", ir.SIZE)
    body = tuple(
        ir.Assign(
            HERE,
            ir.Index(ir.Index(out, i), ir.Literal(j, ir.SIZE)),
            ir.Intrinsic(instruction, (*(ir.Index(c, i) for c in columns), *last)),
        )
        for j, last in enumerate(immediates)
    )
    loop = ir.For(HERE, i, ir.Literal(0, ir.SIZE), ir.Length(out), body)
    parameters = (ir.Parameter(out, ir.Mode.OUT), *map(ir.Parameter, columns))
    return ir.Function(HERE, name, parameters, None, (loop,), ir.Linkage.EXPORT)


@pytest.mark.parametrize("target", [AVX2, SHANI], ids=lambda target: target.name)
@pytest.mark.parametrize(
    ("compiler", "rounds", "bytes_"),
    [("cc -O1", 2, SOME_BYTES), slow("clang -O1", 40, range(256))],
    ids=["quick", "thorough"],
)
def test_the_models_give_what_the_processor_does(tmp_path, target, compiler, rounds, bytes_):
    need_target(target)
    rng, functions, calls = random.Random(compiler), [], []
    for instruction in TESTED[target.name]:
        types = [t for n, t in enumerate(instruction.operands) if n not in instruction.immediates]
        cases, immediates = operands(rng, types, rounds), [()]
        if instruction.immediates:
            values = (0, 1) if instruction.name in ONE_BIT else bytes_
            cases, immediates = cases[-1::-5][:2], [(ir.Literal(v, ir.U8),) for v in values]
        name = f"apply_{instruction.name}"
        functions.append(applying(name, instruction, types, immediates))
        blank = [None] * len(cases) * len(immediates)
        calls.append(Call(name, [blank, *zip(*cases, strict=True)]))
    module = ir.Module("instructions", "", (), tuple(functions), features=target.features)
    endings = compare(
        tmp_path, module, Native(tmp_path, module, print_module(module), compiler), calls
    )
    assert all(None not in out for out, *_ in endings)
