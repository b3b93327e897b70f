//! ML-KEM, in all three parameter sets.

use libcrux_secrets::{DeclassifyRef, U8};
use tacit_impl::mlkem;
use tacit_spec::mlkem::parameters::{ciphertext_size, dk_size, du, dv, ek_size, eta1};
use tacit_spec::mlkem::{internal, kem};

use crate::{Crate, array, array_mut};

pub fn call(
    which: Crate,
    set: &str,
    operation: &str,
    outputs: &mut [&mut [U8]],
    inputs: &[&[U8]],
) -> Option<u32> {
    macro_rules! with_k {
        ($k:literal) => {
            run::<$k, { eta1($k) }, { du($k) }, { dv($k) }, { ciphertext_size($k) }>
        };
    }
    let run = match set {
        "mlkem512" => with_k!(2),
        "mlkem768" => with_k!(3),
        "mlkem1024" => with_k!(4),
        _ => return None,
    };
    run(which, operation, outputs, inputs)
}

fn run<const K: usize, const ETA1: usize, const DU: usize, const DV: usize, const C: usize>(
    which: Crate,
    operation: &str,
    outputs: &mut [&mut [U8]],
    inputs: &[&[U8]],
) -> Option<u32> {
    match (operation, outputs, inputs) {
        ("keypair_derand", [ek, dk], [coins])
            if ek.len() == ek_size(K) && dk.len() == dk_size(K) =>
        {
            let coins = array::<64>(coins)?;
            match which {
                Crate::Spec => {
                    internal::key_gen::<K>(ek, dk, array(&coins[..32])?, array(&coins[32..])?)
                }
                Crate::Impl => mlkem::key_gen::<K, ETA1>(ek, dk, coins),
            }
            Some(kem::OK)
        }
        ("enc_derand", [c, key], [ek, m]) if c.len() == C && ek.len() == ek_size(K) => {
            let (key, m) = (array_mut(key)?, array(m)?);
            Some(match which {
                Crate::Spec => kem::encaps::<K>(c, key, ek, m),
                Crate::Impl => mlkem::encaps::<K, ETA1, DU, DV>(c, key, ek.declassify_ref(), m),
            })
        }
        ("dec", [key], [c, dk]) if dk.len() == dk_size(K) => {
            let (key, c) = (array_mut(key)?, array::<C>(c)?);
            Some(match which {
                Crate::Spec => kem::decaps::<K>(key, dk, c),
                Crate::Impl => mlkem::decaps::<K, ETA1, DU, DV, C>(key, dk, c.declassify_ref()),
            })
        }
        _ => None,
    }
}
