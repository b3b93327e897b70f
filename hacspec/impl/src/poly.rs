//! Operations on each coefficient of a polynomial.

use libcrux_secrets::I16;
use tacit_spec::mlkem::parameters::N;

use crate::field;

/// An element of R_q or of T_q. Each function states how large its coefficients may be.
pub type Poly = [I16; N];

/// f += g. No sum may overflow.
pub fn add(f: &mut Poly, g: &Poly) {
    for i in 0..N {
        f[i] += g[i];
    }
}

/// f -= g. No difference may overflow.
pub fn subtract(f: &mut Poly, g: &Poly) {
    for i in 0..N {
        f[i] -= g[i];
    }
}

/// f *= factor / R, for a factor of at most q / 2. From any coefficients to at most 2497.
#[hax_lib::requires(-field::Q / 2 <= factor && factor <= field::Q / 2)]
pub fn scale(f: &mut Poly, factor: i16) {
    for i in 0..N {
        f[i] = field::multiply(f[i], I16(factor));
    }
}

/// From any coefficients to 0..q.
pub fn reduce(f: &mut Poly) {
    let zero = field::opaque_zero();
    for i in 0..N {
        f[i] = field::canonical(f[i], zero);
    }
}

/// Compress_d, from any coefficients to 0..2ᵈ.
#[hax_lib::requires(factor == field::compression_factor(d))]
#[inline(always)]
pub fn compress(f: &mut Poly, d: usize, factor: u16) {
    reduce(f);
    let zero = field::opaque_zero();
    for i in 0..N {
        f[i] = field::compress(f[i], d, factor, zero);
    }
}

/// Decompress_d, from 0..2ᵈ to 0..q.
#[inline(always)]
pub fn decompress(f: &mut Poly, d: usize) {
    let zero = field::opaque_zero();
    for i in 0..N {
        f[i] = field::decompress(f[i], d, zero);
    }
}
