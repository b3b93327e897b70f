//! FIPS 203, section 6: the main internal algorithms.

use libcrux_secrets::{Declassify, U8};

use super::functions::{g, h, j};
use super::kpke;
use super::parameters::ciphertext_size;

/// a = b.
#[hax_lib::requires(a.len() == b.len())]
pub fn equal(a: &[U8], b: &[U8]) -> bool {
    for i in 0..a.len() {
        if a[i].declassify() != b[i].declassify() {
            return false;
        }
    }
    true
}

/// ML-KEM.KeyGen_internal (Algorithm 16).
#[hax_lib::requires(ek.len() == 384 * K + 32 && dk.len() == 768 * K + 96)]
pub fn key_gen<const K: usize>(ek: &mut [U8], dk: &mut [U8], d: &[U8; 32], z: &[U8; 32]) {
    kpke::key_gen::<K>(ek, &mut dk[..384 * K], d);
    complete_key::<K>(dk, ek, z);
}

/// Algorithm 16, line 3: what follows dk_PKE.
#[hax_lib::requires(ek.len() == 384 * K + 32 && dk.len() == 768 * K + 96)]
pub fn complete_key<const K: usize>(dk: &mut [U8], ek: &[U8], z: &[U8; 32]) {
    dk[384 * K..768 * K + 32].copy_from_slice(ek);
    dk[768 * K + 32..768 * K + 64].copy_from_slice(&h(ek));
    dk[768 * K + 64..].copy_from_slice(z);
}

/// ML-KEM.Encaps_internal (Algorithm 17).
#[hax_lib::requires(c.len() == ciphertext_size(K) && ek.len() == 384 * K + 32)]
pub fn encaps<const K: usize>(c: &mut [U8], key: &mut [U8; 32], ek: &[U8], m: &[U8; 32]) {
    let key_and_r = g(m, &h(ek));
    key.copy_from_slice(&key_and_r[..32]);
    kpke::encrypt::<K>(c, ek, m, &key_and_r[32..]);
}

/// ML-KEM.Decaps_internal (Algorithm 18).
#[hax_lib::requires(dk.len() == 768 * K + 96 && c.len() == ciphertext_size(K))]
pub fn decaps<const K: usize>(key: &mut [U8; 32], dk: &[U8], c: &[U8]) {
    let z = &dk[768 * K + 64..];
    decaps_or::<K>(key, dk, c, &j(z, c));
}

/// Algorithm 18, given the K̄ of line 7.
#[hax_lib::requires(dk.len() == 768 * K + 96 && c.len() == ciphertext_size(K))]
pub fn decaps_or<const K: usize>(key: &mut [U8; 32], dk: &[U8], c: &[U8], key_bar: &[U8; 32]) {
    let dk_pke = &dk[..384 * K];
    let ek_pke = &dk[384 * K..768 * K + 32];
    let hash = &dk[768 * K + 32..768 * K + 64];
    let m = kpke::decrypt::<K>(dk_pke, c);
    let key_and_r = g(&m, hash);
    key.copy_from_slice(&key_and_r[..32]);
    let mut largest = [U8(0); ciphertext_size(4)];
    let c_again = &mut largest[..ciphertext_size(K)];
    kpke::encrypt::<K>(c_again, ek_pke, &m, &key_and_r[32..]);
    if !equal(c, c_again) {
        *key = *key_bar;
    }
}
