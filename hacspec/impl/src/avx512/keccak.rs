//! Keccak-p\[1600, 24\] (FIPS 202, section 3) on eight states at once.

use tacit_spec::sha3::keccak::{RHO_OFFSETS as RHO, ROUND_CONSTANTS, ROUNDS};
use tacit_vector::{Vector, constant, rol_epi64, setzero_si512, ternarylogic_epi64, xor_si512};

/// Eight states, which are called ways. Vector x + 5y holds the lane (x, y) of each.
pub type States = [Vector; 25];

/// Each round's constant in every way, since no register is free to broadcast it into.
const IOTA: [[u64; 8]; ROUNDS] = round_constants();

const fn round_constants() -> [[u64; 8]; ROUNDS] {
    let mut table = [[0u64; 8]; ROUNDS];
    let mut i: usize = 0;
    while i < 8 * ROUNDS {
        table[i / 8][i % 8] = ROUND_CONSTANTS[i / 8];
        i += 1;
    }
    table
}

#[inline(always)]
fn parity(a: &States, x: usize) -> Vector {
    let three = ternarylogic_epi64::<0x96>(a[x + 10], a[x + 15], a[x]);
    ternarylogic_epi64::<0x96>(three, a[x + 20], a[x + 5])
}

/// The parity of each column.
#[inline(always)]
fn parities(c: &mut [Vector; 5], a: &States) {
    c[1] = parity(a, 1);
    c[3] = parity(a, 3);
    c[4] = parity(a, 4);
    c[2] = parity(a, 2);
    c[0] = parity(a, 0);
}

/// χ on row y: each lane is xored with `!next & after`. `first` stands for the row's first lane.
#[inline(always)]
fn chi(e: &mut States, b: &States, y: usize, first: Vector) {
    let row = &b[5 * y..5 * y + 5];
    e[5 * y] = ternarylogic_epi64::<0xd2>(first, row[1], row[2]);
    e[5 * y + 1] = ternarylogic_epi64::<0xd2>(row[1], row[2], row[3]);
    e[5 * y + 2] = ternarylogic_epi64::<0xd2>(row[2], row[3], row[4]);
    e[5 * y + 3] = ternarylogic_epi64::<0xd2>(row[3], row[4], row[0]);
    e[5 * y + 4] = ternarylogic_epi64::<0xd2>(row[4], row[0], row[1]);
}

/// One round from `a` into `e`, given the parities of `a`. The order of its lines is the fastest
/// that a search found for GCC on Zen 5: it needs no more than the 32 registers.
#[inline(always)]
fn round(e: &mut States, a: &States, c: &[Vector; 5], iota: Vector) {
    // θ adds d[x] to each lane of column x.
    let mut d = [setzero_si512(); 5];
    d[1] = xor_si512(c[0], rol_epi64::<1>(c[2]));
    d[3] = xor_si512(c[2], rol_epi64::<1>(c[4]));
    d[0] = xor_si512(c[4], rol_epi64::<1>(c[1]));
    d[2] = xor_si512(c[1], rol_epi64::<1>(c[3]));
    d[4] = xor_si512(c[3], rol_epi64::<1>(c[0]));

    // ρ and π bring the lane (x + 3y, x) to (x, y). ι goes in before χ, which only xors to it.
    let mut b = [setzero_si512(); 25];
    b[11] = rol_epi64::<{ RHO[7] }>(xor_si512(a[7], d[2]));
    b[12] = rol_epi64::<{ RHO[13] }>(xor_si512(a[13], d[3]));
    b[19] = rol_epi64::<{ RHO[23] }>(xor_si512(a[23], d[3]));
    b[13] = rol_epi64::<{ RHO[19] }>(xor_si512(a[19], d[4]));
    b[2] = rol_epi64::<{ RHO[12] }>(xor_si512(a[12], d[2]));
    b[14] = rol_epi64::<{ RHO[20] }>(xor_si512(a[20], d[0]));
    b[9] = rol_epi64::<{ RHO[22] }>(xor_si512(a[22], d[2]));
    b[17] = rol_epi64::<{ RHO[11] }>(xor_si512(a[11], d[1]));
    b[16] = rol_epi64::<{ RHO[5] }>(xor_si512(a[5], d[0]));
    b[18] = rol_epi64::<{ RHO[17] }>(xor_si512(a[17], d[2]));
    b[0] = xor_si512(a[0], d[0]);
    b[1] = rol_epi64::<{ RHO[6] }>(xor_si512(a[6], d[1]));
    b[15] = rol_epi64::<{ RHO[4] }>(xor_si512(a[4], d[4]));
    chi(e, &b, 3, b[15]);
    b[3] = rol_epi64::<{ RHO[18] }>(xor_si512(a[18], d[3]));
    b[4] = rol_epi64::<{ RHO[24] }>(xor_si512(a[24], d[4]));
    chi(e, &b, 0, xor_si512(b[0], iota));
    b[20] = rol_epi64::<{ RHO[2] }>(xor_si512(a[2], d[2]));
    b[23] = rol_epi64::<{ RHO[15] }>(xor_si512(a[15], d[0]));
    b[22] = rol_epi64::<{ RHO[14] }>(xor_si512(a[14], d[4]));
    b[21] = rol_epi64::<{ RHO[8] }>(xor_si512(a[8], d[3]));
    b[24] = rol_epi64::<{ RHO[21] }>(xor_si512(a[21], d[1]));
    chi(e, &b, 4, b[20]);
    b[5] = rol_epi64::<{ RHO[3] }>(xor_si512(a[3], d[3]));
    b[10] = rol_epi64::<{ RHO[1] }>(xor_si512(a[1], d[1]));
    chi(e, &b, 2, b[10]);
    b[6] = rol_epi64::<{ RHO[9] }>(xor_si512(a[9], d[4]));
    b[7] = rol_epi64::<{ RHO[10] }>(xor_si512(a[10], d[0]));
    b[8] = rol_epi64::<{ RHO[16] }>(xor_si512(a[16], d[1]));
    chi(e, &b, 1, b[5]);
}

/// Permutes all eight states.
#[allow(
    clippy::manual_memcpy,
    reason = "a C compiler would keep the copies in memory"
)]
#[inline(never)]
pub fn permute(states: &mut States) {
    let mut a = [setzero_si512(); 25];
    let mut c = [setzero_si512(); 5];
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        a[i] = states[i];
    }
    parities(&mut c, &a);
    for i in 0..ROUNDS {
        let mut e = [setzero_si512(); 25];
        round(&mut e, &a, &c, constant(&IOTA[i]));
        #[cfg_attr(extract, unroll)]
        for j in 0..25 {
            a[j] = e[j];
        }
        parities(&mut c, &a);
    }
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        states[i] = a[i];
    }
}
