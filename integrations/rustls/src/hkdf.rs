//! HKDF and HMAC for TLS 1.3's key schedule.

use rustls::crypto::hmac::Tag;
use rustls::crypto::tls13::{Hkdf, HkdfExpander, OkmBlock, OutputLengthError};

use crate::library::{Function, Hash, MAX_HASH_BYTES, wipe};

/// HKDF with SHA-256, for the `hkdf_provider` of a cipher suite.
pub static HKDF_SHA256: &dyn Hkdf = &Hash::Sha256;

/// HKDF with SHA-384, for the `hkdf_provider` of a cipher suite.
pub static HKDF_SHA384: &dyn Hkdf = &Hash::Sha384;

/// A secret as long as its hash, which is wiped when it is dropped. It is filled where it stays.
struct Secret {
    hash: Hash,
    bytes: [u8; MAX_HASH_BYTES],
}

impl Secret {
    fn zeros(hash: Hash) -> Self {
        Self {
            hash,
            bytes: [0; MAX_HASH_BYTES],
        }
    }

    fn get(&self) -> &[u8] {
        &self.bytes[..self.hash.bytes()]
    }

    fn get_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.hash.bytes()]
    }

    fn compute(&mut self, function: Function, key: &[u8], text: &[u8]) {
        let hash = self.hash;
        hash.run(function, self.get_mut(), key, text)
            .expect("the inputs may have any length");
    }
}

impl Drop for Secret {
    fn drop(&mut self) {
        wipe(&mut self.bytes);
    }
}

impl Hkdf for Hash {
    fn extract_from_zero_ikm(&self, salt: Option<&[u8]>) -> Box<dyn HkdfExpander> {
        self.extract_from_secret(salt, &[0; MAX_HASH_BYTES][..self.bytes()])
    }

    // To HMAC, an empty key is the same as one of zeros.
    fn extract_from_secret(&self, salt: Option<&[u8]>, secret: &[u8]) -> Box<dyn HkdfExpander> {
        let mut prk = Box::new(Secret::zeros(*self));
        prk.compute(Function::Extract, salt.unwrap_or_default(), secret);
        prk
    }

    /// # Panics
    /// If the block is not as long as the hash, which each one that rustls passes is.
    fn expander_for_okm(&self, okm: &OkmBlock) -> Box<dyn HkdfExpander> {
        let mut prk = Box::new(Secret::zeros(*self));
        prk.get_mut().copy_from_slice(okm.as_ref());
        prk
    }

    fn hmac_sign(&self, key: &OkmBlock, message: &[u8]) -> Tag {
        let mut mac = Secret::zeros(*self);
        mac.compute(Function::Hmac, key.as_ref(), message);
        Tag::new(mac.get())
    }
}

impl HkdfExpander for Secret {
    fn expand_slice(&self, info: &[&[u8]], output: &mut [u8]) -> Result<(), OutputLengthError> {
        let mut expand = |info: &[u8]| {
            self.hash
                .run(Function::Expand, output, self.get(), info)
                .map_err(|_| OutputLengthError)
        };
        // A handshake's labels fit on the stack.
        let mut joined = [0; 128];
        let mut len = 0;
        for part in info {
            let Some(place) = joined.get_mut(len..len + part.len()) else {
                return expand(&info.concat());
            };
            place.copy_from_slice(part);
            len += part.len();
        }
        expand(&joined[..len])
    }

    fn expand_block(&self, info: &[&[u8]]) -> OkmBlock {
        let mut block = Secret::zeros(self.hash);
        self.expand_slice(info, block.get_mut())
            .expect("one block is never too long");
        OkmBlock::new(block.get())
    }

    fn hash_len(&self) -> usize {
        self.hash.bytes()
    }
}
