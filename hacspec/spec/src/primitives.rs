//! The operations that the key schedules are made of.
//!
//! A key schedule never looks inside a value, so one definition serves twice. With a hash function
//! it computes bytes. With terms for bytes it computes what a symbolic model must contain.

use libcrux_secrets::U8;

use crate::hash::{Hash, digest};
use crate::{hkdf, hmac};

/// The operations of RFC 8446, section 7.1.
pub trait Primitives {
    /// What strings are made of.
    type Byte;
    /// A string as long as a hash: a secret, a transcript hash or a MAC.
    type Value: AsRef<[Self::Byte]>;

    /// "0": Hash.length zeros.
    fn zero() -> Self::Value;
    /// Hash(message).
    fn hash(message: &[Self::Byte]) -> Self::Value;
    /// HMAC(key, text).
    fn hmac(key: &Self::Value, text: &Self::Value) -> Self::Value;
    /// HKDF-Extract(salt, ikm).
    fn extract(salt: &Self::Value, ikm: &[Self::Byte]) -> Self::Value;
    /// HKDF-Expand-Label(secret, label, context, Hash.length), for a label and a context that fit.
    fn expand_label(secret: &Self::Value, label: &[u8], context: &[Self::Byte]) -> Self::Value;
    /// The same, of any length that fits.
    fn expand_label_into(
        output: &mut [Self::Byte],
        secret: &Self::Value,
        label: &[u8],
        context: &[Self::Byte],
    );
}

impl<H: Hash> Primitives for H {
    type Byte = U8;
    type Value = H::Digest;

    fn zero() -> H::Digest {
        H::zeros()
    }

    fn hash(message: &[U8]) -> H::Digest {
        digest::<H>(message)
    }

    fn hmac(key: &H::Digest, text: &H::Digest) -> H::Digest {
        hmac::mac::<H>(key.as_ref(), text.as_ref())
    }

    fn extract(salt: &H::Digest, ikm: &[U8]) -> H::Digest {
        hkdf::extract::<H>(salt.as_ref(), ikm)
    }

    fn expand_label(secret: &H::Digest, label: &[u8], context: &[U8]) -> H::Digest {
        let mut output = H::zeros();
        hkdf::expand_label::<H>(output.as_mut(), secret, label, context);
        output
    }

    fn expand_label_into(output: &mut [U8], secret: &H::Digest, label: &[u8], context: &[U8]) {
        hkdf::expand_label::<H>(output, secret, label, context);
    }
}
