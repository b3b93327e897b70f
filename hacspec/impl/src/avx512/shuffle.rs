//! The perfect shuffle of eight vectors, of which transposition and the NTT are made.
//!
//! Number the elements of all eight in order. A shuffle interleaves the first half with the second,
//! and so rotates each element's number left by one bit.

use tacit_vector::{Vector, constant, permutex2var_epi32, setzero_si512};

/// Eight vectors. As a polynomial, they hold its coefficients in order.
pub type Vectors = [Vector; 8];

/// The indices that interleave two vectors, in elements of 32 bits.
pub const ZIP_32: [[u32; 16]; 2] = zip_indices(1);
/// The same in elements of 64 bits.
pub const ZIP_64: [[u32; 16]; 2] = zip_indices(2);
/// The even and the odd 32-bit lanes of two vectors.
const UNZIP_32: [[u32; 16]; 2] = unzip_indices();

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

/// One shuffle, with `ZIP_32` or `ZIP_64`.
#[hax_lib::requires(from.len() == 8)]
#[inline(always)]
pub fn zip(to: &mut Vectors, from: &[Vector], indices: &[[u32; 16]; 2]) {
    #[cfg_attr(extract, unroll)]
    for i in 0..4 {
        to[2 * i] = permutex2var_epi32(from[i], constant(&indices[0]), from[i + 4]);
        to[2 * i + 1] = permutex2var_epi32(from[i], constant(&indices[1]), from[i + 4]);
    }
}

/// Undoes a shuffle with `ZIP_32`.
#[inline(always)]
pub fn unzip(to: &mut Vectors, from: &Vectors) {
    #[cfg_attr(extract, unroll)]
    for i in 0..4 {
        to[i] = permutex2var_epi32(from[2 * i], constant(&UNZIP_32[0]), from[2 * i + 1]);
        to[i + 4] = permutex2var_epi32(from[2 * i], constant(&UNZIP_32[1]), from[2 * i + 1]);
    }
}

/// Transposes eight vectors of eight 64-bit lanes.
#[hax_lib::requires(from.len() == 8)]
#[inline(always)]
pub fn transpose(to: &mut Vectors, from: &[Vector]) {
    let mut other = [setzero_si512(); 8];
    zip(to, from, &ZIP_64);
    zip(&mut other, to, &ZIP_64);
    zip(to, &other, &ZIP_64);
}
