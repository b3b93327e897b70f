//! ML-KEM-768, in the names and the argument order of the C library.

use libcrux_secrets::U8;
use tacit_spec::mlkem::parameters::{ciphertext_size, dk_size, du, dv, ek_size, eta1};

use crate::mlkem;

const K: usize = 3;
const ETA1: usize = eta1(K);
const DU: usize = du(K);
const DV: usize = dv(K);
const PK: usize = ek_size(K);
const SK: usize = dk_size(K);
const CT: usize = ciphertext_size(K);

/// Makes a key pair from the coins d ‖ z.
pub fn keypair_derand(pk: &mut [U8; PK], sk: &mut [U8; SK], coins: &[U8; 64]) {
    mlkem::key_gen::<K, ETA1>(pk, sk, coins);
}

/// Checks a public key, and encapsulates a secret to it.
pub fn enc_derand(ct: &mut [U8; CT], ss: &mut [U8; 32], pk: &[u8; PK], coins: &[U8; 32]) -> u32 {
    mlkem::encaps::<K, ETA1, DU, DV>(ct, ss, pk, coins)
}

/// Checks a secret key, and decapsulates with it.
pub fn dec(ss: &mut [U8; 32], ct: &[u8; CT], sk: &[U8; SK]) -> u32 {
    mlkem::decaps::<K, ETA1, DU, DV, CT>(ss, sk, ct)
}
