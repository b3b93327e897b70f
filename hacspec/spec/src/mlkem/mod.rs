//! FIPS 203: ML-KEM. The parameter `K` is 2, 3 or 4, and decides the rest of the parameter set.
//!
//! A name that ends in `_hat` is in the NTT domain.

pub mod conversion;
pub mod functions;
pub mod internal;
pub mod kem;
pub mod kpke;
pub mod ntt;
pub mod parameters;
pub mod ring;
pub mod sampling;
