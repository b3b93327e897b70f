"""The Jasmin front end: what it refuses, what it keeps, and that it means what jasminc means."""

import random
import shutil

import pytest

from extraction import ir
from extraction.jasmin.instructions import AVX2 as INSTRUCTIONS
from extraction.jasmin.instructions import OPERATORS
from tests.code.harness.jasmin import (
    MLKEM,
    SOURCES,
    extract,
    through_c,
    through_jasminc,
    transform,
    transformer,
)

# A statement goes on line 9, and a definition on line 5.
PROGRAM = """\
u8[4] TABLE = {{ 1, 2, 3, 4 }};
param int WIDE = 64;
fn fill(reg ptr u8[4] to_fill with) -> reg ptr u8[4] {{ to_fill[0] = with[0]; return to_fill; }}
fn count(reg ptr u8[4] a) -> reg u64, reg ptr u8[4] {{ reg u64 n = 1; return n, a; }}
{definition}
#[ct = "secret * public * secret * public -> secret"]
export fn main(reg ptr u8[64] out in, reg u64 key n) -> reg ptr u8[64] {{
  reg u64 x = 0; reg u256 v = in[:u256 0]; inline int i;
  {statement}
  return out;
}}
"""

STATEMENTS = {
    "if (key == 0) { x = 1; }": "a branch depends on a secret",
    "x = n if key < 3;": "a branch depends on a secret",
    "if (out[0] > 1) { x = 1; }": "a branch depends on a secret",
    "x = key; x += n; out[0] = in[x];": "an index depends on a secret",
    "out.[:u256 key] = v;": "an index depends on a secret",
    "out[key : 4] = fill(out[key : 4], TABLE);": "an index depends on a secret",
    "while (x < key) { x += 1; }": "a loop bound depends on a secret",
    "for i = 0 to (uint)out[0] { x += 1; }": "a loop bound depends on a secret",
    "while (x < 8) { x = key; }": "a loop bound depends on a secret",
    "x = key / 3329;": "a division depends on a secret",
    "x = n % key;": "a division depends on a secret",
    "x = n / 3;": "only by a constant power of two",
    "x = n << key;": "expected i32, found u64",
    "x = n << WIDE;": "a shift by the width",
    "x = [n];": "does not know",
    "x = n == 0 ? key : n;": "does not know",
    "x = n + fill(out, in);": "does not know",
    "while { x += 1; } (x < 3)": "does not know",
    "for i = 3 downto 0 { x += 1; }": "does not know",
    "() = #spill(x);": "only a `reg ptr` array",
    "/* a /* nested */ comment */": "does not know",
    "x = n >>s 1;": "no `>>s` on u64",
    "v = v >>16s16 1;": "`VPSRL_16s16` is unknown",
    "v = v + v;": "`VPADD_256` is unknown",
    "v = !v;": "no `!` on u256",
    "x = #RDTSC();": "`RDTSC` is unknown",
    "v = #VPERMQ(v);": "takes 2 operands",
    "for i = 0 to 2 { v = #VPERMQ(v, i); }": "needs a constant operand",
    "for i = 0 to 2 { x = i % 5; }": "needs numbers and `param`s",
    "x = 1 / 0;": "by zero",
    "x = 1 << 1000000000000;": "a shift count must be from 0 to 256",
    "for i = 0 to 1 << 40 { x += 1; }": "is no i32",
    "out[0] = x;": "expected u8, found u64",
    "out[WIDE] = 0;": "out of bounds",
    "v = in.[:u256 33];": "out of bounds",
    "in[0] = 0;": "`in` may not be written",
    "TABLE[0] = 0;": "`TABLE` may not be written",
    "x = missing;": "`missing` is unknown",
    "for i = 0 to 2 { x += 1; } x = i;": "`i` is not declared",
    "reg u64 x;": "declared twice",
    "reg ptr u8[64] alias = out;": "must be initialised with a table",
    "while (x < 2) { reg u64 kept; x += 1; }": "declared in a loop needs a value",
    "out[0 : 4] = fill(out[4 : 4], TABLE);": "returned to the place that it came from",
    "out[0 : 4] = fill(out[0 : 4], out[2 : 4]);": "may overlap",
    "x, out[x : 4] = count(out[x : 4]);": "the place of one result depends on another",
    "out[0 : 4] = fill(out[0 : 4]);": "takes 2 arguments",
    "out = main(out, in, key, n);": "`main` is unknown",
    "#[fast] for i = 0 to 2 { x += 1; }": "the annotation `fast`",
}

DEFINITIONS = {
    'require "absent.jinc"': "no file `absent.jinc`",
    "param int WIDE = 1;": "`WIDE`",
    "param u64 WORD = 1;": "must be an int",
    "u8[2] SHORT = { 1, WIDE }; bool[1] FLAGS = { 1 };": "the type `bool` is unknown",
    "namespace a { } namespace a { }": "opened again",
    "fn two() -> reg u64, reg u64 { reg u64 a = 0, b = 0; return a, b; }": "one number",
    "fn other() -> reg u64 { reg u32 a = 0; return a; }": "not of the declared types",
    "export fn bare(reg u64 a) { }": "an export needs",
    '#[ct = "l -> ()"] export fn vague(reg u64 a) { }': "an export needs",
    '#[ct = "secret -> public"] export fn tell(reg u64 a) -> reg u64 { return a; }': (
        "the public result of `tell` depends on a secret"
    ),
    "exec main()": "does not know",
}


def program(folder, statement="", definition=""):
    path = folder / "case.jazz"
    path.write_text(PROGRAM.format(statement=statement, definition=definition))
    return path


@pytest.mark.parametrize(
    ("part", "text", "line", "reason"),
    [("statement", text, 9, reason) for text, reason in STATEMENTS.items()]
    + [("definition", text, 5, reason) for text, reason in DEFINITIONS.items()],
)
def test_refusals(tmp_path, part, text, line, reason):
    with pytest.raises(ir.Refusal) as refusal:
        extract(program(tmp_path, **{part: text}))
    assert reason in refusal.value.reason
    assert refusal.value.position == ir.Position("case.jazz", line)


@pytest.mark.parametrize(
    "statement",
    [
        "if (n == 0) { x = key; } out[:u64 n] = x;",
        "x = key; () = #declassify(x); if (x == 0) { out[0] = 1; }",
        "x = key; x = n / 8; out[x] = 1;",
    ],
)
def test_public_branches_and_indices_are_accepted(tmp_path, statement):
    assert "avx2_main" in extract(program(tmp_path, statement))


def test_the_c_keeps_names_loops_and_comments_and_drops_what_is_unused(tmp_path):
    statement = "// Fills it.\n for i = 0 to WIDE { out[i] = 7; /* Lucky. */ }"
    code = extract(program(tmp_path, statement))
    for kept in ("// Fills it.", "// Lucky.", "i < AVX2_WIDE", "out[i] = 7;"):
        assert kept in code
    assert "TABLE" not in code
    assert "avx2_fill" not in code


def test_a_file_as_editors_save_it_gives_the_same_c(tmp_path):
    copy = shutil.copytree(SOURCES, tmp_path / "jasmin")
    for path in copy.rglob("*.j*"):
        text = path.read_text().replace("\n  ", "\n\t").replace("\n", "\r\n")
        path.write_bytes(f"{text}// Größe, 大小".encode("utf-8-sig"))
    assert extract(copy / MLKEM.name) == extract(MLKEM)


def agree(folder, bodies, rng):
    """Each body, which maps 64 bytes to 64, does the same through C and through jasminc."""
    path = folder / "both.jazz"
    path.write_text("".join(transformer(f"f{i}", 64, body) for i, body in enumerate(bodies)))
    theirs, ours = through_jasminc(path, folder), through_c(path, folder)
    edges = [0, 0, 1, 0x7F, 0x80, 0xFF, 0xFF]
    inputs = [rng.randbytes(64) for _ in range(20)]
    inputs += [bytes(rng.choices(edges, k=64)) for _ in range(20)] + [rng.randbytes(32) * 2]
    for i, body in enumerate(bodies):
        results = [transform(theirs, f"f{i}", data) for data in inputs]
        assert [transform(ours, f"f{i}", data) for data in inputs] == results, body


def _instruction_body(instruction, rng):
    lines, operands = [], []
    for i, type_ in enumerate(instruction.operands):
        if i in instruction.immediates:
            operands.append(str(rng.randrange(256 if instruction.operands[0] == ir.V256 else 2)))
        elif type_ == ir.I32:
            operands.append(str(rng.choice((1, 7, 15, 16, 31, 63, 64))))
        elif i == len(instruction.operands) - 1:
            operands.append(f"input.[:u{type_.bits} {32 * i}]")
        else:
            lines.append(f"reg u{type_.bits} a{i} = input.[:u{type_.bits} {32 * i}];")
            operands.append(f"a{i}")
    if instruction.name in ("VINSERTI128", "VEXTRACTI128"):
        operands[-1] = str(rng.randrange(2))
    if instruction.name in ("MOVEMASK_32u8", "MOVV_64"):
        lines.append(f"reg u{instruction.operands[0].bits} a = {operands.pop()};")
        operands.append("a")
    flags = "?{}, " if instruction.name.startswith("POPCNT") else ""
    result = f"u{instruction.result.bits}"
    lines.append(f"reg {result} r; {flags}r = #{instruction.name}({', '.join(operands)});")
    return "\n".join([*lines, f"output[:{result} 0] = r;"])


def test_every_instruction_and_vector_operator_agrees_with_jasminc(tmp_path):
    rng = random.Random(1)
    bodies = [_instruction_body(each, rng) for each in INSTRUCTIONS.values() for _ in range(3)]
    values = ["!a & b"]
    for symbol, stem in OPERATORS.items():
        for name in INSTRUCTIONS:
            if name.startswith(f"{stem}_"):
                lanes = name.removeprefix(f"{stem}_").replace("256", "")
                values.append(f"a {symbol}{lanes} {3 if symbol in ('<<', '>>') else 'b'}")
    load = "reg u256 a = input[:u256 0], b = input[:u256 1];"
    bodies += [f"{load} a = {value}; output[:u256 1] = a;" for value in values]
    agree(tmp_path, bodies, rng)


def _constant(rng):
    """Without parentheses, so that precedence decides. Each division and shift is of a number."""
    terms = [f"{rng.randrange(999)} {rng.choice('*/%')} {rng.randrange(1, 99)}" for _ in range(3)]
    chain = f"{terms[0]} {rng.choice('+-')} {terms[1]} {rng.choice('+-')} {terms[2]}"
    return f"{chain} {rng.choice(('<<', '>>'))} {rng.randrange(40)} + {rng.randrange(9)}"


def _scalar_body(rng):
    bits = rng.choice((8, 16, 32, 64))
    word = f"u{bits}"
    lines = [f"reg {word} a = input[:{word} 0], b = input[:{word} 1], c = 0;"]
    for i in range(8):
        a, b = rng.sample("abc", 2)
        test = f"{a} {rng.choice(('<', '<=', '>', '>=', '<s', '>=s', '==', '!='))} {b}"
        # jasminc folds an expression of constants into one operand.
        x, y, z = (f"({bits}u){rng.getrandbits(bits)}" for _ in range(3))
        mixed = f"{x} {rng.choice('|^&+-*')} {y} {rng.choice('|^&+-*')} {z}"
        choices = [
            f"{a} {rng.choice('+-&|^')}= {b};",
            f"{a} {rng.choice(('<<', '>>', '<<r', '>>r'))}= {rng.randrange(1, bits)};",
            f"{a} = !{a};",
            f"{a} = {_constant(rng)};",
            f"{a} = {mixed};",
            f"if ({x} {rng.choice('|^&')} {y} < {z}) {{ {a} += 1; }}",
            f"if ({test}) {{ {a} += 1; }} else {{ {b} ^= {a}; }}",
            f"{a} = input.[:{word} {rng.randrange(56)}];",
        ]
        if bits >= 32:
            choices += [f"{a} *= {b};", f"{a} = {b} if {test};", f"{a} = ({bits}u)(8u){b};"]
        lines += [rng.choice(choices), f"output[:{word} {i}] = {a};"]
    return "\n".join(lines)


def test_random_scalar_programs_agree_with_jasminc(tmp_path):
    rng = random.Random(2)
    agree(tmp_path, [_scalar_body(rng) for _ in range(150)], rng)
