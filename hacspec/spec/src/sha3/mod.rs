//! FIPS 202, section 6: the SHA-3 hash functions and the SHAKE extendable-output functions.

pub mod keccak;
pub mod sponge;

use libcrux_secrets::U8;

use self::sponge::Sponge;

/// The domain bits 01, then the first bit of the padding.
pub const SHA3_SUFFIX: u8 = 0x06;
/// The domain bits 1111, then the first bit of the padding.
pub const SHAKE_SUFFIX: u8 = 0x1f;

/// Keccak\[c\] of a message and its domain bits (5.2).
fn keccak_c(output: &mut [U8], c: usize, message: &[U8], suffix: u8) {
    let mut sponge = Sponge::new(c);
    sponge.absorb(message);
    sponge.pad(suffix);
    sponge.squeeze(output);
}

/// SHA3-224, SHA3-256, SHA3-384 or SHA3-512, by the length of the digest in bytes (6.1).
#[hax_lib::requires(N == 28 || N == 32 || N == 48 || N == 64)]
pub fn sha3<const N: usize>(message: &[U8]) -> [U8; N] {
    let mut digest = [U8(0); N];
    keccak_c(&mut digest, 2 * 8 * N, message, SHA3_SUFFIX);
    digest
}

/// SHAKE128 (6.2).
pub fn shake128(output: &mut [U8], message: &[U8]) {
    keccak_c(output, 256, message, SHAKE_SUFFIX);
}

/// SHAKE256 (6.2).
pub fn shake256(output: &mut [U8], message: &[U8]) {
    keccak_c(output, 512, message, SHAKE_SUFFIX);
}
