//! Keccak-p\[1600, 24\] (FIPS 202, section 3) on eight states at once.

use libcrux_secrets::U64;
use tacit_spec::sha3::keccak::{RHO_OFFSETS as RHO, ROUND_CONSTANTS, ROUNDS};
use tacit_vector::{
    Vector, mask_blend_epi64, rol_epi64, set1_epi64, setzero_si512, ternarylogic_epi64, xor_si512,
};

/// Eight states, which are called ways. Vector x + 5y holds the lane (x, y) of each.
pub type States = [Vector; 25];

#[inline(always)]
fn parity(a: &States, x: usize) -> Vector {
    let three = ternarylogic_epi64::<0x96>(a[x], a[x + 5], a[x + 10]);
    ternarylogic_epi64::<0x96>(three, a[x + 15], a[x + 20])
}

/// χ on row y: each lane is xored with `!next & after`.
#[inline(always)]
fn chi(e: &mut States, y: usize, b: &[Vector; 5]) {
    e[5 * y] = ternarylogic_epi64::<0xd2>(b[0], b[1], b[2]);
    e[5 * y + 1] = ternarylogic_epi64::<0xd2>(b[1], b[2], b[3]);
    e[5 * y + 2] = ternarylogic_epi64::<0xd2>(b[2], b[3], b[4]);
    e[5 * y + 3] = ternarylogic_epi64::<0xd2>(b[3], b[4], b[0]);
    e[5 * y + 4] = ternarylogic_epi64::<0xd2>(b[4], b[0], b[1]);
}

#[inline(always)]
fn round(e: &mut States, a: &States, constant: u64) {
    // θ adds d[x] to each lane of column x.
    let c = [
        parity(a, 0),
        parity(a, 1),
        parity(a, 2),
        parity(a, 3),
        parity(a, 4),
    ];
    let d = [
        xor_si512(c[4], rol_epi64::<1>(c[1])),
        xor_si512(c[0], rol_epi64::<1>(c[2])),
        xor_si512(c[1], rol_epi64::<1>(c[3])),
        xor_si512(c[2], rol_epi64::<1>(c[4])),
        xor_si512(c[3], rol_epi64::<1>(c[0])),
    ];
    let row0 = [
        xor_si512(a[0], d[0]),
        rol_epi64::<{ RHO[6] }>(xor_si512(a[6], d[1])),
        rol_epi64::<{ RHO[12] }>(xor_si512(a[12], d[2])),
        rol_epi64::<{ RHO[18] }>(xor_si512(a[18], d[3])),
        rol_epi64::<{ RHO[24] }>(xor_si512(a[24], d[4])),
    ];
    chi(e, 0, &row0);
    let row1 = [
        rol_epi64::<{ RHO[3] }>(xor_si512(a[3], d[3])),
        rol_epi64::<{ RHO[9] }>(xor_si512(a[9], d[4])),
        rol_epi64::<{ RHO[10] }>(xor_si512(a[10], d[0])),
        rol_epi64::<{ RHO[16] }>(xor_si512(a[16], d[1])),
        rol_epi64::<{ RHO[22] }>(xor_si512(a[22], d[2])),
    ];
    chi(e, 1, &row1);
    let row2 = [
        rol_epi64::<{ RHO[1] }>(xor_si512(a[1], d[1])),
        rol_epi64::<{ RHO[7] }>(xor_si512(a[7], d[2])),
        rol_epi64::<{ RHO[13] }>(xor_si512(a[13], d[3])),
        rol_epi64::<{ RHO[19] }>(xor_si512(a[19], d[4])),
        rol_epi64::<{ RHO[20] }>(xor_si512(a[20], d[0])),
    ];
    chi(e, 2, &row2);
    let row3 = [
        rol_epi64::<{ RHO[4] }>(xor_si512(a[4], d[4])),
        rol_epi64::<{ RHO[5] }>(xor_si512(a[5], d[0])),
        rol_epi64::<{ RHO[11] }>(xor_si512(a[11], d[1])),
        rol_epi64::<{ RHO[17] }>(xor_si512(a[17], d[2])),
        rol_epi64::<{ RHO[23] }>(xor_si512(a[23], d[3])),
    ];
    chi(e, 3, &row3);
    let row4 = [
        rol_epi64::<{ RHO[2] }>(xor_si512(a[2], d[2])),
        rol_epi64::<{ RHO[8] }>(xor_si512(a[8], d[3])),
        rol_epi64::<{ RHO[14] }>(xor_si512(a[14], d[4])),
        rol_epi64::<{ RHO[15] }>(xor_si512(a[15], d[0])),
        rol_epi64::<{ RHO[21] }>(xor_si512(a[21], d[1])),
    ];
    chi(e, 4, &row4);
    // ι
    e[0] = xor_si512(e[0], set1_epi64(U64(constant)));
}

/// Permutes each way but those whose bits are set in `resting`.
#[allow(
    clippy::manual_memcpy,
    reason = "a C compiler would keep the copies in memory"
)]
#[inline(never)]
pub fn permute(states: &mut States, resting: u8) {
    let mut a = [setzero_si512(); 25];
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        a[i] = states[i];
    }
    for i in 0..ROUNDS {
        let mut e = [setzero_si512(); 25];
        round(&mut e, &a, ROUND_CONSTANTS[i]);
        #[cfg_attr(extract, unroll)]
        for j in 0..25 {
            a[j] = e[j];
        }
    }
    #[cfg_attr(extract, unroll)]
    for i in 0..25 {
        states[i] = mask_blend_epi64(resting, a[i], states[i]);
    }
}
