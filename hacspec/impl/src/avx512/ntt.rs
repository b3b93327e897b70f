//! The number-theoretic transform and products (FIPS 203, section 4.3).
//!
//! A polynomial stays in eight registers, and every layer has the same shape: butterflies between
//! vectors i and i + 4, and then a shuffle that brings the next layer's partners there. Whole
//! vectors move after the first two layers, and pairs of coefficients after the other five, which
//! leaves them in order again.

use libcrux_secrets::I16;
use tacit_spec::mlkem::ntt::{GAMMAS, ZETAS};
use tacit_spec::mlkem::parameters::{N, Q};
use tacit_vector::{
    Vector, add_epi16, constant, dpwssd_epi32, load, mullo_epi16, permutex2var_epi16,
    permutexvar_epi8, set1_epi16, setzero_si512, sub_epi16,
};

use super::field::{montgomery, multiply, shrink};
use super::shuffle::{Vectors, copy, riffle, unriffle, unzip, zip};
use crate::field::{Q_INVERSE, to_montgomery};
use crate::poly::Poly;

/// A vector of factors times R, and then those over q mod R.
type Twiddles = [[i16; 32]; 2];

/// For each layer and each of its four butterflies.
const FORWARD: [[Twiddles; 4]; 7] = zetas(false);
/// The same for the inverse, which takes the layers last to first.
const BACKWARD: [[Twiddles; 4]; 7] = zetas(true);
/// 1 and γ for each pair of coefficients.
const ONES_AND_GAMMAS: [Twiddles; 8] = gammas();

/// The indices that exchange the coefficients of each pair.
const SWAP: [u8; 64] = swap_indices();
/// The indices that interleave the low halves of two vectors' 32-bit lanes, and the high halves.
const HALVES: [[u16; 32]; 2] = half_indices();

/// The scale of a `Factor` whose products stay in T_q.
pub const UNSCALED: i16 = to_montgomery((1 << 16) % Q);
/// The scale of one whose products go to `inverse`: it divides them by 128.
pub const FOR_INVERSE: i16 = to_montgomery((1 << 16) / 128);

const fn zetas(is_backward: bool) -> [[Twiddles; 4]; 7] {
    let mut table = [[[[0i16; 32]; 2]; 4]; 7];
    let mut i: usize = 0;
    while i < 7 * 128 {
        // The top two bits of a block's number come from the butterfly's, and one more from the
        // lane's after each `zip`.
        let layer = i / 128;
        let blocks = (1u32 << layer) as usize;
        let in_vector: usize = if layer < 2 { 1 } else { blocks / 4 };
        let block = (i / 32 * in_vector + i % 32 / 2 % in_vector) % blocks;
        let index = if is_backward {
            2 * blocks - 1 - block
        } else {
            blocks + block
        };
        let zeta = to_montgomery(ZETAS[index]);
        table[layer][i / 32 % 4][0][i % 32] = zeta;
        table[layer][i / 32 % 4][1][i % 32] = zeta.wrapping_mul(Q_INVERSE);
        i += 1;
    }
    table
}

const fn gammas() -> [Twiddles; 8] {
    let mut table = [[[0i16; 32]; 2]; 8];
    let mut i: usize = 0;
    while i < 256 {
        let factor: u32 = if i % 2 == 1 { GAMMAS[i / 2] } else { 1 };
        table[i / 32][0][i % 32] = to_montgomery(factor);
        table[i / 32][1][i % 32] = to_montgomery(factor).wrapping_mul(Q_INVERSE);
        i += 1;
    }
    table
}

const fn swap_indices() -> [u8; 64] {
    let mut indices = [0u8; 64];
    let mut i: usize = 0;
    while i < 64 {
        indices[i] = i as u8 ^ 2;
        i += 1;
    }
    indices
}

const fn half_indices() -> [[u16; 32]; 2] {
    let mut indices = [[0u16; 32]; 2];
    let mut i: usize = 0;
    while i < 32 {
        indices[0][i] = (32 * (i % 2) + i / 2 * 2) as u16;
        indices[1][i] = indices[0][i] + 1;
        i += 1;
    }
    indices
}

#[inline(always)]
fn twiddle(a: Vector, twiddles: &Twiddles) -> Vector {
    multiply(a, constant(&twiddles[0]), constant(&twiddles[1]))
}

/// Butterfly i of a layer of Algorithm 9. It adds at most 2497 to the bound.
#[hax_lib::requires(layer < 7 && i < 4)]
#[inline(always)]
fn butterfly(f: &mut Vectors, layer: usize, i: usize) {
    let t = twiddle(f[i + 4], &FORWARD[layer][i]);
    f[i + 4] = sub_epi16(f[i], t);
    f[i] = add_epi16(f[i], t);
}

/// Undoes it, times 2. That doubles the bound, and 16 bits have room for three doublings, so every
/// third layer brings it back to 2497.
#[hax_lib::requires(layer < 7 && i < 4)]
#[inline(always)]
fn inverse_butterfly(f: &mut Vectors, layer: usize, i: usize) {
    let sum = add_epi16(f[i], f[i + 4]);
    f[i + 4] = twiddle(sub_epi16(f[i + 4], f[i]), &BACKWARD[layer][i]);
    f[i] = if layer == 4 || layer == 1 {
        shrink(sum)
    } else {
        sum
    };
}

/// The NTT of M polynomials at once.
#[hax_lib::requires(polynomials.len() >= M)]
#[inline(never)]
fn forward_layers<const M: usize>(polynomials: &mut [Vectors]) {
    let mut f = [[setzero_si512(); 8]; M];
    #[cfg_attr(extract, unroll)]
    for n in 0..M {
        copy(&mut f[n], &polynomials[n]);
        #[cfg_attr(extract, unroll)]
        for layer in 0..2 {
            #[cfg_attr(extract, unroll)]
            for i in 0..4 {
                butterfly(&mut f[n], layer, i);
            }
            riffle(&mut f[n]);
        }
    }
    for layer in 2..7 {
        #[cfg_attr(extract, unroll)]
        for i in 0..4 {
            #[cfg_attr(extract, unroll)]
            for n in 0..M {
                butterfly(&mut f[n], layer, i);
                zip(&mut f[n], i);
            }
        }
    }
    #[cfg_attr(extract, unroll)]
    for n in 0..M {
        riffle(&mut f[n]);
        copy(&mut polynomials[n], &f[n]);
    }
}

/// The same steps, undone from last to first.
#[hax_lib::requires(polynomials.len() >= M)]
#[inline(never)]
fn inverse_layers<const M: usize>(polynomials: &mut [Vectors]) {
    let mut f = [[setzero_si512(); 8]; M];
    #[cfg_attr(extract, unroll)]
    for n in 0..M {
        copy(&mut f[n], &polynomials[n]);
        unriffle(&mut f[n]);
    }
    for done in 0..5 {
        #[cfg_attr(extract, unroll)]
        for i in 0..4 {
            #[cfg_attr(extract, unroll)]
            for n in 0..M {
                unzip(&mut f[n], i);
                inverse_butterfly(&mut f[n], 6 - done, i);
            }
        }
    }
    #[cfg_attr(extract, unroll)]
    for n in 0..M {
        #[cfg_attr(extract, unroll)]
        for done in 5..7 {
            unriffle(&mut f[n]);
            #[cfg_attr(extract, unroll)]
            for i in 0..4 {
                inverse_butterfly(&mut f[n], 6 - done, i);
            }
        }
        copy(&mut polynomials[n], &f[n]);
    }
}

/// NTT (Algorithm 9) of each polynomial. From at most q to at most q + 7 · 2497 = 20808.
///
/// One polynomial cannot keep the processor busy, so they go in twos.
pub fn forward(polynomials: &mut [Vectors]) {
    let count = polynomials.len();
    for n in 0..count / 2 {
        forward_layers::<2>(&mut polynomials[2 * n..2 * n + 2]);
    }
    if count % 2 == 1 {
        forward_layers::<1>(&mut polynomials[count - 1..]);
    }
}

/// NTT⁻¹ (Algorithm 10) times 128, of each polynomial. From at most 4095 to at most 2 · 2497.
pub fn inverse(polynomials: &mut [Vectors]) {
    let count = polynomials.len();
    for n in 0..count / 2 {
        inverse_layers::<2>(&mut polynomials[2 * n..2 * n + 2]);
    }
    if count % 2 == 1 {
        inverse_layers::<1>(&mut polynomials[count - 1..]);
    }
}

/// A polynomial that is ready to multiply others by. For each pair (b₀, b₁), its first half has
/// (b₀, γ b₁) and its second (b₁, b₀), so each coefficient of a product is one dot product.
pub type Factor = [Vectors; 2];

/// Any polynomial as a factor that is at most 2497. `scale` is `UNSCALED` or `FOR_INVERSE`.
#[inline(never)]
pub fn prepare(factor: &mut Factor, f: &Vectors, scale: i16) {
    let scale_over_q = set1_epi16(scale.wrapping_mul(Q_INVERSE));
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        let b = multiply(f[i], set1_epi16(scale), scale_over_q);
        factor[0][i] = twiddle(b, &ONES_AND_GAMMAS[i]);
        factor[1][i] = permutexvar_epi8(constant(&SWAP), b);
    }
}

/// Vector i of the sum of MultiplyNTTs(fⱼ, gⱼ) (Algorithms 11 and 12), for fⱼ at most 2¹². It is
/// reduced once, to at most 2K · 2¹² · 2497 / R + q / 2 < 2914.
#[hax_lib::requires(K <= 4 && LENGTH >= N && f.len() >= K && i < 8)]
#[inline(always)]
pub fn product<const K: usize, const LENGTH: usize>(
    f: &[[I16; LENGTH]],
    g: &[Factor; K],
    i: usize,
) -> Vector {
    let mut even = setzero_si512();
    let mut odd = setzero_si512();
    #[cfg_attr(extract, unroll)]
    for j in 0..K {
        let a = load(&f[j][32 * i..32 * i + 32]);
        even = dpwssd_epi32(even, a, g[j][0][i]);
        odd = dpwssd_epi32(odd, a, g[j][1][i]);
    }
    let low = permutex2var_epi16(even, constant(&HALVES[0]), odd);
    let high = permutex2var_epi16(even, constant(&HALVES[1]), odd);
    montgomery(high, mullo_epi16(low, set1_epi16(Q_INVERSE)))
}

/// All of that sum.
#[inline(never)]
pub fn inner_product<const K: usize>(sum: &mut Vectors, f: &[Poly; K], g: &[Factor; K]) {
    #[cfg_attr(extract, unroll)]
    for i in 0..8 {
        sum[i] = product::<K, N>(f, g, i);
    }
}
