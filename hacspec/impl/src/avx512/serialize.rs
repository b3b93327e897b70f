//! ByteEncode and ByteDecode (FIPS 203, section 4.2.1), with compression.
//!
//! A vector of coefficients of D bits is 4D bytes. The tables have a row for each D.

use libcrux_secrets::{U8, U64};
use tacit_vector::{
    Vector, add_epi16, and_si512, constant, dpwssd_epi32, load, mulhrs_epi16,
    multishift_epi64_epi8, permutexvar_epi8, set1_epi16, set1_epi64, setzero_si512, sllv_epi32,
    store, xor_si512,
};

use crate::field::Q;
use crate::poly::Poly;

/// How far past its end the writing of a polynomial may reach.
pub const SLACK: usize = 48;

/// The bytes that bring each four coefficients into a 64-bit lane.
const SPREAD: [[u8; 64]; 13] = spread_indices();
/// Where the two bytes of each coefficient start in that lane, in bits, plus 64.
const OFFSETS: [[u8; 64]; 13] = bit_offsets();
/// Where each pair of coefficients starts within a byte.
const PHASES: [[u32; 16]; 13] = phases();
/// For each byte, the one that it takes from the even pairs, and from the odd pairs.
const GATHER: [[[u8; 64]; 2]; 13] = gather_indices();

const fn spread_indices() -> [[u8; 64]; 13] {
    let mut table = [[0u8; 64]; 13];
    let mut i: usize = 0;
    while i < 13 * 64 {
        let d = i / 64;
        table[d][i % 64] = (4 * d * (i % 64 / 8) / 8 + i % 8) as u8;
        i += 1;
    }
    table
}

const fn bit_offsets() -> [[u8; 64]; 13] {
    let mut table = [[0u8; 64]; 13];
    let mut i: usize = 0;
    while i < 13 * 64 {
        let d = i / 64;
        let lane_start = 4 * d * (i % 64 / 8) % 8;
        table[d][i % 64] = (64 + lane_start + d * (i % 8 / 2) + 8 * (i % 2)) as u8;
        i += 1;
    }
    table
}

const fn phases() -> [[u32; 16]; 13] {
    let mut table = [[0u32; 16]; 13];
    let mut i: usize = 0;
    while i < 13 * 16 {
        table[i / 16][i % 16] = (2 * (i / 16) * (i % 16) % 8) as u32;
        i += 1;
    }
    table
}

const fn gather_indices() -> [[[u8; 64]; 2]; 13] {
    let mut table = [[[0u8; 64]; 2]; 13];
    let mut i: usize = 0;
    while i < 13 * 64 {
        let d = i / 64;
        let byte = i % 64;
        // Byte 3 is always zero.
        table[d][0][byte] = 3;
        table[d][1][byte] = 3;
        let mut bit = 8 * byte;
        while byte < 4 * d && bit < 8 * byte + 8 {
            let pair = bit / (2 * d);
            // Pairs of whole bytes share none, so the first table serves for them all.
            let side: usize = if d.is_multiple_of(4) { 0 } else { pair % 2 };
            table[d][side][byte] = (4 * pair + byte - 2 * d * pair / 8) as u8;
            bit += 7;
        }
        i += 1;
    }
    table
}

/// Adds a small number to each byte.
#[inline(always)]
fn add_to_bytes(bytes: Vector, amount: i16) -> Vector {
    add_epi16(bytes, set1_epi16(0x101 * amount))
}

/// The four numbers of D bits in each 64-bit lane, each shifted left by `lift`. Their other bits
/// are junk.
#[hax_lib::requires(0 <= lift && lift < 16)]
#[inline(always)]
pub fn split<const D: usize>(lanes: Vector, lift: i16) -> Vector {
    multishift_epi64_epi8(add_to_bytes(constant(&OFFSETS[D]), -lift), lanes)
}

/// Vector i of an encoded polynomial, as `split` gives it. It reads nothing past the end of `bytes`.
#[hax_lib::requires(bytes.len() >= 64 && bytes.len() >= 32 * D && i < 8)]
#[inline(always)]
pub fn fetch<const D: usize>(bytes: &[U8], i: usize, lift: i16) -> Vector {
    // A load that straddles two recent stores must wait for them, so it is aligned if it can be.
    let wanted = if D == 1 || D == 4 {
        4 * D * i / 64 * 64
    } else {
        4 * D * i
    };
    let start = wanted.min(bytes.len() - 64);
    let indices = add_to_bytes(constant(&SPREAD[D]), (4 * D * i - start) as i16);
    split::<D>(
        permutexvar_epi8(indices, load(&bytes[start..start + 64])),
        lift,
    )
}

/// ByteDecode₁₂ (Algorithm 6), without the reduction mod q.
#[hax_lib::requires(bytes.len() == 384)]
#[inline(never)]
pub fn decode(f: &mut Poly, bytes: &[U8]) {
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        let coefficients = fetch::<12>(bytes, i, 0);
        store(
            &mut f[32 * i..32 * i + 32],
            and_si512(coefficients, set1_epi16(0xfff)),
        );
    }
}

/// Vector i of Decompress_D(ByteDecode_D(bytes)).
#[hax_lib::requires(bytes.len() >= 64 && bytes.len() >= 32 * D && i < 8)]
#[inline(always)]
pub fn decompress<const D: usize>(bytes: &[U8], i: usize) -> Vector {
    let lifted = fetch::<D>(bytes, i, 15 - D as i16);
    let fraction = and_si512(lifted, set1_epi16(((1 << D) - 1) << (15 - D)));
    mulhrs_epi16(fraction, set1_epi16(Q))
}

/// Writes vector i of ByteEncode_D (Algorithm 5), and junk after it.
#[hax_lib::requires(4 <= D && D <= 12 && bytes.len() == 32 * D + SLACK && i < 8)]
#[inline(always)]
pub fn put<const D: usize>(bytes: &mut [U8], i: usize, coefficients: Vector) {
    let weights = set1_epi64(U64(0x1_0000_0001 * (1 + (1 << (16 + D)))));
    let pairs = dpwssd_epi32(setzero_si512(), coefficients, weights);
    let place = &mut bytes[4 * D * i..4 * D * i + 64];
    if D.is_multiple_of(4) {
        store(place, permutexvar_epi8(constant(&GATHER[D][0]), pairs));
    } else {
        let shifted = sllv_epi32(pairs, constant(&PHASES[D]));
        let even = permutexvar_epi8(constant(&GATHER[D][0]), shifted);
        let odd = permutexvar_epi8(constant(&GATHER[D][1]), shifted);
        store(place, xor_si512(even, odd));
    }
}
