//! The permutation Keccak-p\[1600, 24\] (FIPS 202, section 3).

use libcrux_secrets::U64;
use tacit_spec::sha3::keccak::{RHO_OFFSETS, ROUND_CONSTANTS, ROUNDS};

/// The lane (x, y) is at index x + 5y.
pub type Lanes = [U64; 25];

/// i mod 5, so that nothing divides even where the loops are not unrolled.
const MOD5: [usize; 17] = [0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1];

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
        d[x] = c[MOD5[x + 4]] ^ c[MOD5[x + 1]].rotate_left(1);
    }

    #[cfg_attr(extract, unroll)]
    for y in 0..5 {
        // ρ and π bring the lane (x + 3y, x) to (x, y).
        let mut b = [U64(0); 5];
        #[cfg_attr(extract, unroll)]
        for x in 0..5 {
            let column = MOD5[x + 3 * y];
            b[x] = (a[column + 5 * x] ^ d[column]).rotate_left(RHO_OFFSETS[column + 5 * x]);
        }
        // χ
        #[cfg_attr(extract, unroll)]
        for x in 0..5 {
            e[x + 5 * y] = b[x] ^ (!b[MOD5[x + 1]] & b[MOD5[x + 2]]);
        }
    }
    // ι
    e[0] ^= constant;
}

/// The 24 rounds, back and forth between two states.
#[inline(never)]
pub fn permute(lanes: &mut Lanes) {
    let mut other = [U64(0); 25];
    for i in 0..ROUNDS / 2 {
        round(&mut other, lanes, ROUND_CONSTANTS[2 * i]);
        round(lanes, &other, ROUND_CONSTANTS[2 * i + 1]);
    }
}
