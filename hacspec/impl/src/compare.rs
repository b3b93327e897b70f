//! Comparing secrets in constant time.

use core::hint::black_box;

use libcrux_secrets::{CastOps, Declassify, U8, U64};

/// 0xff if the strings differ, and otherwise 0.
#[hax_lib::requires(a.len() == b.len())]
#[inline(never)]
pub(crate) fn differ(a: &[U8], b: &[U8]) -> U8 {
    let mut difference = U64(0);
    for i in 0..a.len() / 8 {
        let word = U64::from_le_bytes(a[8 * i..8 * i + 8].try_into().unwrap());
        difference |= word ^ U64::from_le_bytes(b[8 * i..8 * i + 8].try_into().unwrap());
    }
    for i in a.len() / 8 * 8..a.len() {
        difference |= (a[i] ^ b[i]).as_u64();
    }
    let folded = black_box((difference | (difference >> 32)).as_u32());
    let borrow = folded.as_u64().wrapping_neg() >> 32;
    black_box(borrow.as_u32()).as_u8()
}

/// Whether two strings are equal, for a caller that makes the answer public.
#[hax_lib::requires(a.len() == b.len())]
pub fn equal(a: &[U8], b: &[U8]) -> bool {
    let verdict = differ(a, b).declassify();
    verdict == 0
}
