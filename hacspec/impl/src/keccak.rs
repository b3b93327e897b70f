//! The permutation Keccak-p\[1600, 24\] (FIPS 202, section 3).

use libcrux_secrets::U64;
use tacit_spec::sha3::keccak::{RHO_OFFSETS, ROUND_CONSTANTS, ROUNDS};

/// The lane (x, y) is at index x + 5y.
pub type Lanes = [U64; 25];

/// i mod 5, so that nothing divides even where the loops are not unrolled.
const MOD5: [u8; 17] = [0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1];

/// x86 needs two instructions for χ's `!a & b`. With these six lanes kept complemented between
/// rounds, De Morgan's laws let a compiler drop most of the `!` (the Keccak team's lane
/// complementing transform).
const COMPLEMENTED: [usize; 6] = [1, 2, 8, 12, 17, 20];

/// A bit for each lane that is complemented between rounds.
const FLIP: u64 = flips(false);
/// Likewise after θ, which spreads each lane to the two columns beside it.
const FLIP_AFTER_THETA: u64 = flips(true);

const fn flips(after_theta: bool) -> u64 {
    let mut flip: u64 = 0;
    let mut i: usize = 0;
    while i < 6 {
        let lane = COMPLEMENTED[i];
        flip ^= 1 << lane;
        let mut y: usize = 0;
        while after_theta && y < 5 {
            flip ^= 1 << ((lane + 1) % 5 + 5 * y);
            flip ^= 1 << ((lane + 4) % 5 + 5 * y);
            y += 1;
        }
        i += 1;
    }
    flip
}

/// All ones if the lane's bit is set.
#[inline(always)]
fn mask(bits: u64, lane: usize) -> u64 {
    ((bits >> lane) & 1).wrapping_neg()
}

#[inline(always)]
fn complement(lanes: &mut Lanes) {
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        lanes[i] ^= mask(FLIP, i);
    }
}

/// One round from `a` into `e`. It makes a row at a time, so that few lanes are live at once.
#[inline(always)]
fn round(e: &mut Lanes, a: &Lanes, constant: u64) {
    // θ adds d[x] to each lane of column x.
    let mut c = [U64(0); 5];
    #[cfg_attr(extract, unroll)]
    for x in 0..5 {
        c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
    }
    let mut d = [U64(0); 5];
    #[cfg_attr(extract, unroll)]
    for x in 0..5 {
        d[x] = c[MOD5[x + 4] as usize] ^ c[MOD5[x + 1] as usize].rotate_left(1);
    }

    #[cfg_attr(extract, unroll)]
    for y in 0..5 {
        // ρ and π bring the lane (x + 3y, x) to (x, y).
        let mut b = [U64(0); 5];
        #[cfg_attr(extract, unroll)]
        for x in 0..5 {
            let column = MOD5[x + 3 * y] as usize;
            let lane = column + 5 * x;
            b[x] = (a[lane] ^ d[column]).rotate_left(RHO_OFFSETS[lane] as u32)
                ^ mask(FLIP_AFTER_THETA, lane);
        }
        // χ
        #[cfg_attr(extract, unroll)]
        for x in 0..5 {
            e[x + 5 * y] =
                b[x] ^ (!b[MOD5[x + 1] as usize] & b[MOD5[x + 2] as usize]) ^ mask(FLIP, x + 5 * y);
        }
    }
    // ι
    e[0] ^= constant;
}

/// The 24 rounds, back and forth between two states.
#[inline(never)]
pub fn permute(lanes: &mut Lanes) {
    let mut other = [U64(0); 25];
    complement(lanes);
    for i in 0..ROUNDS / 2 {
        round(&mut other, lanes, ROUND_CONSTANTS[2 * i]);
        round(lanes, &other, ROUND_CONSTANTS[2 * i + 1]);
    }
    complement(lanes);
}
