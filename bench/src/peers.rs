//! The other implementations. libcrux also gives the answers.

use std::hint::black_box;

use libcrux_ml_kem::{MlKemCiphertext, MlKemPrivateKey, MlKemPublicKey};

use crate::case::{Case, Contestant, Key, Sink, Step, coins};

/// libcrux has one module for each set and code path, and leaves the key checks to its caller.
macro_rules! libcrux_path {
    ($set:ident, $path:ident, $cases:expr) => {{
        use libcrux_ml_kem::$set::$path::{self as kem, unpacked};

        let prepare = |case: &Case| {
            let pk = MlKemPublicKey::try_from(&case.public_key[..]).expect("a public key");
            let sk = MlKemPrivateKey::try_from(&case.secret_key[..]).expect("a secret key");
            let ct = MlKemCiphertext::try_from(&case.ciphertext[..]).expect("a ciphertext");
            let pair = unpacked::generate_key_pair(case.seed);
            (case.seed, case.message, pk, sk, ct, pair)
        };
        let prepared: Vec<_> = $cases.iter().map(prepare).collect();
        let (mut new_pair, mut new_pk) = (unpacked::init_key_pair(), MlKemPublicKey::default());
        let run = move |operation, number: usize, sink: Sink| {
            let (seed, message, pk, sk, ct, pair) = &prepared[number];
            match operation {
                (Step::Keygen, Key::Bytes) => {
                    let pair = kem::generate_key_pair(*seed);
                    sink(&[pair.pk(), pair.sk()]);
                }
                (Step::Encaps, Key::Bytes) => {
                    assert!(kem::validate_public_key(pk));
                    let (ct, ss) = kem::encapsulate(pk, *message);
                    sink(&[ct.as_ref(), &ss]);
                }
                (Step::Decaps, Key::Bytes) => {
                    assert!(kem::validate_private_key_only(sk));
                    sink(&[&kem::decapsulate(sk, ct)]);
                }
                (Step::Keygen, Key::Expanded) => {
                    unpacked::generate_key_pair_mut(*seed, &mut new_pair);
                    unpacked::key_pair_serialized_public_key_mut(black_box(&new_pair), &mut new_pk);
                    sink(&[new_pk.as_ref()]);
                }
                (Step::Encaps, Key::Expanded) => {
                    let (ct, ss) = unpacked::encapsulate(&pair.public_key, *message);
                    sink(&[ct.as_ref(), &ss]);
                }
                (Step::Decaps, Key::Expanded) => sink(&[&unpacked::decapsulate(pair, ct)]),
            }
        };
        Contestant {
            name: concat!("libcrux, ", stringify!($path)).into(),
            lacks: &[],
            run: Box::new(run),
        }
    }};
}

/// The cases of a set, and libcrux's code paths that this machine can run, fastest first.
macro_rules! libcrux {
    ($set:ident, $count:expr) => {{
        use libcrux_ml_kem::$set::{encapsulate, generate_key_pair};

        let case = |(seed, message)| {
            let pair = generate_key_pair(seed);
            let (ciphertext, shared_secret) = encapsulate(pair.public_key(), message);
            Case {
                seed,
                message,
                public_key: pair.pk().to_vec(),
                secret_key: pair.sk().to_vec(),
                ciphertext: ciphertext.as_ref().to_vec(),
                shared_secret,
            }
        };
        let cases: Vec<_> = (0..$count).map(coins).map(case).collect();
        let mut paths = Vec::new();
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            paths.push(libcrux_path!($set, avx2, cases));
        }
        #[cfg(target_arch = "aarch64")]
        paths.push(libcrux_path!($set, neon, cases));
        paths.push(libcrux_path!($set, portable, cases));
        (cases, paths)
    }};
}

/// graviola has ML-KEM-768 only, and chooses its own code path, AVX-512 included. It cannot read a
/// secret key from bytes, and does not expand a public key.
fn graviola(cases: &[Case]) -> Contestant {
    use graviola::key_agreement::mlkem768::{Ciphertext, DecapKey, EncapKey, Message};

    let prepare = |case: &Case| {
        let pk: [u8; 1184] = case.public_key[..].try_into().expect("a public key");
        let ct: [u8; 1088] = case.ciphertext[..].try_into().expect("a ciphertext");
        let key = DecapKey::keygen_internal(&case.seed);
        (case.seed, case.message, pk, Ciphertext::from(ct), key)
    };
    let prepared: Vec<_> = cases.iter().map(prepare).collect();
    let run = move |operation, number: usize, sink: Sink| {
        let (seed, message, pk, ct, key) = &prepared[number];
        match operation {
            (Step::Keygen, Key::Bytes) => {
                let key = DecapKey::keygen_internal(seed);
                sink(&[&key.encapsulation_key().as_bytes(), &key.as_bytes()]);
            }
            (Step::Keygen, Key::Expanded) => {
                let key = DecapKey::keygen_internal(seed);
                sink(&[&black_box(&key).encapsulation_key().as_bytes()]);
            }
            (Step::Encaps, _) => {
                let key = EncapKey::from_bytes(pk).expect("a valid key");
                let (ss, ct) = key.encaps_internal(Message(*message));
                sink(&[ct.as_ref(), ss.as_ref()]);
            }
            (Step::Decaps, _) => sink(&[key.decaps_internal(ct).as_ref()]),
        }
    };
    Contestant {
        name: "graviola".into(),
        lacks: &[(Step::Decaps, Key::Bytes), (Step::Encaps, Key::Expanded)],
        run: Box::new(run),
    }
}

/// So many cases of a parameter set, and the peers that have it.
pub fn cases_and_peers(set: &str, count: usize) -> Result<(Vec<Case>, Vec<Contestant>), String> {
    match set {
        "512" => Ok(libcrux!(mlkem512, count)),
        "768" => {
            let (cases, mut peers) = libcrux!(mlkem768, count);
            peers.push(graviola(&cases));
            Ok((cases, peers))
        }
        "1024" => Ok(libcrux!(mlkem1024, count)),
        _ => Err(format!("there is no ML-KEM-{set}")),
    }
}
