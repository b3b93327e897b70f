//! FIPS 203, section 5: the component scheme K-PKE.

use libcrux_secrets::{U8, U32};

use super::conversion::{byte_decode, byte_encode, compress, decompress};
use super::functions::{g, prf};
use super::ntt::{dot, ntt, ntt_inverse};
use super::parameters::{ETA2, N, du, dv, eta1};
use super::ring::{Poly, add, subtract};
use super::sampling::{sample_ntt, sample_poly_cbd};

/// SamplePolyCBD_η(PRF_η(seed, n)). The standard counts n up in a variable, N.
#[hax_lib::requires(seed.len() == 32)]
fn noise(seed: &[U8], n: usize, eta: usize) -> Poly {
    let mut bytes = [U8(0); 64 * 3];
    prf(&mut bytes[..64 * eta], seed, n as u8);
    sample_poly_cbd(&bytes[..64 * eta], eta)
}

/// K-PKE.KeyGen (Algorithm 13).
#[hax_lib::requires(ek.len() == 384 * K + 32 && dk.len() == 384 * K)]
pub fn key_gen<const K: usize>(ek: &mut [U8], dk: &mut [U8], d: &[U8; 32]) {
    key_gen_from::<K>(ek, dk, &g(d, &[U8(K as u8)]));
}

/// Algorithm 13 from line 2, given ρ ‖ σ.
#[hax_lib::requires(ek.len() == 384 * K + 32 && dk.len() == 384 * K)]
pub fn key_gen_from<const K: usize>(ek: &mut [U8], dk: &mut [U8], seeds: &[U8; 64]) {
    let rho = &seeds[..32];
    let sigma = &seeds[32..];
    let mut a_hat = [[[U32(0); N]; K]; K];
    for i in 0..K {
        for j in 0..K {
            a_hat[i][j] = sample_ntt(rho, j as u8, i as u8);
        }
    }
    let mut s_hat = [[U32(0); N]; K];
    let mut e_hat = [[U32(0); N]; K];
    for i in 0..K {
        s_hat[i] = ntt(&noise(sigma, i, eta1(K)));
        e_hat[i] = ntt(&noise(sigma, K + i, eta1(K)));
    }
    for i in 0..K {
        let t_hat = add(&dot::<K>(&a_hat[i], &s_hat), &e_hat[i]);
        byte_encode(&mut ek[384 * i..384 * (i + 1)], &t_hat, 12);
        byte_encode(&mut dk[384 * i..384 * (i + 1)], &s_hat[i], 12);
    }
    ek[384 * K..].copy_from_slice(rho);
}

/// K-PKE.Encrypt (Algorithm 14).
#[hax_lib::requires(c.len() == 32 * (du(K) * K + dv(K)) && ek.len() == 384 * K + 32)]
#[hax_lib::requires(r.len() == 32)]
pub fn encrypt<const K: usize>(c: &mut [U8], ek: &[U8], m: &[U8; 32], r: &[U8]) {
    let mut t_hat = [[U32(0); N]; K];
    for i in 0..K {
        t_hat[i] = byte_decode(&ek[384 * i..384 * (i + 1)], 12);
    }
    let rho = &ek[384 * K..];
    let mut a_hat_transposed = [[[U32(0); N]; K]; K];
    for i in 0..K {
        for j in 0..K {
            a_hat_transposed[j][i] = sample_ntt(rho, j as u8, i as u8);
        }
    }
    let mut y_hat = [[U32(0); N]; K];
    for i in 0..K {
        y_hat[i] = ntt(&noise(r, i, eta1(K)));
    }
    for i in 0..K {
        let e1 = noise(r, K + i, ETA2);
        let u = add(&ntt_inverse(&dot::<K>(&a_hat_transposed[i], &y_hat)), &e1);
        let c1 = &mut c[32 * du(K) * i..32 * du(K) * (i + 1)];
        byte_encode(c1, &compress(&u, du(K)), du(K));
    }
    let e2 = noise(r, 2 * K, ETA2);
    let mu = decompress(&byte_decode(m, 1), 1);
    let v = add(&add(&ntt_inverse(&dot::<K>(&t_hat, &y_hat)), &e2), &mu);
    let c2 = &mut c[32 * du(K) * K..];
    byte_encode(c2, &compress(&v, dv(K)), dv(K));
}

/// K-PKE.Decrypt (Algorithm 15).
#[hax_lib::requires(dk.len() == 384 * K && c.len() == 32 * (du(K) * K + dv(K)))]
pub fn decrypt<const K: usize>(dk: &[U8], c: &[U8]) -> [U8; 32] {
    let mut u_hat = [[U32(0); N]; K];
    let mut s_hat = [[U32(0); N]; K];
    for i in 0..K {
        let c1 = &c[32 * du(K) * i..32 * du(K) * (i + 1)];
        u_hat[i] = ntt(&decompress(&byte_decode(c1, du(K)), du(K)));
        s_hat[i] = byte_decode(&dk[384 * i..384 * (i + 1)], 12);
    }
    let c2 = &c[32 * du(K) * K..];
    let v = decompress(&byte_decode(c2, dv(K)), dv(K));
    let w = subtract(&v, &ntt_inverse(&dot::<K>(&s_hat, &u_hat)));
    let mut m = [U8(0); 32];
    byte_encode(&mut m, &compress(&w, 1), 1);
    m
}
