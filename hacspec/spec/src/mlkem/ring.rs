//! FIPS 203, section 2.4: the integers modulo q, and sums of polynomials.

use libcrux_secrets::{Declassify, U32};

use super::parameters::{N, Q};

/// An element of R_q or of T_q, with each coefficient in 0..q.
pub type Poly = [U32; N];

/// x mod q.
pub fn mod_q(x: U32) -> U32 {
    U32(x.declassify() % Q)
}

/// f + g.
pub fn add(f: &Poly, g: &Poly) -> Poly {
    let mut h = [U32(0); N];
    for i in 0..N {
        h[i] = mod_q(f[i] + g[i]);
    }
    h
}

/// f − g.
pub fn subtract(f: &Poly, g: &Poly) -> Poly {
    let mut h = [U32(0); N];
    for i in 0..N {
        h[i] = mod_q(f[i] + Q - g[i]);
    }
    h
}
