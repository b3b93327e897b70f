//! ML-KEM with keys that were checked and unpacked beforehand.
//!
//! A public key's polynomials are Aᵀ, row by row, and then t. A secret key's go on with s. Its
//! digests are H(ek), and in a secret key z.

use libcrux_secrets::{ClassifyRef, I16, U8};
use tacit_spec::mlkem::kem::{INVALID_DECAPSULATION_KEY, INVALID_ENCAPSULATION_KEY, OK};
#[allow(unused_imports, reason = "only the contracts use some")]
use tacit_spec::mlkem::parameters::{N, ciphertext_size, dk_size, ek_size};

use crate::poly::Poly;
use crate::sha3::{h, j};
use crate::{kpke, mlkem};

#[hax_lib::requires(entries.len() == K * (K + 1) && ek.len() == ek_size(K))]
fn unpack<const K: usize>(entries: &mut [Poly], ek: &[U8]) {
    for i in 0..K + 1 {
        for j in 0..K {
            kpke::key_entry::<K>(&mut entries[K * i + j], ek, i, j);
        }
    }
}

/// Checks and expands a public key. After an error, nothing is written.
#[hax_lib::requires(polynomials.len() == K * (K + 1) && pk.len() == ek_size(K))]
pub fn expand_public<const K: usize>(
    polynomials: &mut [Poly],
    digests: &mut [U8; 32],
    pk: &[u8],
) -> u32 {
    let ek = pk.classify_ref();
    if !mlkem::modulus_check::<K>(ek) {
        return INVALID_ENCAPSULATION_KEY;
    }
    unpack::<K>(polynomials, ek);
    *digests = h(ek);
    OK
}

/// Checks and expands a secret key. After an error, nothing is written.
#[hax_lib::requires(polynomials.len() == K * (K + 2) && sk.len() == dk_size(K))]
pub fn expand_secret<const K: usize>(
    polynomials: &mut [Poly],
    digests: &mut [U8; 64],
    sk: &[U8],
) -> u32 {
    if !mlkem::hash_check::<K>(sk) {
        return INVALID_DECAPSULATION_KEY;
    }
    unpack::<K>(&mut polynomials[..K * (K + 1)], &sk[384 * K..768 * K + 32]);
    kpke::decode_vector::<K>(&mut polynomials[K * (K + 1)..], &sk[..384 * K]);
    digests.copy_from_slice(&sk[768 * K + 32..]);
    OK
}

/// Makes a public key and an expanded secret key from the coins d ‖ z.
#[hax_lib::requires(pk.len() == ek_size(K) && polynomials.len() == K * (K + 2))]
pub fn keypair_expanded<const K: usize>(
    pk: &mut [U8],
    polynomials: &mut [Poly],
    digests: &mut [U8; 64],
    coins: &[U8; 64],
) {
    let seeds = mlkem::key_seeds::<K>(coins);
    let mut s_hat = [[I16(0); N]; K];
    kpke::key_gen::<K>(pk, &mut s_hat, &mut polynomials[..K * K], &seeds);
    kpke::decode_vector::<K>(&mut polynomials[K * K..K * (K + 1)], &pk[..384 * K]);
    polynomials[K * (K + 1)..].copy_from_slice(&s_hat);
    digests[..32].copy_from_slice(&h(pk));
    digests[32..].copy_from_slice(&coins[32..]);
}

/// Encapsulates a secret to an expanded public key.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && polynomials.len() == K * (K + 1))]
pub fn enc_expanded<const K: usize>(
    ct: &mut [U8],
    ss: &mut [U8; 32],
    polynomials: &[Poly],
    digests: &[U8; 32],
    coins: &[U8; 32],
) {
    mlkem::encaps::<K>(ct, ss, &[], polynomials, digests, coins);
}

/// Decapsulates with an expanded secret key.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && polynomials.len() == K * (K + 2))]
pub fn dec_expanded<const K: usize>(
    ss: &mut [U8; 32],
    ct: &[u8],
    polynomials: &[Poly],
    digests: &[U8; 64],
) {
    let c = ct.classify_ref();
    let m = kpke::decrypt::<K>(&polynomials[K * (K + 1)..], c);
    *ss = j(&digests[32..], c);
    mlkem::confirm::<K>(ss, c, &[], &polynomials[..K * (K + 1)], &digests[..32], &m);
}
