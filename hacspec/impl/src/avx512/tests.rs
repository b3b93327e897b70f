//! The kernels against the specification, on every input or at the bounds that they state. Vector
//! arithmetic wraps, so an overflow shows as a wrong residue.

use core::array::from_fn;

use libcrux_secrets::{Declassify, I16, U8, U32};
use tacit_spec::mlkem::{conversion, ntt as spec_ntt};
use tacit_spec::sha3::{SHA3_SUFFIX, sha3};
use tacit_vector::{Vector, load, setzero_si512, store};

use super::field::{canonical, compress, shrink};
use super::ntt;
use super::serialize::{SLACK, decompress, put};
use super::shuffle::Vectors;
use super::sponges::{self, FIRST, SECOND, padded_size};
use crate::field::Q;
use crate::poly::Poly;
use crate::tests::{bound, everything, extremes, lift, times};

fn vectors(f: &Poly) -> Vectors {
    from_fn(|i| load(&f[32 * i..32 * i + 32]))
}

fn polynomial(vectors: [Vector; 8]) -> Poly {
    let mut f = [I16(0); 256];
    for (place, vector) in f.chunks_mut(32).zip(vectors) {
        store(place, vector);
    }
    f
}

fn numbers(vectors: Vectors) -> [u32; 256] {
    polynomial(vectors).map(|x| x.declassify() as u32)
}

#[test]
fn reduction_of_every_number() {
    for f in everything() {
        let small = polynomial(vectors(&f).map(shrink));
        assert!(bound(&small) <= 2160.min(1665 + bound(&f) / 62));
        assert_eq!(numbers(vectors(&f).map(canonical)), times(&f, 1));
    }
}

fn check_compression<const D: usize>() {
    for f in everything() {
        let f = f.map(|x| I16(x.declassify().clamp(-20000, 20000)));
        let expected = conversion::compress(&lift(&f), D);
        let compressed = vectors(&f).map(compress::<D>);
        assert_eq!(numbers(compressed), expected.declassify());

        let (mut bytes, mut encoded) = ([U8(0); 384 + SLACK], [U8(0); 384]);
        conversion::byte_encode(&mut encoded[..32 * D], &expected, D);
        if D > 1 {
            (0..8).for_each(|i| put::<D>(&mut bytes[..32 * D + SLACK], i, compressed[i]));
            assert_eq!(bytes.declassify()[..32 * D], encoded.declassify()[..32 * D]);
        }
        let decompressed = from_fn(|i| decompress::<D>(&encoded[..64.max(32 * D)], i));
        assert_eq!(
            numbers(decompressed),
            conversion::decompress(&expected, D).declassify()
        );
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
    for f in extremes(Q, 0) {
        let mut transformed = [vectors(&f)];
        ntt::forward(&mut transformed);
        let f_hat = polynomial(transformed[0]);
        assert!(bound(&f_hat) <= 20808);
        assert_eq!(times(&f_hat, 1), spec_ntt::ntt(&lift(&f)).declassify());
    }
}

#[test]
fn inverse_transform_at_its_bound() {
    // Equal coefficients are the worst case for the sums.
    let constant = (-4095..=4095).map(|x| [I16(x); 256]);
    for f_hat in extremes(4095, 1).chain(constant) {
        let mut transformed = [vectors(&f_hat)];
        ntt::inverse(&mut transformed);
        let f = polynomial(transformed[0]);
        assert!(bound(&f) <= 2 * 2497);
        let expected = spec_ntt::ntt_inverse(&times(&f_hat, 128).map(U32));
        assert_eq!(times(&f, 1), expected.declassify());
    }
}

#[test]
fn inner_product_at_its_bound() {
    for (f, g) in extremes(4095, 2).zip(extremes(i16::MAX, 3)) {
        let (mut factor, mut sum) = ([[setzero_si512(); 8]; 2], [setzero_si512(); 8]);
        ntt::prepare(&mut factor, &vectors(&g), ntt::UNSCALED);
        ntt::inner_product::<4>(&mut sum, &[f; 4], &[factor; 4]);
        let expected = spec_ntt::multiply_ntts(&times(&f, 4).map(U32), &lift(&g));
        assert!(bound(&polynomial(sum)) < 2914);
        assert_eq!(times(&polynomial(sum), 1), expected.declassify());
    }
}

#[test]
fn long_messages_rest_while_they_have_no_block() {
    const LENGTH: usize = 800;
    let [first, second] = [1, 3].map(|factor| {
        let mut message: [U8; padded_size(2)] = from_fn(|i| U8((factor * i) as u8));
        sponges::pad::<2>(&mut message, LENGTH, SHA3_SUFFIX);
        message
    });
    let mut states = [setzero_si512(); 25];
    let mut absorbed = 0;
    for known in (100..=900).step_by(100).chain([900]) {
        let known = known.min(padded_size(2));
        absorbed = sponges::step(&mut states, &first[..known], &second[..known], absorbed);
    }
    assert_eq!(absorbed, padded_size(2));
    let outputs = [
        sponges::output::<FIRST>(&states),
        sponges::output::<SECOND>(&states),
    ];
    for (output, message) in outputs.into_iter().zip([first, second]) {
        assert_eq!(
            output.declassify()[..32],
            sha3::<32>(&message[..LENGTH]).declassify()
        );
    }
}
