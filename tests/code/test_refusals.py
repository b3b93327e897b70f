"""What the extractor refuses. In each sample, the line that must be named ends in `//!`."""

import pytest

from extraction import ir, wellformed
from extraction.hacspec.instructions import FEATURES
from tests.code.harness.snippets import snippet_to_c


def body(code):
    return f"pub fn f(out: &mut [U32; 8], s: U32, p: u32, bytes: &[U8]) {{\n{code}\n}}"


def assert_refused(folder, source, reason, features=()):
    [line] = [n for n, text in enumerate(source.split("\n"), 1) if text.endswith("//!")]
    with pytest.raises(ir.Refusal, match=f"^lib.rs:{line}: .*{reason}"):
        snippet_to_c(folder, source.replace("//!", ""), features=features)


# `X` is the secret `s` in one test, and the public `p` in the other.
FLOWS = [
    ("a branch", body("if X == 0 { out[0] = U32(1); } //!")),
    ("a branch", body("let both = X == 0 && p == 1; //!")),
    ("a branch", body("let either = p == 0 || X == 1; //!")),
    ("a branch", body("out[0] = if X > 1 { s } else { U32(0) }; //!")),
    ("a branch", body("out[0] = U32((X < 5) as u32); //!")),
    ("a branch", body("out[0] = X.min(3); //!")),
    ("an index", body("out[0] = out[X as usize]; //!")),
    ("an index", body("out[X as usize] = s; //!")),
    ("an index", body("out[X as usize..].fill(U32(0)); //!")),
    ("a length", body("out[..X as usize].fill(U32(0)); //!")),
    ("a loop bound", body("for _ in 0..X { out[0] += 1; } //!")),
    ("a loop bound", body("for _ in X..9 { out[0] += 1; } //!")),
    ("a loop bound", body("let mut n = p;\nwhile n > 0 { //!\nn = X;\n}")),
    ("a division", body("out[0] = X / 8; //!")),
    ("a division", body("out[0] = X % 8; //!")),
    ("a shift count", body("out[0] = s << X; //!")),
    ("a shift count", body("out[0] = s.rotate_left(X); //!")),
    # Through an array, one arm of a branch, two rounds of a loop, calls, a record and an alias.
    ("a branch", body("let mut a = [0u32; 2];\na[1] = X;\na[0] = p;\nif a[1] == 0 {} //!")),
    ("a branch", body("let mut x = p;\nif p == 0 { x = X; }\nif x == 0 {} //!")),
    (
        "a branch",
        body(
            "let mut a = p;\nlet mut b = p;\nfor _ in 0..p {\nif a == 0 {} //!\na = b;\nb = X;\n}"
        ),
    ),
    ("a branch", "fn g(x: u32) {\nif x == 0 {} //!\n}\n" + body("g(p);\ng(X);")),
    ("a branch", "fn g(x: u32) -> u32 { x }\n" + body("if g(X) == 0 {} //!")),
    (
        "a branch",
        "fn g(y: &mut u32, x: u32, p: u32) { if p == 0 { *y = x; return; } *y = 0; }\n"
        + body("let mut y = p;\ng(&mut y, X, p);\nif y == 0 {} //!"),
    ),
    (
        "a branch",
        "struct R { a: u32, b: u32 }\n"
        + body("let r = R { a: s, b: X };\nlet copy = r;\nif copy.b == 0 {} //!"),
    ),
    (
        "a branch",
        body("let mut a = [0u32; 2];\nlet r = &mut a[1..];\nr[0] = X;\nif a[1] == 0 {} //!"),
    ),
    ("a branch", body("let copy = s.declassify();\nif copy == 0 {}\nif X == 0 {} //!")),
    ("public result", "pub fn f(s: U32, p: u32) -> u32 { X } //!"),
    ("public output `out`", "pub fn f(out: &mut [u32; 1], s: U32, p: u32) { out[0] = X; } //!"),
]


@pytest.mark.parametrize(("what", "source"), FLOWS)
def test_a_secret_may_not_flow_there(tmp_path, what, source):
    assert_refused(tmp_path, source.replace("X", "s"), f"{what}.* depends on a secret")


@pytest.mark.parametrize(("what", "source"), FLOWS)
def test_a_public_value_may(tmp_path, what, source):
    assert "sample_f(" in snippet_to_c(tmp_path, source.replace("X", "p").replace("//!", ""))


def test_a_secret_divisor_is_named_as_such(tmp_path):
    assert_refused(tmp_path, body("out[0] = p / s; //!"), "a division depends on a secret")


def test_a_leak_names_the_calls_that_lead_to_it(tmp_path):
    source = "fn g(x: u32) { if x == 0 {} } //!\n" + body("g(s);")
    assert_refused(tmp_path, source, r"\(in sample_f > sample_g\)")


STATEMENTS = [
    ("out[0] = p / 3;", "constant power of two"),
    ("out[0] = p % p;", "constant power of two"),
    ("let x = p as i32 / 2;", "constant power of two"),
    ("loop {}", "unsupported loop"),
    ("for _ in 0..2 { break; }", "unsupported break"),
    ("for _ in 0..2 { continue; }", "unsupported continue"),
    ("for i in 0..=7 { out[i] = s; }", "half-open range"),
    ("for x in bytes {}", "half-open range"),
    ("for i in (0..8).rev() { out[i] = s; }", "half-open range"),
    ("for i in 0.. { out[i] = s; }", "both of its bounds"),
    ("for i in 0..8 { out[0] = U32((i - 1 < 3) as u32); }", "give a bound a type"),
    ("let mut n = p; for _ in 0..n { n = 0; }", "`n` may not be written"),
    ("match p { _ => {} }", "unsupported match"),
    ("if let 0 = p {}", "unsupported let condition"),
    ("unsafe { out[0] = s; }", "unsupported unsafe"),
    ("assert!(p > 0);", "unsupported macro"),
    ("fn inner() {}", "unsupported function item"),
    ("#[cfg(unix)] let x = p;", "unsupported attribute"),
    ("let g = |x: u32| x;", "unsupported closure"),
    ("let (a, b) = (p, p);", "unsupported pattern"),
    ("let pair = (p, p);", "unsupported tuple"),
    ("let x = 1.5;", "unsupported float"),
    ("let x = p as u128;", "unsupported type cast"),
    ('let x = "text";', "unsupported string"),
    ("let x;", "needs a value"),
    ("let x = 1;", "give `1` a type"),
    ("let x: u8 = 256;", "256 is no u8"),
    ("let x = 200u8 + 100;", "300 is no u8"),
    ("let x = p + bytes.len();", "expected u32, found usize"),
    ("let x = p << 32;", "shift by the width"),
    ("let x = bytes.len() << 1;", "no `<<` on usize"),
    ("let x = p.count_ones();", "unsupported method"),
    ("let x = core::cmp::max(p, p);", "unsupported function"),
    ("let x = missing;", "not a variable or a constant"),
    ("let x = [0u8; 1000000];", "from 1 to 65536 elements"),
    ("let x = U32::from_le_bytes(bytes[..3].try_into().unwrap());", "not the bytes of one u32"),
    ("out[8] = s;", "out of bounds"),
    ("out[4..9].fill(U32(0));", "out of bounds"),
    ("out.fill(s);", "with zero only"),
    ("out[..2].copy_from_slice(&[s, s, s]);", r"expected \[u32; 2\], found \[u32; 3\]"),
    ("out[..2].copy_from_slice(&out[1..3]);", "may overlap"),
    ("bytes[0] = U8(0);", "`bytes` may not be written"),
    ("let mut r = &out[0];", "point elsewhere"),
    ("let rs = [&mut out[0]];", "may be a reference"),
    ("let mut i = 0usize; let r = &mut out[i]; i += 1;", "`i` changes while a reference"),
    ("while s.declassify() > 0 {}", "needs a temporary"),
    ("out[bytes.len().min(7)] = s;", "needs a temporary"),
    ("let x = p + if p > 0 { out[0] = s; 1 } else { 2 };", "one expression only"),
    ("#[cfg_attr(extract, unwritten)] let x = [p; 2];", "array of zeros"),
    ("#[cfg_attr(extract, unwritten)] out.fill(U32(0));", "array of zeros"),
    ("let x = tacit_vector::set1_epi16(1);", "an instruction in portable code"),
    ("let x = = p;", "syntax error"),
]


@pytest.mark.parametrize(("statement", "reason"), STATEMENTS)
def test_a_statement_outside_the_subset(tmp_path, statement, reason):
    assert_refused(tmp_path, body(f"out[0] = s;\n{statement} //!"), reason)


VECTOR_STATEMENTS = [
    ("let w = x86::load(&bytes[..32]);", "not the numbers of one vector"),
    ("let w = x86::load(bytes);", "not the numbers of one vector"),
    ("x86::store(&mut bytes[..64], v);", "`bytes` may not be written"),
    ("let w = x86::div_epi16(v, v);", "unsupported function"),
    ("let w = x86::rol_epi64(v);", "unsupported function"),
    ("let w = x86::rol_epi64(v, p as u8);", "not known at compile time"),
    ("let w = x86::add_epi16(v, p);", "wrong operands"),
    ("if x86::cmplt_epu16_mask(v, v) == 0 {}", "a branch depends on a secret"),
]


@pytest.mark.parametrize(("statement", "reason"), VECTOR_STATEMENTS)
def test_a_wrong_use_of_a_vector(tmp_path, statement, reason):
    source = body(f"let v = x86::load(&bytes[..64]);\n{statement} //!")
    assert_refused(tmp_path, f"use tacit_vector as x86; {source}", reason, FEATURES)


ITEMS = [
    ("static X: u32 = 0; //!", "unsupported static"),
    ("enum E { A } //!", "unsupported enum"),
    ("macro_rules! m { () => {} } //!", "unsupported macro"),
    ("mod inline {} //!", "unsupported mod"),
    ("use core::ops::*; //!", "unsupported use wildcard"),
    ("#[cfg(unix)] //!\npub fn f() {}", "unsupported attribute"),
    ("pub unsafe fn f() {} //!", "unsupported function modifiers"),
    ("pub fn f(x: f32) {} //!", "unsupported type"),
    ("pub fn f(x: Vec<u8>) {} //!", "unsupported type"),
    ("pub fn f(x: *const u8) {} //!", "unsupported type"),
    ("pub fn f(mut x: u32) {} //!", "unsupported parameter"),
    ("pub fn f(x: &[u8]) -> &[u8] { x } //!", "may be a reference"),
    ("pub fn f(x: u32) -> u32 { if x > 0 { return 1; } } //!", "can end without a result"),
    ("pub fn f() {\nf(); //!\n}", "is recursive"),
    ("fn f() {}\nfn f() {} //!", "defined twice"),
    ("struct S { a: u8 }\nimpl Drop for S { fn drop(&mut self) {} } //!", "foreign trait"),
    ("trait T {\nfn m() {} //!\n}", "default in a trait"),
    ("struct S(u8); //!\npub fn f(s: &S) {}", "named fields"),
    ("const A: u32 = A; //!\npub fn f() -> u32 { A }", "defined by itself"),
    ("const fn g() -> u8 { while true {} 0 }\npub fn f() -> u8 { g() } //!", "more than .* steps"),
    ("fn g<const N: usize>() {}\npub fn f() { g(); } //!", "write out the generic arguments"),
    ("fn g() -> bool { true }\npub fn f() { g(); } //!", "is lost"),
    (
        "fn g(x: &mut u32) -> u32 { *x += 1; *x }\npub fn f(x: &mut u32) -> u32 { *x + g(x) } //!",
        "bind its result with `let`",
    ),
    (
        "fn g(a: &mut [u8], b: &[u8]) {}\n"
        "pub fn f(x: &mut [u8; 4]) { g(&mut x[..2], &x[1..]); } //!",
        "may overlap",
    ),
    ("pub fn f(x, U32) {} //!", "unsupported parameter"),
    (
        "#[hax_lib::requires(N < 4)] //!\nfn g<const N: usize>() {}\npub fn f() { g::<4>(); }",
        "precondition `N < 4` is false",
    ),
    (
        "#[hax_lib::requires(x.len() == 4)]\nfn g(x: &[u8]) {}\n"
        "pub fn f(x: &[u8; 5]) { g(x); } //!",
        r"expected \[u8; 4\], found \[u8; 5\]",
    ),
]


@pytest.mark.parametrize(("source", "reason"), ITEMS)
def test_an_item_outside_the_subset(tmp_path, source, reason):
    assert_refused(tmp_path, f"\n{source}", reason)


def test_a_missing_file(tmp_path):
    with pytest.raises(ir.Refusal, match=r"^absent.rs:1: cannot be read"):
        snippet_to_c(tmp_path, "mod absent;")


HERE = ir.Position("made", 1)
WORDS, VECTOR = ir.Var("words", ir.Array(ir.U32, 4)), ir.Var("vector", ir.V128)
SHUFFLE = ir.Instruction("SHUFFLE", (ir.V128, ir.U8), ir.V128, "shuffle({0}, {1})", (1,))
BYTE = ir.Cast(ir.Index(WORDS, ir.Literal(0, ir.SIZE)), ir.U8)


@pytest.mark.parametrize(
    ("features", "value", "reason"),
    [
        ((), ir.Intrinsic(SHUFFLE, (VECTOR, ir.Literal(0, ir.U8))), "instruction in portable code"),
        ((), ir.View(WORDS, ir.Literal(0, ir.SIZE), ir.U64), "only be read from bytes"),
        (("avx2",), ir.View(WORDS, ir.Literal(1, ir.SIZE), ir.V128), "out of bounds"),
        (("avx2",), ir.Intrinsic(SHUFFLE, (VECTOR, BYTE)), "needs a constant operand"),
        (("avx2",), ir.Intrinsic(SHUFFLE, (VECTOR, VECTOR)), "wrong operands"),
        (("avx2",), ir.Binary(ir.Op.XOR, VECTOR, VECTOR), "no `\\^` on u128"),
        (("avx2",), ir.Var("absent", ir.U8), "not declared"),
    ],
)
def test_ir_that_hacspec_cannot_produce(features, value, reason):
    parameters = (ir.Parameter(WORDS), ir.Parameter(VECTOR))
    function = ir.Function(
        HERE, "f", parameters, None, (ir.Let(HERE, ir.Var("x", value.type), value),)
    )
    with pytest.raises(ir.Refusal, match=reason):
        wellformed.check(ir.Module("made", "", (), (function,), features=features))
