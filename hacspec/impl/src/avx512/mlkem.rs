//! ML-KEM with its input checks (FIPS 203, sections 6 and 7), for any parameter set.
//!
//! Most of the time goes to Keccak, and H(ek) and J(z ‖ c) take 3k permutations each, one after the
//! other. So all other hashing runs beside them, in the steps that they need anyway.

use libcrux_secrets::{ClassifyRef, Declassify, I16, U8, U32};
use tacit_spec::mlkem::kem::{INVALID_DECAPSULATION_KEY, INVALID_ENCAPSULATION_KEY, OK};
#[allow(unused_imports, reason = "only the contracts use some")]
use tacit_spec::mlkem::parameters::{N, ciphertext_size, dk_size, ek_size};
use tacit_spec::sha3::{SHA3_SUFFIX, SHAKE_SUFFIX};
use tacit_vector::{cmplt_epu16_mask, load, set1_epi16, setzero_si512, store, ternarylogic_epi64};

use super::keccak::States;
use super::kpke;
use super::sample::{self, prf_blocks};
use super::sponges::{self, Buffer, FIRST, SECOND, copy, padded_size};
use crate::compare::{differ, equal};
use crate::field::Q;
use crate::poly::Poly;
use crate::sha3::RATE_512;

/// The modulus check (7.2): every coefficient of the key is below q.
pub(super) fn modulus_check<const K: usize>(t_hat: &[Poly; K]) -> bool {
    let mut below_q = U32(0xffff_ffff);
    for j in 0..K {
        #[cfg_attr(extract, unroll)]
        for i in 0..8 {
            below_q &= cmplt_epu16_mask(load(&t_hat[j][32 * i..32 * i + 32]), set1_epi16(Q));
        }
    }
    // Public, since the key is: only its type says otherwise.
    let verdict = below_q.declassify();
    verdict == 0xffff_ffff
}

/// t and s, from a decapsulation key.
#[hax_lib::requires(vectors.len() >= 2 && dk.len() == dk_size(K))]
pub(super) fn decode_vectors<const K: usize>(vectors: &mut [[Poly; K]], dk: &[U8]) {
    kpke::decode_vector::<K>(&mut vectors[0], &dk[384 * K..768 * K]);
    kpke::decode_vector::<K>(&mut vectors[1], &dk[..384 * K]);
}

/// ek, padded for H.
#[hax_lib::requires(ek.len() == ek_size(K))]
fn pad_key<const K: usize>(message: &mut Buffer, ek: &[U8]) {
    copy(&mut message[..ek_size(K)], ek);
    sponges::pad::<K>(&mut message[..padded_size(K)], ek_size(K), SHA3_SUFFIX);
}

/// z ‖ c, padded for J.
#[hax_lib::requires(z.len() == 32 && c.len() == ciphertext_size(K))]
fn pad_for_rejection<const K: usize>(message: &mut Buffer, z: &[U8], c: &[U8]) {
    message[..32].copy_from_slice(z);
    copy(&mut message[32..32 + ciphertext_size(K)], c);
    sponges::pad::<K>(
        &mut message[..padded_size(K)],
        32 + ciphertext_size(K),
        SHAKE_SUFFIX,
    );
}

/// Algorithm 13, line 1: ρ ‖ σ, from the coins d ‖ z.
pub(super) fn key_seeds<const K: usize>(coins: &[U8; 64]) -> [U8; 64] {
    sponges::hash::<4, RATE_512>(&coins[..32], K as u64 | (SHA3_SUFFIX as u64) << 8)
}

/// ML-KEM.KeyGen_internal (Algorithm 16), given ρ ‖ σ. It leaves Aᵀ in `kept` unless that is empty.
#[hax_lib::requires(ek.len() == ek_size(K) && dk.len() == dk_size(K) && z.len() == 32)]
#[hax_lib::requires(kept.is_empty() || kept.len() == K)]
pub(super) fn key_gen<const K: usize>(
    ek: &mut [U8],
    dk: &mut [U8],
    kept: &mut [[Poly; K]],
    seeds: &[U8; 64],
    z: &[U8],
) {
    kpke::key_gen::<K>(dk, kept, seeds, true);
    copy(ek, &dk[384 * K..768 * K + 32]);
    dk[768 * K + 64..].copy_from_slice(z);
}

/// Algorithm 17, lines 1 and 2, on m ‖ H(ek), beside the long messages, which it finishes. The
/// result is K ‖ r.
#[hax_lib::requires(a.len() == K)]
#[allow(clippy::too_many_arguments, reason = "a struct cannot hold references")]
#[inline(never)]
fn encrypt<const K: usize>(
    c: &mut Buffer,
    a: &[[Poly; K]],
    t_hat: &[Poly; K],
    m_and_hash: &[U8; 64],
    states: &mut States,
    first: &[U8],
    second: &[U8],
    absorbed: usize,
) -> [U8; 64] {
    sponges::start_g(states, m_and_hash);
    let mut done = sponges::step(states, first, second, absorbed);
    let key_and_r = sponges::output::<0>(states);

    #[cfg_attr(extract, unwritten)]
    let mut prfs = [[U8(0); 256]; 9];
    let free = if second.is_empty() { FIRST } else { SECOND };
    for round in 0usize..2 {
        let n = free * round;
        if n < 2 * K + 1 {
            let count = free.min(2 * K + 1 - n);
            sample::start_prfs(states, &key_and_r[32..], n, 0, count);
            for block in 0..prf_blocks(K) {
                done = sponges::step(states, first, second, done);
                sample::keep_prfs::<K>(&mut prfs[n..n + count], states, 0, block);
            }
        }
    }
    kpke::encrypt::<K>(c, a, t_hat, &prfs[..2 * K + 1], m_and_hash);
    sponges::finish(states, first, second, done);
    key_and_r
}

/// ML-KEM.Encaps_internal (Algorithm 17), given Aᵀ, t and H(ek). `states` is scratch space.
#[hax_lib::requires(c.len() == ciphertext_size(K) && a.len() == K && hash.len() == 32)]
#[allow(clippy::too_many_arguments, reason = "a struct cannot hold references")]
pub(super) fn encaps<const K: usize>(
    c: &mut [U8],
    key: &mut [U8; 32],
    a: &[[Poly; K]],
    t_hat: &[Poly; K],
    hash: &[U8],
    m: &[U8; 32],
    states: &mut States,
    buffer: &mut Buffer,
) {
    let mut m_and_hash = [U8(0); 64];
    m_and_hash[..32].copy_from_slice(m);
    m_and_hash[32..].copy_from_slice(hash);
    let key_and_r = encrypt::<K>(buffer, a, t_hat, &m_and_hash, states, &[], &[], 0);
    copy(c, &buffer[..ciphertext_size(K)]);
    key.copy_from_slice(&key_and_r[..32]);
}

/// Algorithm 18, lines 9 to 11: `accepted` if the ciphertexts are equal, and otherwise `rejected`.
#[hax_lib::requires(c.len() == ciphertext_size(K) && accepted.len() == 32 && rejected.len() == 32)]
#[inline(never)]
pub(super) fn select<const K: usize>(
    key: &mut [U8; 32],
    c: &[U8],
    again: &Buffer,
    accepted: &[U8],
    rejected: &[U8],
) {
    let mut difference = setzero_si512();
    #[cfg_attr(extract, unroll)]
    for i in 0..(ciphertext_size(K) + 32) / 64 {
        let start = (64 * i).min(ciphertext_size(K) - 64);
        // difference | (c ^ again)
        difference = ternarylogic_epi64::<0xf6>(
            difference,
            load(&c[start..start + 64]),
            load(&again[start..start + 64]),
        );
    }
    let mut bytes = [U8(0); 64];
    store(&mut bytes, difference);
    let reject = differ(&bytes, &[U8(0); 64]);
    for i in 0..32 {
        key[i] = accepted[i] ^ (reject & (accepted[i] ^ rejected[i]));
    }
}

/// Algorithm 18, lines 1 to 8, with the hash of `message` in the place of J(z ‖ c). `hashes` gets
/// K' and then that hash. The result is that of the hash check.
#[hax_lib::requires(dk.len() == dk_size(K) && c.len() == ciphertext_size(K))]
#[inline(never)]
pub(super) fn reencrypt<const K: usize>(
    again: &mut Buffer,
    hashes: &mut [U8; 64],
    message: &Buffer,
    dk: &[U8],
    c: &[U8],
) -> bool {
    #[cfg_attr(extract, unwritten)]
    let mut vector = [[I16(0); N]; K];
    let mut m_and_hash = [U8(0); 64];
    kpke::decode_vector::<K>(&mut vector, &dk[..384 * K]);
    kpke::decrypt::<K>(&mut m_and_hash[..32], &vector, c);
    m_and_hash[32..].copy_from_slice(&dk[768 * K + 32..768 * K + 64]);

    #[cfg_attr(extract, unwritten)]
    let mut ek = [U8(0); padded_size(4)];
    #[cfg_attr(extract, unwritten)]
    let mut a = [[[I16(0); N]; K]; K];
    #[cfg_attr(extract, unwritten)]
    let mut states = [setzero_si512(); 25];
    pad_key::<K>(&mut ek, &dk[384 * K..768 * K + 32]);
    kpke::decode_vector::<K>(&mut vector, &dk[384 * K..768 * K]);
    let first = &ek[..padded_size(K)];
    let second = &message[..padded_size(K)];
    let absorbed = sample::matrix::<K>(
        &mut a,
        &mut states,
        &dk[768 * K..768 * K + 32],
        first,
        second,
    );
    *hashes = encrypt::<K>(
        again,
        &a,
        &vector,
        &m_and_hash,
        &mut states,
        first,
        second,
        absorbed,
    );
    let digest = sponges::output::<SECOND>(&states);
    hashes[32..].copy_from_slice(&digest[..32]);
    let test = sponges::output::<FIRST>(&states);
    equal(&test[..32], &m_and_hash[32..])
}

/// ML-KEM.Decaps_internal (Algorithm 18), given Aᵀ, t, s and H(ek) ‖ z.
#[hax_lib::requires(c.len() == ciphertext_size(K) && a.len() == K && digests.len() == 64)]
#[inline(never)]
pub(super) fn decaps<const K: usize>(
    key: &mut [U8; 32],
    c: &[U8],
    a: &[[Poly; K]],
    t_hat: &[Poly; K],
    s_hat: &[Poly; K],
    digests: &[U8],
) {
    #[cfg_attr(extract, unwritten)]
    let mut buffer = [U8(0); padded_size(4)];
    #[cfg_attr(extract, unwritten)]
    let mut again = [U8(0); padded_size(4)];
    #[cfg_attr(extract, unwritten)]
    let mut states = [setzero_si512(); 25];
    let mut m_and_hash = [U8(0); 64];
    pad_for_rejection::<K>(&mut buffer, &digests[32..], c);
    sponges::clear(&mut states);
    m_and_hash[32..].copy_from_slice(&digests[..32]);
    kpke::decrypt::<K>(&mut m_and_hash[..32], s_hat, c);
    let message = &buffer[..padded_size(K)];
    let accepted = encrypt::<K>(
        &mut again,
        a,
        t_hat,
        &m_and_hash,
        &mut states,
        message,
        &[],
        0,
    );
    let rejected = sponges::output::<FIRST>(&states);
    select::<K>(key, c, &again, &accepted[..32], &rejected[..32]);
}

/// Makes a key pair from the coins d ‖ z.
#[hax_lib::requires(pk.len() == ek_size(K) && sk.len() == dk_size(K))]
pub fn keypair<const K: usize>(pk: &mut [U8], sk: &mut [U8], coins: &[U8; 64]) {
    key_gen::<K>(pk, sk, &mut [], &key_seeds::<K>(coins), &coins[32..]);
}

/// Samples Aᵀ, and leaves H(ek) in `states` as the first long message. `buffer` is scratch space.
#[hax_lib::requires(a.len() == K && ek.len() == ek_size(K))]
pub(super) fn expand<const K: usize>(
    a: &mut [[Poly; K]],
    states: &mut States,
    buffer: &mut Buffer,
    ek: &[U8],
) {
    pad_key::<K>(buffer, ek);
    let message = &buffer[..padded_size(K)];
    let absorbed = sample::matrix::<K>(a, states, &ek[384 * K..], message, &[]);
    sponges::finish(states, message, &[], absorbed);
}

/// Checks a public key, and encapsulates a secret to it.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && pk.len() == ek_size(K))]
pub fn enc<const K: usize>(ct: &mut [U8], ss: &mut [U8; 32], pk: &[u8], coins: &[U8; 32]) -> u32 {
    let ek = pk.classify_ref();
    #[cfg_attr(extract, unwritten)]
    let mut t_hat = [[I16(0); N]; K];
    kpke::decode_vector::<K>(&mut t_hat, &ek[..384 * K]);
    if !modulus_check::<K>(&t_hat) {
        ct.fill(U8(0));
        ss.fill(U8(0));
        return INVALID_ENCAPSULATION_KEY;
    }
    #[cfg_attr(extract, unwritten)]
    let mut a = [[[I16(0); N]; K]; K];
    #[cfg_attr(extract, unwritten)]
    let mut states = [setzero_si512(); 25];
    #[cfg_attr(extract, unwritten)]
    let mut buffer = [U8(0); padded_size(4)];
    expand::<K>(&mut a, &mut states, &mut buffer, ek);
    let hash = sponges::output::<FIRST>(&states);
    encaps::<K>(
        ct,
        ss,
        &a,
        &t_hat,
        &hash[..32],
        coins,
        &mut states,
        &mut buffer,
    );
    OK
}

/// Checks a secret key, and decapsulates with it.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && sk.len() == dk_size(K))]
pub fn dec<const K: usize>(ss: &mut [U8; 32], ct: &[u8], sk: &[U8]) -> u32 {
    let c = ct.classify_ref();
    #[cfg_attr(extract, unwritten)]
    let mut message = [U8(0); padded_size(4)];
    #[cfg_attr(extract, unwritten)]
    let mut again = [U8(0); padded_size(4)];
    let mut hashes = [U8(0); 64];
    pad_for_rejection::<K>(&mut message, &sk[768 * K + 64..], c);
    let is_valid = reencrypt::<K>(&mut again, &mut hashes, &message, sk, c);
    if !is_valid {
        ss.fill(U8(0));
        return INVALID_DECAPSULATION_KEY;
    }
    select::<K>(ss, c, &again, &hashes[..32], &hashes[32..]);
    OK
}

/// The public key that the coins d ‖ z give.
#[hax_lib::requires(pk.len() == ek_size(K))]
pub fn public_key<const K: usize>(pk: &mut [U8], seed: &[U8; 64]) {
    #[cfg_attr(extract, unwritten)]
    let mut largest = [U8(0); dk_size(4)];
    let dk = &mut largest[..dk_size(K)];
    kpke::key_gen::<K>(dk, &mut [], &key_seeds::<K>(seed), false);
    copy(pk, &dk[384 * K..768 * K + 32]);
}

/// `decaps`, given Aᵀ and dk. Its vectors are not on the stack before they must be.
#[hax_lib::requires(c.len() == ciphertext_size(K) && a.len() == K && dk.len() == dk_size(K))]
#[inline(never)]
fn decaps_fresh<const K: usize>(key: &mut [U8; 32], c: &[U8], a: &[[Poly; K]], dk: &[U8]) {
    #[cfg_attr(extract, unwritten)]
    let mut vectors = [[[I16(0); N]; K]; 2];
    decode_vectors::<K>(&mut vectors, dk);
    decaps::<K>(key, c, a, &vectors[0], &vectors[1], &dk[768 * K + 32..]);
}

/// Decapsulates with the key that the coins d ‖ z give.
#[hax_lib::requires(ct.len() == ciphertext_size(K))]
pub fn dec_seed<const K: usize>(ss: &mut [U8; 32], ct: &[u8], seed: &[U8; 64]) {
    #[cfg_attr(extract, unwritten)]
    let mut largest = [U8(0); dk_size(4)];
    #[cfg_attr(extract, unwritten)]
    let mut a = [[[I16(0); N]; K]; K];
    let dk = &mut largest[..dk_size(K)];
    kpke::key_gen::<K>(dk, &mut a, &key_seeds::<K>(seed), true);
    dk[768 * K + 64..].copy_from_slice(&seed[32..]);
    decaps_fresh::<K>(ss, ct.classify_ref(), &a, dk);
}
