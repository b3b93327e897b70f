//! Round-3 Kyber, as a layer on ML-KEM. `tacit_spec::kyber` states the differences.

use libcrux_secrets::{ClassifyRef, U8};
use tacit_spec::mlkem::kem::OK;
#[allow(unused_imports, reason = "only the contracts use some")]
use tacit_spec::mlkem::parameters::{ciphertext_size, dk_size, ek_size};

use crate::mlkem;
use crate::sha3::{g, h, j};

/// Makes a key pair from the coins d ‖ z.
#[hax_lib::requires(pk.len() == ek_size(K) && sk.len() == dk_size(K))]
pub fn keypair<const K: usize>(pk: &mut [U8], sk: &mut [U8], coins: &[U8; 64]) {
    mlkem::key_gen::<K>(pk, sk, &g(&coins[..32], &[]), &coins[32..]);
}

/// Checks a public key, and encapsulates a secret to it.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && pk.len() == ek_size(K))]
pub fn enc<const K: usize>(ct: &mut [U8], ss: &mut [U8; 32], pk: &[u8], coins: &[U8; 32]) -> u32 {
    let status = mlkem::enc::<K>(ct, ss, pk, &h(coins));
    if status == OK {
        *ss = j(ss, &h(ct));
    }
    status
}

/// Checks a secret key, and decapsulates with it.
#[hax_lib::requires(ct.len() == ciphertext_size(K) && sk.len() == dk_size(K))]
pub fn dec<const K: usize>(ss: &mut [U8; 32], ct: &[u8], sk: &[U8]) -> u32 {
    ss.copy_from_slice(&sk[768 * K + 64..]);
    let status = mlkem::decaps::<K>(ss, sk, ct.classify_ref());
    if status == OK {
        *ss = j(ss, &h(ct.classify_ref()));
    }
    status
}
