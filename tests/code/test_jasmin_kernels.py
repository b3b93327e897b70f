"""The tables, arithmetic and bounds that jasmin/ states, where vectors seldom reach them."""

import ctypes
import random
import struct
from functools import cache

import pytest

from extraction.jasmin.program import translate_file
from tests.code.harness.build import ROOT
from tests.code.harness.jasmin import MLKEM768, edited, through_c, transform, transformer
from tests.code.harness.kem import Q
from tests.code.harness.sources import wycheproof

EVERY_NUMBER = range(-(2**15), 2**15)
ZETAS = [pow(17, int(f"{i:07b}"[::-1], 2), Q) for i in range(128)]
ROOTS = [sign * zeta % Q for zeta in ZETAS[64:] for sign in (1, -1)]
NTT_BOUND, PRODUCT_BOUND, INVERSE_BOUND = 18298, 2963, 15656

# Each maps the vector v, sixteen numbers at a time.
POINTWISE = {
    "reduced": "v = reduce(v);",
    "made_canonical": "v = canonical(v);",
    **{f"compressed_{d}": f"v = compress(v, {d}, SCALE_{d});" for d in (1, 4, 10)},
    **{f"decompressed_{d}": f"v = decompress(v, {d});" for d in (4, 10)},
    **{f"times_zeta_{i}": f"reg u256[2] z = one_zeta({i}); v = multiply(v, z);" for i in (3, 74)},
}


def _copy(target, source, count):
    return f"for i = 0 to {count} {{ v = {source}; {target} = v; }}\n"


def _through_poly(code):
    return (
        "stack poly f; reg u256 v; inline int i;\n"
        + _copy("f[:u256 i]", "input[:u256 i]", 16)
        + code
        + _copy("output[:u256 i]", "f[:u256 i]", 16)
    )


# The input is g and then the f of a product. Every polynomial of both vectors is the same.
_PRODUCT = (
    "stack vector a; stack multiplier b; inline int j;\n"
    "for j = 0 to K {\n"
    "  reg u256 scale = splat16(PLAIN_SCALE), quotient = splat16(PLAIN_QUOTIENT);\n"
    "  b[2 * N * j : 2 * N] = prepare(b[2 * N * j : 2 * N], f, scale, quotient);\n"
    + _copy("a[:u256 17 * j + i]", "input[:u256 16 + i]", 16)
    + "}\nf = inner_product(f, a, b);\n"
)


@pytest.fixture(scope="module")
def rank_4(tmp_path_factory):
    """The source with K = 4, whose sums are the largest, and with exports for its kernels."""
    folder = tmp_path_factory.mktemp("kernels")
    path = edited(folder, MLKEM768.name, "K = 3", "K = 4")
    exports = [
        transformer(name, 32, f"reg u256 v = input[:u256 0]; {code} output[:u256 0] = v;")
        for name, code in POINTWISE.items()
    ]
    exports += [
        transformer("forward", 512, _through_poly("f = ntt(f);")),
        transformer("backward", 512, _through_poly("f = inverse_ntt(f);")),
        transformer("product", 1024, _through_poly(_PRODUCT)),
    ]
    path.write_text(path.read_text() + "".join(exports))
    return through_c(path, folder)


def apply(library, name, numbers, at_once):
    layout = struct.Struct(f"<{at_once}h")
    chunks = (layout.pack(*numbers[i : i + at_once]) for i in range(0, len(numbers), at_once))
    return [n for chunk in chunks for n in layout.unpack(transform(library, name, chunk))]


def nearest(numerator, denominator):
    return (2 * numerator + denominator) // (2 * denominator)


@cache
def table(name):
    [constant] = (c for c in translate_file(MLKEM768, ROOT).constants if c.name == name)
    return [item.value for item in constant.value.items]


def test_the_tables_follow_their_formulas():
    assert table("ZETAS") == ZETAS
    assert table("ZETA_QUOTIENTS") == [nearest(zeta << 15, Q) for zeta in ZETAS]
    assert table("SET_BIT_OFFSETS") == [
        int.from_bytes([2 * bit for bit in range(8) if mask >> bit & 1], "little")
        for mask in range(256)
    ]


def test_reduction_of_every_number(rank_4):
    reduced = apply(rank_4, "reduced", EVERY_NUMBER, 16)
    assert [r % Q for r in reduced] == [a % Q for a in EVERY_NUMBER]
    assert max(map(abs, reduced)) <= 2189
    assert apply(rank_4, "made_canonical", EVERY_NUMBER, 16) == [a % Q for a in EVERY_NUMBER]


@pytest.mark.parametrize("i", [3, 74])
def test_multiplication_of_every_number(rank_4, i):
    products = apply(rank_4, f"times_zeta_{i}", EVERY_NUMBER, 16)
    for a, product in zip(EVERY_NUMBER, products, strict=True):
        assert (product - a * ZETAS[i]) % Q == 0
        assert abs(product) << 16 <= Q * (2**15 + abs(a))


@pytest.mark.parametrize("d", [1, 4, 10])
def test_compression_of_every_number(rank_4, d):
    expected = [nearest(a % Q << d, Q) % 2**d for a in EVERY_NUMBER]
    assert apply(rank_4, f"compressed_{d}", EVERY_NUMBER, 16) == expected


@pytest.mark.parametrize("d", [4, 10])
def test_decompression_of_every_number(rank_4, d):
    expected = [nearest(Q * y, 2**d) for y in range(2**d)]
    assert apply(rank_4, f"decompressed_{d}", range(2**d), 16) == expected


def extremes(low, high):
    """Polynomials at the ends of a range: constant, in stripes of every width, and at random."""
    rng = random.Random(203)
    # A constant adds up in every layer, and some of these leave the most after a reduction.
    yield from ([end] * 256 for gap in range(0, 420, 30) for end in (low + gap, high - gap))
    yield from ([(low, high)[i >> bit & 1] for i in range(256)] for bit in range(8))
    yield from (rng.choices((low, high), k=256) for _ in range(20))


def residues(f):
    """FIPS 203, (4.12): f modulo each X^2 - gamma."""
    result = []
    for gamma in ROOTS:
        even = odd = 0
        for i in range(254, -1, -2):
            even, odd = (even * gamma + f[i]) % Q, (odd * gamma + f[i + 1]) % Q
        result += [even, odd]
    return result


def test_the_ntt_at_its_bounds(rank_4):
    for f in extremes(1 - Q, Q - 1):
        result = apply(rank_4, "forward", f, 256)
        assert [c % Q for c in result] == residues(f)
        assert max(map(abs, result)) <= NTT_BOUND


def test_the_inverse_ntt_at_its_bounds(rank_4):
    for f in extremes(-PRODUCT_BOUND, PRODUCT_BOUND):
        result = apply(rank_4, "backward", f, 256)
        assert residues(result) == [128 * c % Q for c in f]
        assert max(map(abs, result)) <= INVERSE_BOUND


def test_the_inner_product_at_its_bounds(rank_4):
    rng = random.Random(12)
    for f in extremes(0, 4095):
        g = [rng.choice((-1, 1)) * (NTT_BOUND - rng.randrange(Q)) for _ in range(256)]
        expected = []
        for gamma, a0, a1, b0, b1 in zip(ROOTS, f[::2], f[1::2], g[::2], g[1::2], strict=True):
            expected += [4 * (a0 * b0 + a1 * b1 * gamma) % Q, 4 * (a0 * b1 + a1 * b0) % Q]
        result = apply(rank_4, "product", g + f, 512)[:256]
        assert [c % Q for c in result] == expected
        assert max(map(abs, result)) <= PRODUCT_BOUND


def test_key_generation_with_k_4_is_that_of_ml_kem_1024(rank_4):
    cases = wycheproof("mlkem_1024_keygen_seed")
    assert len(cases) == 100
    for case in cases:
        ek, dk = (ctypes.create_string_buffer(len(case[key])) for key in ("ek", "dk"))
        ctypes.CDLL(str(rank_4)).mlkem768_keypair_derand(ek, dk, case["seed"])
        assert (ek.raw, dk.raw) == (case["ek"], case["dk"])
