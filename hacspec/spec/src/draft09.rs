//! The operations of draft-ietf-tls-tls13-09 that RFC 8446 lacks, or lays out in another way.

use libcrux_secrets::{ClassifyRef, U8};

use crate::hash::Hash;
use crate::primitives::Primitives;
use crate::{hkdf, hmac};

/// What stands before each label.
const PREFIX: [u8; 9] = *b"TLS 1.3, ";
/// The longest field of an HkdfLabel: its length is one byte.
const MAX_FIELD: usize = 255;

/// What the key schedule of OPTLS needs beyond [`Primitives`].
pub trait Draft09: Primitives {
    /// Hash(first || second).
    fn hash_both(first: &Self::Value, second: &Self::Value) -> Self::Value;
    /// HMAC(key, label + '\0' + hash).
    fn labelled_hmac(key: &Self::Value, label: &[u8], hash: &Self::Value) -> Self::Value;
    /// The draft's HKDF-Expand-Label(secret, label, hash, L), for a label that fits.
    fn expand_secret(secret: &Self::Value, label: &[u8], hash: &Self::Value) -> Self::Value;
    /// The same, of any length that fits.
    fn expand_block(
        output: &mut [Self::Byte],
        secret: &Self::Value,
        label: &[u8],
        hash: &Self::Value,
    );
}

impl<H: Hash> Draft09 for H {
    fn hash_both(first: &H::Digest, second: &H::Digest) -> H::Digest {
        let mut state = H::new();
        state.update(first.as_ref());
        state.update(second.as_ref());
        state.finish()
    }

    fn labelled_hmac(key: &H::Digest, label: &[u8], hash: &H::Digest) -> H::Digest {
        let mut inner = hmac::begin::<H>(key.as_ref());
        inner.update(label.classify_ref());
        inner.update(&[U8(0)]);
        inner.update(hash.as_ref());
        hmac::end::<H>(key.as_ref(), &mut inner)
    }

    fn expand_secret(secret: &H::Digest, label: &[u8], hash: &H::Digest) -> H::Digest {
        let mut output = H::zeros();
        expand_label::<H>(output.as_mut(), secret, label, hash);
        output
    }

    fn expand_block(output: &mut [U8], secret: &H::Digest, label: &[u8], hash: &H::Digest) {
        expand_label::<H>(output, secret, label, hash);
    }
}

/// HKDF-Expand-Label (7.1). The hash comes before the label here, and after it in RFC 8446.
#[hax_lib::requires(PREFIX.len() + label.len() <= MAX_FIELD)]
fn expand_label<H: Hash>(output: &mut [U8], secret: &H::Digest, label: &[u8], hash: &H::Digest) {
    // struct { uint16 length; opaque hash_value<0..255>; opaque label<9..255>; } HkdfLabel;
    let mut info = [U8(0); 2 + 1 + MAX_FIELD + 1 + MAX_FIELD];
    info[0] = U8((output.len() >> 8) as u8);
    info[1] = U8(output.len() as u8);
    info[2] = U8(H::DIGEST_SIZE as u8);
    let hash_end = 3 + H::DIGEST_SIZE;
    info[3..3 + H::DIGEST_SIZE].copy_from_slice(hash.as_ref());
    info[hash_end] = U8((PREFIX.len() + label.len()) as u8);
    let prefix_end = hash_end + 1 + PREFIX.len();
    info[hash_end + 1..hash_end + 1 + PREFIX.len()].copy_from_slice(PREFIX.classify_ref());
    let end = prefix_end + label.len();
    info[prefix_end..end].copy_from_slice(label.classify_ref());
    hkdf::expand::<H>(output, secret, &info[..end]);
}
