//! Lesson 8: from the specification to constant-time C.
//!
//! Each function is correct, and leaks its secret argument. Keep the names and the signatures,
//! repair the bodies, and check them with `tacit exercise 8`.

use libcrux_secrets::{Declassify, U32};

/// ML-KEM's modulus.
const Q: u32 = 3329;

/// x mod q, for x below 2q.
pub fn reduce_once(x: U32) -> U32 {
    if x.declassify() >= Q { x - Q } else { x }
}

/// Decompress_1 (FIPS 203, 4.8), for y below 2: qy / 2, rounded.
pub fn decompress_1(y: U32) -> U32 {
    let table: [u32; 2] = [0, 1665];
    U32(table[y.declassify() as usize])
}

/// Compress_1 (FIPS 203, 4.7), for x below q: 2x / q, rounded, mod 2.
pub fn compress_1(x: U32) -> U32 {
    U32((2 * x.declassify() + Q / 2) / Q % 2)
}
