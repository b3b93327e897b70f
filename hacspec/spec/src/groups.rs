//! The ML-KEM groups of TLS 1.3 (draft-ietf-tls-ecdhe-mlkem and draft-ietf-tls-mlkem).
//!
//! A share or a secret is ML-KEM's part and the curve's, end to end and with no lengths.

use libcrux_secrets::{Declassify, U8};

use crate::mlkem::parameters::{ciphertext_size, ek_size};

const MLKEM512: u16 = 0x0200;
const MLKEM768: u16 = 0x0201;
const MLKEM1024: u16 = 0x0202;
const SECP256R1_MLKEM768: u16 = 0x11eb;
const X25519_MLKEM768: u16 = 0x11ec;
const SECP384R1_MLKEM1024: u16 = 0x11ed;

/// The first byte of a point on a NIST curve (RFC 8446, 4.2.8.2).
const UNCOMPRESSED: u8 = 4;

/// Where the two parts lie in a share or a secret.
pub struct Parts {
    /// The bytes of the whole.
    pub size: usize,
    /// Where ML-KEM's part starts.
    pub kem: usize,
    /// Where the curve's part starts.
    pub curve: usize,
    /// The bytes of the curve's part.
    pub curve_size: usize,
}

/// A group.
pub struct Layout {
    /// ML-KEM's k, or 0 if the group is unknown.
    pub k: usize,
    /// The encapsulation key and the client's point.
    pub client_share: Parts,
    /// The ciphertext and the server's point.
    pub server_share: Parts,
    /// The two shared secrets.
    pub secret: Parts,
}

/// ML-KEM comes first with X25519, and second with the NIST curves.
fn parts(group: u16, kem_size: usize, curve_size: usize) -> Parts {
    let size = kem_size + curve_size;
    if group == X25519_MLKEM768 {
        Parts {
            size,
            kem: 0,
            curve: kem_size,
            curve_size,
        }
    } else {
        Parts {
            size,
            kem: curve_size,
            curve: 0,
            curve_size,
        }
    }
}

fn with_sizes(group: u16, k: usize, point: usize, ecdh: usize) -> Layout {
    Layout {
        k,
        client_share: parts(group, ek_size(k), point),
        server_share: parts(group, ciphertext_size(k), point),
        secret: parts(group, 32, ecdh),
    }
}

/// The group with this code point.
pub fn layout(group: u16) -> Layout {
    if group == X25519_MLKEM768 {
        with_sizes(group, 3, 32, 32)
    } else if group == SECP256R1_MLKEM768 {
        with_sizes(group, 3, 65, 32)
    } else if group == SECP384R1_MLKEM1024 {
        with_sizes(group, 4, 97, 48)
    } else if group == MLKEM512 {
        with_sizes(group, 2, 0, 0)
    } else if group == MLKEM768 {
        with_sizes(group, 3, 0, 0)
    } else if group == MLKEM1024 {
        with_sizes(group, 4, 0, 0)
    } else {
        with_sizes(group, 0, 0, 0)
    }
}

/// Writes the curve's part of a share or a secret.
#[hax_lib::requires(whole.len() == parts.size && curve.len() == parts.curve_size)]
pub fn put_curve(whole: &mut [U8], parts: &Parts, curve: &[U8]) {
    whole[parts.curve..parts.curve + parts.curve_size].copy_from_slice(curve);
}

/// Reads the curve's part of a share.
#[hax_lib::requires(share.len() == parts.size && point.len() == parts.curve_size)]
pub fn get_curve(point: &mut [u8], parts: &Parts, share: &[u8]) {
    point.copy_from_slice(&share[parts.curve..parts.curve + parts.curve_size]);
}

/// Whether a point of the right length has the form that TLS 1.3 allows.
pub fn point_is_allowed(group: u16, point: &[u8]) -> bool {
    group == X25519_MLKEM768 || point.is_empty() || point[0] == UNCOMPRESSED
}

/// Whether the curve's shared secret may be used: X25519's must not be zero (RFC 8446, 7.4.2).
pub fn ecdh_is_allowed(group: u16, ecdh: &[U8]) -> bool {
    let mut bits = U8(0);
    for i in 0..ecdh.len() {
        bits |= ecdh[i];
    }
    // 1 if any bit is set. Only this is revealed, and the handshake's alert tells as much.
    let nonzero = ((bits | bits.wrapping_neg()) >> 7).declassify();
    group != X25519_MLKEM768 || nonzero == 1
}
