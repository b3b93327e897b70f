//! FIPS 180-4, section 6.2: SHA-256.

use libcrux_secrets::{CastOps, Classify, U8, U32};

use super::{Chain, pad, parse};
use crate::hash::Hash;

/// Ch (4.2).
#[inline(always)]
fn ch(x: U32, y: U32, z: U32) -> U32 {
    (x & y) ^ (!x & z)
}

/// Maj (4.3).
#[inline(always)]
fn maj(x: U32, y: U32, z: U32) -> U32 {
    (x & y) ^ (x & z) ^ (y & z)
}

/// Σ₀ (4.4).
#[inline(always)]
fn big_sigma0(x: U32) -> U32 {
    x.rotate_right(2) ^ x.rotate_right(13) ^ x.rotate_right(22)
}

/// Σ₁ (4.5).
#[inline(always)]
fn big_sigma1(x: U32) -> U32 {
    x.rotate_right(6) ^ x.rotate_right(11) ^ x.rotate_right(25)
}

/// σ₀ (4.6).
#[inline(always)]
fn sigma0(x: U32) -> U32 {
    x.rotate_right(7) ^ x.rotate_right(18) ^ (x >> 3)
}

/// σ₁ (4.7).
#[inline(always)]
fn sigma1(x: U32) -> U32 {
    x.rotate_right(17) ^ x.rotate_right(19) ^ (x >> 10)
}

/// The first 32 bits of the fractional parts of the cube roots of the first 64 primes (4.2.2).
const K: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

/// The first 32 bits of the fractional parts of the square roots of the first 8 primes (5.3.3).
const INITIAL_HASH: [u32; 8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];

/// The hash value H.
pub struct Chain256 {
    hash: [U32; 8],
}

impl Chain256 {
    /// H⁽⁰⁾.
    pub fn initial() -> Self {
        Self {
            hash: INITIAL_HASH.classify(),
        }
    }

    /// The message digest: the first words of the final hash value, big-endian.
    pub fn digest(&self) -> [U8; 32] {
        let mut digest = [U8(0); 32];
        for i in 0..32 {
            digest[i] = (self.hash[i / 4] >> (24 - 8 * (i % 4))).as_u8();
        }
        digest
    }
}

impl Chain for Chain256 {
    const BLOCK_SIZE: usize = 64;

    /// Section 6.2.2.
    #[inline(never)]
    fn compress(&mut self, block: &[U8]) {
        // 1. Prepare the message schedule, from big-endian words.
        let mut w = [U32(0); 64];
        for t in 0..16 {
            let bytes = &block[4 * t..4 * t + 4];
            let high = (bytes[0].as_u32() << 24) | (bytes[1].as_u32() << 16);
            w[t] = high | (bytes[2].as_u32() << 8) | bytes[3].as_u32();
        }
        for t in 16..64 {
            w[t] = sigma1(w[t - 2])
                .wrapping_add(w[t - 7])
                .wrapping_add(sigma0(w[t - 15]))
                .wrapping_add(w[t - 16]);
        }

        // 2. Initialise the working variables.
        let mut a = self.hash[0];
        let mut b = self.hash[1];
        let mut c = self.hash[2];
        let mut d = self.hash[3];
        let mut e = self.hash[4];
        let mut f = self.hash[5];
        let mut g = self.hash[6];
        let mut h = self.hash[7];

        // 3. The rounds.
        for t in 0..64 {
            let t1 = h
                .wrapping_add(big_sigma1(e))
                .wrapping_add(ch(e, f, g))
                .wrapping_add(K[t])
                .wrapping_add(w[t]);
            let t2 = big_sigma0(a).wrapping_add(maj(a, b, c));
            h = g;
            g = f;
            f = e;
            e = d.wrapping_add(t1);
            d = c;
            c = b;
            b = a;
            a = t1.wrapping_add(t2);
        }

        // 4. The intermediate hash value.
        let working = [a, b, c, d, e, f, g, h];
        for i in 0..8 {
            self.hash[i] = self.hash[i].wrapping_add(working[i]);
        }
    }
}

/// SHA-256, one byte at a time.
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
        parse::<Chain256>(&mut self.chain, &mut self.block, &mut self.length, message);
    }

    fn finish(&mut self) -> [U8; 32] {
        let length = self.length;
        pad::<Self>(self, length);
        self.chain.digest()
    }
}
