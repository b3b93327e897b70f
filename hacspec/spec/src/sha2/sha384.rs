//! FIPS 180-4, sections 6.4 and 6.5: SHA-384, which is SHA-512 from another initial value, cut short.

use libcrux_secrets::{CastOps, Classify, U8, U64};

use super::{Chain, pad, parse};
use crate::hash::Hash;

/// Ch (4.8).
#[inline(always)]
fn ch(x: U64, y: U64, z: U64) -> U64 {
    (x & y) ^ (!x & z)
}

/// Maj (4.9).
#[inline(always)]
fn maj(x: U64, y: U64, z: U64) -> U64 {
    (x & y) ^ (x & z) ^ (y & z)
}

/// Σ₀ (4.10).
#[inline(always)]
fn big_sigma0(x: U64) -> U64 {
    x.rotate_right(28) ^ x.rotate_right(34) ^ x.rotate_right(39)
}

/// Σ₁ (4.11).
#[inline(always)]
fn big_sigma1(x: U64) -> U64 {
    x.rotate_right(14) ^ x.rotate_right(18) ^ x.rotate_right(41)
}

/// σ₀ (4.12).
#[inline(always)]
fn sigma0(x: U64) -> U64 {
    x.rotate_right(1) ^ x.rotate_right(8) ^ (x >> 7)
}

/// σ₁ (4.13).
#[inline(always)]
fn sigma1(x: U64) -> U64 {
    x.rotate_right(19) ^ x.rotate_right(61) ^ (x >> 6)
}

/// The first 64 bits of the fractional parts of the cube roots of the first 80 primes (4.2.3).
const K: [u64; 80] = [
    0x428a2f98d728ae22,
    0x7137449123ef65cd,
    0xb5c0fbcfec4d3b2f,
    0xe9b5dba58189dbbc,
    0x3956c25bf348b538,
    0x59f111f1b605d019,
    0x923f82a4af194f9b,
    0xab1c5ed5da6d8118,
    0xd807aa98a3030242,
    0x12835b0145706fbe,
    0x243185be4ee4b28c,
    0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f,
    0x80deb1fe3b1696b1,
    0x9bdc06a725c71235,
    0xc19bf174cf692694,
    0xe49b69c19ef14ad2,
    0xefbe4786384f25e3,
    0x0fc19dc68b8cd5b5,
    0x240ca1cc77ac9c65,
    0x2de92c6f592b0275,
    0x4a7484aa6ea6e483,
    0x5cb0a9dcbd41fbd4,
    0x76f988da831153b5,
    0x983e5152ee66dfab,
    0xa831c66d2db43210,
    0xb00327c898fb213f,
    0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2,
    0xd5a79147930aa725,
    0x06ca6351e003826f,
    0x142929670a0e6e70,
    0x27b70a8546d22ffc,
    0x2e1b21385c26c926,
    0x4d2c6dfc5ac42aed,
    0x53380d139d95b3df,
    0x650a73548baf63de,
    0x766a0abb3c77b2a8,
    0x81c2c92e47edaee6,
    0x92722c851482353b,
    0xa2bfe8a14cf10364,
    0xa81a664bbc423001,
    0xc24b8b70d0f89791,
    0xc76c51a30654be30,
    0xd192e819d6ef5218,
    0xd69906245565a910,
    0xf40e35855771202a,
    0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8,
    0x1e376c085141ab53,
    0x2748774cdf8eeb99,
    0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63,
    0x4ed8aa4ae3418acb,
    0x5b9cca4f7763e373,
    0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc,
    0x78a5636f43172f60,
    0x84c87814a1f0ab72,
    0x8cc702081a6439ec,
    0x90befffa23631e28,
    0xa4506cebde82bde9,
    0xbef9a3f7b2c67915,
    0xc67178f2e372532b,
    0xca273eceea26619c,
    0xd186b8c721c0c207,
    0xeada7dd6cde0eb1e,
    0xf57d4f7fee6ed178,
    0x06f067aa72176fba,
    0x0a637dc5a2c898a6,
    0x113f9804bef90dae,
    0x1b710b35131c471b,
    0x28db77f523047d84,
    0x32caab7b40c72493,
    0x3c9ebe0a15c9bebc,
    0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6,
    0x597f299cfc657e2a,
    0x5fcb6fab3ad6faec,
    0x6c44198c4a475817,
];

/// The same of the square roots of the ninth to the sixteenth prime (5.3.4).
const INITIAL_HASH: [u64; 8] = [
    0xcbbb9d5dc1059ed8,
    0x629a292a367cd507,
    0x9159015a3070dd17,
    0x152fecd8f70e5939,
    0x67332667ffc00b31,
    0x8eb44a8768581511,
    0xdb0c2e0d64f98fa7,
    0x47b5481dbefa4fa4,
];

/// The hash value H.
pub struct Chain384 {
    hash: [U64; 8],
}

impl Chain384 {
    /// H⁽⁰⁾.
    pub fn initial() -> Self {
        Self {
            hash: INITIAL_HASH.classify(),
        }
    }

    /// The message digest: the first words of the final hash value, big-endian.
    pub fn digest(&self) -> [U8; 48] {
        let mut digest = [U8(0); 48];
        for i in 0..48 {
            digest[i] = (self.hash[i / 8] >> (56 - 8 * (i % 8))).as_u8();
        }
        digest
    }
}

impl Chain for Chain384 {
    const BLOCK_SIZE: usize = 128;

    /// Section 6.4.2.
    #[inline(never)]
    fn compress(&mut self, block: &[U8]) {
        // 1. Prepare the message schedule, from big-endian words.
        let mut w = [U64(0); 80];
        for t in 0..16 {
            let mut word = U64(0);
            #[cfg_attr(extract, unroll)]
            for i in 0..8 {
                word |= block[8 * t + i].as_u64() << (56 - 8 * i);
            }
            w[t] = word;
        }
        for t in 16..80 {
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
        for t in 0..80 {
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

/// SHA-384, one byte at a time.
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
        parse::<Chain384>(&mut self.chain, &mut self.block, &mut self.length, message);
    }

    fn finish(&mut self) -> [U8; 48] {
        let length = self.length;
        pad::<Self>(self, length);
        self.chain.digest()
    }
}
