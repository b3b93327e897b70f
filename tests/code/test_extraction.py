"""The committed C is current, and the extractor keeps the source's meaning and its looks."""

import random
import re
import shutil
import subprocess
import sys

import pytest

from extraction import ir, wellformed
from extraction.evaluate import Evaluator
from extraction.hacspec import extract, read_crates
from extraction.pipeline import OUTPUT, ROOT, generate, modules, stale_files, to_c, tokens
from extraction.printer.module import BANNER
from extraction.printer.names import scalar_type
from extraction.walk import statements
from tests.code.harness.build import COMPILERS, cargo, compiled, need, run
from tests.code.harness.snippets import snippet_to_c


def read_tokens(path):
    return tokens(path.read_text(encoding="utf-8"))


def generated_in(folder):
    return [path for path in folder.iterdir() if path.read_text("utf-8").startswith(BANNER)]


def test_the_committed_c_is_current():
    shipped = modules()
    assert {path.name for path in generated_in(OUTPUT)} == set(generate(shipped))
    assert not stale_files(shipped), "run `make extract`"


def test_the_command_writes_everything_or_names_its_refusal(tmp_path):
    need("clang-format")
    for folder in ("extraction", "hacspec", "jasmin"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    output, source = tmp_path / "extraction" / "c", tmp_path / "hacspec/impl/src/mlkem.rs"
    for path in generated_in(output):
        path.unlink()

    def extract_there():
        command = [sys.executable, "-m", "extraction"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    text, line = source.read_text(encoding="utf-8"), "reject |= differ(&c[start..stop], again);"
    source.write_text(text.replace(line, line + "if reject == 0 {}"), encoding="utf-8")
    refused, number = extract_there(), text[: text.index(line)].count("\n") + 1
    assert refused.returncode == 1
    assert refused.stderr.startswith(f"hacspec/impl/src/mlkem.rs:{number}: error: a branch depends")
    assert not generated_in(output)

    source.write_text(text, encoding="utf-8")
    assert extract_there().returncode == 0
    for path in generated_in(OUTPUT):
        assert read_tokens(output / path.name) == read_tokens(path)


def test_only_layout_is_ignored():
    assert tokens("a = b ;\n// c \n") == tokens("a=b;// c")
    assert tokens("// c\na = b;") != tokens("// c a = b;")
    assert tokens("a = 1;") != tokens("a = 2;")


def test_the_manual_lists_every_declassification():
    found = {
        (
            re.sub(r"_[234]$", "", module.prefix + function.name),
            statement.variable.name,
        )
        for module in modules()
        for function in module.functions
        for statement in statements(function.body)
        if isinstance(statement, ir.Declassify)
    }
    section = (ROOT / "docs" / "extraction.md").read_text().partition("## Declassifications")[2]
    assert found == set(re.findall(r"(?m)^\| `(\w+)` \| `(\w+)` \|", section))


@pytest.mark.parametrize("k", [2, 3, 4])
def test_the_specification_is_in_the_subset(k):
    names = [f"tacit_spec::{name}" for name in ("mlkem::kem", "mlkem::internal", "kyber")]
    module = extract(read_crates(ROOT), "spec", "", names, [k])
    wellformed.check(module)
    # It divides by q, so it can never become C by mistake.
    with pytest.raises(ir.Refusal, match=r"ring.rs:\d+: a division"):
        to_c(module)


@pytest.mark.parametrize("features", ["", "check-secret-independence"])
def test_cargo(features):
    report = cargo("test", "--workspace", f"--features={features}").decode()
    assert sum(map(int, re.findall(r"(\d+) passed", report))) == 13


def run_c(tmp_path, c, main, compiler="cc"):
    source = tmp_path / "main.c"
    includes = '#include <stdio.h>\n#include "compiler.h"\n#include "primitives.inc"\n'
    source.write_text(f"{includes}{c}\nint main(void) {{\n{main}\n}}\n", encoding="utf-8")
    checks = "-fsanitize=undefined -fsanitize-undefined-trap-on-error"
    return run(compiled(f"{compiler} -std=c99 -O1 {checks}", source)).decode().split()


# Where Rust and C are apt to differ. rustc compiles it too, and is the judge.
SAMPLE = """
struct Pair { low: u8, rest: [u32; 2] }
const fn square(x: u32) -> u32 { x * x }
const NINE: u32 = square(3);

fn swapped(a: &[u32; 2]) -> [u32; 2] { [a[1], a[0]] }
fn bump(x: &mut u32) -> u32 { *x += 1; *x }
fn total(a: &[u32], b: &mut [u32]) -> u32 { (a.len() + 2 * b.len()) as u32 }
fn pick<const FIRST: bool>(a: u32, b: u32) -> u32 { if FIRST { a } else { b } }

/// Keeps its comments, é and all.
pub fn f(out: &mut [u32; 16], n: u32) {
    // A comment that ends in a backslash \\
    let x = n;
    let x = x + 1;
    if n > 0 {
        let x = x * 2;
        out[0] = x;
    }
    out[1] = x;

    let mut pair = Pair { low: 200, rest: [n, NINE] };
    let copy = pair.rest;
    pair.rest = swapped(&pair.rest);
    out[2] = pair.rest[0] * 100 + pair.rest[1];
    out[3] = copy[0];
    out[4] = pair.low.wrapping_add(100) as u32 + (!pair.low >> 1) as u32;
    out[5] = ((pair.low << 1) >> 1) as u32;
    out[6] = (pair.low as i8 >> 2) as u32;
    out[7] = n & 6 | 1 << 3 + 1 ^ 5;

    let tail = &mut out[8..];
    let same = tail;
    same[1..][0] = 77;
    let mut int = n;
    let bumped = bump(&mut int);
    same[0] = bumped + int;
    let sample_bump = pick::<true>(1, 2) + pick::<false>(10, 20);
    let last = bump(&mut int);
    out[10] = last;
    let lengths = total(&copy, &mut []);
    let swapped_lengths = total(&[], &mut pair.rest);
    out[11] = sample_bump + 100 * lengths + 1000 * swapped_lengths;

    let mut bytes = [0u8; 7];
    bytes[1..5].copy_from_slice(&(0x1122_3344 + n).to_le_bytes());
    out[12] = u16::from_le_bytes(bytes[2..4].try_into().unwrap()) as u32;
    out[13] = if n < 3 { 1 } else if n < 9 { n.min(4) } else { 3 };
    for i in 2..n {
        out[14] += i * (n - i);
    }
    out[15] = (n + 60) / 8 * 10 + (n + 60) % 8;
}
"""


def test_a_sample_means_what_it_does_in_rust(tmp_path):
    main = 'fn main() { let mut o = [0; 16]; f(&mut o, 5); for x in o { println!("{x}"); } }'
    (tmp_path / "main.rs").write_text(SAMPLE + main, encoding="utf-8")
    run("rustc", "--edition=2024", tmp_path / "main.rs", "-o", tmp_path / "rust")
    expected = run(tmp_path / "rust").decode().split()
    assert len(expected) == 16

    main = 'uint32_t o[16] = {0}; sample_f(o, 5); for (int i = 0; i < 16; i++) printf("%u ", o[i]);'
    assert run_c(tmp_path, snippet_to_c(tmp_path, SAMPLE), main) == expected


def test_names_loops_and_comments_are_kept(tmp_path):
    c = snippet_to_c(tmp_path, SAMPLE)
    for kept in ("// Keeps its comments, é and all.", "// A comment that", "NINE = 9", "pair.rest"):
        assert kept in c
    assert "for (uint32_t i = 2; i < n; i++) {" in c


def test_line_ends_tabs_and_a_byte_order_mark_change_nothing(tmp_path):
    def as_saved_elsewhere(text):
        return text.replace("    ", "\t").replace("\n", "\r\n").encode("utf-8-sig")

    assert snippet_to_c(tmp_path, SAMPLE, as_saved_elsewhere) == snippet_to_c(tmp_path, SAMPLE)


INTEGERS = [ir.Int(bits, signed) for bits in (8, 16, 32, 64) for signed in (False, True)]
HERE = ir.Position("random", 1)


def random_number(rng, type_):
    values = wellformed.value_range(type_)
    return rng.choice([values[0], values[-1], rng.randrange(8), rng.randint(values[0], values[-1])])


def variable(type_):
    return ir.Var(f"x_{wellformed.describe(type_)}", type_)


def random_expression(rng, type_, depth):
    """Of this type, though perhaps not well-formed."""
    if depth == 0:
        return rng.choice([variable(type_), ir.Literal(random_number(rng, type_), type_)])
    other = rng.choice(INTEGERS)

    def operand(of):
        return random_expression(rng, of, rng.randrange(depth))

    op = rng.choice([*ir.Op, ir.UnaryOp.NEGATE, ir.UnaryOp.COMPLEMENT, None, None])
    if isinstance(op, ir.UnaryOp):
        return ir.Unary(op, operand(type_))
    if op in (None, ir.Op.BOTH, ir.Op.EITHER):
        return ir.Cast(operand(other), type_)
    if op in ir.COMPARISONS:
        return ir.Cast(ir.Binary(op, operand(other), operand(other)), type_)
    if op in ir.SHIFTS:
        return ir.Binary(op, operand(type_), ir.Literal(rng.randrange(type_.bits), other))
    if op in (ir.Op.DIV, ir.Op.REM):
        return ir.Binary(op, operand(type_), ir.Literal(1 << rng.randrange(7), type_))
    return ir.Binary(op, operand(type_), operand(type_))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_random_expressions_mean_in_c_what_they_do_in_the_ir(tmp_path, compiler):
    rng = random.Random(compiler)
    parameters = tuple(ir.Parameter(variable(type_)) for type_ in INTEGERS)
    functions, calls, expected = [], [], []
    while len(functions) < 1500:
        type_, name = rng.choice(INTEGERS), f"f{len(functions)}"
        # `y = y op e` is printed as a compound assignment.
        y, value = ir.Var("y", type_), random_expression(rng, type_, 3)
        is_binary = isinstance(value, ir.Binary) and rng.random() < 0.3
        first, second = (
            (value.left, ir.Binary(value.op, y, value.right)) if is_binary else (value, y)
        )
        block = (ir.Let(HERE, y, first), ir.Assign(HERE, y, second), ir.Return(HERE, y))
        function = ir.Function(HERE, name, parameters, type_, block)
        arguments = [random_number(rng, of) for of in INTEGERS]
        try:
            c = to_c(ir.Module("random", "", (), (function,)))
            result = Evaluator({}, {name: function}, HERE).call(name, arguments)
        except ir.Refusal:
            continue
        functions.append(c)
        expected.append(str(result % 2**64))
        passed = (
            f"({scalar_type(t)}){a % 2**64}ull" for t, a in zip(INTEGERS, arguments, strict=True)
        )
        calls.append(f'printf("%llu ", (unsigned long long){name}({", ".join(passed)}));')
    assert run_c(tmp_path, "".join(functions), "\n".join(calls), compiler) == expected
