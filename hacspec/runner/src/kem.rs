//! ML-KEM and Kyber, in all three parameter sets.

use libcrux_secrets::{DeclassifyRef, I16, U8};
use tacit_impl::poly::Poly;
use tacit_impl::{avx512, expanded, kyber, mlkem};
use tacit_spec::mlkem::parameters::{N, ciphertext_size, dk_size, ek_size};
use tacit_spec::mlkem::{internal, kem};

use crate::{Crate, OK, Outputs, array, array_mut};

/// An expanded public key and an expanded secret key, with room for the largest set.
pub struct Keys {
    public: (Vec<Poly>, [U8; 32]),
    secret: (Vec<Poly>, [U8; 64]),
}

impl Default for Keys {
    fn default() -> Self {
        let polynomials = vec![[I16(0); N]; 4 * 6];
        Self {
            public: (polynomials.clone(), [U8(0); 32]),
            secret: (polynomials, [U8(0); 64]),
        }
    }
}

pub fn call(
    which: Crate,
    keys: &mut Keys,
    name: &str,
    outputs: Outputs,
    inputs: &[&[U8]],
) -> Option<u32> {
    let (set, operation) = name.split_once('_')?;
    let (family, n) = set.split_at_checked(5)?;
    let run = match n {
        "512" => run::<2>,
        "768" => run::<3>,
        "1024" => run::<4>,
        _ => return None,
    };
    run((which, family == "kyber"), keys, operation, outputs, inputs)
}

fn run<const K: usize>(
    (which, is_kyber): (Crate, bool),
    keys: &mut Keys,
    operation: &str,
    outputs: Outputs,
    inputs: &[&[U8]],
) -> Option<u32> {
    let (ek_len, dk_len, c_len) = (ek_size(K), dk_size(K), ciphertext_size(K));
    Some(match (operation, outputs, inputs) {
        ("keypair_derand", [ek, dk], [coins]) if ek.len() == ek_len && dk.len() == dk_len => {
            let coins = array::<64>(coins)?;
            let (d, z) = (array(&coins[..32])?, array(&coins[32..])?);
            match (which, is_kyber) {
                (Crate::Spec, false) => internal::key_gen::<K>(ek, dk, d, z),
                (Crate::Spec, true) => tacit_spec::kyber::key_gen::<K>(ek, dk, d, z),
                (Crate::Impl, false) => mlkem::keypair::<K>(ek, dk, coins),
                (Crate::Impl, true) => kyber::keypair::<K>(ek, dk, coins),
                (Crate::Avx512, false) => avx512::mlkem::keypair::<K>(ek, dk, coins),
                (Crate::Avx512, true) => avx512::kyber::keypair::<K>(ek, dk, coins),
            }
            OK
        }
        ("enc_derand", [c, key], [ek, m]) if c.len() == c_len && ek.len() == ek_len => {
            let (key, m) = (array_mut(key)?, array(m)?);
            match (which, is_kyber) {
                (Crate::Spec, false) => kem::encaps::<K>(c, key, ek, m),
                (Crate::Spec, true) => tacit_spec::kyber::encaps::<K>(c, key, ek, m),
                (Crate::Impl, false) => mlkem::enc::<K>(c, key, ek.declassify_ref(), m),
                (Crate::Impl, true) => kyber::enc::<K>(c, key, ek.declassify_ref(), m),
                (Crate::Avx512, false) => avx512::mlkem::enc::<K>(c, key, ek.declassify_ref(), m),
                (Crate::Avx512, true) => avx512::kyber::enc::<K>(c, key, ek.declassify_ref(), m),
            }
        }
        ("dec", [key], [c, dk]) if c.len() == c_len && dk.len() == dk_len => {
            let key = array_mut(key)?;
            match (which, is_kyber) {
                (Crate::Spec, false) => kem::decaps::<K>(key, dk, c),
                (Crate::Spec, true) => tacit_spec::kyber::decaps::<K>(key, dk, c),
                (Crate::Impl, false) => mlkem::dec::<K>(key, c.declassify_ref(), dk),
                (Crate::Impl, true) => kyber::dec::<K>(key, c.declassify_ref(), dk),
                (Crate::Avx512, false) => avx512::mlkem::dec::<K>(key, c.declassify_ref(), dk),
                (Crate::Avx512, true) => avx512::kyber::dec::<K>(key, c.declassify_ref(), dk),
            }
        }
        (_, outputs, _) if !matches!(which, Crate::Spec) && !is_kyber => other_forms::<K>(
            matches!(which, Crate::Avx512),
            keys,
            operation,
            outputs,
            inputs,
        )?,
        _ => return None,
    })
}

/// Keys in seed form and expanded keys, which only the implementation has.
fn other_forms<const K: usize>(
    is_wide: bool,
    keys: &mut Keys,
    operation: &str,
    outputs: Outputs,
    inputs: &[&[U8]],
) -> Option<u32> {
    let (public, hash) = (&mut keys.public.0[..K * (K + 1)], &mut keys.public.1);
    let (secret, digests) = (&mut keys.secret.0[..K * (K + 2)], &mut keys.secret.1);
    // The code for AVX-512 takes a key's polynomials in rows.
    macro_rules! call {
        ($module:ident::$name:ident($($before:expr),* $(; $key:ident; $($after:expr),*)?)) => {
            if is_wide {
                avx512::$module::$name::<K>($($before,)* $($key.as_chunks_mut().0, $($after),*)?)
            } else {
                $module::$name::<K>($($before,)* $($key, $($after),*)?)
            }
        };
    }
    match (operation, outputs, inputs) {
        ("expand_public", [], [ek]) if ek.len() == ek_size(K) => {
            return Some(call!(expanded::expand_public(; public; hash, ek.declassify_ref())));
        }
        ("expand_secret", [], [dk]) if dk.len() == dk_size(K) => {
            return Some(call!(expanded::expand_secret(; secret; digests, dk)));
        }
        ("expand_seed" | "keypair_expanded", [ek], [seed]) if ek.len() == ek_size(K) => {
            call!(expanded::keypair_expanded(ek; secret; digests, array(seed)?))
        }
        ("enc_expanded_derand", [c, key], [m]) if c.len() == ciphertext_size(K) => {
            call!(expanded::enc_expanded(c, array_mut(key)?; public; hash, array(m)?))
        }
        ("dec_expanded", [key], [c]) if c.len() == ciphertext_size(K) => {
            call!(expanded::dec_expanded(array_mut(key)?, c.declassify_ref(); secret; digests))
        }
        ("dec_seed", [key], [c, seed]) if c.len() == ciphertext_size(K) => {
            call!(mlkem::dec_seed(
                array_mut(key)?,
                c.declassify_ref(),
                array(seed)?
            ))
        }
        _ => return None,
    }
    Some(OK)
}
