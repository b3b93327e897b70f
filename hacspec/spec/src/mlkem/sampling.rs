//! FIPS 203, section 4.2.2: sampling.

use libcrux_secrets::{Declassify, U8, U32};

use super::conversion::bit;
use super::functions::xof;
use super::parameters::{N, Q};
use super::ring::{Poly, mod_q};

/// SampleNTT(ρ ‖ column ‖ row) (Algorithm 7).
#[hax_lib::requires(rho.len() == 32)]
pub fn sample_ntt(rho: &[U8], column: u8, row: u8) -> Poly {
    let mut a_hat = [U32(0); N];
    let mut ctx = xof(rho, column, row);
    let mut j: usize = 0;
    while j < N {
        let mut bytes = [U8(0); 3];
        ctx.squeeze(&mut bytes);
        let c = bytes.declassify();
        let d1 = c[0] as u32 + 256 * (c[1] as u32 % 16);
        let d2 = c[1] as u32 / 16 + 16 * c[2] as u32;
        if d1 < Q {
            a_hat[j] = U32(d1);
            j += 1;
        }
        if d2 < Q && j < N {
            a_hat[j] = U32(d2);
            j += 1;
        }
    }
    a_hat
}

/// SamplePolyCBD_η (Algorithm 8), of 64η bytes.
#[hax_lib::requires(eta == 2 || eta == 3)]
pub fn sample_poly_cbd(bytes: &[U8], eta: usize) -> Poly {
    let mut f = [U32(0); N];
    for i in 0..N {
        let mut x = U32(0);
        let mut y = U32(0);
        for j in 0..eta {
            x += bit(bytes, 2 * i * eta + j);
            y += bit(bytes, 2 * i * eta + eta + j);
        }
        f[i] = mod_q(x + Q - y);
    }
    f
}
