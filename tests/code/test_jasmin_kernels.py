"""The tables, arithmetic and bounds that jasmin/ states, where vectors seldom reach them."""

import random
import shutil
import struct
from functools import cache

import pytest

from extraction.jasmin.program import translate_file
from tests.code.harness.build import ROOT
from tests.code.harness.jasmin import MLKEM, SOURCES, through_c, transform, transformer

Q = 3329
EVERY_NUMBER = range(-(2**15), 2**15)
ZETAS = [pow(17, int(f"{i:07b}"[::-1], 2), Q) for i in range(128)]
ROOTS = [sign * zeta % Q for zeta in ZETAS[64:] for sign in (1, -1)]
NTT_BOUND, PRODUCT_BOUND, INVERSE_BOUND = 18298, 2963, 15656

# The widths of ciphertexts, and with them those of keys.
COMPRESSED = (4, 5, 10, 11)
PACKED = (*COMPRESSED, 12)

# K-PKE with K = 4, whose sums are the largest, and every width.
PROGRAM = """
require "mlkem/hash.jinc" "mlkem/ntt.jinc" "mlkem/sample.jinc"
param int K = 4;
param int ETA1 = 2;
param int DU = 11;
param int DV = 5;
require "mlkem/set/kpke.jinc"
""" + "".join(
    f'namespace d{d} {{ param int D = {d}; require "mlkem/compressed.jinc" }}\n' for d in COMPRESSED
)

# Each maps the vector v, sixteen numbers at a time.
POINTWISE = {
    "reduced": "v = reduce(v);",
    "made_canonical": "v = canonical(v);",
    "compressed_1": "v = compress(v, 1, SCALE_1);",
    **{f"compressed_{d}": f"v = compress(v, {d}, d{d}::SCALE);" for d in COMPRESSED},
    **{f"decompressed_{d}": f"v = decompress(v, {d});" for d in COMPRESSED},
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


def _each_sixteen(code):
    return f"inline int i; for i = 0 to 16 {{ {code} }}"


def _encoding(d):
    """Starts from a copy of the input, so that a byte too many shows."""
    encoded = f"output[32 : {32 * d}]"
    return _each_sixteen("reg u256 v = input[:u256 i]; output[:u256 i] = v;") + (
        f"for i = 0 to 16 {{ {encoded} = d{d}::store({encoded}, i, input[:u256 i]); }}"
    )


def _decoding(d):
    return _each_sixteen(f"reg u256 v = d{d}::load(input[0 : {32 * d}], i); output[:u256 i] = v;")


@pytest.fixture(scope="module")
def rank_4(tmp_path_factory):
    """PROGRAM, with exports for its kernels."""
    folder = tmp_path_factory.mktemp("kernels")
    path = shutil.copytree(SOURCES, folder / "jasmin") / MLKEM.name
    exports = [
        transformer(name, 32, f"reg u256 v = input[:u256 0]; {code} output[:u256 0] = v;")
        for name, code in POINTWISE.items()
    ]
    exports += [
        transformer("forward", 512, _through_poly("f = ntt(f);")),
        transformer("backward", 512, _through_poly("f = inverse_ntt(f);")),
        transformer("product", 1024, _through_poly(_PRODUCT)),
        *(transformer(f"encoded_{d}", 512, _encoding(d)) for d in PACKED),
        *(transformer(f"decoded_{d}", 512, _decoding(d)) for d in (6, *PACKED)),
        *(
            transformer(
                f"noise_{eta}",
                512,
                _through_poly(f"f = sample_cbd_{eta}(f, input[0 : {64 * eta}]);"),
            )
            for eta in (2, 3)
        ),
    ]
    path.write_text(PROGRAM + "".join(exports))
    return through_c(path, folder)


def apply(library, name, numbers, at_once):
    layout = struct.Struct(f"<{at_once}h")
    chunks = (layout.pack(*numbers[i : i + at_once]) for i in range(0, len(numbers), at_once))
    return [n for chunk in chunks for n in layout.unpack(transform(library, name, chunk))]


def nearest(numerator, denominator):
    return (2 * numerator + denominator) // (2 * denominator)


@cache
def tables():
    return {constant.name: constant.value for constant in translate_file(MLKEM, ROOT).constants}


def table(name):
    return [item.value for item in tables()[name].items]


def byte_order(name):
    """With None for a zero."""
    return [None if index == 255 else index for index in table(name)]


def test_the_tables_follow_their_formulas():
    assert table("ZETAS") == ZETAS
    assert table("ZETA_QUOTIENTS") == [nearest(zeta << 15, Q) for zeta in ZETAS]
    assert table("SET_BIT_OFFSETS") == [
        int.from_bytes([2 * bit for bit in range(8) if mask >> bit & 1], "little")
        for mask in range(256)
    ]


@pytest.mark.parametrize("d", PACKED)
def test_the_tables_of_pack_follow_their_formulas(d):
    def stored(half):
        if d >= 8:
            return half + [None] * (16 - d) + half[:8] + half[-8:]
        lower, upper = half + [None] * d, [None] * d + half
        return lower[:8] + lower[-8:] + upper[:8] + upper[-8:]

    sources = [j if 2 * j < d else 8 + j - d // 2 for j in range(d)]
    assert byte_order(f"PACK_{d}") == stored(sources)
    if d % 2:
        assert byte_order(f"MIDDLE_{d}") == stored([8 if j == d // 2 else None for j in range(d)])


@pytest.mark.parametrize("d", [6, *PACKED])
def test_the_tables_of_unpack_follow_their_formulas(d):
    order, third = [], []
    for k in range(16):
        skipped = k // 8 * (2 * d - (16 if d >= 8 else 8))
        first, last = d * k // 8 - skipped, (d * k + d - 1) // 8 - skipped
        order += [last - 1 if first < last else None, last]
        third += [first if first == last - 2 else None, None]
    assert byte_order(f"UNPACK_{d}") == order
    assert third == (byte_order("THIRD_11") if d == 11 else [None] * 32)
    assert table(f"LIFT_{d}") == [2 ** (-d * (k + 1) % 8) for k in range(16)]


def byte_encode(numbers, d):
    """FIPS 203, Algorithm 5."""
    return sum(n << d * i for i, n in enumerate(numbers)).to_bytes(32 * d, "little")


def patterns(d):
    """Polynomials that put each bit alone in each of sixteen places, and some at random."""
    rng = random.Random(d)
    yield [2**d - 1] * 256
    yield from ([(i % 17 == 0) << bit for i in range(256)] for bit in range(d))
    yield from (rng.choices(range(2**d), k=256) for _ in range(20))


@pytest.mark.parametrize("d", PACKED)
def test_encoding_writes_its_bytes_and_no_others(rank_4, d):
    for f in patterns(d):
        data = struct.pack("<256h", *f)
        expected = data[:32] + byte_encode(f, d) + data[32 + 32 * d :]
        assert transform(rank_4, f"encoded_{d}", data) == expected


@pytest.mark.parametrize("d", [6, *PACKED])
def test_decoding(rank_4, d):
    for f in patterns(d):
        data = byte_encode(f, d).ljust(512, b"\xff")
        assert transform(rank_4, f"decoded_{d}", data) == struct.pack("<256h", *f)


@pytest.mark.parametrize("eta", [2, 3])
def test_noise_from_all_bits_in_every_place(rank_4, eta):
    for shift in range(4**eta):
        bits = [(i + shift) % 4**eta for i in range(256)]
        expected = [(b % 2**eta).bit_count() - (b >> eta).bit_count() for b in bits]
        data = byte_encode(bits, 2 * eta).ljust(512, b"\xff")
        assert transform(rank_4, f"noise_{eta}", data) == struct.pack("<256h", *expected)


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


@pytest.mark.parametrize("d", [1, *COMPRESSED])
def test_compression_of_every_number(rank_4, d):
    expected = [nearest(a % Q << d, Q) % 2**d for a in EVERY_NUMBER]
    assert apply(rank_4, f"compressed_{d}", EVERY_NUMBER, 16) == expected


@pytest.mark.parametrize("d", COMPRESSED)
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
