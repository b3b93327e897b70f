//! The number-theoretic transform (FIPS 203, section 4.3), reducing only where it must.
//!
//! A bound on a polynomial is one on the magnitude of each coefficient.

use libcrux_secrets::I16;
use tacit_spec::mlkem::ntt;
use tacit_spec::mlkem::parameters::{N, Q};

use crate::field::{multiply, opaque_zero, reduce, to_montgomery};
use crate::poly::{self, Poly};

/// ζ^BitRev₇(i) R mod q.
const ZETAS: [i16; 128] = montgomery_table(&ntt::ZETAS);
/// ζ^(2 BitRev₇(i) + 1) R mod q.
const GAMMAS: [i16; 128] = montgomery_table(&ntt::GAMMAS);

/// R² mod q: scaling by it undoes the 1 / R of a product.
pub const R_SQUARED: i16 = to_montgomery((1 << 16) % Q);
/// R² / 128 mod q.
const INVERSE_SCALE: i16 = to_montgomery((1 << 16) / 128);

/// Each entry of the table, times R.
const fn montgomery_table(table: &[u32; 128]) -> [i16; 128] {
    let mut scaled = [0i16; 128];
    let mut i: usize = 0;
    while i < 128 {
        scaled[i] = to_montgomery(table[i]);
        i += 1;
    }
    scaled
}

/// The butterflies between coefficients `len` apart, in 128 / `len` blocks. They add at most
/// 2497 to the bound.
#[inline(always)]
fn forward_layer(f: &mut Poly, len: usize, blocks: usize) {
    for block in 0..blocks {
        let zeta = I16(ZETAS[blocks + block]);
        for j in 0..len {
            let a = f[2 * len * block + j];
            let t = multiply(f[2 * len * block + len + j], zeta);
            f[2 * len * block + j] = a + t;
            f[2 * len * block + len + j] = a - t;
        }
    }
}

/// NTT (Algorithm 9). From at most q to at most q + 7 · 2497 = 20808.
#[inline(never)]
pub fn forward(f: &mut Poly) {
    forward_layer(f, 128, 1);
    forward_layer(f, 64, 2);
    forward_layer(f, 32, 4);
    forward_layer(f, 16, 8);
    forward_layer(f, 8, 16);
    forward_layer(f, 4, 32);
    forward_layer(f, 2, 64);
}

/// The butterflies between coefficients `len` apart, in 128 / `len` blocks. They double the
/// bound, or with `reduces` they bring it back to 2497.
#[inline(always)]
fn inverse_layer(f: &mut Poly, len: usize, blocks: usize, reduces: bool) {
    let zero = opaque_zero();
    for block in 0..blocks {
        let zeta = I16(ZETAS[2 * blocks - 1 - block]);
        for j in 0..len {
            let a = f[2 * len * block + j];
            let b = f[2 * len * block + len + j];
            f[2 * len * block + j] = if reduces { reduce(a + b, zero) } else { a + b };
            f[2 * len * block + len + j] = multiply(b - a, zeta);
        }
    }
}

/// NTT⁻¹ (Algorithm 10) times R, which undoes the 1 / R of a product. From any coefficients to at
/// most 2 · 2497.
#[inline(never)]
pub fn inverse(f: &mut Poly) {
    // Three doublings of 2497 fit in 16 bits, and four do not.
    poly::scale(f, INVERSE_SCALE);
    inverse_layer(f, 2, 64, false);
    inverse_layer(f, 4, 32, false);
    inverse_layer(f, 8, 16, true);
    inverse_layer(f, 16, 8, false);
    inverse_layer(f, 32, 4, false);
    inverse_layer(f, 64, 2, true);
    inverse_layer(f, 128, 1, false);
}

/// sum += MultiplyNTTs(f, g) / R (Algorithms 11 and 12), for f at most 2¹² and g at most 20808.
///
/// Each product is at most 2¹² · 20808 / R + q / 2 < 2966, so the sum grows by at most 5932, and
/// four calls stay below 23728.
#[inline(never)]
pub fn multiply_add(sum: &mut Poly, f: &Poly, g: &Poly) {
    for i in 0..N / 2 {
        let a0 = f[2 * i];
        let a1 = f[2 * i + 1];
        let b0 = g[2 * i];
        let b1 = g[2 * i + 1];
        sum[2 * i] += multiply(a0, b0) + multiply(multiply(a1, b1), I16(GAMMAS[i]));
        sum[2 * i + 1] += multiply(a0, b1) + multiply(a1, b0);
    }
}
