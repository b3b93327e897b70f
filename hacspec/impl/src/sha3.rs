//! The sponge of SHA-3 and SHAKE (FIPS 202), a lane at a time where it can be.

use libcrux_secrets::{CastOps, U8, U64};
use tacit_spec::sha3::{SHA3_SUFFIX, SHAKE_SUFFIX};

use crate::keccak::{self, Lanes};

/// The bytes of a block of SHAKE128.
pub const RATE_128: usize = 168;
/// The bytes of a block of SHA3-256 and of SHAKE256.
pub const RATE_256: usize = 136;
/// The bytes of a block of SHA3-512.
pub const RATE_512: usize = 72;

/// It takes a message once, and is then squeezed.
pub struct Sponge {
    lanes: Lanes,
    /// The bytes of a block.
    rate: usize,
    /// How many of them have been absorbed or squeezed.
    position: usize,
}

impl Sponge {
    /// An empty sponge, with blocks of `rate` bytes.
    #[hax_lib::requires(0 < rate && rate < 200 && rate % 8 == 0)]
    pub fn new(rate: usize) -> Self {
        Self {
            lanes: [U64(0); 25],
            rate,
            position: 0,
        }
    }

    /// Takes the whole message, `first` ‖ `second`. `suffix` holds the domain bits and the first bit
    /// of the padding.
    pub fn take(&mut self, first: &[U8], second: &[U8], suffix: u8) {
        self.absorb(first);
        self.absorb(second);
        self.add_byte(self.position, U8(suffix));
        self.add_byte(self.rate - 1, U8(0x80));
        self.position = self.rate;
    }

    #[inline(always)]
    fn add_byte(&mut self, i: usize, byte: U8) {
        self.lanes[i / 8] ^= byte.as_u64() << (8 * (i % 8));
    }

    /// How many whole lanes of `bytes` bytes lie next in this block.
    #[inline(always)]
    fn whole_lanes(&self, bytes: usize) -> usize {
        if !self.position.is_multiple_of(8) {
            return 0;
        }
        bytes.min(self.rate - self.position) / 8
    }

    /// Permutes, if the block is used up.
    #[inline(always)]
    fn make_room(&mut self) {
        if self.position == self.rate {
            keccak::permute(&mut self.lanes);
            self.position = 0;
        }
    }

    /// Appends to the message.
    fn absorb(&mut self, message: &[U8]) {
        let mut done: usize = 0;
        while done < message.len() {
            let count = self.whole_lanes(message.len() - done);
            if count == 0 {
                self.add_byte(self.position, message[done]);
                self.position += 1;
                done += 1;
            } else {
                let first = self.position / 8;
                for i in 0..count {
                    let bytes = &message[done + 8 * i..done + 8 * i + 8];
                    self.lanes[first + i] ^= U64::from_le_bytes(bytes.try_into().unwrap());
                }
                self.position += 8 * count;
                done += 8 * count;
            }
            self.make_room();
        }
    }

    /// The next bytes of output.
    pub fn squeeze(&mut self, output: &mut [U8]) {
        let mut done: usize = 0;
        while done < output.len() {
            self.make_room();
            let count = self.whole_lanes(output.len() - done);
            let first = self.position / 8;
            if count == 0 {
                output[done] = (self.lanes[first] >> (8 * (self.position % 8))).as_u8();
                self.position += 1;
                done += 1;
            } else {
                for i in 0..count {
                    let bytes = &mut output[done + 8 * i..done + 8 * i + 8];
                    bytes.copy_from_slice(&self.lanes[first + i].to_le_bytes());
                }
                self.position += 8 * count;
                done += 8 * count;
            }
        }
    }
}

/// The function with this rate and suffix, of `first` ‖ `second`.
#[inline(never)]
pub fn hash(output: &mut [U8], rate: usize, suffix: u8, first: &[U8], second: &[U8]) {
    let mut sponge = Sponge::new(rate);
    sponge.take(first, second, suffix);
    sponge.squeeze(output);
}

/// ML-KEM's H (FIPS 203, 4.4).
pub(crate) fn h(message: &[U8]) -> [U8; 32] {
    let mut digest = [U8(0); 32];
    hash(&mut digest, RATE_256, SHA3_SUFFIX, message, &[]);
    digest
}

/// ML-KEM's J (4.4), of `first` ‖ `second`.
pub(crate) fn j(first: &[U8], second: &[U8]) -> [U8; 32] {
    let mut output = [U8(0); 32];
    hash(&mut output, RATE_256, SHAKE_SUFFIX, first, second);
    output
}

/// ML-KEM's G (4.5), of `first` ‖ `second`.
pub(crate) fn g(first: &[U8], second: &[U8]) -> [U8; 64] {
    let mut digest = [U8(0); 64];
    hash(&mut digest, RATE_512, SHA3_SUFFIX, first, second);
    digest
}
