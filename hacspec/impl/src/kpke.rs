//! K-PKE (FIPS 203, section 5). Only one vector is ever held: each entry of the matrix and of a key
//! is used as soon as it is made, and each result is encoded as soon as it is whole.

use libcrux_secrets::{ClassifyRef, Declassify, I16, U8};
use tacit_spec::mlkem::parameters::{ETA2, N};
use tacit_spec::sha3::SHA3_SUFFIX;

use crate::serialize::{decode, encode};
use crate::sha3::{self, RATE_512};
use crate::{ntt, poly, sample};

/// A copy of the matrix's seed, which is public: it is part of the encapsulation key.
#[hax_lib::requires(rho.len() == 32)]
fn public_seed(rho: &[U8]) -> [u8; 32] {
    let mut copy = [U8(0); 32];
    copy.copy_from_slice(rho);
    copy.declassify()
}

/// K-PKE.KeyGen (Algorithm 13).
#[hax_lib::requires(K <= 4 && ek.len() == 384 * K + 32 && dk.len() == 384 * K && d.len() == 32)]
#[inline(never)]
pub fn key_gen<const K: usize, const ETA1: usize>(ek: &mut [U8], dk: &mut [U8], d: &[U8]) {
    let mut seeds = [U8(0); 64];
    sha3::hash(&mut seeds, RATE_512, SHA3_SUFFIX, d, &[U8(K as u8)]);
    let rho = public_seed(&seeds[..32]);
    let sigma = &seeds[32..];

    let mut s_hat = [[I16(0); N]; K];
    for i in 0..K {
        sample::noise::<ETA1>(&mut s_hat[i], sigma, i);
        ntt::forward(&mut s_hat[i]);
        poly::reduce(&mut s_hat[i]);
        encode::<12>(&mut dk[384 * i..384 * (i + 1)], &s_hat[i]);
    }

    // t = A s + e
    let mut term = [I16(0); N];
    for i in 0..K {
        let mut t_hat = [I16(0); N];
        for j in 0..K {
            sample::matrix_entry(&mut term, &rho, i, j);
            ntt::multiply_add(&mut t_hat, &term, &s_hat[j]);
        }
        poly::scale(&mut t_hat, ntt::R_SQUARED);
        sample::noise::<ETA1>(&mut term, sigma, K + i);
        ntt::forward(&mut term);
        poly::add(&mut t_hat, &term);
        poly::reduce(&mut t_hat);
        encode::<12>(&mut ek[384 * i..384 * (i + 1)], &t_hat);
    }
    ek[384 * K..].copy_from_slice(rho.classify_ref());
}

/// K-PKE.Encrypt (Algorithm 14).
#[hax_lib::requires(K <= 4 && c.len() == 32 * (DU * K + DV) && ek.len() == 384 * K + 32)]
#[hax_lib::requires(r.len() == 32)]
#[inline(never)]
pub fn encrypt<const K: usize, const ETA1: usize, const DU: usize, const DV: usize>(
    c: &mut [U8],
    ek: &[U8],
    m: &[U8; 32],
    r: &[U8],
) {
    let rho = public_seed(&ek[384 * K..]);
    let mut y_hat = [[I16(0); N]; K];
    for i in 0..K {
        sample::noise::<ETA1>(&mut y_hat[i], r, i);
        ntt::forward(&mut y_hat[i]);
    }

    // u = Aᵀ y + e₁
    let mut term = [I16(0); N];
    let mut sum = [I16(0); N];
    for i in 0..K {
        for j in 0..K {
            sample::matrix_entry(&mut term, &rho, j, i);
            ntt::multiply_add(&mut sum, &term, &y_hat[j]);
        }
        ntt::inverse(&mut sum);
        sample::noise::<ETA2>(&mut term, r, K + i);
        poly::add(&mut sum, &term);
        poly::compress::<DU>(&mut sum);
        encode::<DU>(&mut c[32 * DU * i..32 * DU * (i + 1)], &sum);
        sum.fill(I16(0));
    }

    // v = tᵀ y + e₂ + μ
    for j in 0..K {
        decode::<12>(&mut term, &ek[384 * j..384 * (j + 1)]);
        ntt::multiply_add(&mut sum, &term, &y_hat[j]);
    }
    ntt::inverse(&mut sum);
    sample::noise::<ETA2>(&mut term, r, 2 * K);
    poly::add(&mut sum, &term);
    decode::<1>(&mut term, m);
    poly::decompress::<1>(&mut term);
    poly::add(&mut sum, &term);
    poly::compress::<DV>(&mut sum);
    encode::<DV>(&mut c[32 * DU * K..], &sum);
}

/// K-PKE.Decrypt (Algorithm 15).
#[hax_lib::requires(K <= 4 && dk.len() == 384 * K && c.len() == 32 * (DU * K + DV))]
#[inline(never)]
pub fn decrypt<const K: usize, const DU: usize, const DV: usize>(
    m: &mut [U8; 32],
    dk: &[U8],
    c: &[U8],
) {
    // w = v - sᵀ u
    let mut s_hat = [I16(0); N];
    let mut term = [I16(0); N];
    let mut sum = [I16(0); N];
    for i in 0..K {
        decode::<12>(&mut s_hat, &dk[384 * i..384 * (i + 1)]);
        decode::<DU>(&mut term, &c[32 * DU * i..32 * DU * (i + 1)]);
        poly::decompress::<DU>(&mut term);
        ntt::forward(&mut term);
        ntt::multiply_add(&mut sum, &s_hat, &term);
    }
    ntt::inverse(&mut sum);
    decode::<DV>(&mut term, &c[32 * DU * K..]);
    poly::decompress::<DV>(&mut term);
    poly::subtract(&mut term, &sum);
    poly::compress::<1>(&mut term);
    encode::<1>(m, &term);
}
