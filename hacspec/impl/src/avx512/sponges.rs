//! Eight sponges (FIPS 202) that share their permutations.
//!
//! A step is one permutation of all eight. Hashes of one block start afresh in any way. A long
//! message rides along in the last way, a block at each step, and a second one in the way before.

use libcrux_secrets::{U8, U64};
use tacit_spec::sha3::SHA3_SUFFIX;
use tacit_vector::{Vector, load, mask_blend_epi64, set1_epi64, setzero_si512, store, xor_si512};

use super::keccak::{States, permute};
use super::shuffle::transpose;
use crate::sha3::{RATE_256, RATE_512};

/// The way of the first long message.
pub const FIRST: usize = 7;
/// The way of the second.
pub const SECOND: usize = 6;

/// Room for a key or a ciphertext of any set, with its padding.
pub type Buffer = [U8; padded_size(4)];

/// The bytes of ek, of c and of z ‖ c once they are padded: the same for all three.
pub const fn padded_size(k: usize) -> usize {
    3 * k * RATE_256
}

/// The bits of `count` ways from `first` on.
#[hax_lib::requires(first + count <= 8)]
#[inline(always)]
pub fn ways(first: usize, count: usize) -> u8 {
    (((1u32 << count) - 1) << first) as u8
}

/// Empties the sponges of all ways.
#[inline(always)]
pub fn clear(states: &mut States) {
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        states[i] = setzero_si512();
    }
}

/// Empties the sponge of the first long message.
pub fn clear_first(states: &mut States) {
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        states[i] = mask_blend_epi64(ways(FIRST, 1), states[i], setzero_si512());
    }
}

/// Word i of some bytes, in every way.
#[hax_lib::requires(8 * i + 8 <= bytes.len())]
#[inline(always)]
fn word(bytes: &[U8], i: usize) -> Vector {
    set1_epi64(U64::from_le_bytes(
        bytes[8 * i..8 * i + 8].try_into().unwrap(),
    ))
}

/// Starts the chosen ways on a message of one block: `WORDS` words that they share, and then each
/// way's own lane of `tails`, which ends with the suffix.
#[hax_lib::requires(message.len() == 8 * WORDS && 8 * WORDS < RATE)]
#[inline(never)]
pub fn start<const WORDS: usize, const RATE: usize>(
    states: &mut States,
    chosen: u8,
    message: &[U8],
    tails: Vector,
) {
    #[cfg_attr(extract, unroll)]
    for i in 0..WORDS {
        states[i] = mask_blend_epi64(chosen, states[i], word(message, i));
    }
    states[WORDS] = mask_blend_epi64(chosen, states[WORDS], tails);
    #[cfg_attr(extract, unroll)]
    for i in WORDS + 1..25 {
        states[i] = mask_blend_epi64(chosen, states[i], setzero_si512());
    }
    add(states, RATE / 8 - 1, chosen, set1_epi64(U64(0x80 << 56)));
}

#[inline(always)]
fn add(states: &mut States, i: usize, chosen: u8, words: Vector) {
    states[i] = mask_blend_epi64(chosen, states[i], xor_si512(states[i], words));
}

/// A copy in whole vectors, where a C compiler would use a slow string instruction.
#[hax_lib::requires(to.len() == from.len() && from.len() >= 64)]
#[inline(always)]
pub fn copy(to: &mut [U8], from: &[U8]) {
    #[cfg_attr(extract, unroll)]
    for i in 0..from.len() / 64 {
        store(
            &mut to[64 * i..64 * i + 64],
            load(&from[64 * i..64 * i + 64]),
        );
    }
    let last = from.len() - 64;
    store(&mut to[last..last + 64], load(&from[last..last + 64]));
}

/// Pads the first `length` bytes, for SHA3-256 or SHAKE256.
#[hax_lib::requires(message.len() == padded_size(K) && length % 8 == 0)]
#[hax_lib::requires(length < padded_size(K) && padded_size(K) <= length + RATE_256)]
#[inline(always)]
pub fn pad<const K: usize>(message: &mut [U8], length: usize, suffix: u8) {
    let last = padded_size(K) - 8;
    #[cfg_attr(extract, unroll)]
    for i in length / 8..padded_size(K) / 8 {
        let mut padding: u64 = 0;
        if 8 * i == length {
            padding |= suffix as u64;
        }
        if 8 * i == last {
            padding |= 0x80 << 56;
        }
        message[8 * i..8 * i + 8].copy_from_slice(&U64(padding).to_le_bytes());
    }
}

#[hax_lib::requires(block.len() == RATE_256)]
#[inline(always)]
fn absorb(states: &mut States, way: usize, block: &[U8]) {
    #[cfg_attr(extract, unroll)]
    for i in 0..RATE_256 / 8 {
        add(states, i, ways(way, 1), word(block, i));
    }
}

/// Permutes each way but those whose bits are set in `resting`.
#[allow(clippy::manual_memcpy, reason = "see `copy`")]
#[inline(never)]
fn permute_but(states: &mut States, resting: u8) {
    #[cfg_attr(extract, unwritten)]
    let mut before = [setzero_si512(); 25];
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        before[i] = states[i];
    }
    permute(states);
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        states[i] = mask_blend_epi64(resting, states[i], before[i]);
    }
}

/// One step, after `absorbed` bytes of the long messages. The result is the new count.
///
/// If `first` has no further block, the ways of the messages rest. The way of an empty message is
/// free for other use.
#[hax_lib::requires(second.is_empty() || second.len() == first.len())]
#[inline(never)]
pub fn step(states: &mut States, first: &[U8], second: &[U8], absorbed: usize) -> usize {
    let next = absorbed + RATE_256;
    if next <= first.len() {
        absorb(states, FIRST, &first[absorbed..absorbed + RATE_256]);
        if next <= second.len() {
            absorb(states, SECOND, &second[absorbed..absorbed + RATE_256]);
        }
        permute(states);
        return next;
    }
    if first.is_empty() {
        permute(states);
    } else if second.is_empty() {
        permute_but(states, ways(FIRST, 1));
    } else {
        permute_but(states, ways(SECOND, 2));
    }
    absorbed
}

/// Takes the steps that the long messages still need.
#[hax_lib::requires(second.is_empty() || second.len() == first.len())]
pub fn finish(states: &mut States, first: &[U8], second: &[U8], absorbed: usize) {
    let mut done = absorbed;
    while done + RATE_256 <= first.len() {
        done = step(states, first, second, done);
    }
}

/// The first 64 bytes of output of one way.
pub fn output<const WAY: usize>(states: &States) -> [U8; 64] {
    let mut outputs = [setzero_si512(); 8];
    transpose(&mut outputs, &states[..8]);
    let mut bytes = [U8(0); 64];
    store(&mut bytes, outputs[WAY]);
    bytes
}

/// Starts G (FIPS 203, 4.5) of 64 bytes in way 0.
#[inline(always)]
pub fn start_g(states: &mut States, message: &[U8; 64]) {
    start::<8, RATE_512>(states, 1, message, set1_epi64(U64(SHA3_SUFFIX as u64)));
}

/// The hash of one block, on its own. The arguments are those of `start`.
#[hax_lib::requires(message.len() == 8 * WORDS && 8 * WORDS < RATE)]
#[inline(never)]
pub fn hash<const WORDS: usize, const RATE: usize>(message: &[U8], tail: u64) -> [U8; 64] {
    #[cfg_attr(extract, unwritten)]
    let mut states = [setzero_si512(); 25];
    clear(&mut states);
    start::<WORDS, RATE>(&mut states, 1, message, set1_epi64(U64(tail)));
    permute(&mut states);
    output::<0>(&states)
}
