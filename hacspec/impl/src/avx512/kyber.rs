//! Round-3 Kyber, as a layer on ML-KEM. `tacit_spec::kyber` states the differences.

use libcrux_secrets::{ClassifyRef, U8};
use tacit_spec::mlkem::kem::{INVALID_DECAPSULATION_KEY, OK};
#[allow(unused_imports, reason = "only the contracts use some")]
use tacit_spec::mlkem::parameters::{ciphertext_size, dk_size, ek_size};
use tacit_spec::sha3::{SHA3_SUFFIX, SHAKE_SUFFIX};
use tacit_vector::setzero_si512;

use super::mlkem;
use super::sponges::{self, Buffer, FIRST, padded_size};
use crate::sha3::{RATE_256, RATE_512};

/// c, padded for H.
#[hax_lib::requires(c.len() == ciphertext_size(K))]
fn pad_ciphertext<const K: usize>(message: &mut Buffer, c: &[U8]) {
    sponges::copy(&mut message[..ciphertext_size(K)], c);
    sponges::pad::<K>(
        &mut message[..padded_size(K)],
        ciphertext_size(K),
        SHA3_SUFFIX,
    );
}

/// Replaces a key by J(key ‖ H(c)).
#[hax_lib::requires(hash.len() == 32)]
fn derive(key: &mut [U8; 32], hash: &[U8]) {
    let mut message = [U8(0); 64];
    message[..32].copy_from_slice(key);
    message[32..].copy_from_slice(hash);
    let output = sponges::hash::<8, RATE_256>(&message, SHAKE_SUFFIX as u64);
    key.copy_from_slice(&output[..32]);
}

/// H(c), and 32 more bytes.
#[hax_lib::requires(c.len() == ciphertext_size(K))]
#[inline(never)]
fn hash_ciphertext<const K: usize>(c: &[U8]) -> [U8; 64] {
    #[cfg_attr(extract, unwritten)]
    let mut message = [U8(0); padded_size(4)];
    #[cfg_attr(extract, unwritten)]
    let mut states = [setzero_si512(); 25];
    pad_ciphertext::<K>(&mut message, c);
    sponges::clear(&mut states);
    sponges::finish(&mut states, &message[..padded_size(K)], &[], 0);
    sponges::output::<FIRST>(&states)
}

/// Makes a key pair from the coins d ‖ z.
#[hax_lib::requires(pk.len() == ek_size(K) && sk.len() == dk_size(K))]
pub fn keypair<const K: usize>(pk: &mut [U8], sk: &mut [U8], coins: &[U8; 64]) {
    let seeds = sponges::hash::<4, RATE_512>(&coins[..32], SHA3_SUFFIX as u64);
    mlkem::key_gen::<K>(pk, sk, &mut [], &seeds, &coins[32..]);
}

/// Checks a public key, and encapsulates a secret to it.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && pk.len() == ek_size(K))]
pub fn enc<const K: usize>(ct: &mut [U8], ss: &mut [U8; 32], pk: &[u8], coins: &[U8; 32]) -> u32 {
    let hashed_coins = sponges::hash::<4, RATE_256>(coins, SHA3_SUFFIX as u64);
    let mut m = [U8(0); 32];
    m.copy_from_slice(&hashed_coins[..32]);
    let status = mlkem::enc::<K>(ct, ss, pk, &m);
    if status == OK {
        let hash = hash_ciphertext::<K>(ct);
        derive(ss, &hash[..32]);
    }
    status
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
    pad_ciphertext::<K>(&mut message, c);
    let is_valid = mlkem::reencrypt::<K>(&mut again, &mut hashes, &message, sk, c);
    if !is_valid {
        ss.fill(U8(0));
        return INVALID_DECAPSULATION_KEY;
    }
    mlkem::select::<K>(ss, c, &again, &hashes[..32], &sk[768 * K + 64..]);
    derive(ss, &hashes[32..]);
    OK
}
