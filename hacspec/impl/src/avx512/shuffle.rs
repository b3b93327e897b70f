//! Perfect shuffles, of which transposition and the NTT are made.
//!
//! A shuffle interleaves the first half of some elements with the second, and so rotates the number
//! of each element's place left by one bit.

use tacit_vector::{Vector, constant, permutex2var_epi16, permutex2var_epi32};

/// Eight vectors. As a polynomial, they hold its coefficients in order.
pub type Vectors = [Vector; 8];

/// The indices that interleave two vectors, in elements of 32 bits.
const ZIP_32: [[u32; 16]; 2] = zip_indices(1);
/// The same in elements of 64 bits.
const ZIP_64: [[u32; 16]; 2] = zip_indices(2);
/// The same in elements of 128 bits.
const ZIP_128: [[u32; 16]; 2] = zip_indices(4);
/// The even and the odd 32-bit lanes of two vectors.
const UNZIP_32: [[u32; 16]; 2] = unzip_indices();
/// The indices that `spread` ends with, for each lane's number mod 4.
const TRIPLES: [[u16; 32]; 4] = triple_indices();

/// For elements of `width` 32-bit lanes.
const fn zip_indices(width: usize) -> [[u32; 16]; 2] {
    let mut indices = [[0u32; 16]; 2];
    let mut i: usize = 0;
    while i < 32 {
        let element = i / width;
        indices[i / 16][i % 16] = (16 * (element % 2) + element / 2 * width + i % width) as u32;
        i += 1;
    }
    indices
}

const fn unzip_indices() -> [[u32; 16]; 2] {
    let mut indices = [[0u32; 16]; 2];
    let mut i: usize = 0;
    while i < 32 {
        indices[i % 2][i / 2] = i as u32;
        i += 1;
    }
    indices
}

const fn triple_indices() -> [[u16; 32]; 4] {
    let mut indices = [[0u16; 32]; 4];
    let mut i: usize = 0;
    while i < 4 * 32 {
        let way = i / 32;
        let word = 3 * (i % 32 / 4) + i % 4 % 3;
        let start = if word < 16 {
            16 * (way % 2)
        } else {
            16 + 8 * way
        };
        indices[way][i % 32] = (start + word) as u16;
        i += 1;
    }
    indices
}

/// Rearranges the lanes of vectors i and i + 4.
#[hax_lib::requires(i < 4)]
#[inline(always)]
fn permute_pair(f: &mut Vectors, i: usize, indices: &[[u32; 16]; 2]) {
    let first = f[i];
    f[i] = permutex2var_epi32(first, constant(&indices[0]), f[i + 4]);
    f[i + 4] = permutex2var_epi32(first, constant(&indices[1]), f[i + 4]);
}

/// Shuffles the 32-bit lanes of vectors i and i + 4.
#[hax_lib::requires(i < 4)]
#[inline(always)]
pub fn zip(f: &mut Vectors, i: usize) {
    permute_pair(f, i, &ZIP_32);
}

/// Undoes `zip`.
#[hax_lib::requires(i < 4)]
#[inline(always)]
pub fn unzip(f: &mut Vectors, i: usize) {
    permute_pair(f, i, &UNZIP_32);
}

/// Moves vectors a, b and c to the places of b, c and a.
#[hax_lib::requires(a < 8 && b < 8 && c < 8)]
#[inline(always)]
fn cycle(f: &mut Vectors, a: usize, b: usize, c: usize) {
    let last = f[c];
    f[c] = f[b];
    f[b] = f[a];
    f[a] = last;
}

/// Shuffles the eight vectors as wholes. In registers, that only renames them.
#[inline(always)]
pub fn riffle(f: &mut Vectors) {
    cycle(f, 1, 2, 4);
    cycle(f, 3, 6, 5);
}

/// Undoes `riffle`.
#[inline(always)]
pub fn unriffle(f: &mut Vectors) {
    cycle(f, 4, 2, 1);
    cycle(f, 5, 6, 3);
}

/// A copy vector by vector, which lets a C compiler keep one side in registers.
#[hax_lib::requires(from.len() == 8)]
#[allow(clippy::manual_memcpy, reason = "memcpy would not")]
#[inline(always)]
pub fn copy(to: &mut Vectors, from: &[Vector]) {
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        to[i] = from[i];
    }
}

/// Transposes eight vectors of eight 64-bit lanes.
#[hax_lib::requires(from.len() == 8)]
#[inline(always)]
pub fn transpose(to: &mut Vectors, from: &[Vector]) {
    copy(to, from);
    #[cfg_attr(extract, unroll)]
    for _ in 0..3 {
        #[cfg_attr(extract, unroll)]
        for i in 0..4 {
            permute_pair(to, i, &ZIP_64);
        }
        riffle(to);
    }
}

/// The 48 bytes that one of the 64-bit lanes has in six vectors, six of them to each lane of the
/// result. When it is called for several lanes, a C compiler computes what they share once.
#[hax_lib::requires(from.len() == 6 && lane < 8)]
#[inline(always)]
pub fn spread(from: &[Vector], lane: usize) -> Vector {
    let by_words = constant(&ZIP_64[lane / 4]);
    let first = permutex2var_epi32(from[0], by_words, from[1]);
    let second = permutex2var_epi32(from[2], by_words, from[3]);
    let third = permutex2var_epi32(from[4], by_words, from[5]);
    let four = permutex2var_epi32(first, constant(&ZIP_128[lane / 2 % 2]), second);
    permutex2var_epi16(four, constant(&TRIPLES[lane % 4]), third)
}
