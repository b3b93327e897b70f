//! K-PKE (FIPS 203, section 5).

use libcrux_secrets::{I16, U8};
use tacit_spec::mlkem::parameters::{N, ciphertext_size, du, ek_size, eta1};
use tacit_spec::sha3::SHA3_SUFFIX;
use tacit_vector::{add_epi16, cmplt_epu16_mask, load, setzero_si512, store, sub_epi16};

use super::field::{canonical, compress};
use super::keccak::permute;
use super::ntt::{self, FOR_INVERSE, Factor, UNSCALED};
use super::sample::{self, BATCH, Prf, binomial, prf_blocks};
use super::serialize::{SLACK, decode, decompress, put};
use super::shuffle::Vectors;
use super::sponges::{self, Buffer, FIRST, padded_size};
use crate::poly::Poly;

/// The NTT of noise with η₁, for each output of the PRF.
#[hax_lib::requires(prfs.len() >= K)]
#[inline(never)]
fn noise_hat<const K: usize>(vector: &mut [Vectors; K], prfs: &[Prf]) {
    for n in 0..K {
        #[cfg_attr(extract, unroll)]
        for i in 0..8 {
            if eta1(K) == 3 {
                vector[n][i] = binomial::<6>(&prfs[n], i);
            } else {
                vector[n][i] = binomial::<4>(&prfs[n], i);
            }
        }
    }
    ntt::forward(vector);
}

/// A vector as the factors of inner products.
#[inline(always)]
fn prepare<const K: usize>(factors: &mut [Factor; K], vector: &[Vectors; K], scale: i16) {
    for i in 0..K {
        ntt::prepare(&mut factors[i], &vector[i], scale);
    }
}

/// ByteEncode₁₂ of any coefficients.
#[hax_lib::requires(bytes.len() == 384 + SLACK)]
#[inline(never)]
pub fn encode(bytes: &mut [U8], f: &Vectors) {
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        put::<12>(bytes, i, canonical(f[i]));
    }
}

/// ByteDecode₁₂ of a vector, without the reduction mod q.
#[hax_lib::requires(bytes.len() == 384 * K)]
pub fn decode_vector<const K: usize>(vector: &mut [Poly; K], bytes: &[U8]) {
    for i in 0..K {
        decode(&mut vector[i], &bytes[384 * i..384 * (i + 1)]);
    }
}

/// The entries in key generation's first batch: as many whole rows as leave ways for the noise.
const fn first_batch(k: usize) -> usize {
    if k == 3 { 6 } else { 4 }
}

/// K-PKE.KeyGen (Algorithm 13), given ρ ‖ σ. It leaves A in `a`, and ŝ encoded in `dk` before some
/// junk.
///
/// Each row of t is encoded as soon as it can be, so that H(ek) runs beside the later batches of A.
/// That hash is finished unless `hash` is empty.
#[hax_lib::requires(hash.is_empty() || hash.len() == 32)]
#[hax_lib::requires(dk.len() == 384 * K + SLACK && a.len() == K)]
#[inline(never)]
pub fn key_gen<const K: usize>(
    ek: &mut Buffer,
    dk: &mut [U8],
    hash: &mut [U8],
    a: &mut [[Poly; K]],
    seeds: &[U8; 64],
) {
    #[cfg_attr(extract, unwritten)]
    let mut storage = [setzero_si512(); 25];
    let states = &mut storage;
    #[cfg_attr(extract, unwritten)]
    let mut slots = [[I16(0); N + 32]; BATCH];
    #[cfg_attr(extract, unwritten)]
    let mut prfs = [[U8(0); 256]; 8];
    let mut sampled = first_batch(K);
    let mut counts = [0usize; BATCH];
    sponges::clear(states);
    sample::start_entries::<K>(states, &seeds[..32], 0, sampled);
    let spare = 8 - first_batch(K);
    for round in 0..2 * K / (8 - first_batch(K)) {
        let n = spare * round;
        sample::start_prfs(states, &seeds[32..], n, sampled, spare);
        for block in 0..prf_blocks(K) {
            permute(states);
            sample::keep_prfs::<K>(&mut prfs[n..n + spare], states, sampled, block);
            sample::parse(&mut slots, &mut counts, states, sampled);
        }
    }
    let mut absorbed = sample::fill(&mut slots, &mut counts, sampled, states, &[], &[], 0);
    sample::keep_entries::<K>(a, &slots, 0, sampled, false);
    sponges::clear_first(states);

    #[cfg_attr(extract, unwritten)]
    let mut noise = [[setzero_si512(); 8]; K];
    #[cfg_attr(extract, unwritten)]
    let mut s_hat = [[[setzero_si512(); 8]; 2]; K];
    noise_hat::<K>(&mut noise, &prfs[..K]);
    prepare::<K>(&mut s_hat, &noise, UNSCALED);
    for i in 0..K {
        encode(&mut dk[384 * i..384 * (i + 1) + SLACK], &noise[i]);
    }
    noise_hat::<K>(&mut noise, &prfs[K..2 * K]);

    // t = A s + e
    for row in 0..K {
        if sampled < K * (row + 1) {
            let count = BATCH.min(K * K - sampled);
            counts = [0usize; BATCH];
            sample::start_entries::<K>(states, &seeds[..32], sampled, count);
            let ready = &ek[..384 * row];
            absorbed = sample::fill(&mut slots, &mut counts, count, states, ready, &[], absorbed);
            sample::keep_entries::<K>(a, &slots, sampled, count, false);
            sampled += count;
        }
        #[cfg_attr(extract, unwritten)]
        let mut t_hat = [setzero_si512(); 8];
        ntt::inner_product::<K>(&mut t_hat, &a[row], &s_hat);
        #[cfg_attr(extract, unroll)]
        for i in 0..8 {
            t_hat[i] = add_epi16(t_hat[i], noise[row][i]);
        }
        encode(&mut ek[384 * row..384 * (row + 1) + SLACK], &t_hat);
    }
    ek[384 * K..ek_size(K)].copy_from_slice(&seeds[..32]);
    if !hash.is_empty() {
        sponges::pad::<K>(&mut ek[..padded_size(K)], ek_size(K), SHA3_SUFFIX);
        sponges::finish(states, &ek[..padded_size(K)], &[], absorbed);
        let digest = sponges::output::<FIRST>(states);
        hash[..32].copy_from_slice(&digest[..32]);
    }
}

/// From A to Aᵀ.
#[hax_lib::requires(a.len() == K)]
pub fn transpose<const K: usize>(a: &mut [[Poly; K]]) {
    for row in 1..K {
        for column in 0..row {
            #[cfg_attr(extract, unroll)]
            for i in 0..8 {
                let below = load(&a[row][column][32 * i..32 * i + 32]);
                let above = load(&a[column][row][32 * i..32 * i + 32]);
                store(&mut a[row][column][32 * i..32 * i + 32], above);
                store(&mut a[column][row][32 * i..32 * i + 32], below);
            }
        }
    }
}

/// ByteEncode_D(Compress_D(f + noise)), with noise of η₂.
#[hax_lib::requires(bytes.len() == 32 * D + SLACK)]
#[inline(never)]
fn encode_row<const D: usize>(bytes: &mut [U8], f: &Vectors, prf: &Prf) {
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        let noise = binomial::<4>(prf, i);
        put::<D>(bytes, i, compress::<D>(add_epi16(f[i], noise)));
    }
}

/// K-PKE.Encrypt (Algorithm 14), given Aᵀ, t and the PRF's outputs. The message is the first half
/// of `m`. Junk follows the ciphertext.
#[hax_lib::requires(a.len() == K && prfs.len() == 2 * K + 1)]
#[inline(never)]
pub fn encrypt<const K: usize>(
    c: &mut Buffer,
    a: &[[Poly; K]],
    t_hat: &[Poly; K],
    prfs: &[Prf],
    m: &[U8; 64],
) {
    #[cfg_attr(extract, unwritten)]
    let mut noise = [[setzero_si512(); 8]; K];
    #[cfg_attr(extract, unwritten)]
    let mut y_hat = [[[setzero_si512(); 8]; 2]; K];
    noise_hat::<K>(&mut noise, &prfs[..K]);
    prepare::<K>(&mut y_hat, &noise, FOR_INVERSE);

    // The rows of u, and then v.
    #[cfg_attr(extract, unwritten)]
    let mut rows = [[setzero_si512(); 8]; 5];
    for i in 0..K {
        ntt::inner_product::<K>(&mut rows[i], &a[i], &y_hat);
    }
    ntt::inner_product::<K>(&mut rows[K], t_hat, &y_hat);
    ntt::inverse(&mut rows[..K + 1]);
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        let bits = decompress::<1>(m, i);
        rows[K][i] = add_epi16(rows[K][i], bits);
    }
    // A generic argument cannot be computed from K.
    if du(K) == 11 {
        encode_rows::<K, 11, 5>(c, &rows[..K + 1], &prfs[K..]);
    } else {
        encode_rows::<K, 10, 4>(c, &rows[..K + 1], &prfs[K..]);
    }
}

#[hax_lib::requires(rows.len() == K + 1 && prfs.len() == K + 1)]
#[inline(always)]
fn encode_rows<const K: usize, const DU: usize, const DV: usize>(
    c: &mut Buffer,
    rows: &[Vectors],
    prfs: &[Prf],
) {
    for i in 0..K {
        encode_row::<DU>(
            &mut c[32 * DU * i..32 * DU * (i + 1) + SLACK],
            &rows[i],
            &prfs[i],
        );
    }
    encode_row::<DV>(
        &mut c[32 * DU * K..ciphertext_size(K) + SLACK],
        &rows[K],
        &prfs[K],
    );
}

/// Decompress_D(ByteDecode_D(bytes)).
#[hax_lib::requires(bytes.len() == 32 * D)]
#[inline(never)]
fn decode_row<const D: usize>(f: &mut Vectors, bytes: &[U8]) {
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        f[i] = decompress::<D>(bytes, i);
    }
}

#[hax_lib::requires(c.len() == ciphertext_size(K))]
#[inline(always)]
fn decode_rows<const K: usize, const DU: usize, const DV: usize>(
    u: &mut [Vectors; K],
    v: &mut Vectors,
    c: &[U8],
) {
    for i in 0..K {
        decode_row::<DU>(&mut u[i], &c[32 * DU * i..32 * DU * (i + 1)]);
    }
    decode_row::<DV>(v, &c[32 * DU * K..]);
}

/// K-PKE.Decrypt (Algorithm 15), with ŝ already decoded: w = v - sᵀ u.
#[hax_lib::requires(m.len() == 32 && c.len() == ciphertext_size(K))]
#[inline(never)]
pub fn decrypt<const K: usize>(m: &mut [U8], s_hat: &[Poly; K], c: &[U8]) {
    #[cfg_attr(extract, unwritten)]
    let mut u = [[setzero_si512(); 8]; K];
    #[cfg_attr(extract, unwritten)]
    let mut v = [setzero_si512(); 8];
    if du(K) == 11 {
        decode_rows::<K, 11, 5>(&mut u, &mut v, c);
    } else {
        decode_rows::<K, 10, 4>(&mut u, &mut v, c);
    }
    ntt::forward(&mut u);
    #[cfg_attr(extract, unwritten)]
    let mut u_hat = [[[setzero_si512(); 8]; 2]; K];
    prepare::<K>(&mut u_hat, &u, FOR_INVERSE);
    ntt::inner_product::<K>(&mut u[0], s_hat, &u_hat);
    ntt::inverse(&mut u[..1]);
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        let bits = compress::<1>(sub_epi16(v[i], u[0][i]));
        let word = cmplt_epu16_mask(setzero_si512(), bits);
        m[4 * i..4 * i + 4].copy_from_slice(&word.to_le_bytes());
    }
}
