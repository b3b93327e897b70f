//! Sampling (FIPS 203, section 4.2.2).

use libcrux_secrets::{CastOps, ClassifyRef, DeclassifyRef, I16, U8, U32};
use tacit_spec::mlkem::parameters::{N, Q};
use tacit_spec::sha3::SHAKE_SUFFIX;

use crate::field::opaque_zero;
use crate::poly::Poly;
use crate::serialize::decode;
use crate::sha3::{self, RATE_128, RATE_256, Sponge};

/// SampleNTT(ρ ‖ column ‖ row) (Algorithm 7), to coefficients in 0..q.
#[inline(never)]
pub fn matrix_entry(a_hat: &mut Poly, rho: &[u8; 32], row: usize, column: usize) {
    let indices = [U8(column as u8), U8(row as u8)];
    let mut xof = Sponge::new(RATE_128);
    xof.take(rho.classify_ref(), &indices, SHAKE_SUFFIX);

    // Every candidate is stored, and only those below q are counted, so no branch is mispredicted.
    // They come 16 at a time, and may run that far past the end.
    let mut accepted = [I16(0); N + 16];
    let mut count: usize = 0;
    let mut block = [U8(0); RATE_128];
    while count < N {
        xof.squeeze(&mut block);
        // Public, since ρ is: only its type says otherwise.
        let bytes = block.declassify_ref();
        let mut start: usize = 0;
        while start < RATE_128 && count < N {
            #[cfg_attr(extract, unroll)]
            for i in 0..8 {
                let c = &bytes[start + 3 * i..start + 3 * i + 3];
                let d1 = u16::from_le_bytes(c[..2].try_into().unwrap()) as u32 & 0xfff;
                let d2 = u16::from_le_bytes(c[1..].try_into().unwrap()) as u32 >> 4;
                accepted[count] = I16(d1 as i16);
                count += (d1 < Q) as usize;
                accepted[count] = I16(d2 as i16);
                count += (d2 < Q) as usize;
            }
            start += 24;
        }
    }
    a_hat.copy_from_slice(&accepted[..N]);
}

/// ByteDecode₆, with junk above the six bits. Each word reaches one byte past its four coefficients.
fn spread_sixes(f: &mut Poly, bytes: &[U8; 64 * 3 + 1]) {
    for i in 0..N / 4 {
        let word = U32::from_le_bytes(bytes[3 * i..3 * i + 4].try_into().unwrap());
        #[cfg_attr(extract, unroll)]
        for j in 0..4 {
            f[4 * i + j] = (word >> (6 * j)).as_i16();
        }
    }
}

/// SamplePolyCBD_ETA(PRF_ETA(seed, n)) (Algorithm 8), to coefficients in -ETA..=ETA.
#[hax_lib::requires((ETA == 2 || ETA == 3) && seed.len() == 32)]
#[inline(never)]
pub fn noise<const ETA: usize>(f: &mut Poly, seed: &[U8], n: usize) {
    let mut bytes = [U8(0); 64 * 3 + 1];
    sha3::hash(
        &mut bytes[..64 * ETA],
        RATE_256,
        SHAKE_SUFFIX,
        seed,
        &[U8(n as u8)],
    );
    if ETA == 2 {
        decode::<4>(f, &bytes[..64 * 2]);
    } else {
        spread_sixes(f, &bytes);
    }
    let zero = opaque_zero();
    for i in 0..N {
        // Counts the ones in both halves of the 2 ETA bits at once.
        let mut counts = zero;
        #[cfg_attr(extract, unroll)]
        for j in 0..ETA {
            counts += (f[i] >> j) & ((1i16 << ETA) + 1);
        }
        f[i] = (counts & 3) - (counts >> ETA);
    }
}
