//! ML-KEM and Kyber with AVX-512, over the instructions of `tacit_vector`. docs/avx512.md has the
//! design.
//!
//! The public functions are those of the portable code, with the same names.

pub mod expanded;
mod field;
mod keccak;
mod kpke;
pub mod kyber;
pub mod mlkem;
mod ntt;
mod sample;
mod serialize;
mod shuffle;
mod sponges;
#[cfg(test)]
mod tests;
