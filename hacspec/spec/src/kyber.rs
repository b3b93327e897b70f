//! CRYSTALS-Kyber as submitted to round 3 (version 3.02, Algorithms 7 to 9), by what it does
//! otherwise than ML-KEM. It keeps ML-KEM's key checks, which every honest key passes.

use libcrux_secrets::U8;

use crate::mlkem::functions::{g, h, j};
use crate::mlkem::kem::{self, INVALID_DECAPSULATION_KEY, OK};
use crate::mlkem::{internal, kpke};

/// Kyber.CCAKEM.KeyGen. G does not take k.
#[hax_lib::requires(pk.len() == 384 * K + 32 && sk.len() == 768 * K + 96)]
pub fn key_gen<const K: usize>(pk: &mut [U8], sk: &mut [U8], d: &[U8; 32], z: &[U8; 32]) {
    kpke::key_gen_from::<K>(pk, &mut sk[..384 * K], &g(d, &[]));
    internal::complete_key::<K>(sk, pk, z);
}

/// Kyber.CCAKEM.Enc. The coins are hashed first, and the key is KDF(K̄ ‖ H(c)), where KDF is J.
#[hax_lib::requires(c.len() == crate::mlkem::parameters::ciphertext_size(K))]
#[hax_lib::requires(pk.len() == 384 * K + 32)]
pub fn encaps<const K: usize>(
    c: &mut [U8],
    key: &mut [U8; 32],
    pk: &[U8],
    coins: &[U8; 32],
) -> u32 {
    let status = kem::encaps::<K>(c, key, pk, &h(coins));
    if status == OK {
        *key = j(key, &h(c));
    }
    status
}

/// Kyber.CCAKEM.Dec. For a ciphertext that is rejected, z takes the place of K̄.
#[hax_lib::requires(sk.len() == 768 * K + 96)]
#[hax_lib::requires(c.len() == crate::mlkem::parameters::ciphertext_size(K))]
pub fn decaps<const K: usize>(key: &mut [U8; 32], sk: &[U8], c: &[U8]) -> u32 {
    if !kem::hash_check::<K>(sk) {
        key.fill(U8(0));
        return INVALID_DECAPSULATION_KEY;
    }
    let mut z = [U8(0); 32];
    z.copy_from_slice(&sk[768 * K + 64..]);
    internal::decaps_or::<K>(key, sk, c, &z);
    *key = j(key, &h(c));
    OK
}
