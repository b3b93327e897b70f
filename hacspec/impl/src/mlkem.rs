//! ML-KEM with its input checks (FIPS 203, sections 6 and 7), for any parameter set. The public
//! functions have the names and the argument order of the C library's.

use libcrux_secrets::{ClassifyRef, Declassify, I16, U8};
use tacit_spec::mlkem::kem::{INVALID_DECAPSULATION_KEY, INVALID_ENCAPSULATION_KEY, OK};
#[allow(unused_imports, reason = "only the contracts use some")]
use tacit_spec::mlkem::parameters::{N, ciphertext_size, dk_size, du, ek_size};

use crate::compare::{differ, equal};
use crate::field::Q;
use crate::kpke;
use crate::poly::Poly;
use crate::serialize::{decode, encode};
use crate::sha3::{g, h, j};

/// The modulus check (7.2): every coefficient of the key is below q.
#[hax_lib::requires(ek.len() == ek_size(K))]
#[inline(never)]
pub(crate) fn modulus_check<const K: usize>(ek: &[U8]) -> bool {
    let mut t_hat = [I16(0); N];
    let mut signs = I16(0);
    for i in 0..K {
        decode::<12>(&mut t_hat, &ek[384 * i..384 * (i + 1)]);
        for j in 0..N {
            signs |= I16(Q - 1) - t_hat[j];
        }
    }
    // Public, since the key is: only its type says otherwise.
    let verdict = (signs >> 15).declassify();
    verdict == 0
}

/// The hash check (7.3): the key holds the hash of its own encapsulation key.
#[hax_lib::requires(dk.len() == dk_size(K))]
pub(crate) fn hash_check<const K: usize>(dk: &[U8]) -> bool {
    let test = h(&dk[384 * K..768 * K + 32]);
    equal(&test, &dk[768 * K + 32..768 * K + 64])
}

/// Algorithm 13, line 1: ρ ‖ σ, from the coins d ‖ z.
pub(crate) fn key_seeds<const K: usize>(coins: &[U8; 64]) -> [U8; 64] {
    g(&coins[..32], &[U8(K as u8)])
}

/// ML-KEM.KeyGen_internal (Algorithm 16), given ρ ‖ σ.
#[hax_lib::requires(ek.len() == ek_size(K) && dk.len() == dk_size(K) && z.len() == 32)]
pub(crate) fn key_gen<const K: usize>(ek: &mut [U8], dk: &mut [U8], seeds: &[U8; 64], z: &[U8]) {
    let mut s_hat = [[I16(0); N]; K];
    kpke::key_gen::<K>(ek, &mut s_hat, &mut [], seeds);
    for i in 0..K {
        encode::<12>(&mut dk[384 * i..384 * (i + 1)], &s_hat[i]);
    }
    dk[384 * K..768 * K + 32].copy_from_slice(ek);
    dk[768 * K + 32..768 * K + 64].copy_from_slice(&h(ek));
    dk[768 * K + 64..].copy_from_slice(z);
}

/// ML-KEM.Encaps_internal (Algorithm 17), given H(ek). The key is as for `kpke::encrypt_row`.
#[hax_lib::requires(c.len() == ciphertext_size(K) && hash.len() == 32)]
pub(crate) fn encaps<const K: usize>(
    c: &mut [U8],
    key: &mut [U8; 32],
    ek: &[U8],
    entries: &[Poly],
    hash: &[U8],
    m: &[U8; 32],
) {
    let key_and_r = g(m, hash);
    let r = &key_and_r[32..];
    let mut y_hat = [[I16(0); N]; K];
    kpke::start_encryption::<K>(&mut y_hat, r);
    for i in 0..K + 1 {
        let start = kpke::row_start::<K>(i);
        let stop = kpke::row_start::<K>(i + 1);
        kpke::encrypt_row::<K>(&mut c[start..stop], i, ek, entries, &y_hat, m, r);
    }
    key.copy_from_slice(&key_and_r[..32]);
}

/// Algorithm 18, lines 6 and 8 to 11. `key` comes in as K̄, and stays so unless m gives c again.
#[hax_lib::requires(c.len() == ciphertext_size(K) && hash.len() == 32)]
#[inline(never)]
pub(crate) fn confirm<const K: usize>(
    key: &mut [U8; 32],
    c: &[U8],
    ek: &[U8],
    entries: &[Poly],
    hash: &[U8],
    m: &[U8; 32],
) {
    let key_and_r = g(m, hash);
    let r = &key_and_r[32..];
    let mut y_hat = [[I16(0); N]; K];
    kpke::start_encryption::<K>(&mut y_hat, r);

    // A row at a time, so that the stack never holds a whole ciphertext.
    let mut largest = [U8(0); 32 * du(4)];
    let mut reject = U8(0);
    for i in 0..K + 1 {
        let start = kpke::row_start::<K>(i);
        let stop = kpke::row_start::<K>(i + 1);
        let again = &mut largest[..stop - start];
        kpke::encrypt_row::<K>(again, i, ek, entries, &y_hat, m, r);
        reject |= differ(&c[start..stop], again);
    }
    for i in 0..32 {
        key[i] = key_and_r[i] ^ (reject & (key_and_r[i] ^ key[i]));
    }
}

/// Algorithm 18, line 5. Its vector is off the stack before encryption needs one.
#[hax_lib::requires(dk_pke.len() == 384 * K && c.len() == ciphertext_size(K))]
#[inline(never)]
fn decrypt<const K: usize>(dk_pke: &[U8], c: &[U8]) -> [U8; 32] {
    let mut s_hat = [[I16(0); N]; K];
    kpke::decode_vector::<K>(&mut s_hat, dk_pke);
    kpke::decrypt::<K>(&s_hat, c)
}

/// The hash check, then ML-KEM.Decaps_internal (Algorithm 18). `key` comes in as K̄.
#[hax_lib::requires(dk.len() == dk_size(K) && c.len() == ciphertext_size(K))]
pub(crate) fn decaps<const K: usize>(key: &mut [U8; 32], dk: &[U8], c: &[U8]) -> u32 {
    if !hash_check::<K>(dk) {
        key.fill(U8(0));
        return INVALID_DECAPSULATION_KEY;
    }
    let ek = &dk[384 * K..768 * K + 32];
    let hash = &dk[768 * K + 32..768 * K + 64];
    let m = decrypt::<K>(&dk[..384 * K], c);
    confirm::<K>(key, c, ek, &[], hash, &m);
    OK
}

/// Makes a key pair from the coins d ‖ z.
#[hax_lib::requires(pk.len() == ek_size(K) && sk.len() == dk_size(K))]
pub fn keypair<const K: usize>(pk: &mut [U8], sk: &mut [U8], coins: &[U8; 64]) {
    key_gen::<K>(pk, sk, &key_seeds::<K>(coins), &coins[32..]);
}

/// Checks a public key, and encapsulates a secret to it.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && pk.len() == ek_size(K))]
pub fn enc<const K: usize>(ct: &mut [U8], ss: &mut [U8; 32], pk: &[u8], coins: &[U8; 32]) -> u32 {
    let ek = pk.classify_ref();
    if !modulus_check::<K>(ek) {
        ct.fill(U8(0));
        ss.fill(U8(0));
        return INVALID_ENCAPSULATION_KEY;
    }
    encaps::<K>(ct, ss, ek, &[], &h(ek), coins);
    OK
}

/// Checks a secret key, and decapsulates with it.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && sk.len() == dk_size(K))]
pub fn dec<const K: usize>(ss: &mut [U8; 32], ct: &[u8], sk: &[U8]) -> u32 {
    *ss = j(&sk[768 * K + 64..], ct.classify_ref());
    decaps::<K>(ss, sk, ct.classify_ref())
}

/// The public key that the coins d ‖ z give.
#[hax_lib::requires(pk.len() == ek_size(K))]
pub fn public_key<const K: usize>(pk: &mut [U8], seed: &[U8; 64]) {
    let mut s_hat = [[I16(0); N]; K];
    kpke::key_gen::<K>(pk, &mut s_hat, &mut [], &key_seeds::<K>(seed));
}

/// Makes the key of a seed, and decrypts with it while ŝ is at hand.
#[hax_lib::requires(ek.len() == ek_size(K) && c.len() == ciphertext_size(K))]
#[inline(never)]
fn decrypt_from_seed<const K: usize>(ek: &mut [U8], seed: &[U8; 64], c: &[U8]) -> [U8; 32] {
    let seeds = key_seeds::<K>(seed);
    let mut s_hat = [[I16(0); N]; K];
    kpke::key_gen::<K>(ek, &mut s_hat, &mut [], &seeds);
    kpke::decrypt::<K>(&s_hat, c)
}

/// Decapsulates with the key that the coins d ‖ z give.
#[hax_lib::requires(ct.len() == ciphertext_size(K))]
pub fn dec_seed<const K: usize>(ss: &mut [U8; 32], ct: &[u8], seed: &[U8; 64]) {
    let c = ct.classify_ref();
    let mut largest = [U8(0); ek_size(4)];
    let ek = &mut largest[..ek_size(K)];
    let m = decrypt_from_seed::<K>(ek, seed, c);
    *ss = j(&seed[32..], c);
    confirm::<K>(ss, c, ek, &[], &h(ek), &m);
}
