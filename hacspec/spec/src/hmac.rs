//! RFC 2104, section 2: HMAC(K, text) = H(K xor opad, H(K xor ipad, text)).

use libcrux_secrets::U8;

use crate::hash::{Hash, MAX_BLOCK_SIZE, digest};

const IPAD: u8 = 0x36;
const OPAD: u8 = 0x5c;

/// A hash that has been fed one block: the key, filled up with zeros, xor the pad. A key longer
/// than a block is hashed first.
fn keyed<H: Hash>(key: &[U8], pad: u8) -> H {
    let mut block = [U8(0); MAX_BLOCK_SIZE];
    if key.len() > H::BLOCK_SIZE {
        block[..H::DIGEST_SIZE].copy_from_slice(digest::<H>(key).as_ref());
    } else {
        block[..key.len()].copy_from_slice(key);
    }
    for i in 0..H::BLOCK_SIZE {
        block[i] ^= pad;
    }
    let mut state = H::new();
    state.update(&block[..H::BLOCK_SIZE]);
    state
}

/// Steps 1 and 2: the inner hash, ready for the text.
pub(crate) fn begin<H: Hash>(key: &[U8]) -> H {
    keyed::<H>(key, IPAD)
}

/// Steps 4 to 7, once the inner hash has been fed the text.
pub(crate) fn end<H: Hash>(key: &[U8], inner: &mut H) -> H::Digest {
    let inner_digest = inner.finish();
    let mut outer = keyed::<H>(key, OPAD);
    outer.update(inner_digest.as_ref());
    outer.finish()
}

/// HMAC(key, text).
pub fn mac<H: Hash>(key: &[U8], text: &[U8]) -> H::Digest {
    let mut inner = begin::<H>(key);
    inner.update(text);
    end::<H>(key, &mut inner)
}
