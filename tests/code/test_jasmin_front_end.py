"""The Jasmin front end: what it refuses, what it keeps, and that it means what jasminc means."""

import ctypes
import random
import shutil

import pytest

from extraction import ir
from extraction.jasmin import assembly_names
from extraction.jasmin.instructions import OPERATORS
from extraction.jasmin.targets import AVX2, SHANI
from tests.code.harness.jasmin import (
    MLKEM,
    SHA256,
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
    "reg u8[2] a; () = #unspill(in, a);": "only a `reg ptr` array",
    "() = #declassify(x, key);": "too many operands",
    "() = #forget(x);": "`#forget` is unknown",
    "x = #init_msf();": "expected `_ = #init_msf()`",
    "_ = #init_msf() if n == 0;": "`_` is unknown",
    "x = #protect(x, n);": "`x = #protect(x, msf)`",
    "reg u64 msf = #init_msf(); x = #protect(key, msf);": "`x = #protect(x, msf)`",
    "reg u64 msf = #init_msf(); x = #protect_32(x, msf);": "expected u32, found u64",
    "reg u64 msf = #init_msf(); x |= msf;": "only for `#protect`",
    "reg u64 msf = #init_msf(); msf = 1;": "only for `#protect`",
    "reg u64 msf = #init_msf(); key = #protect(key, msf); out[key] = 0;": "depends on a secret",
    "reg u128 h = (128u)v; h = #SHA256MSG1(h, h);": "`SHA256MSG1` is unknown for avx2",
    "fill(out[0 : 4], TABLE);": "has 1 results",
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
    '#[sct = "msf -> ()"] export fn flagged(reg u64 a) { }': "an export needs",
    '#[ct = "transient -> ()"] export fn mixed(reg u64 a) { }': "an export needs",
    '#[ct = "public -> ()", sct = "secret -> ()"] export fn both(reg u64 a) { }': "needs one",
    '#[sct = "{ptr: secret, val: secret} -> ()"] export fn f(reg ptr u8[1] a) { }': "needs one",
    '#[sct = "{ptr: public, val: secret} -> ()"] export fn f(reg ptr u64[1] a) { '
    "while (a[0] > 0) { } }": "a loop bound depends on a secret",
    'u8[3] WORD = "four";': "fills its array of u8 exactly",
    'u16[4] WORD = "four";': "fills its array of u8 exactly",
    'u8[3] WORD = "süß";': "printable ASCII",
    r'u8[2] WORD = "\n";': "does not know",
    "fn f(#[input] reg u64 p) { }": "an address and a length",
    "fn f(#[input] reg u32 p n) { }": "an address and a length",
    "fn f(#[input] stack u64 p n) { }": "an address and a length",
    "fn f(#[input, output] reg u64 p n) { }": "either `input` or `output`",
    "fn f(#[secret] reg u64 p n) { }": "the annotation `secret`",
    "fn f(#[input] reg u64 p n) -> reg u64 { return p; }": "only for accesses and calls",
    '#[ct = "public * secret -> ()"] export fn f(#[input] reg u64 p n) { }': "of `p` are public",
    '#[ct = "public -> ()"] export fn f(#[input] reg u64 p n) { }': "an export needs",
    "exec main()": "does not know",
}

# For the SHA extensions, with spans. A statement goes on line 6.
SPAN_PROGRAM = """\
fn copy(#[output] reg u64 a a_len, #[input] reg u64 b b_len) {{ [:u8 a] = [:u8 b]; }}
fn plain(reg u64 a b) {{ }}
#[sct = "transient * transient * transient * transient * secret -> ()"]
export fn main(#[output] reg u64 out out_len, #[input] reg u64 in in_len, reg u64 key) {{
  reg u64 x = 0;
  {statement}
}}
"""

SPAN_STATEMENTS = {
    "x = in;": "the address `in` is only for accesses and calls",
    "in += 1;": "the address `in` is only for accesses and calls",
    "x = [:u64 in + out];": "the address `out` is only for accesses and calls",
    "plain(in, in_len);": "the address `in` is only for accesses and calls",
    "() = #declassify(in);": "the address `in` is only for accesses and calls",
    "in_len -= 1;": "the length `in_len` may only be read",
    "x = [:u64 x];": "`x` is not the address of a span",
    "x = [:u64 in_len + 1];": "`in_len` is not the address of a span",
    "x = [:u64 in + -1];": "out of bounds",
    "x = [:u64 in + x & 7];": "does not know",
    "x = [:u64 in + (32u)x];": "an index must be an int or a u64",
    "x = [:u64 in + key];": "an index depends on a secret",
    "if ([:u8 in] == 0) { x = 1; }": "a branch depends on a secret",
    "[:u8 in] = 0;": "`in` may not be written",
    "copy(in, in_len, out, out_len);": "`in` may not be written",
    "copy(out, out_len, out, out_len);": "may overlap",
    "copy(out, in_len, in, in_len);": "its address, then its own length",
    "copy(out, out_len, in, 1);": "its address, then its own length",
    "copy(out, out_len, in + 1, in_len);": "its address, then its own length",
    "copy(out, in);": "takes 4 arguments",
    "#[input] reg u64 p n;": "must be initialised with another",
    "#[input] reg u64 p = in, n = x;": "its address, then its own length",
    "#[input] reg u64 p = out, n = out_len; copy(out, out_len, p, n);": "may overlap",
    "reg u256 v;": "the type `u256` is unknown",
    "?{}, x = #POPCNT_64(x);": "`POPCNT_64` is unknown for shani",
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


@pytest.mark.parametrize(("statement", "reason"), SPAN_STATEMENTS.items())
def test_refusals_with_spans(tmp_path, statement, reason):
    path = tmp_path / SHA256.name
    path.write_text(SPAN_PROGRAM.format(statement=statement))
    with pytest.raises(ir.Refusal) as refusal:
        extract(path)
    assert reason in refusal.value.reason
    assert refusal.value.position == ir.Position(SHA256.name, 6)


def test_defences_against_speculation_leave_no_trace(tmp_path):
    defences = """_ = #init_msf(); reg u64 msf = #init_msf(); () = #spill(out, in);
        x = #protect(x, msf); v = #protect_256(v, msf); () = #unspill(out); msf = #init_msf();"""
    assert extract(program(tmp_path, f"{defences} x = n;")) == extract(program(tmp_path, "x = n;"))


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


# Adds the text to the start of the output, ends that with the string, and returns the room left.
SPANS = """
u8[4] WORD = "a; }";
fn add(#[output] reg u64 out out_len, #[input] reg u64 text text_len) -> reg u64 {
  reg u64 i = 0, room = out_len;
  while (i < text_len) {
    reg u8 byte = [:u8 text + i];
    [:u8 out + i] += byte;
    i += 1;
  }
  reg u32 word = WORD[:u32 0];
  [:u32 out + text_len + 1] = word;
  room -= i;
  return room;
}
namespace outer { namespace inner {
  #[sct = "transient * transient *
           transient * transient -> public"]
  export fn append(#[output] reg u64 out out_len, #[input] reg u64 text text_len) -> reg u64 {
    _ = #init_msf();
    #[input] reg u64 again = text, again_len = text_len;
    reg u64 room = add(out, out_len, again, again_len);
    return room;
  }
} }
"""


@pytest.mark.parametrize("build", [through_c, through_jasminc])
def test_spans_strings_and_namespaces_mean_the_same_to_jasminc(tmp_path, build):
    path = tmp_path / "jasmin" / SHA256.name
    path.parent.mkdir()
    path.write_text(SPANS)
    assert assembly_names(tmp_path) == {"shani_outer_inner_append": "outer__inner__append"}
    append = ctypes.CDLL(str(build(path, tmp_path))).outer__inner__append
    output = ctypes.create_string_buffer(b"abcdefghij", 10)
    assert append(output, ctypes.c_size_t(10), bytes([1, 2, 3]), ctypes.c_size_t(3)) == 7
    assert output.raw == b"bdfda; }ij"


def agree(folder, bodies, rng, name="both.jazz"):
    """Each body, which maps 64 bytes to 64, does the same through C and through jasminc."""
    path = folder / name
    path.write_text("".join(transformer(f"f{i}", 64, body) for i, body in enumerate(bodies)))
    theirs, ours = through_jasminc(path, folder), through_c(path, folder)
    edges = [0, 0, 1, 0x7F, 0x80, 0xFF, 0xFF]
    inputs = [rng.randbytes(64) for _ in range(20)]
    inputs += [bytes(rng.choices(edges, k=64)) for _ in range(20)] + [rng.randbytes(32) * 2]
    for i, body in enumerate(bodies):
        results = [transform(theirs, f"f{i}", data) for data in inputs]
        assert [transform(ours, f"f{i}", data) for data in inputs] == results, body


# Instructions whose immediate chooses one of two parts, and those whose operands are all registers.
_CHOOSE_A_HALF = ("VINSERTI128", "VEXTRACTI128", "VPEXTR_64")
_ON_REGISTERS = ("MOVEMASK", "MOVV", "BSWAP", "SHA256")


def _instruction_body(instruction, rng):
    lines, operands = [], []
    for i, type_ in enumerate(instruction.operands):
        if i in instruction.immediates:
            limit = 32 if instruction.name == "VPALIGNR_128" else 256
            operands.append(str(rng.randrange(2 if instruction.name in _CHOOSE_A_HALF else limit)))
            continue
        if type_ == ir.I32:
            operands.append(str(rng.choice((1, 7, 15, 16, 31, 63, 64))))
            continue
        operand = f"input.[:u{type_.bits} {(0, 32, 16)[i]}]"
        if i < len(instruction.operands) - 1 or instruction.name.startswith(_ON_REGISTERS):
            lines.append(f"reg u{type_.bits} a{i} = {operand};")
            operand = f"a{i}"
        operands.append(operand)
    flags = "?{}, " if instruction.name.startswith("POPCNT") else ""
    result = f"u{instruction.result.bits}"
    lines.append(f"reg {result} r; {flags}r = #{instruction.name}({', '.join(operands)});")
    return "\n".join([*lines, f"output[:{result} 0] = r;"])


def _operator_body(value, vector):
    word = f"u{vector.bits}"
    load = f"reg {word} a = input[:{word} 0], b = input[:{word} 1];"
    return f"{load} a = {value}; output[:{word} 1] = a;"


@pytest.mark.parametrize(("target", "path"), [(AVX2, MLKEM), (SHANI, SHA256)], ids=["avx2", "sha"])
def test_every_instruction_and_vector_operator_agrees_with_jasminc(tmp_path, target, path):
    rng = random.Random(1)
    instructions = target.instructions.values()
    bodies = [_instruction_body(each, rng) for each in instructions for _ in range(3)]
    bodies += [_operator_body("!a & b", vector) for vector in target.vectors]
    for symbol, stem in OPERATORS.items():
        for instruction in instructions:
            name, _, suffix = instruction.name.partition("_")
            if name == stem:
                lanes = "" if suffix.isdigit() else suffix
                value = f"a {symbol}{lanes} {3 if symbol in ('<<', '>>') else 'b'}"
                bodies.append(_operator_body(value, instruction.result))
    agree(tmp_path, bodies, rng, path.name)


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
