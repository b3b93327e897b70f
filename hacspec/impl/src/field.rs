//! Arithmetic mod q on signed 16-bit numbers, with no division and no branch.
//!
//! Everything is made of the low and the high halves of 16-bit products. Compilers vectorise those.

use core::hint::black_box;

use libcrux_secrets::{CastOps, I16, U16};
use tacit_spec::mlkem::parameters;

/// The modulus.
pub const Q: i16 = parameters::Q as i16;
/// 1 / q mod R, where R = 2¹⁶ is the Montgomery factor.
pub const Q_INVERSE: i16 = -3327;
/// 2²⁶ / q, rounded.
const BARRETT: i16 = (((1 << 26) + parameters::Q / 2) / parameters::Q) as i16;

/// xR mod q, of the least magnitude.
pub const fn to_montgomery(x: u32) -> i16 {
    let residue = ((x << 16) % parameters::Q) as i16;
    if residue > Q / 2 {
        residue - Q
    } else {
        residue
    }
}

/// Zero, though the compiler cannot know it. Xored into a mask or a bit, it keeps the compiler from
/// seeing that there are only two cases, and so from branching on them.
#[inline(always)]
pub fn opaque_zero() -> I16 {
    black_box(U16(0)).as_i16()
}

#[inline(always)]
fn high_product(a: I16, b: I16) -> I16 {
    ((a.as_i32() * b.as_i32()) >> 16).as_i16()
}

#[inline(always)]
fn unsigned_high_product(a: U16, b: u16) -> U16 {
    ((a.as_u32() * b as u32) >> 16).as_u16()
}

/// Montgomery multiplication: ab / R mod q, of magnitude at most |ab| / R + q / 2. If |b| is at most
/// q / 2, that is at most 2497 for any a.
#[hax_lib::requires(b.declassify() != i16::MIN)]
#[inline(always)]
pub fn multiply(a: I16, b: I16) -> I16 {
    // ab - tq is a multiple of R, so the low halves cancel.
    let t = a.wrapping_mul(b.wrapping_mul(Q_INVERSE));
    high_product(a, b) - high_product(t, I16(Q))
}

/// Barrett reduction: a mod q, of the least magnitude. `zero` is `opaque_zero()`, without which
/// Clang 14 would compute the quotient in 32 bits.
#[hax_lib::ensures(|result| -Q / 2 <= result.declassify() && result.declassify() <= Q / 2)]
#[inline(always)]
pub fn reduce(a: I16, zero: I16) -> I16 {
    let quotient = (high_product(a, I16(BARRETT)) ^ zero).wrapping_add(512) >> 10;
    a.wrapping_sub(quotient.wrapping_mul(Q))
}

/// a mod q, in 0..q. `zero` is `opaque_zero()`.
#[hax_lib::ensures(|result| 0 <= result.declassify() && result.declassify() < Q)]
#[inline(always)]
pub fn canonical(a: I16, zero: I16) -> I16 {
    let centred = reduce(a, zero);
    let is_negative = (centred >> 15) ^ zero;
    centred + (is_negative & Q)
}

/// 2^(d + 12) / q, rounded: what `compress` multiplies by.
pub const fn compression_factor(d: usize) -> u16 {
    (((1 << (d + 12)) + parameters::Q / 2) / parameters::Q) as u16
}

/// Compress_d (FIPS 203, 4.7). `zero` is `opaque_zero()`.
#[hax_lib::requires(1 <= d && d < 12 && 0 <= x.declassify() && x.declassify() < Q)]
#[hax_lib::requires(factor == compression_factor(d))]
#[inline(always)]
pub fn compress(x: I16, d: usize, factor: u16, zero: I16) -> I16 {
    // The product is within q / 2¹³ < 1/2 of 2ᵈx / q, so its floor is the nearest integer or one
    // less. The remainder tells which.
    let estimate = unsigned_high_product(x.as_u16() << 4, factor).as_i16();
    let remainder = (x << d).wrapping_sub(estimate.wrapping_mul(Q));
    let is_short = (I16(Q / 2).wrapping_sub(remainder) >> 15) ^ zero;
    (estimate - is_short) & ((1i16 << d) - 1)
}

/// Decompress_d (FIPS 203, 4.8). `zero` is `opaque_zero()`.
#[hax_lib::requires(1 <= d && d < 12 && 0 <= y.declassify() && y.declassify() < 1 << d)]
#[inline(always)]
pub fn decompress(y: I16, d: usize, zero: I16) -> I16 {
    // The floor of twice qy / 2ᵈ, then halved, rounding up.
    let twice = unsigned_high_product((y.as_u16() << (16 - d)) ^ zero.as_u16(), 2 * Q as u16);
    ((twice + 1) >> 1).as_i16()
}
