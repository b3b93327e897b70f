//! ByteEncode and ByteDecode (FIPS 203, section 4.2.1).
//!
//! Eight coefficients of D bits are D bytes. They pass through two words, first as four
//! coefficients in each, then as one number of 8D bits.
//!
//! The loops take the width as an argument, so that a build for size has one copy of each.

use libcrux_secrets::{CastOps, U8, U64};
use tacit_spec::mlkem::parameters::N;

use crate::field::compression_factor;
use crate::poly::{self, Poly};

/// ByteEncode_D (Algorithm 5), of coefficients in 0..2ᴰ.
#[hax_lib::requires(1 <= D && D <= 12 && bytes.len() == 32 * D)]
#[inline(never)]
pub fn encode<const D: usize>(bytes: &mut [U8], f: &Poly) {
    encode_bits(bytes, f, D);
}

#[inline(always)]
fn encode_bits(bytes: &mut [U8], f: &Poly, d: usize) {
    for i in 0..N / 8 {
        let mut halves = [U64(0); 2];
        #[cfg_attr(extract, unroll)]
        for j in 0..8 {
            halves[j / 4] |= f[8 * i + j].as_u16().as_u64() << (d * (j % 4));
        }
        let words = [
            halves[0] | (halves[1] << (4 * d)),
            halves[1] >> (64 - 4 * d),
        ];
        if d >= 8 {
            bytes[d * i..d * i + 8].copy_from_slice(&words[0].to_le_bytes());
        }
        #[cfg_attr(extract, unroll)]
        for j in d / 8 * 8..d {
            bytes[d * i + j] = (words[j / 8] >> (8 * (j % 8))).as_u8();
        }
    }
}

/// ByteDecode_D (Algorithm 6), to coefficients in 0..2ᴰ: those of 12 bits are not reduced mod q.
#[hax_lib::requires(1 <= D && D <= 12 && bytes.len() == 32 * D)]
#[inline(never)]
pub fn decode<const D: usize>(f: &mut Poly, bytes: &[U8]) {
    decode_bits(f, bytes, D);
}

#[inline(always)]
fn decode_bits(f: &mut Poly, bytes: &[U8], d: usize) {
    for i in 0..N / 8 {
        let mut words = [U64(0); 2];
        if d >= 8 {
            words[0] = U64::from_le_bytes(bytes[d * i..d * i + 8].try_into().unwrap());
        }
        #[cfg_attr(extract, unroll)]
        for j in d / 8 * 8..d {
            words[j / 8] |= bytes[d * i + j].as_u64() << (8 * (j % 8));
        }
        let halves = [words[0], (words[0] >> (4 * d)) | (words[1] << (64 - 4 * d))];
        #[cfg_attr(extract, unroll)]
        for j in 0..8 {
            f[8 * i + j] = (halves[j / 4] >> (d * (j % 4))).as_i16() & ((1i16 << d) - 1);
        }
    }
}

/// ByteEncode_D(Compress_D(f)), of any coefficients. It leaves the compressed ones in f.
#[hax_lib::requires(bytes.len() == 32 * D)]
pub fn compress_and_encode<const D: usize>(bytes: &mut [U8], f: &mut Poly) {
    poly::compress(f, D, compression_factor(D));
    encode::<D>(bytes, f);
}

/// Decompress_D(ByteDecode_D(bytes)).
#[hax_lib::requires(bytes.len() == 32 * D)]
pub fn decode_and_decompress<const D: usize>(f: &mut Poly, bytes: &[U8]) {
    decode::<D>(f, bytes);
    poly::decompress(f, D);
}
