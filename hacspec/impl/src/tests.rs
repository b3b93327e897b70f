//! The kernels against the specification, on every input or at the bounds that they state. These
//! are the cases that test vectors are unlikely to reach. An overflow panics.

use core::array::from_fn;

use libcrux_secrets::{Declassify, I16, U8, U32};
use tacit_spec::mlkem::{conversion, ntt as spec_ntt, ring};
use tacit_spec::sha3::shake128;

use crate::field::{self, Q};
use crate::poly::{self, Poly};
use crate::{ntt, serialize};

const R: i64 = 1 << 16;

fn residue(x: i64) -> u32 {
    x.rem_euclid(Q.into()) as u32
}

pub fn times(f: &Poly, factor: i64) -> [u32; 256] {
    f.map(|x| residue(i64::from(x.declassify()) * factor))
}

pub fn lift(f: &Poly) -> ring::Poly {
    times(f, 1).map(U32)
}

pub fn bound(f: &Poly) -> u16 {
    f.iter()
        .map(|x| x.declassify().unsigned_abs())
        .max()
        .unwrap()
}

/// Polynomials whose coefficients are all ±`size`: with one sign, then with seeded signs.
pub fn extremes(size: i16, seed: u8) -> impl Iterator<Item = Poly> {
    let seeded = (0..200).map(move |round| {
        let mut signs = [U8(0); 256];
        shake128(&mut signs, &[U8(seed), U8(round)]);
        signs.map(|sign| I16(if sign.declassify() < 128 { size } else { -size }))
    });
    [[I16(size); 256], [I16(-size); 256]]
        .into_iter()
        .chain(seeded)
}

/// Every 16-bit number, 256 at a time.
pub fn everything() -> impl Iterator<Item = Poly> {
    (0..256).map(|high| from_fn(|low| I16((256 * high + low) as i16)))
}

#[test]
fn reduction_of_every_number() {
    for f in everything() {
        assert!(bound(&f.map(|x| field::reduce(x, I16(0)))) <= 1664);
        let mut reduced = f;
        poly::reduce(&mut reduced);
        assert_eq!(reduced.map(|x| x.declassify() as u32), times(&f, 1));
    }
}

#[test]
fn multiplication_of_every_number() {
    for f in everything() {
        for factor in [-1664, -1, 0, 1, ntt::R_SQUARED, 1664] {
            let mut product = f;
            poly::scale(&mut product, factor);
            assert!(bound(&product) <= 2497);
            assert_eq!(times(&product, R), times(&f, factor.into()));
        }
    }
}

fn check_compression<const D: usize>() {
    for mut f in everything() {
        let compressed = conversion::compress(&lift(&f), D);
        let (mut bytes, mut expected) = ([U8(0); 384], [U8(0); 384]);
        serialize::compress_and_encode::<D>(&mut bytes[..32 * D], &mut f);
        assert_eq!(f.map(|x| x.declassify() as u32), compressed.declassify());
        conversion::byte_encode(&mut expected[..32 * D], &compressed, D);
        assert_eq!(bytes.declassify(), expected.declassify());

        serialize::decode_and_decompress::<D>(&mut f, &bytes[..32 * D]);
        let decompressed = conversion::decompress(&compressed, D);
        assert_eq!(f.map(|x| x.declassify() as u32), decompressed.declassify());
    }
}

#[test]
fn compression_and_encoding_of_every_number() {
    check_compression::<1>();
    check_compression::<4>();
    check_compression::<5>();
    check_compression::<10>();
    check_compression::<11>();
}

#[test]
fn forward_transform_at_its_bound() {
    for mut f in extremes(Q - 1, 0) {
        let expected = spec_ntt::ntt(&lift(&f));
        ntt::forward(&mut f);
        assert!(bound(&f) <= 20808);
        assert_eq!(times(&f, 1), expected.declassify());
    }
}

#[test]
fn inverse_transform_at_its_bound() {
    // Equal coefficients are the worst case for the sums, and scaling may map any to the largest.
    let constant = (i16::MIN..i16::MAX).step_by(7).map(|x| [I16(x); 256]);
    for mut f in extremes(i16::MAX, 1).chain(constant) {
        let expected = spec_ntt::ntt_inverse(&times(&f, R).map(U32));
        ntt::inverse(&mut f);
        assert!(bound(&f) <= 2 * 2497);
        assert_eq!(times(&f, 1), expected.declassify());
    }
}

#[test]
fn product_at_its_bound() {
    for (f, g) in extremes(4095, 2).zip(extremes(20808, 3)) {
        let mut sum = [I16(0); 256];
        ntt::multiply_add(&mut sum, &f, &g);
        assert!(bound(&sum) <= 5932);
        let expected = spec_ntt::multiply_ntts(&lift(&f), &lift(&g));
        assert_eq!(times(&sum, R), expected.declassify());
    }
}
