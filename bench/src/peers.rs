//! The other implementations of ML-KEM and Kyber, each with the key checks of FIPS 203.

use std::ffi::c_int;
use std::hint::black_box;

use libcrux_ml_kem::{MlKemCiphertext, MlKemPrivateKey, MlKemPublicKey};

use crate::contest::CASES;
use crate::kem::Operation::*;
use crate::kem::{ALL, Case, ENCODED, KEPT_KEYS, Kem, Scheme, message, seed};

/// libcrux has one module for each set and code path, and leaves the key checks to its caller.
macro_rules! libcrux_path {
    ($name:literal, $set:ident, $path:ident, $scheme:expr, $cases:expr) => {{
        use libcrux_ml_kem::$set::$path::{self as kem, unpacked};

        let prepare = |case: &Case| {
            let ciphertext = |bytes: &[u8]| MlKemCiphertext::try_from(bytes).expect("its size");
            let pk = MlKemPublicKey::try_from(&case.public_key[..]).expect("its size");
            let sk = MlKemPrivateKey::try_from(&case.secret_key[..]).expect("its size");
            let (ct, kept_ct) = (&case.ciphertext, &case.kept_ciphertext);
            (pk, sk, ciphertext(ct), ciphertext(kept_ct))
        };
        let prepared: Vec<_> = $cases.iter().map(prepare).collect();
        let kept: Vec<_> = (0..KEPT_KEYS)
            .map(|case| unpacked::generate_key_pair(seed(case)))
            .collect();
        let (mut new_pair, mut new_pk) = (unpacked::init_key_pair(), MlKemPublicKey::default());
        let kyber = $scheme == Scheme::Kyber;
        let operations = if kyber { ENCODED } else { ALL };
        Kem::new($name, operations, move |operation, case, sink| {
            let ((pk, sk, ct, kept_ct), pair) = (&prepared[case], &kept[case % KEPT_KEYS]);
            match operation {
                Keygen => {
                    let pair = match kyber {
                        true => kem::kyber_generate_key_pair(seed(case)),
                        false => kem::generate_key_pair(seed(case)),
                    };
                    sink(&[pair.pk(), pair.sk()]);
                }
                Encaps => {
                    assert!(kem::validate_public_key(pk));
                    let (ct, ss) = match kyber {
                        true => kem::kyber_encapsulate(pk, message(case)),
                        false => kem::encapsulate(pk, message(case)),
                    };
                    sink(&[ct.as_ref(), &ss]);
                }
                Decaps => {
                    assert!(kem::validate_private_key_only(sk));
                    sink(&[&match kyber {
                        true => kem::kyber_decapsulate(sk, ct),
                        false => kem::decapsulate(sk, ct),
                    }]);
                }
                KeygenExpanded => {
                    unpacked::generate_key_pair_mut(seed(case), &mut new_pair);
                    unpacked::key_pair_serialized_public_key_mut(black_box(&new_pair), &mut new_pk);
                    sink(&[new_pk.as_ref()]);
                }
                EncapsExpanded => {
                    let (ct, ss) = unpacked::encapsulate(&pair.public_key, message(case));
                    sink(&[ct.as_ref(), &ss]);
                }
                DecapsExpanded => sink(&[&unpacked::decapsulate(pair, kept_ct)]),
            }
        })
    }};
}

/// aws-lc's functions from beneath its EVP layer, which would allocate. They check the keys.
macro_rules! aws_lc {
    ($level:literal, $cases:expr) => {{
        type Length<'a> = &'a mut usize;
        unsafe extern "C" {
            #[link_name = concat!("aws_lc_0_48_0_ml_kem_", $level, "_keypair_deterministic")]
            fn keypair(pk: *mut u8, _: Length, sk: *mut u8, _: Length, seed: *const u8) -> c_int;
            #[link_name = concat!("aws_lc_0_48_0_ml_kem_", $level, "_encapsulate_deterministic")]
            fn enc(
                ct: *mut u8,
                _: Length,
                ss: *mut u8,
                _: Length,
                pk: *const u8,
                m: *const u8,
            ) -> c_int;
            #[link_name = concat!("aws_lc_0_48_0_ml_kem_", $level, "_decapsulate")]
            fn dec(ss: *mut u8, _: Length, ct: *const u8, sk: *const u8) -> c_int;
        }

        aws_lc_rs::init();
        let (cases, mut first, mut second) = ($cases.clone(), [0; 3168], [0; 3168]);
        Kem::new("aws-lc", ENCODED, move |operation, case, sink| {
            let case = &cases[case];
            let (pk, sk) = (case.public_key.as_ptr(), case.secret_key.as_ptr());
            let (a, b) = (first.as_mut_ptr(), second.as_mut_ptr());
            let (mut a_len, mut b_len) = (first.len(), second.len());
            // SAFETY: the inputs have the sizes of the set, and the outputs the stated ones.
            let status = unsafe {
                match operation {
                    Keygen => keypair(a, &mut a_len, b, &mut b_len, case.seed.as_ptr()),
                    Encaps => enc(a, &mut a_len, b, &mut b_len, pk, case.message.as_ptr()),
                    _ => {
                        b_len = 0;
                        dec(a, &mut a_len, case.ciphertext.as_ptr(), sk)
                    }
                }
            };
            assert_eq!(status, 0);
            sink(&[&first[..a_len], &second[..b_len]]);
        })
    }};
}

/// graviola has ML-KEM-768 only. It cannot read a secret key from bytes, and does not expand a
/// public key.
macro_rules! graviola {
    ($name:literal, $crate_name:ident, $cases:expr) => {{
        use $crate_name::key_agreement::mlkem768::{Ciphertext, DecapKey, EncapKey, Message};

        let prepare = |case: &Case| {
            let pk: [u8; 1184] = case.public_key[..].try_into().expect("its size");
            let ct: [u8; 1088] = case.kept_ciphertext[..].try_into().expect("its size");
            (pk, Ciphertext::from(ct))
        };
        let prepared: Vec<_> = $cases.iter().map(prepare).collect();
        let generate = |case| DecapKey::keygen_internal(&seed(case));
        let kept: Vec<_> = (0..KEPT_KEYS).map(generate).collect();
        let operations = &[Keygen, Encaps, KeygenExpanded, DecapsExpanded];
        Kem::new($name, operations, move |operation, case, sink| {
            let (pk, ct) = &prepared[case];
            match operation {
                Keygen => {
                    let key = generate(case);
                    sink(&[&key.encapsulation_key().as_bytes(), &key.as_bytes()]);
                }
                KeygenExpanded => {
                    sink(&[&black_box(&generate(case)).encapsulation_key().as_bytes()])
                }
                Encaps => {
                    let key = EncapKey::from_bytes(pk).expect("a valid key");
                    let (ss, ct) = key.encaps_internal(Message(message(case)));
                    sink(&[ct.as_ref(), ss.as_ref()]);
                }
                _ => sink(&[kept[case % KEPT_KEYS].decaps_internal(ct).as_ref()]),
            }
        })
    }};
}

/// The cases of a set, with libcrux's code paths that this machine runs, and aws-lc.
macro_rules! set {
    ($level:literal, $set:ident, $kyber:ident, $scheme:expr) => {{
        use libcrux_ml_kem::{$kyber, $set};

        let exchange = |key, case| {
            let generate = [$set::generate_key_pair, $kyber::generate_key_pair];
            let encapsulate = [$set::encapsulate, $kyber::encapsulate];
            let pair = generate[$scheme as usize](seed(key));
            let (ciphertext, _) = encapsulate[$scheme as usize](pair.public_key(), message(case));
            (pair, ciphertext.as_ref().to_vec())
        };
        let case = |case| {
            let (pair, ciphertext) = exchange(case, case);
            Case {
                seed: seed(case),
                message: message(case),
                public_key: pair.pk().to_vec(),
                secret_key: pair.sk().to_vec(),
                ciphertext,
                kept_ciphertext: exchange(case % KEPT_KEYS, case).1,
            }
        };
        let cases: Vec<_> = (0..CASES).map(case).collect();
        let mut kems = vec![libcrux_path!(
            "libcrux, portable",
            $set,
            portable,
            $scheme,
            cases
        )];
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            kems.push(libcrux_path!("libcrux", $set, avx2, $scheme, cases));
        }
        #[cfg(target_arch = "aarch64")]
        kems.push(libcrux_path!("libcrux", $set, neon, $scheme, cases));
        if $scheme == Scheme::MlKem {
            kems.push(aws_lc!($level, cases));
        }
        (cases, kems)
    }};
}

/// graviola stops the program on a processor that lacks any of these.
fn graviola_runs() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("adx")
        && is_x86_feature_detected!("aes");
    #[cfg(target_arch = "aarch64")]
    return std::arch::is_aarch64_feature_detected!("aes");
}

pub fn cases_and_kems(scheme: Scheme, set: usize) -> (Vec<Case>, Vec<Kem>) {
    let (cases, mut kems) = match set {
        512 => set!("512", mlkem512, kyber512, scheme),
        768 => set!("768", mlkem768, kyber768, scheme),
        _ => set!("1024", mlkem1024, kyber1024, scheme),
    };
    if (scheme, set) == (Scheme::MlKem, 768) && graviola_runs() {
        kems.push(graviola!("graviola", graviola, cases));
        kems.push(graviola!("graviola, AVX2", graviola_avx2, cases));
    }
    (cases, kems)
}
