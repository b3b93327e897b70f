//! RFC 5869: HKDF. RFC 8446, section 7.1: HKDF-Expand-Label.

use libcrux_secrets::{ClassifyRef, U8};

use crate::hash::Hash;
use crate::hmac;

/// The most blocks of output: their counter is one byte.
const MAX_BLOCKS: usize = 255;
/// The longest label: `opaque label<7..255>` holds "tls13 " as well.
const MAX_LABEL: usize = 249;
/// The longest context: `opaque context<0..255>`.
const MAX_CONTEXT: usize = 255;

/// Whether HKDF-Expand can give so many bytes.
pub fn output_fits<H: Hash>(length: usize) -> bool {
    length <= MAX_BLOCKS * H::DIGEST_SIZE
}

/// Whether an HkdfLabel can hold a label of so many bytes.
pub fn label_fits(length: usize) -> bool {
    0 < length && length <= MAX_LABEL
}

/// Whether an HkdfLabel can hold a context of so many bytes.
pub fn context_fits(length: usize) -> bool {
    length <= MAX_CONTEXT
}

/// HKDF-Extract (2.2). HMAC fills its key up with zeros, so an empty salt is the default one.
pub fn extract<H: Hash>(salt: &[U8], ikm: &[U8]) -> H::Digest {
    hmac::mac::<H>(salt, ikm)
}

/// HKDF-Expand (2.3): the first bytes of T(1) | T(2) | ...
#[hax_lib::requires(output_fits::<H>(okm.len()))]
pub fn expand<H: Hash>(okm: &mut [U8], prk: &H::Digest, info: &[U8]) {
    let mut t = H::zeros();
    let mut n: u8 = 0;
    let mut done: usize = 0;
    while done < okm.len() {
        // T(n) = HMAC(PRK, T(n - 1) | info | n), where T(0) is empty.
        n += 1;
        let mut inner = hmac::begin::<H>(prk.as_ref());
        if n > 1 {
            inner.update(t.as_ref());
        }
        inner.update(info);
        inner.update(&[U8(n)]);
        t = hmac::end::<H>(prk.as_ref(), &mut inner);

        let count = H::DIGEST_SIZE.min(okm.len() - done);
        okm[done..done + count].copy_from_slice(&t.as_ref()[..count]);
        done += count;
    }
}

/// HKDF-Expand-Label.
#[hax_lib::requires(output_fits::<H>(output.len()))]
#[hax_lib::requires(label_fits(label.len()) && context_fits(context.len()))]
pub fn expand_label<H: Hash>(output: &mut [U8], secret: &H::Digest, label: &[u8], context: &[U8]) {
    // struct { uint16 length; opaque label<7..255>; opaque context<0..255>; } HkdfLabel;
    let mut info = [U8(0); 2 + 1 + 6 + MAX_LABEL + 1 + MAX_CONTEXT];
    info[0] = U8((output.len() >> 8) as u8);
    info[1] = U8(output.len() as u8);
    info[2] = U8((6 + label.len()) as u8);
    info[3..9].copy_from_slice(b"tls13 ".classify_ref());
    let label_end = 9 + label.len();
    info[9..label_end].copy_from_slice(label.classify_ref());
    info[label_end] = U8(context.len() as u8);
    let end = label_end + 1 + context.len();
    info[label_end + 1..end].copy_from_slice(context);
    expand::<H>(output, secret, &info[..end]);
}
