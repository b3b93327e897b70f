"""Each model of Semantics/Instructions.v and of hacspec/vector gives what this processor gives."""

import itertools
import random
import re
from dataclasses import dataclass

import pytest

from extraction import ir
from extraction.hacspec.instructions import AVX512, FEATURES
from extraction.jasmin import instructions
from extraction.jasmin.targets import AVX2, SHANI
from extraction.printer import print_module
from tests.code.harness.build import ROOT, slow
from tests.verify.harness.native import Native, compare
from tests.verify.harness.rust import in_rust, modelled
from tests.verify.harness.semantics import Call

HERE = ir.Position("instructions", 1)
TESTED = {
    AVX2.features: [*instructions.AVX2.values(), instructions.LOWER_HALF],
    SHANI.features: [i for name, i in instructions.SHANI.items() if name not in instructions.AVX2],
    FEATURES: list(AVX512.values()),
}

# C compilers take no other immediate for these than 0 and 1.
ONE_BIT = ("VPEXTR_64", "VEXTRACTI128", "VINSERTI128")
SOME_BYTES = (0, 1, 4, 8, 15, 16, 17, 0x1B, 0x20, 0x31, 0x3F, 0x40, 0x4E, 0x83, 0xAA, 0xD8, 0xFF)
SHIFT_COUNTS = (0, 1, 7, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 2**31 - 1, -1)


def test_each_instruction_has_a_model_and_a_case():
    text = (ROOT / "proofs/Code/Semantics/Instructions.v").read_text(encoding="utf-8")
    models = re.findall(r"\w+", re.search(r"Inductive instruction :=([^.]*)", text)[1])
    defined = {instruction.name for instruction in AVX512.values()}
    for value in vars(instructions).values():
        group = value.values() if isinstance(value, dict) else [value]
        defined |= {item.name for item in group if isinstance(item, ir.Instruction)}
    assert set(models) == defined == {i.name for group in TESTED.values() for i in group}
    assert modelled() == set(AVX512)


def edges(bits):
    top = 2 ** (bits - 1)
    return [0, 1, top - 1, top, top + 1, 2 * top - 1]


def lanes(rng, bits, lane_bits):
    """Lanes at the edges of their own range, of a signed byte's, and of a shift count's."""
    chosen = [*edges(lane_bits), 31, 32, 63, 64, 127, 128, -128, -129, rng.getrandbits(lane_bits)]
    return sum(rng.choice(chosen) % 2**lane_bits << at for at in range(0, bits, lane_bits))


def operands(rng, types, rounds):
    """Tuples of them: all pairs of extreme lanes, and then mixed edges and random bits."""
    if types[1:] == [ir.I32]:
        return [(*a, n) for n in SHIFT_COUNTS for a in operands(rng, types[:1], rounds)[-5:]]
    repeated = [short * (2**512 // 0xFFFF) for short in (0, 0x7FFF, 0x8000, 0xFFFF)]
    extremes = [[value % 2**t.bits for value in repeated] for t in types]
    return list(itertools.product(*extremes)) + [
        tuple(
            lanes(rng, t.bits, min(size, t.bits)) if size else rng.getrandbits(t.bits)
            for t in types
        )
        for size in (8, 16, 32, 64, None) * rounds
    ]


def of_type(bits, type_):
    is_negative = isinstance(type_, ir.Int) and type_.signed and bits >= 2 ** (type_.bits - 1)
    return bits - 2**type_.bits if is_negative else bits


@dataclass(frozen=True)
class Trial:
    """An instruction on each case, with each tuple of immediates."""

    instruction: ir.Instruction
    types: list
    cases: list
    immediates: list

    @property
    def call(self):
        blank = [None] * len(self.cases) * len(self.immediates)
        return Call(f"apply_{self.instruction.name}", [blank, *zip(*self.cases, strict=True)])


def trial_of(instruction, rng, rounds, bytes_):
    types = [t for n, t in enumerate(instruction.operands) if n not in instruction.immediates]
    cases = [tuple(map(of_type, case, types)) for case in operands(rng, types, rounds)]
    if not instruction.immediates:
        return Trial(instruction, types, cases, [()])
    values = (0, 1) if instruction.name in ONE_BIT else bytes_
    edges_and_two_random = [cases[-2], cases[-1], cases[-6]]
    return Trial(instruction, types, edges_and_two_random, [(value,) for value in values])


def applying(trial):
    """`out[i][j]` is the instruction on the i-th of each operand, with the j-th immediate."""
    out = ir.Var("out", ir.Array(ir.Array(trial.instruction.result, len(trial.immediates)), None))
    columns = [ir.Var(f"operand{n}", ir.Array(t, None)) for n, t in enumerate(trial.types)]
    i = ir.Var("i", ir.SIZE)
    given = [ir.Index(column, i) for column in columns]
    body = tuple(
        ir.Assign(
            HERE,
            ir.Index(ir.Index(out, i), ir.Literal(j, ir.SIZE)),
            ir.Intrinsic(trial.instruction, (*given, *(ir.Literal(v, ir.U8) for v in last))),
        )
        for j, last in enumerate(trial.immediates)
    )
    loop = ir.For(HERE, i, ir.Literal(0, ir.SIZE), ir.Length(out), body)
    parameters = (ir.Parameter(out, ir.Mode.OUT), *map(ir.Parameter, columns))
    return ir.Function(HERE, trial.call.name, parameters, None, (loop,), ir.Linkage.EXPORT)


def on_the_processor(folder, features, trials, compiler):
    module = ir.Module("instructions", "", (), tuple(map(applying, trials)), features=features)
    return module, Native(folder, module, print_module(module), compiler)


quick_and_thorough = pytest.mark.parametrize(
    ("compiler", "rounds", "bytes_"),
    [("cc -O1", 2, SOME_BYTES), slow("clang -O1", 40, range(256))],
    ids=["quick", "thorough"],
)


@pytest.mark.parametrize("features", TESTED, ids=lambda features: features[0])
@quick_and_thorough
def test_the_models_give_what_the_processor_does(tmp_path, features, compiler, rounds, bytes_):
    rng = random.Random(compiler)
    trials = [trial_of(instruction, rng, rounds, bytes_) for instruction in TESTED[features]]
    module, native = on_the_processor(tmp_path, features, trials, compiler)
    endings = compare(tmp_path, module, native, [trial.call for trial in trials])
    assert all(None not in out for out, *_ in endings)


@quick_and_thorough
def test_the_rust_models_give_what_the_processor_does(tmp_path, compiler, rounds, bytes_):
    rng = random.Random(compiler)
    trials = {model: trial_of(i, rng, rounds, bytes_) for model, i in AVX512.items()}
    _, native = on_the_processor(tmp_path, FEATURES, trials.values(), compiler)
    for model, results in in_rust(tmp_path, trials).items():
        assert results == native.rows_after(trials[model].call)[0], model
