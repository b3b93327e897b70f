//! FIPS 203, section 4.3: the number-theoretic transform.

use libcrux_secrets::U32;

use super::parameters::{N, Q};
use super::ring::{Poly, add, mod_q};

/// ζ, a primitive 256th root of unity mod q.
const ZETA: u32 = 17;

/// ζ^BitRev₇(i) (appendix A).
pub const ZETAS: [u32; 128] = zeta_powers(1, 0);
/// ζ^(2 BitRev₇(i) + 1) (appendix A).
pub const GAMMAS: [u32; 128] = zeta_powers(2, 1);

const fn bit_rev7(r: u32) -> u32 {
    let mut reversed: u32 = 0;
    let mut i: u32 = 0;
    while i < 7 {
        reversed |= ((r >> i) & 1) << (6 - i);
        i += 1;
    }
    reversed
}

/// ζ^(a BitRev₇(i) + b), for each i.
const fn zeta_powers(a: u32, b: u32) -> [u32; 128] {
    let mut powers = [1u32; 256];
    let mut e: usize = 1;
    while e < 256 {
        powers[e] = powers[e - 1] * ZETA % Q;
        e += 1;
    }
    let mut table = [0u32; 128];
    let mut i: usize = 0;
    while i < 128 {
        table[i] = powers[(a * bit_rev7(i as u32) + b) as usize];
        i += 1;
    }
    table
}

/// NTT (Algorithm 9).
pub fn ntt(f: &Poly) -> Poly {
    let mut f_hat = *f;
    let mut i: usize = 1;
    let mut len: usize = 128;
    while len >= 2 {
        let mut start: usize = 0;
        while start < N {
            let zeta = ZETAS[i];
            i += 1;
            for j in start..start + len {
                let t = mod_q(f_hat[j + len] * zeta);
                f_hat[j + len] = mod_q(f_hat[j] + Q - t);
                f_hat[j] = mod_q(f_hat[j] + t);
            }
            start += 2 * len;
        }
        len /= 2;
    }
    f_hat
}

/// NTT⁻¹ (Algorithm 10).
pub fn ntt_inverse(f_hat: &Poly) -> Poly {
    let mut f = *f_hat;
    let mut i: usize = 127;
    let mut len: usize = 2;
    while len <= 128 {
        let mut start: usize = 0;
        while start < N {
            let zeta = ZETAS[i];
            i -= 1;
            for j in start..start + len {
                let t = f[j];
                f[j] = mod_q(t + f[j + len]);
                f[j + len] = mod_q((f[j + len] + Q - t) * zeta);
            }
            start += 2 * len;
        }
        len *= 2;
    }
    for j in 0..N {
        // 3303 is the inverse of 128.
        f[j] = mod_q(f[j] * 3303);
    }
    f
}

/// BaseCaseMultiply (Algorithm 12).
fn base_case_multiply(a0: U32, a1: U32, b0: U32, b1: U32, gamma: u32) -> [U32; 2] {
    let c0 = mod_q(a0 * b0 + mod_q(a1 * b1) * gamma);
    let c1 = mod_q(a0 * b1 + a1 * b0);
    [c0, c1]
}

/// MultiplyNTTs (Algorithm 11).
pub fn multiply_ntts(f_hat: &Poly, g_hat: &Poly) -> Poly {
    let mut h_hat = [U32(0); N];
    for i in 0..128 {
        let f = &f_hat[2 * i..2 * i + 2];
        let g = &g_hat[2 * i..2 * i + 2];
        let h = base_case_multiply(f[0], f[1], g[0], g[1], GAMMAS[i]);
        h_hat[2 * i..2 * i + 2].copy_from_slice(&h);
    }
    h_hat
}

/// ûᵀ ∘ v̂ (2.4.7).
pub fn dot<const K: usize>(u_hat: &[Poly; K], v_hat: &[Poly; K]) -> Poly {
    let mut z_hat = [U32(0); N];
    for j in 0..K {
        z_hat = add(&z_hat, &multiply_ntts(&u_hat[j], &v_hat[j]));
    }
    z_hat
}
