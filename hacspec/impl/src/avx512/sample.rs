//! Sampling (FIPS 203, section 4.2.2).
//!
//! The matrix is sampled row by row, in batches of up to six entries, one in each of the first
//! ways. The last two ways are left for long messages or for noise.

use libcrux_secrets::{Declassify, I16, U8};
use tacit_spec::mlkem::parameters::{N, eta1};
use tacit_spec::sha3::SHAKE_SUFFIX;
use tacit_vector::{
    Vector, and_si512, cmplt_epu16_mask, constant, load, maskz_compress_epi16, permutex2var_epi16,
    popcnt_u64, set1_epi16, setzero_si512, store,
};

use super::keccak::States;
use super::serialize::{fetch, split};
use super::shuffle::{spread, transpose};
use super::sponges::{self, ways};
use crate::field::Q;
use crate::poly::Poly;
use crate::sha3::{RATE_128, RATE_256};

/// The most entries of a batch.
pub const BATCH: usize = 6;

/// Whole vectors are stored in a slot, so it has room for one past the end.
pub const SLOT: usize = N + 32;
/// The coefficients that each way has found.
pub type Slots = [[I16; SLOT]; BATCH];
/// How many each has found, up to N.
pub type Counts = [usize; BATCH];

/// The output of a PRF, in room that keeps the next one aligned.
pub type Prf = [U8; 256];

/// For each k, and each entry of A row by row: what SHAKE128 takes after ρ. That is its column, its
/// row and the suffix.
const TAILS: [[u64; 24]; 5] = matrix_tails();
/// For each n: what SHAKE256 takes after the PRF's seed.
const COUNTERS: [u64; 24] = prf_tails();
/// For η = 2 and 3: the coefficient that each six bits give.
const BINOMIAL: [[i16; 64]; 2] = binomials();

const fn matrix_tails() -> [[u64; 24]; 5] {
    let mut table = [[0u64; 24]; 5];
    let mut i: usize = 2 * 24;
    while i < 5 * 24 {
        let k = i / 24;
        let entry = i % 24;
        table[k][entry] = (entry % k + 256 * (entry / k)) as u64 | (SHAKE_SUFFIX as u64) << 16;
        i += 1;
    }
    table
}

/// The table starts at n = -8, so that any way can take n = 0.
const fn prf_tails() -> [u64; 24] {
    let mut table = [0u64; 24];
    let mut n: usize = 0;
    while n < 16 {
        table[8 + n] = n as u64 | (SHAKE_SUFFIX as u64) << 8;
        n += 1;
    }
    table
}

const fn binomials() -> [[i16; 64]; 2] {
    let mut table = [[0i16; 64]; 2];
    let mut i: usize = 0;
    while i < 2 * 64 {
        let eta = 2 + i / 64;
        let mut j: usize = 0;
        while j < eta {
            table[i / 64][i % 64] += (i >> j & 1) as i16 - (i >> (eta + j) & 1) as i16;
            j += 1;
        }
        i += 1;
    }
    table
}

/// Algorithm 7, lines 1 and 2, for `count` entries of A from `first` on.
#[hax_lib::requires(rho.len() == 32 && count <= BATCH && first + count <= K * K)]
#[inline(always)]
pub fn start_entries<const K: usize>(states: &mut States, rho: &[U8], first: usize, count: usize) {
    let tails = constant(&TAILS[K][first..first + 8]);
    sponges::start::<4, RATE_128>(states, ways(0, count), rho, tails);
}

/// Algorithm 7, lines 6 to 15, on 48 bytes from `spread`: appends those candidates that are below q and have a
/// bit in `fresh`. The result is the new count.
#[hax_lib::requires(count <= N)]
#[inline(always)]
fn accept(slot: &mut [I16; SLOT], count: usize, bytes: Vector, fresh: u32) -> usize {
    let candidates = and_si512(split::<12>(bytes, 0), set1_epi16(0xfff));
    // Public, since this way has absorbed only ρ and two indices.
    let below_q = cmplt_epu16_mask(candidates, set1_epi16(Q)).declassify();
    let good = below_q & fresh;
    store(
        &mut slot[count..count + 32],
        maskz_compress_epi16(good, candidates),
    );
    let grown = count + popcnt_u64(good as u64) as usize;
    grown.min(N)
}

/// Algorithm 7, lines 4 to 16, on the block that each of the first `count` ways holds.
#[hax_lib::requires(count <= BATCH)]
#[inline(never)]
pub fn parse(slots: &mut Slots, counts: &mut Counts, states: &States, count: usize) {
    // A block is three and a half groups of six words, so the last group starts with three old ones.
    #[cfg_attr(extract, unroll)]
    for group in 0usize..4 {
        let first = (6 * group).min(15);
        let fresh: u32 = if group < 3 { 0xffff_ffff } else { 0xffff_0000 };
        let mut bytes = [setzero_si512(); BATCH];
        #[cfg_attr(extract, unroll)]
        for way in 0..BATCH {
            bytes[way] = spread(&states[first..first + 6], way);
        }
        #[cfg_attr(extract, unroll)]
        for way in 0..BATCH {
            if way < count {
                let found = accept(&mut slots[way], counts[way], bytes[way], fresh);
                counts[way] = found;
            }
        }
    }
}

/// Whether one of the first `count` ways has fewer coefficients than `goal`.
#[hax_lib::requires(count <= BATCH)]
#[inline(always)]
fn falls_short(counts: &Counts, count: usize, goal: usize) -> bool {
    for way in 0..count {
        if counts[way] < goal {
            return true;
        }
    }
    false
}

/// Takes steps until the first `count` slots have `goal` coefficients. The other arguments and the
/// result are those of `sponges::step`.
#[hax_lib::requires(count <= BATCH && goal <= N)]
#[allow(clippy::too_many_arguments, reason = "a struct cannot hold references")]
pub fn fill(
    slots: &mut Slots,
    counts: &mut Counts,
    count: usize,
    goal: usize,
    states: &mut States,
    first: &[U8],
    second: &[U8],
    absorbed: usize,
) -> usize {
    let mut done = absorbed;
    while falls_short(counts, count, goal) {
        done = sponges::step(states, first, second, done);
        parse(slots, counts, states, count);
    }
    done
}

/// A copy in whole vectors.
#[hax_lib::requires(from.len() == N)]
#[inline(never)]
pub fn copy_polynomial(to: &mut Poly, from: &[I16]) {
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        store(
            &mut to[32 * i..32 * i + 32],
            load(&from[32 * i..32 * i + 32]),
        );
    }
}

/// The transpose of A (Algorithm 14, lines 4 to 8), beside the long messages, which it starts. The
/// result is how many of their bytes are absorbed.
#[hax_lib::requires(a.len() == K && rho.len() == 32)]
#[inline(never)]
pub fn matrix<const K: usize>(
    a: &mut [[Poly; K]],
    states: &mut States,
    rho: &[U8],
    first: &[U8],
    second: &[U8],
) -> usize {
    #[cfg_attr(extract, unwritten)]
    let mut slots = [[I16(0); SLOT]; BATCH];
    let mut absorbed: usize = 0;
    sponges::clear(states);
    // There are 4, 9 or 16 entries.
    for batch in 0..K - 1 {
        let count = BATCH.min(K * K - BATCH * batch);
        let mut counts = [0usize; BATCH];
        start_entries::<K>(states, rho, BATCH * batch, count);
        absorbed = fill(
            &mut slots,
            &mut counts,
            count,
            N,
            states,
            first,
            second,
            absorbed,
        );
        for way in 0..count {
            // This is a division by K.
            let row = (BATCH * batch + way) * (256 / K + 1) / 256;
            let column = BATCH * batch + way - K * row;
            copy_polynomial(&mut a[column][row], &slots[way][..N]);
        }
    }
    absorbed
}

/// The blocks of output that noise with η₁ needs.
pub const fn prf_blocks(k: usize) -> usize {
    eta1(k) - 1
}

/// Starts PRF(seed, n), PRF(seed, n + 1), ... (4.3) in `count` ways from `way` on.
#[hax_lib::requires(seed.len() == 32 && n <= 8 && way + count <= 8)]
#[inline(always)]
pub fn start_prfs(states: &mut States, seed: &[U8], n: usize, way: usize, count: usize) {
    let first = 8 + n - way;
    let tails = constant(&COUNTERS[first..first + 8]);
    sponges::start::<4, RATE_256>(states, ways(way, count), seed, tails);
}

/// Eight words of the ways from `first` on, at an offset in their outputs.
#[hax_lib::requires(words.len() == 8 && first + outputs.len() <= 8 && offset <= RATE_256)]
#[inline(always)]
fn squeeze(outputs: &mut [Prf], offset: usize, words: &[Vector], first: usize) {
    let mut bytes = [setzero_si512(); 8];
    transpose(&mut bytes, words);
    #[cfg_attr(extract, unroll)]
    for way in 0..8 {
        if first <= way && way < first + outputs.len() {
            store(&mut outputs[way - first][offset..offset + 64], bytes[way]);
        }
    }
}

/// After a step, keeps one block of the PRFs that run in the ways from `way` on.
#[hax_lib::requires(block < prf_blocks(K) && way + outputs.len() <= 8)]
#[inline(never)]
pub fn keep_prfs<const K: usize>(outputs: &mut [Prf], states: &States, way: usize, block: usize) {
    if block == 0 {
        squeeze(outputs, 0, &states[..8], way);
        squeeze(outputs, 64, &states[8..16], way);
        if prf_blocks(K) == 2 {
            squeeze(outputs, 72, &states[9..17], way);
        }
    } else {
        squeeze(outputs, RATE_256, &states[..8], way);
    }
}

/// Vector i of SamplePolyCBD_η (Algorithm 8), where D is 2η. The table is in registers.
#[hax_lib::requires((D == 4 || D == 6) && i < 8)]
#[inline(always)]
pub fn binomial<const D: usize>(prf: &Prf, i: usize) -> Vector {
    let table = &BINOMIAL[D / 2 - 2];
    let bits = fetch::<D>(&prf[..32 * D], i, 0);
    permutex2var_epi16(constant(&table[..32]), bits, constant(&table[32..]))
}
