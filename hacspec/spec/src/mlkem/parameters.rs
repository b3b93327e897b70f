//! FIPS 203, section 8: the parameter sets. k is 2, 3 and 4 in ML-KEM-512, -768 and -1024.

/// The number of coefficients of a polynomial.
pub const N: usize = 256;
/// The modulus.
pub const Q: u32 = 3329;
/// η₂ (Table 2).
pub const ETA2: usize = 2;

/// η₁ (Table 2).
pub const fn eta1(k: usize) -> usize {
    if k == 2 { 3 } else { 2 }
}

/// dᵤ (Table 2).
pub const fn du(k: usize) -> usize {
    if k == 4 { 11 } else { 10 }
}

/// dᵥ (Table 2).
pub const fn dv(k: usize) -> usize {
    if k == 4 { 5 } else { 4 }
}

/// The bytes of an encapsulation key (Table 3).
pub const fn ek_size(k: usize) -> usize {
    384 * k + 32
}

/// The bytes of a decapsulation key (Table 3).
pub const fn dk_size(k: usize) -> usize {
    768 * k + 96
}

/// The bytes of a ciphertext (Table 3).
pub const fn ciphertext_size(k: usize) -> usize {
    32 * (du(k) * k + dv(k))
}
