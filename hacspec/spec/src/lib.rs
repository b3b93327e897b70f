//! The specification: each standard in its own names and order, and never tuned.
//!
//! It says what is computed, not how long that takes. Where a standard divides or compares a
//! secret, so does this crate, after a `declassify`.

#![no_std]

pub mod draft09;
pub mod groups;
pub mod hash;
pub mod hkdf;
pub mod hmac;
pub mod kemtls;
pub mod kyber;
pub mod mlkem;
pub mod optls;
pub mod order;
pub mod pdk;
pub mod primitives;
pub mod semistatic;
pub mod sha2;
pub mod sha3;
pub mod steps;
pub mod tls13;
pub mod transcript;
