//! FIPS 202, sections 4 and 5: the sponge Keccak\[c\], on whole bytes (appendix B).

use libcrux_secrets::{CastOps, U8, U64};

use super::keccak::{State, keccak_p};

/// Algorithm 8, one byte at a time: absorb, then pad once, then squeeze.
pub struct Sponge {
    state: State,
    /// r / 8.
    rate: usize,
    /// How many bytes of the present block have been absorbed or squeezed.
    position: usize,
}

impl Sponge {
    /// Keccak\[c\] with a capacity of c bits (5.2).
    #[hax_lib::requires(0 < c && c < 1600 && c % 8 == 0)]
    pub fn new(c: usize) -> Self {
        Self {
            state: [[U64(0); 5]; 5],
            rate: (1600 - c) / 8,
            position: 0,
        }
    }

    /// Adds to byte i of the state as a string (3.1.2).
    fn add_byte(&mut self, i: usize, byte: U8) {
        self.state[i / 8 % 5][i / 40] ^= byte.as_u64() << (8 * (i % 8));
    }

    /// Byte i of the state as a string (3.1.3).
    fn byte(&self, i: usize) -> U8 {
        (self.state[i / 8 % 5][i / 40] >> (8 * (i % 8))).as_u8()
    }

    fn next_block(&mut self) {
        self.state = keccak_p(&self.state);
        self.position = 0;
    }

    /// Step 6.
    pub fn absorb(&mut self, message: &[U8]) {
        for i in 0..message.len() {
            self.add_byte(self.position, message[i]);
            self.position += 1;
            if self.position == self.rate {
                self.next_block();
            }
        }
    }

    /// Step 1, with pad10*1 (Algorithm 9). `suffix` holds the function's domain bits and the first
    /// bit of the padding (Table 6).
    pub fn pad(&mut self, suffix: u8) {
        self.add_byte(self.position, U8(suffix));
        self.add_byte(self.rate - 1, U8(0x80));
        self.next_block();
    }

    /// Steps 8 to 10.
    pub fn squeeze(&mut self, output: &mut [U8]) {
        for i in 0..output.len() {
            if self.position == self.rate {
                self.next_block();
            }
            output[i] = self.byte(self.position);
            self.position += 1;
        }
    }
}
