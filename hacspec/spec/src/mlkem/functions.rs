//! FIPS 203, section 4.1: the cryptographic functions.

use libcrux_secrets::U8;

use crate::sha3::sponge::Sponge;
use crate::sha3::{SHA3_SUFFIX, SHAKE_SUFFIX, sha3};

/// The sponge of capacity c that has absorbed `first` ‖ `second`.
fn absorbed(c: usize, first: &[U8], second: &[U8], suffix: u8) -> Sponge {
    let mut sponge = Sponge::new(c);
    sponge.absorb(first);
    sponge.absorb(second);
    sponge.pad(suffix);
    sponge
}

/// PRF_η(s, b) = SHAKE256(s ‖ b), for an output of 64η bytes (4.3).
#[hax_lib::requires(s.len() == 32)]
pub fn prf(output: &mut [U8], s: &[U8], b: u8) {
    let mut sponge = absorbed(512, s, &[U8(b)], SHAKE_SUFFIX);
    sponge.squeeze(output);
}

/// H(s) = SHA3-256(s) (4.4).
pub fn h(s: &[U8]) -> [U8; 32] {
    sha3::<32>(s)
}

/// J(z ‖ c) = SHAKE256(z ‖ c), for an output of 32 bytes (4.4).
pub fn j(z: &[U8], c: &[U8]) -> [U8; 32] {
    let mut output = [U8(0); 32];
    let mut sponge = absorbed(512, z, c, SHAKE_SUFFIX);
    sponge.squeeze(&mut output);
    output
}

/// G(a ‖ b) = SHA3-512(a ‖ b), whose two halves are its two results (4.5).
pub fn g(a: &[U8], b: &[U8]) -> [U8; 64] {
    let mut output = [U8(0); 64];
    let mut sponge = absorbed(1024, a, b, SHA3_SUFFIX);
    sponge.squeeze(&mut output);
    output
}

/// XOF.Init and XOF.Absorb of ρ ‖ j ‖ i: SHAKE128, ready to be squeezed.
pub fn xof(rho: &[U8], j: u8, i: u8) -> Sponge {
    absorbed(256, rho, &[U8(j), U8(i)], SHAKE_SUFFIX)
}
