//! FIPS 203, section 4.2.1: conversion and compression.

use libcrux_secrets::{CastOps, Declassify, U8, U32};

use super::parameters::{N, Q};
use super::ring::{Poly, mod_q};

/// Bit i of BytesToBits(bytes) (Algorithm 4).
#[hax_lib::requires(i / 8 < bytes.len())]
pub fn bit(bytes: &[U8], i: usize) -> U32 {
    (bytes[i / 8].as_u32() >> (i % 8)) & 1
}

/// Compress_d (4.7): 2ᵈ / q · x, rounded, mod 2ᵈ.
#[hax_lib::requires(1 <= d && d < 12)]
pub fn compress(f: &Poly, d: usize) -> Poly {
    let mut g = [U32(0); N];
    for i in 0..N {
        let x = f[i].declassify();
        g[i] = U32((2 * (x << d) + Q) / (2 * Q) % (1 << d));
    }
    g
}

/// Decompress_d (4.8): q / 2ᵈ · y, rounded.
#[hax_lib::requires(1 <= d && d < 12)]
pub fn decompress(g: &Poly, d: usize) -> Poly {
    let mut f = [U32(0); N];
    for i in 0..N {
        f[i] = (g[i] * Q + (1u32 << (d - 1))) >> d;
    }
    f
}

/// ByteEncode_d (Algorithm 5), with BitsToBytes (Algorithm 3).
#[hax_lib::requires(1 <= d && d <= 12)]
pub fn byte_encode(bytes: &mut [U8], f: &Poly, d: usize) {
    bytes.fill(U8(0));
    for i in 0..N {
        for j in 0..d {
            let b = (f[i] >> j).as_u8() & 1;
            bytes[(i * d + j) / 8] |= b << ((i * d + j) % 8);
        }
    }
}

/// ByteDecode_d (Algorithm 6). Reducing mod q changes nothing unless d is 12.
#[hax_lib::requires(1 <= d && d <= 12)]
pub fn byte_decode(bytes: &[U8], d: usize) -> Poly {
    let mut f = [U32(0); N];
    for i in 0..N {
        for j in 0..d {
            f[i] += bit(bytes, i * d + j) << j;
        }
        f[i] = mod_q(f[i]);
    }
    f
}
