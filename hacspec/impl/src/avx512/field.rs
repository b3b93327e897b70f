//! Arithmetic mod q on 32 signed 16-bit numbers. A bound is on the magnitude of each.

use tacit_vector::{
    Vector, add_epi16, and_si512, min_epu16, mulhi_epi16, mulhrs_epi16, mullo_epi16, set1_epi16,
    sub_epi16,
};

use crate::field::Q;

/// 2³² / q, rounded, is 2¹⁶ times the first of these plus the second.
const RECIPROCAL_HIGH: i16 = 20;
const RECIPROCAL_LOW: i16 = ((1i64 << 32) / Q as i64 - (20 << 16)) as i16;

/// x / R mod q, where R = 2¹⁶, given the high half of x and the low half of x / q mod R. It is at
/// most |x| / R + q / 2.
#[inline(always)]
pub fn montgomery(high: Vector, quotient: Vector) -> Vector {
    sub_epi16(high, mulhi_epi16(quotient, set1_epi16(Q)))
}

/// ab / R mod q, given b and b / q mod R. If b is at most q / 2, that is at most 2497 for any a.
#[inline(always)]
pub fn multiply(a: Vector, b: Vector, b_over_q: Vector) -> Vector {
    montgomery(mulhi_epi16(a, b), mullo_epi16(a, b_over_q))
}

/// a mod q, at most q / 2 + |a| / 62, and at most 2160 for any a. 10 is 2¹⁵ / q, rounded.
#[inline(always)]
pub fn shrink(a: Vector) -> Vector {
    sub_epi16(
        a,
        mullo_epi16(mulhrs_epi16(a, set1_epi16(10)), set1_epi16(Q)),
    )
}

/// a mod q, in 0..q.
#[inline(always)]
pub fn canonical(a: Vector) -> Vector {
    let small = shrink(a);
    min_epu16(small, add_epi16(small, set1_epi16(Q)))
}

/// Compress_D (FIPS 203, 4.7), of numbers that are at most 20000.
///
/// It rounds the fractional part of a / q, which is the same for each a of a residue class. With
/// 32 bits of 1 / q, that is exact for any a if D is at most 5, and otherwise up to 2078.
#[hax_lib::requires(1 <= D && D <= 11)]
#[inline(always)]
pub fn compress<const D: usize>(a: Vector) -> Vector {
    let x = if D <= 5 { a } else { shrink(a) };
    let fraction = add_epi16(
        mullo_epi16(x, set1_epi16(RECIPROCAL_HIGH)),
        mulhi_epi16(x, set1_epi16(RECIPROCAL_LOW)),
    );
    let rounded = mulhrs_epi16(fraction, set1_epi16(1 << (D - 1)));
    and_si512(rounded, set1_epi16((1 << D) - 1))
}
