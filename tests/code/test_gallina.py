"""The specification means in Coq what it does in Rust, and what has no form there is refused."""

import random
import re

import pytest

from extraction import ir
from extraction.coq.build import compile_files
from extraction.coq.gallina import print_functions
from extraction.coq.specification import specification_files
from extraction.hacspec import extract
from extraction.hacspec.crates import Crates
from extraction.pipeline import ROOT
from tests.code.harness.build import need, run
from tests.code.harness.platforms import on
from tests.code.harness.reference import HASHES, SIZES

LIBRARY = ("Code/Semantics/Integers.v", "Code/Spec/Prelude.v")


def term(value):
    return f"[{'; '.join(map(str, value))}]" if isinstance(value, bytes) else str(value)


def computed(folder, generated, calls):
    """For each call, which is a function and its arguments, the numbers of its value in Coq."""
    need("coqc")
    files = {name: (ROOT / "proofs" / name).read_text(encoding="utf-8") for name in LIBRARY}
    modules = (name.removesuffix(".v").replace("/", ".") for name in (*LIBRARY, *generated))
    lines = [f"From Tacit Require Import {' '.join(modules)}.", "Set Printing Depth 100000."]
    lines += [
        f'Redirect "{i}" Eval vm_compute in {" ".join(map(term, call))}.'
        for i, call in enumerate(calls)
    ]
    compile_files(folder, files | generated | {"Calls.v": "\n".join(lines)})
    printed = ((folder / f"{i}.out").read_text(encoding="utf-8") for i in range(len(calls)))
    return [list(map(int, re.findall(r"-?\d+", text.partition(":")[0]))) for text in printed]


def check(folder, module, cases):
    """Each case is a call in Coq, and what the runner gave."""
    name = f"Generated/{module}.v"
    values = computed(folder, {name: specification_files(ROOT)[name]}, [call for call, _ in cases])
    for (call, outputs), value in zip(cases, values, strict=True):
        assert value == [number for output in outputs for number in output], call[0]


@pytest.mark.slow
@on("spec")
@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("family", ["mlkem", "kyber"])
def test_kems(tmp_path, backend, family, n):
    rng, k, fuel = random.Random(f"{family}{n}"), n // 256, "1000%nat"
    d, z, m = (rng.randbytes(32) for _ in range(3))
    ek_size, dk_size, c_size = 384 * k + 32, 768 * k + 96, {2: 768, 3: 1088, 4: 1568}[k]
    key_gen, kem = ("internal_key_gen", "kem") if family == "mlkem" else ("kyber_key_gen", "kyber")

    def case(function, operation, lengths, *inputs):
        """Coq's outputs do not start blank, and its statuses are the specification's own."""
        ordered, refusal = (inputs, 1) if function == "encaps" else (inputs[::-1], 2)
        status, *outputs = backend.call(f"{family}{n}_{operation}", lengths, *ordered)
        own = refusal if status else 0
        buffers = map(rng.randbytes, lengths)
        return (f"{kem}_{function}_{k}", fuel, *buffers, *inputs), (*outputs, [own])

    ek, dk = backend.outputs(f"{family}{n}_keypair_derand", [ek_size, dk_size], d + z)
    c, _ = backend.outputs(f"{family}{n}_enc_derand", [c_size, 32], ek, m)
    cases = [
        ((f"{key_gen}_{k}", fuel, rng.randbytes(ek_size), rng.randbytes(dk_size), d, z), (ek, dk)),
        case("encaps", "enc_derand", [c_size, 32], ek, m),
        case("encaps", "enc_derand", [c_size, 32], b"\xff\xff" + ek[2:], m),
        case("decaps", "dec", [32], dk, c),
        case("decaps", "dec", [32], dk, c[:-1] + bytes([c[-1] ^ 1])),
        case("decaps", "dec", [32], dk[:-64] + bytes(32) + dk[-32:], c),
    ]
    check(tmp_path, "KemSpec", cases)


@pytest.mark.slow
@on("spec")
@pytest.mark.parametrize("bits", HASHES)
def test_hashes_and_schedules(tmp_path, backend, bits):
    rng, size, fuel = random.Random(bits), bits // 8, "255%nat"
    some = rng.randbytes

    def returning(function, operation, *inputs):
        name, *options = function.split()
        expected = backend.outputs(operation, [size], bits, *inputs)
        return (f"{name}_sha{bits}", *options, *inputs), expected

    def writing(function, operation, lengths, *inputs):
        expected = backend.outputs(operation, lengths, bits, *inputs)
        return (f"{function}_sha{bits}", fuel, *map(some, lengths), *inputs), expected

    edges = (0, 1, 55, 56, 63, 64, 65, 111, 112, 127, 128, 129)
    cases = [
        *(returning("hash_digest", "digest", some(n)) for n in edges),
        *(returning("hmac_mac", "hmac", some(n), some(20)) for n in (0, 64, 65, 128, 129)),
        returning(f"tls13_next_traffic_secret {fuel}", "tls13_traffic_update", some(size)),
        returning(f"tls13_finished {fuel}", "tls13_finished", some(size), some(size)),
        returning("optls_handshake_hash", "optls_handshake_hash", some(size), some(30)),
        writing("hkdf_expand", "hkdf_expand", [3 * size + 1], some(size), some(9)),
        writing("hkdf_expand_label", "hkdf_expand_label", [300], some(size), some(249), some(255)),
        writing("steps_traffic_keys", "tls13_traffic_keys", [32, 12], some(size)),
        writing("tls13_exporter", "tls13_export", [70], some(size), some(5), b""),
    ]
    check(tmp_path, "ScheduleSpec", cases)


def printed(folder, source):
    (folder / "lib.rs").write_text(source, encoding="utf-8")
    crates = Crates(folder, {"sample": folder / "lib.rs"})
    return print_functions(extract(crates, "Sample", "", ["sample"]))


# Where Rust and Coq are apt to differ. rustc compiles it too, and is the judge.
SAMPLE = """
struct Pair { low: u8, rest: [u32; 2] }

fn bump(x: &mut u32) -> u32 { *x += 1; *x }
fn both(a: &mut [u32], b: &mut [u32]) { a.fill(0); b[0] = b.len() as u32; }
fn find(a: &[u32], hits: &mut u32, x: u32) -> u32 {
    *hits += 1;
    for i in 0..a.len() {
        if a[i] >= x { return i as u32; }
    }
    *hits += 10;
    99
}

/// A comment with (* and a lone " in it.
pub fn f(out: &mut [u32; 16], n: u32) {
    let end = n + 1;
    let item = end * 2;
    if n > 0 {
        let end = end + item;
        out[0] = end;
    }
    out[1] = end;

    let mut pair = Pair { low: 200, rest: [n, 9] };
    let copy = pair.rest;
    pair.rest[1] = 7;
    out[2] = copy[1] * 100 + pair.rest[1];
    out[3] = pair.low.wrapping_add(100) as u32 + (!pair.low >> 1) as u32;
    out[4] = ((pair.low << 1) >> 1) as u32 + (n * 100) as u8 as u32;
    out[5] = n.wrapping_sub(6).wrapping_mul(3).rotate_left(4) ^ n.rotate_right(1);

    let mut hits: u32 = 0;
    let first = find(&pair.rest, &mut hits, 5);
    let none = find(&pair.rest, &mut hits, 8);
    let bumped = bump(&mut hits);
    out[6] = first + none + 1000 * bumped;
    both(&mut out[7..9], &mut pair.rest);
    out[9] = pair.rest[0];

    let mut grid = [[0u32; 3]; 2];
    for i in 2..n {
        grid[(i % 2) as usize][(i / 2) as usize] += i;
    }
    out[10] = grid[0][1] + 10 * grid[1][1] + 100 * grid[0][2];
    while out[11] < 100 && n != 0 {
        out[11] *= n;
    }
    if n <= 5 { return; }
    out[12] = 0;
}
"""


def test_a_sample_means_what_it_does_in_rust(tmp_path):
    main = 'fn main() { let mut o = [1; 16]; f(&mut o, 5); for x in o { println!("{x}"); } }'
    (tmp_path / "main.rs").write_text(SAMPLE + main, encoding="utf-8")
    run("rustc", "--edition=2024", tmp_path / "main.rs", "-o", tmp_path / "rust")
    expected = list(map(int, run(tmp_path / "rust").split()))
    files, call = {"Sample.v": printed(tmp_path, SAMPLE)}, ("sample_f", "9%nat", b"\1" * 16, 5)
    assert computed(tmp_path, files, [call]) == [expected]


@pytest.mark.parametrize(
    ("body", "what"),
    [
        ("*x = (*x as i32 / 2) as u32;", "a signed division"),
        ("while *x < 9 { if *x == 3 { return; } }", "this loop"),
        ("for i in 0..9u32 { *x += i; if *x == 3 { return; } }", "this loop"),
    ],
)
def test_refusals(tmp_path, body, what):
    with pytest.raises(ir.Refusal, match=f"lib.rs:2: Coq's specification cannot hold {what}"):
        printed(tmp_path, f"pub fn f(x: &mut u32) {{\n{body}\n}}")
