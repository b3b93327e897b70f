//! ML-KEM with keys that were checked and unpacked beforehand, in the layout of the portable code.
//!
//! A public key's rows are those of Aᵀ, and then t. A secret key's go on with s. Its digests are
//! H(ek), and in a secret key z. After an error, the caller must wipe the key.

use libcrux_secrets::{ClassifyRef, U8};
use tacit_spec::mlkem::kem::{INVALID_DECAPSULATION_KEY, INVALID_ENCAPSULATION_KEY, OK};
#[allow(unused_imports, reason = "only the contracts use some")]
use tacit_spec::mlkem::parameters::{ciphertext_size, dk_size, ek_size};
use tacit_vector::setzero_si512;

use super::sponges::{self, FIRST, padded_size};
use super::{kpke, mlkem};
use crate::compare::equal;
use crate::poly::Poly;

/// Aᵀ and H(ek).
#[hax_lib::requires(a.len() == K && ek.len() == ek_size(K))]
fn unpack<const K: usize>(a: &mut [[Poly; K]], ek: &[U8]) -> [U8; 64] {
    #[cfg_attr(extract, unwritten)]
    let mut states = [setzero_si512(); 25];
    #[cfg_attr(extract, unwritten)]
    let mut buffer = [U8(0); padded_size(4)];
    mlkem::expand::<K>(a, &mut states, &mut buffer, ek);
    sponges::output::<FIRST>(&states)
}

/// Checks and expands a public key.
#[hax_lib::requires(polynomials.len() == K + 1 && pk.len() == ek_size(K))]
pub fn expand_public<const K: usize>(
    polynomials: &mut [[Poly; K]],
    digests: &mut [U8; 32],
    pk: &[u8],
) -> u32 {
    let ek = pk.classify_ref();
    kpke::decode_vector::<K>(&mut polynomials[K], &ek[..384 * K]);
    if !mlkem::modulus_check::<K>(&polynomials[K]) {
        return INVALID_ENCAPSULATION_KEY;
    }
    let hash = unpack::<K>(&mut polynomials[..K], ek);
    digests.copy_from_slice(&hash[..32]);
    OK
}

/// Checks and expands a secret key.
#[hax_lib::requires(polynomials.len() == K + 2 && sk.len() == dk_size(K))]
pub fn expand_secret<const K: usize>(
    polynomials: &mut [[Poly; K]],
    digests: &mut [U8; 64],
    sk: &[U8],
) -> u32 {
    let hash = unpack::<K>(&mut polynomials[..K], &sk[384 * K..768 * K + 32]);
    if !equal(&hash[..32], &sk[768 * K + 32..768 * K + 64]) {
        return INVALID_DECAPSULATION_KEY;
    }
    mlkem::decode_vectors::<K>(&mut polynomials[K..], sk);
    digests.copy_from_slice(&sk[768 * K + 32..]);
    OK
}

/// Makes a public key and an expanded secret key from the coins d ‖ z.
#[hax_lib::requires(pk.len() == ek_size(K) && polynomials.len() == K + 2)]
pub fn keypair_expanded<const K: usize>(
    pk: &mut [U8],
    polynomials: &mut [[Poly; K]],
    digests: &mut [U8; 64],
    coins: &[U8; 64],
) {
    #[cfg_attr(extract, unwritten)]
    let mut largest = [U8(0); dk_size(4)];
    let dk = &mut largest[..dk_size(K)];
    let seeds = mlkem::key_seeds::<K>(coins);
    mlkem::key_gen::<K>(pk, dk, &mut polynomials[..K], &seeds, &coins[32..]);
    mlkem::decode_vectors::<K>(&mut polynomials[K..], dk);
    digests.copy_from_slice(&dk[768 * K + 32..]);
}

/// Encapsulates a secret to an expanded public key.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && polynomials.len() == K + 1)]
pub fn enc_expanded<const K: usize>(
    ct: &mut [U8],
    ss: &mut [U8; 32],
    polynomials: &[[Poly; K]],
    digests: &[U8; 32],
    coins: &[U8; 32],
) {
    #[cfg_attr(extract, unwritten)]
    let mut states = [setzero_si512(); 25];
    #[cfg_attr(extract, unwritten)]
    let mut buffer = [U8(0); padded_size(4)];
    sponges::clear(&mut states);
    let a = &polynomials[..K];
    mlkem::encaps::<K>(
        ct,
        ss,
        a,
        &polynomials[K],
        digests,
        coins,
        &mut states,
        &mut buffer,
    );
}

/// Decapsulates with an expanded secret key.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && polynomials.len() == K + 2)]
pub fn dec_expanded<const K: usize>(
    ss: &mut [U8; 32],
    ct: &[u8],
    polynomials: &[[Poly; K]],
    digests: &[U8; 64],
) {
    let c = ct.classify_ref();
    mlkem::decaps::<K>(
        ss,
        c,
        &polynomials[..K],
        &polynomials[K],
        &polynomials[K + 1],
        digests,
    );
}
