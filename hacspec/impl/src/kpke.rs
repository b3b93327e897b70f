//! K-PKE (FIPS 203, section 5). Only one vector is ever held: each entry of the matrix and of a key
//! is used as soon as it is made, and each result is encoded as soon as it is whole.
//!
//! A ciphertext has K + 1 rows: those of u, then v. They come from the rows of Aᵀ, then t.

use libcrux_secrets::{ClassifyRef, Declassify, I16, U8};
use tacit_spec::mlkem::parameters::{ETA2, N, ciphertext_size, du, dv, eta1};

use crate::poly::Poly;
use crate::serialize::{compress_and_encode, decode, decode_and_decompress, encode};
use crate::{ntt, poly, sample};

/// A copy of the matrix's seed, which is public: it is part of the encapsulation key.
#[hax_lib::requires(rho.len() == 32)]
pub fn public_seed(rho: &[U8]) -> [u8; 32] {
    let mut copy = [U8(0); 32];
    copy.copy_from_slice(rho);
    copy.declassify()
}

/// The NTT of noise with η₁.
#[hax_lib::requires(seed.len() == 32)]
fn noise_hat<const K: usize>(f: &mut Poly, seed: &[U8], n: usize) {
    if eta1(K) == 3 {
        sample::noise::<3>(f, seed, n);
    } else {
        sample::noise::<2>(f, seed, n);
    }
    ntt::forward(f);
}

/// K-PKE.KeyGen (Algorithm 13), given ρ ‖ σ. It leaves ŝ in 0..q, and Aᵀ in `kept` unless that is
/// empty.
#[hax_lib::requires(K <= 4 && ek.len() == 384 * K + 32 && s_hat.len() == K)]
#[hax_lib::requires(kept.is_empty() || kept.len() == K * K)]
#[inline(never)]
pub fn key_gen<const K: usize>(
    ek: &mut [U8],
    s_hat: &mut [Poly],
    kept: &mut [Poly],
    seeds: &[U8; 64],
) {
    for i in 0..K {
        noise_hat::<K>(&mut s_hat[i], &seeds[32..], i);
        poly::reduce(&mut s_hat[i]);
    }

    // t = A s + e
    let rho = public_seed(&seeds[..32]);
    let mut term = [I16(0); N];
    for i in 0..K {
        let mut t_hat = [I16(0); N];
        for j in 0..K {
            sample::matrix_entry(&mut term, &rho, i, j);
            ntt::multiply_add(&mut t_hat, &term, &s_hat[j]);
            if !kept.is_empty() {
                kept[K * j + i] = term;
            }
        }
        poly::scale(&mut t_hat, ntt::R_SQUARED);
        noise_hat::<K>(&mut term, &seeds[32..], K + i);
        poly::add(&mut t_hat, &term);
        poly::reduce(&mut t_hat);
        encode::<12>(&mut ek[384 * i..384 * (i + 1)], &t_hat);
    }
    ek[384 * K..].copy_from_slice(rho.classify_ref());
}

/// ByteDecode₁₂ of a vector, without the reduction mod q.
#[hax_lib::requires(vector.len() == K && bytes.len() == 384 * K)]
pub fn decode_vector<const K: usize>(vector: &mut [Poly], bytes: &[U8]) {
    for i in 0..K {
        decode::<12>(&mut vector[i], &bytes[384 * i..384 * (i + 1)]);
    }
}

/// Entry j of row i of what encryption multiplies by, from an encapsulation key.
#[hax_lib::requires(ek.len() == 384 * K + 32 && i <= K && j < K)]
pub fn key_entry<const K: usize>(entry: &mut Poly, ek: &[U8], i: usize, j: usize) {
    if i < K {
        sample::matrix_entry(entry, &public_seed(&ek[384 * K..]), j, i);
    } else {
        decode::<12>(entry, &ek[384 * j..384 * (j + 1)]);
    }
}

/// K-PKE.Encrypt (Algorithm 14), as far as ŷ.
#[hax_lib::requires(y_hat.len() == K && r.len() == 32)]
pub fn start_encryption<const K: usize>(y_hat: &mut [Poly], r: &[U8]) {
    for i in 0..K {
        noise_hat::<K>(&mut y_hat[i], r, i);
    }
}

/// Where row i of a ciphertext starts. For i = K + 1, that is its end.
#[hax_lib::requires(i <= K + 1)]
#[inline(always)]
pub fn row_start<const K: usize>(i: usize) -> usize {
    (32 * du(K) * i).min(ciphertext_size(K))
}

/// The rest of K-PKE.Encrypt, for row i. The key is an encapsulation key or all of its entries, and
/// the other of the two is empty.
#[hax_lib::requires(K <= 4 && i <= K && y_hat.len() == K && r.len() == 32)]
#[hax_lib::requires(row.len() == row_start::<K>(i + 1) - row_start::<K>(i))]
#[hax_lib::requires(ek.len() == 384 * K + 32 || entries.len() == K * (K + 1))]
#[inline(never)]
pub fn encrypt_row<const K: usize>(
    row: &mut [U8],
    i: usize,
    ek: &[U8],
    entries: &[Poly],
    y_hat: &[Poly],
    m: &[U8; 32],
    r: &[U8],
) {
    let mut term = [I16(0); N];
    let mut sum = [I16(0); N];
    for j in 0..K {
        if entries.is_empty() {
            key_entry::<K>(&mut term, &ek[..384 * K + 32], i, j);
            ntt::multiply_add(&mut sum, &term, &y_hat[j]);
        } else {
            ntt::multiply_add(&mut sum, &entries[K * i + j], &y_hat[j]);
        }
    }
    ntt::inverse(&mut sum);
    sample::noise::<ETA2>(&mut term, r, K + i);
    poly::add(&mut sum, &term);
    if i == K {
        decode_and_decompress::<1>(&mut term, m);
        poly::add(&mut sum, &term);
    }
    // A generic argument cannot be computed from K.
    if du(K) == 11 {
        encode_row::<11, 5>(row, &mut sum, i == K);
    } else {
        encode_row::<10, 4>(row, &mut sum, i == K);
    }
}

#[inline(always)]
fn encode_row<const DU: usize, const DV: usize>(row: &mut [U8], f: &mut Poly, is_v: bool) {
    if is_v {
        compress_and_encode::<DV>(&mut row[..32 * DV], f);
    } else {
        compress_and_encode::<DU>(&mut row[..32 * DU], f);
    }
}

/// Reads row i of a ciphertext.
#[hax_lib::requires(c.len() == ciphertext_size(K) && i <= K)]
#[inline(always)]
fn decode_row<const K: usize>(f: &mut Poly, c: &[U8], i: usize) {
    let row = &c[32 * du(K) * i..];
    if i < K {
        if du(K) == 11 {
            decode_and_decompress::<11>(f, &row[..32 * 11]);
        } else {
            decode_and_decompress::<10>(f, &row[..32 * 10]);
        }
    } else if dv(K) == 5 {
        decode_and_decompress::<5>(f, &row[..32 * 5]);
    } else {
        decode_and_decompress::<4>(f, &row[..32 * 4]);
    }
}

/// K-PKE.Decrypt (Algorithm 15), with ŝ already decoded: w = v - sᵀ u.
#[hax_lib::requires(K <= 4 && s_hat.len() == K && c.len() == ciphertext_size(K))]
#[inline(never)]
pub fn decrypt<const K: usize>(s_hat: &[Poly], c: &[U8]) -> [U8; 32] {
    let mut term = [I16(0); N];
    let mut sum = [I16(0); N];
    for i in 0..K {
        decode_row::<K>(&mut term, c, i);
        ntt::forward(&mut term);
        ntt::multiply_add(&mut sum, &s_hat[i], &term);
    }
    ntt::inverse(&mut sum);
    decode_row::<K>(&mut term, c, K);
    poly::subtract(&mut term, &sum);
    let mut m = [U8(0); 32];
    compress_and_encode::<1>(&mut m, &mut term);
    m
}
