//! FIPS 180-4: SHA-256 and SHA-384, on whole bytes.

pub mod sha256;
pub mod sha384;

use libcrux_secrets::U8;

use crate::hash::Hash;

/// The hash value of one function, between blocks.
pub trait Chain {
    /// The bytes of a block. The last eighth of the last one holds the message's length.
    const BLOCK_SIZE: usize;

    /// One block of the hash computation.
    fn compress(&mut self, block: &[U8]);
}

/// Parsing (5.2), a byte at a time. `block` holds what follows the last whole block, and `length`
/// counts the bytes so far.
fn parse<C: Chain>(chain: &mut C, block: &mut [U8], length: &mut u64, message: &[U8]) {
    for i in 0..message.len() {
        let position = (*length % C::BLOCK_SIZE as u64) as usize;
        block[position] = message[i];
        *length += 1;
        if position == C::BLOCK_SIZE - 1 {
            chain.compress(block);
        }
    }
}

/// Padding (5.1) after `length` bytes: a one, zeros, and the length in bits, so as to end a block.
pub fn pad<H: Hash>(state: &mut H, length: u64) {
    let least = 1 + H::BLOCK_SIZE / 8;
    let filler = length.wrapping_add(least as u64).wrapping_neg() % H::BLOCK_SIZE as u64;
    let count = least + filler as usize;
    let mut padding = [U8(0); 1 + 127 + 16];
    padding[0] = U8(0x80);
    for i in 0..8 {
        padding[count - 1 - i] = U8(((length << 3) >> (8 * i)) as u8);
    }
    state.update(&padding[..count]);
}
