//! SHA-256 and SHA-384 (FIPS 180-4), a block at a time where they can be.

use libcrux_secrets::U8;
use tacit_spec::hash::Hash;
use tacit_spec::sha2::sha256::Chain256;
use tacit_spec::sha2::sha384::Chain384;
use tacit_spec::sha2::{Chain, pad};

/// Appends to a message of `length` bytes. `block` holds what follows its last whole block.
#[inline(never)]
fn absorb<C: Chain>(chain: &mut C, block: &mut [U8], length: &mut u64, message: &[U8]) {
    let mut done: usize = 0;
    while done < message.len() {
        let held = (*length % C::BLOCK_SIZE as u64) as usize;
        let count = (C::BLOCK_SIZE - held).min(message.len() - done);
        if count == C::BLOCK_SIZE {
            chain.compress(&message[done..done + count]);
        } else {
            block[held..held + count].copy_from_slice(&message[done..done + count]);
            if held + count == C::BLOCK_SIZE {
                chain.compress(block);
            }
        }
        *length += count as u64;
        done += count;
    }
}

/// SHA-256, in blocks.
pub struct Sha256 {
    chain: Chain256,
    block: [U8; 64],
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
            chain: Chain256::initial(),
            block: [U8(0); 64],
            length: 0,
        }
    }

    fn update(&mut self, message: &[U8]) {
        absorb::<Chain256>(&mut self.chain, &mut self.block, &mut self.length, message);
    }

    fn finish(&mut self) -> [U8; 32] {
        let length = self.length;
        pad::<Self>(self, length);
        self.chain.digest()
    }
}

/// SHA-384, in blocks.
pub struct Sha384 {
    chain: Chain384,
    block: [U8; 128],
    length: u64,
}

impl Hash for Sha384 {
    const BLOCK_SIZE: usize = 128;
    const DIGEST_SIZE: usize = 48;
    type Digest = [U8; 48];

    fn zeros() -> [U8; 48] {
        [U8(0); 48]
    }

    fn new() -> Self {
        Self {
            chain: Chain384::initial(),
            block: [U8(0); 128],
            length: 0,
        }
    }

    fn update(&mut self, message: &[U8]) {
        absorb::<Chain384>(&mut self.chain, &mut self.block, &mut self.length, message);
    }

    fn finish(&mut self) -> [U8; 48] {
        let length = self.length;
        pad::<Self>(self, length);
        self.chain.digest()
    }
}
