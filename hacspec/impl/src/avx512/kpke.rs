//! K-PKE (FIPS 203, section 5).

use libcrux_secrets::{I16, U8};
#[allow(unused_imports, reason = "only the contracts use some")]
use tacit_spec::mlkem::parameters::{N, ciphertext_size, dk_size, du, ek_size, eta1};
use tacit_spec::sha3::SHA3_SUFFIX;
use tacit_vector::{add_epi16, cmplt_epu16_mask, setzero_si512, sub_epi16};

use super::field::{canonical, compress};
use super::keccak::permute;
use super::ntt::{self, FOR_INVERSE, Factor, UNSCALED};
use super::sample::{self, BATCH, Prf, SLOT, binomial, fill, prf_blocks};
use super::serialize::{SLACK, decode, decompress, put};
use super::shuffle::Vectors;
use super::sponges::{self, Buffer, FIRST, padded_size};
use crate::poly::Poly;

/// The NTT of noise with η₁, for each output of the PRF.
#[hax_lib::requires(prfs.len() == polynomials.len())]
#[inline(never)]
fn noise_hat<const K: usize>(polynomials: &mut [Vectors], prfs: &[Prf]) {
    for n in 0..prfs.len() {
        #[cfg_attr(extract, unroll)]
        for i in 0..8 {
            if eta1(K) == 3 {
                polynomials[n][i] = binomial::<6>(&prfs[n], i);
            } else {
                polynomials[n][i] = binomial::<4>(&prfs[n], i);
            }
        }
    }
    ntt::forward(polynomials);
}

/// A vector as the factors of inner products.
#[hax_lib::requires(vector.len() >= K)]
#[inline(always)]
fn prepare<const K: usize>(factors: &mut [Factor; K], vector: &[Vectors], scale: i16) {
    for i in 0..K {
        ntt::prepare(&mut factors[i], &vector[i], scale);
    }
}

/// ByteEncode₁₂ of any coefficients.
#[hax_lib::requires(bytes.len() == 384 + SLACK)]
#[inline(never)]
fn encode(bytes: &mut [U8], f: &Vectors) {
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

/// The first `length` vectors of a row of t = A s + e, encoded.
#[hax_lib::requires(bytes.len() == 384 + SLACK && entries.len() >= K && length <= 8)]
#[inline(never)]
fn public_row<const K: usize>(
    bytes: &mut [U8],
    entries: &[[I16; SLOT]],
    s_hat: &[Factor; K],
    e_hat: &Vectors,
    length: usize,
) {
    for i in 0..length {
        let sum = ntt::product::<K, SLOT>(entries, s_hat, i);
        put::<12>(bytes, i, canonical(add_epi16(sum, e_hat[i])));
    }
}

/// Encodes a whole row of t, and keeps that row of A as a column of `kept` unless that is empty.
#[hax_lib::requires(dk.len() == dk_size(K) && entries.len() >= K && row < K)]
#[hax_lib::requires(kept.is_empty() || kept.len() == K)]
#[inline(always)]
fn finish_row<const K: usize>(
    dk: &mut [U8],
    kept: &mut [[Poly; K]],
    row: usize,
    entries: &[[I16; SLOT]],
    s_hat: &[Factor; K],
    e_hat: &Vectors,
) {
    let start = 384 * (K + row);
    public_row::<K>(
        &mut dk[start..start + 384 + SLACK],
        entries,
        s_hat,
        e_hat,
        8,
    );
    for column in 0..kept.len() {
        sample::copy_polynomial(&mut kept[column][row], &entries[column][..N]);
    }
}

/// The rows of A in key generation's first batch. The other ways are for noise.
const fn first_rows(k: usize) -> usize {
    if k == 4 { 1 } else { 2 }
}

/// The polynomials of noise that two steps give in those ways: all but the last two if k is 3.
const fn early_noise(k: usize) -> usize {
    2 * (8 - k * first_rows(k)) / prf_blocks(k)
}

/// The vectors of a row of t that cover a block of H.
const HEAD: usize = 3;

/// K-PKE.KeyGen (Algorithm 13), given ρ ‖ σ. It writes dk as far as the end of ek, and with `hashes`
/// H(ek) too. Junk follows. It leaves Aᵀ in `kept` unless that is empty.
///
/// The steps of H(ek) decide the time, so it starts as soon as its first block is known, and each
/// later row of A is sampled beside it.
#[hax_lib::requires(dk.len() == dk_size(K))]
#[hax_lib::requires(kept.is_empty() || kept.len() == K)]
#[inline(never)]
pub fn key_gen<const K: usize>(
    dk: &mut [U8],
    kept: &mut [[Poly; K]],
    seeds: &[U8; 64],
    hashes: bool,
) {
    #[cfg_attr(extract, unwritten)]
    let mut storage = [setzero_si512(); 25];
    #[cfg_attr(extract, unwritten)]
    let mut slots = [[I16(0); SLOT]; BATCH];
    #[cfg_attr(extract, unwritten)]
    let mut prfs = [[U8(0); 256]; 8];
    let states = &mut storage;
    let mut counts = [0usize; BATCH];
    let entries = K * first_rows(K);
    let spare = 8 - entries;
    sponges::clear(states);
    sample::start_entries::<K>(states, &seeds[..32], 0, entries);
    for step in 0usize..2 {
        let n = spare * (step / prf_blocks(K));
        let block = step % prf_blocks(K);
        if block == 0 {
            sample::start_prfs(states, &seeds[32..], n, entries, spare);
        }
        permute(states);
        sample::keep_prfs::<K>(&mut prfs[n..n + spare], states, entries, block);
        sample::parse(&mut slots, &mut counts, states, entries);
    }
    // Two blocks of SHAKE128 all but surely suffice for this.
    let mut done = fill(
        &mut slots,
        &mut counts,
        entries,
        32 * HEAD,
        states,
        &[],
        &[],
        0,
    );

    // s, and then e.
    #[cfg_attr(extract, unwritten)]
    let mut noise = [[setzero_si512(); 8]; 8];
    #[cfg_attr(extract, unwritten)]
    let mut s_hat = [[[setzero_si512(); 8]; 2]; K];
    noise_hat::<K>(&mut noise[..early_noise(K)], &prfs[..early_noise(K)]);
    prepare::<K>(&mut s_hat, &noise, UNSCALED);
    for i in 0..K {
        encode(&mut dk[384 * i..384 * (i + 1) + SLACK], &noise[i]);
    }

    public_row::<K>(
        &mut dk[384 * K..384 * (K + 1) + SLACK],
        &slots,
        &s_hat,
        &noise[K],
        HEAD,
    );
    sponges::clear_first(states);
    let head = &dk[384 * K..384 * K + 48 * HEAD];
    done = fill(&mut slots, &mut counts, entries, N, states, head, &[], done);
    finish_row::<K>(dk, kept, 0, &slots, &s_hat, &noise[K]);
    if K == 3 {
        // The rest of e runs beside the first step of the last row, which spares the second's slots.
        counts = [0usize; BATCH];
        sample::start_entries::<K>(states, &seeds[..32], 2 * K, K);
        sample::start_prfs(states, &seeds[32..], 4, K, 2);
        done = sponges::step(states, &dk[384 * K..384 * (K + 1)], &[], done);
        sample::keep_prfs::<K>(&mut prfs[4..6], states, K, 0);
        sample::parse(&mut slots, &mut counts, states, K);
        noise_hat::<K>(&mut noise[4..6], &prfs[4..6]);
    }
    if first_rows(K) == 2 {
        finish_row::<K>(dk, kept, 1, &slots[K..], &s_hat, &noise[K + 1]);
    }
    for row in first_rows(K)..K {
        if K != 3 {
            counts = [0usize; BATCH];
            sample::start_entries::<K>(states, &seeds[..32], K * row, K);
        }
        let ready = &dk[384 * K..384 * K + 384 * row];
        done = fill(&mut slots, &mut counts, K, N, states, ready, &[], done);
        finish_row::<K>(dk, kept, row, &slots, &s_hat, &noise[K + row]);
    }
    dk[768 * K..768 * K + 32].copy_from_slice(&seeds[..32]);

    if hashes {
        // The padding fits where H(ek) and z will be.
        let message = &mut dk[384 * K..384 * K + padded_size(K)];
        sponges::pad::<K>(message, ek_size(K), SHA3_SUFFIX);
        sponges::finish(states, message, &[], done);
        let digest = sponges::output::<FIRST>(states);
        dk[768 * K + 32..768 * K + 64].copy_from_slice(&digest[..32]);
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
    // First y, and later the rows of u and then v.
    #[cfg_attr(extract, unwritten)]
    let mut rows = [[setzero_si512(); 8]; 5];
    #[cfg_attr(extract, unwritten)]
    let mut y_hat = [[[setzero_si512(); 8]; 2]; K];
    noise_hat::<K>(&mut rows[..K], &prfs[..K]);
    prepare::<K>(&mut y_hat, &rows, FOR_INVERSE);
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
