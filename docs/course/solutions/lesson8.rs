//! One solution to lesson 8.

use core::hint::black_box;

use libcrux_secrets::U32;

/// ML-KEM's modulus.
const Q: u32 = 3329;

/// All ones if the bit is 1, and otherwise 0. The barrier keeps a compiler from seeing that there
/// are only two cases, and so from branching on them.
fn mask(bit: U32) -> U32 {
    black_box(U32(0).wrapping_sub(bit))
}

/// x mod q, for x below 2q.
pub fn reduce_once(x: U32) -> U32 {
    let difference = x.wrapping_sub(Q);
    difference.wrapping_add(mask(difference >> 31) & Q)
}

/// Decompress_1 (FIPS 203, 4.8), for y below 2: qy / 2, rounded.
pub fn decompress_1(y: U32) -> U32 {
    mask(y) & 1665
}

/// Compress_1 (FIPS 203, 4.7), for x below q: 2x / q, rounded, mod 2.
pub fn compress_1(x: U32) -> U32 {
    // It is 1 from 833 to 2496, where exactly one of these differences wraps round.
    (x.wrapping_sub(833) ^ x.wrapping_sub(2497)) >> 31
}
