//! ML-KEM with its input checks (FIPS 203, sections 6 and 7), for any parameter set.

use core::hint::black_box;

use libcrux_secrets::{CastOps, ClassifyRef, Declassify, I16, U8};
use tacit_spec::mlkem::kem::{INVALID_DECAPSULATION_KEY, INVALID_ENCAPSULATION_KEY, OK};
use tacit_spec::mlkem::parameters::N;
use tacit_spec::sha3::{SHA3_SUFFIX, SHAKE_SUFFIX};

use crate::field::Q;
use crate::kpke;
use crate::serialize::decode;
use crate::sha3::{self, RATE_256, RATE_512};

/// 0xff if the strings differ, and otherwise 0.
#[hax_lib::requires(a.len() == LENGTH && b.len() == LENGTH)]
fn differ<const LENGTH: usize>(a: &[U8], b: &[U8]) -> U8 {
    let mut difference = U8(0);
    for i in 0..LENGTH {
        difference |= a[i] ^ b[i];
    }
    let borrow = black_box(difference.as_u32()).wrapping_neg() >> 8;
    black_box(borrow).as_u8()
}

/// The modulus check (7.2): every coefficient of the key is below q.
#[hax_lib::requires(ek.len() == 384 * K + 32)]
#[inline(never)]
fn modulus_check<const K: usize>(ek: &[U8]) -> bool {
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
#[hax_lib::requires(dk.len() == 768 * K + 96)]
fn hash_check<const K: usize>(dk: &[U8]) -> bool {
    let mut test = [U8(0); 32];
    sha3::hash(
        &mut test,
        RATE_256,
        SHA3_SUFFIX,
        &dk[384 * K..768 * K + 32],
        &[],
    );
    // The caller learns this verdict, and it concerns only the key's public part.
    let verdict = differ::<32>(&test, &dk[768 * K + 32..768 * K + 64]).declassify();
    verdict == 0
}

/// ML-KEM.KeyGen_internal (Algorithm 16), from the coins d ‖ z.
#[hax_lib::requires(ek.len() == 384 * K + 32 && dk.len() == 768 * K + 96)]
pub fn key_gen<const K: usize, const ETA1: usize>(ek: &mut [U8], dk: &mut [U8], coins: &[U8; 64]) {
    kpke::key_gen::<K, ETA1>(ek, &mut dk[..384 * K], &coins[..32]);
    dk[384 * K..768 * K + 32].copy_from_slice(ek);
    sha3::hash(
        &mut dk[768 * K + 32..768 * K + 64],
        RATE_256,
        SHA3_SUFFIX,
        ek,
        &[],
    );
    dk[768 * K + 64..].copy_from_slice(&coins[32..]);
}

/// The modulus check, then ML-KEM.Encaps_internal (Algorithm 17).
#[hax_lib::requires(c.len() == 32 * (DU * K + DV) && public_ek.len() == 384 * K + 32)]
pub fn encaps<const K: usize, const ETA1: usize, const DU: usize, const DV: usize>(
    c: &mut [U8],
    key: &mut [U8; 32],
    public_ek: &[u8],
    m: &[U8; 32],
) -> u32 {
    let ek = public_ek.classify_ref();
    if !modulus_check::<K>(ek) {
        c.fill(U8(0));
        key.fill(U8(0));
        return INVALID_ENCAPSULATION_KEY;
    }
    let mut h = [U8(0); 32];
    sha3::hash(&mut h, RATE_256, SHA3_SUFFIX, ek, &[]);
    let mut key_and_r = [U8(0); 64];
    sha3::hash(&mut key_and_r, RATE_512, SHA3_SUFFIX, m, &h);
    kpke::encrypt::<K, ETA1, DU, DV>(c, ek, m, &key_and_r[32..]);
    key.copy_from_slice(&key_and_r[..32]);
    OK
}

/// The hash check, then ML-KEM.Decaps_internal (Algorithm 18), for a ciphertext of C bytes.
#[hax_lib::requires(C == 32 * (DU * K + DV) && dk.len() == 768 * K + 96)]
pub fn decaps<
    const K: usize,
    const ETA1: usize,
    const DU: usize,
    const DV: usize,
    const C: usize,
>(
    key: &mut [U8; 32],
    dk: &[U8],
    ciphertext: &[u8; C],
) -> u32 {
    if !hash_check::<K>(dk) {
        key.fill(U8(0));
        return INVALID_DECAPSULATION_KEY;
    }
    let c = ciphertext.classify_ref();
    let dk_pke = &dk[..384 * K];
    let ek_pke = &dk[384 * K..768 * K + 32];
    let h = &dk[768 * K + 32..768 * K + 64];
    let z = &dk[768 * K + 64..];

    let mut m = [U8(0); 32];
    kpke::decrypt::<K, DU, DV>(&mut m, dk_pke, c);
    let mut key_and_r = [U8(0); 64];
    sha3::hash(&mut key_and_r, RATE_512, SHA3_SUFFIX, &m, h);
    let mut c_again = [U8(0); C];
    kpke::encrypt::<K, ETA1, DU, DV>(&mut c_again, ek_pke, &m, &key_and_r[32..]);

    // Implicit rejection: if the ciphertext is not the one that m gives, the key is J(z ‖ c).
    let mut key_bar = [U8(0); 32];
    sha3::hash(&mut key_bar, RATE_256, SHAKE_SUFFIX, z, c);
    let reject = differ::<C>(c, &c_again);
    for i in 0..32 {
        key[i] = key_and_r[i] ^ (reject & (key_and_r[i] ^ key_bar[i]));
    }
    OK
}
