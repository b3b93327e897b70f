//! SHA-256 (FIPS 180-4), a block at a time where it can be.

use libcrux_secrets::{Classify, U8, U32};
use tacit_spec::hash::Hash;
use tacit_spec::sha256::{INITIAL_HASH, compress, to_digest};

/// The state of SHA-256.
pub struct Sha256 {
    hash: [U32; 8],
    /// The bytes after the last whole block.
    block: [U8; 64],
    /// The bytes of the message so far.
    length: u64,
}

impl Hash for Sha256 {
    const BLOCK_SIZE: usize = 64;
    const DIGEST_SIZE: usize = 32;
    type Digest = [U8; 32];

    fn zeros() -> [U8; 32] {
        [U8(0); 32]
    }

    fn new() -> Self {
        Self {
            hash: INITIAL_HASH.classify(),
            block: [U8(0); 64],
            length: 0,
        }
    }

    #[inline(never)]
    fn update(&mut self, message: &[U8]) {
        let mut done: usize = 0;
        while done < message.len() {
            let held = (self.length % 64) as usize;
            let count = (64 - held).min(message.len() - done);
            if count == 64 {
                compress(&mut self.hash, &message[done..done + 64]);
            } else {
                self.block[held..held + count].copy_from_slice(&message[done..done + count]);
                if held + count == 64 {
                    compress(&mut self.hash, &self.block);
                }
            }
            self.length += count as u64;
            done += count;
        }
    }

    /// Pads with a one, zeros, and the length in bits, so as to end a block (5.1.1).
    #[inline(never)]
    fn finish(&mut self) -> [U8; 32] {
        let bits = self.length << 3;
        let zeros = (55u64.wrapping_sub(self.length) % 64) as usize;
        let mut padding = [U8(0); 1 + 63 + 8];
        padding[0] = U8(0x80);
        for i in 0..8 {
            padding[1 + zeros + i] = U8((bits >> (56 - 8 * i)) as u8);
        }
        self.update(&padding[..1 + zeros + 8]);
        to_digest(&self.hash)
    }
}
