//! What has to differ from the specification to be fast, to take constant time and to fit a small
//! stack. The portable C and the C for AVX-512 are extracted from it.
//!
//! HMAC, HKDF and the key schedules are not here: they are the specification's, over this crate's
//! SHA-2.

#![no_std]

pub mod avx512;
pub mod compare;
pub mod expanded;
mod field;
mod keccak;
mod kpke;
pub mod kyber;
pub mod mlkem;
mod ntt;
pub mod poly;
mod sample;
mod serialize;
pub mod sha2;
pub mod sha3;
#[cfg(test)]
mod tests;
