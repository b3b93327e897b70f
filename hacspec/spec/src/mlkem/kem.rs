//! FIPS 203, section 7: encapsulation and decapsulation with their input checks.
//!
//! The caller supplies the randomness, so key generation is `internal::key_gen`. The lengths that
//! the standard's type checks ask for are preconditions.

use libcrux_secrets::U8;

use super::conversion::{byte_decode, byte_encode};
use super::functions::h;
use super::internal::{self, equal};

/// Success. After any other status, the outputs are all zeros.
pub const OK: u32 = 0;
/// The encapsulation key failed the modulus check.
pub const INVALID_ENCAPSULATION_KEY: u32 = 1;
/// The decapsulation key failed the hash check.
pub const INVALID_DECAPSULATION_KEY: u32 = 2;

/// The modulus check (7.2): every coefficient of the key is below q.
#[hax_lib::requires(ek.len() == 384 * K + 32)]
pub fn modulus_check<const K: usize>(ek: &[U8]) -> bool {
    for i in 0..K {
        let encoded = &ek[384 * i..384 * (i + 1)];
        let mut test = [U8(0); 384];
        byte_encode(&mut test, &byte_decode(encoded, 12), 12);
        if !equal(&test, encoded) {
            return false;
        }
    }
    true
}

/// The hash check (7.3): the key holds the hash of its own encapsulation key.
#[hax_lib::requires(dk.len() == 768 * K + 96)]
pub fn hash_check<const K: usize>(dk: &[U8]) -> bool {
    let test = h(&dk[384 * K..768 * K + 32]);
    equal(&test, &dk[768 * K + 32..768 * K + 64])
}

/// ML-KEM.Encaps (Algorithm 20).
#[hax_lib::requires(c.len() == super::parameters::ciphertext_size(K))]
#[hax_lib::requires(ek.len() == 384 * K + 32)]
pub fn encaps<const K: usize>(c: &mut [U8], key: &mut [U8; 32], ek: &[U8], m: &[U8; 32]) -> u32 {
    if !modulus_check::<K>(ek) {
        c.fill(U8(0));
        key.fill(U8(0));
        return INVALID_ENCAPSULATION_KEY;
    }
    internal::encaps::<K>(c, key, ek, m);
    OK
}

/// ML-KEM.Decaps (Algorithm 21).
#[hax_lib::requires(dk.len() == 768 * K + 96)]
#[hax_lib::requires(c.len() == super::parameters::ciphertext_size(K))]
pub fn decaps<const K: usize>(key: &mut [U8; 32], dk: &[U8], c: &[U8]) -> u32 {
    if !hash_check::<K>(dk) {
        key.fill(U8(0));
        return INVALID_DECAPSULATION_KEY;
    }
    internal::decaps::<K>(key, dk, c);
    OK
}
