//! Each implementation behind one interface: from bytes to bytes, with the key checks of FIPS 203.

use std::error::Error;
use std::ffi::{CStr, OsStr, c_char, c_int};

use graviola::key_agreement::mlkem768 as graviola_kem;
use libcrux_ml_kem::mlkem768 as libcrux_kem;
use libloading::Library;

use crate::case::{CIPHERTEXT_BYTES, Case, Operation, PUBLIC_KEY_BYTES, SECRET_KEY_BYTES};

/// Takes the outputs of an operation, where they lie.
pub type Sink<'a> = &'a mut dyn FnMut(&[&[u8]]);

type Run = dyn Fn(Operation, &Case, Sink);

pub struct Contestant {
    pub name: String,
    /// Its decapsulation starts from a key that is already expanded and checked.
    pub expanded_key: bool,
    pub run: Box<Run>,
}

/// A build of `tacit.c` as a shared library, named after the code path that it chooses.
pub fn tacit(path: &OsStr) -> Result<Contestant, Box<dyn Error>> {
    type Path = unsafe extern "C" fn() -> *const c_char;
    type Keypair = unsafe extern "C" fn(*mut u8, *mut u8, *const u8) -> c_int;
    type Enc = unsafe extern "C" fn(*mut u8, *mut u8, *const u8, *const u8) -> c_int;
    type Dec = unsafe extern "C" fn(*mut u8, *const u8, *const u8) -> c_int;

    // SAFETY: the types are those of tacit.h, and the library is never unloaded.
    let (code_path, keypair, enc, dec) = unsafe {
        let library = Box::leak(Box::new(Library::new(path)?));
        (
            CStr::from_ptr(library.get::<Path>(b"tacit_mlkem_path")?()).to_str()?,
            *library.get::<Keypair>(b"tacit_mlkem768_keypair_derand")?,
            *library.get::<Enc>(b"tacit_mlkem768_enc_derand")?,
            *library.get::<Dec>(b"tacit_mlkem768_dec")?,
        )
    };
    let run = move |operation, case: &Case, sink: Sink| {
        let mut ss = [0; 32];
        // SAFETY, three times: the buffers are distinct, and have the sizes in tacit.h.
        let status = match operation {
            Operation::Keygen => {
                let (mut pk, mut sk) = ([0; PUBLIC_KEY_BYTES], [0; SECRET_KEY_BYTES]);
                let status =
                    unsafe { keypair(pk.as_mut_ptr(), sk.as_mut_ptr(), case.seed.as_ptr()) };
                sink(&[&pk, &sk]);
                status
            }
            Operation::Encaps => {
                let mut ct = [0; CIPHERTEXT_BYTES];
                let (pk, coins) = (case.public_key.as_ref().as_ptr(), case.message.as_ptr());
                let status = unsafe { enc(ct.as_mut_ptr(), ss.as_mut_ptr(), pk, coins) };
                sink(&[&ct, &ss]);
                status
            }
            Operation::Decaps => {
                let (ct, sk) = (case.ciphertext.as_ref(), case.secret_key.as_ref());
                let status = unsafe { dec(ss.as_mut_ptr(), ct.as_ptr(), sk.as_ptr()) };
                sink(&[&ss]);
                status
            }
        };
        assert_eq!(status, 0);
    };
    Ok(Contestant {
        name: format!("Tacit, {code_path}"),
        expanded_key: false,
        run: Box::new(run),
    })
}

/// libcrux has one module for each code path, and leaves the key checks to its caller.
macro_rules! libcrux {
    ($path:ident) => {
        Contestant {
            name: concat!("libcrux, ", stringify!($path)).into(),
            expanded_key: false,
            run: Box::new(|operation, case, sink| {
                use libcrux_kem::$path as kem;
                match operation {
                    Operation::Keygen => {
                        let pair = kem::generate_key_pair(case.seed);
                        sink(&[pair.pk(), pair.sk()]);
                    }
                    Operation::Encaps => {
                        assert!(kem::validate_public_key(&case.public_key));
                        let (ct, ss) = kem::encapsulate(&case.public_key, case.message);
                        sink(&[ct.as_ref(), &ss]);
                    }
                    Operation::Decaps => {
                        assert!(kem::validate_private_key_only(&case.secret_key));
                        sink(&[&kem::decapsulate(&case.secret_key, &case.ciphertext)]);
                    }
                }
            }),
        }
    };
}

/// libcrux's code paths that this machine can run, fastest first.
pub fn libcrux() -> Vec<Contestant> {
    let mut paths = Vec::new();
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        paths.push(libcrux!(avx2));
    }
    #[cfg(target_arch = "aarch64")]
    paths.push(libcrux!(neon));
    paths.push(libcrux!(portable));
    paths
}

/// graviola chooses its own code path, AVX-512 included, and cannot read a secret key from bytes.
pub fn graviola(cases: &[Case]) -> Contestant {
    use graviola_kem::{Ciphertext, DecapKey, EncapKey, Message};

    let prepare = |case: &Case| {
        let ciphertext = Ciphertext::from(*case.ciphertext.as_slice());
        (DecapKey::keygen_internal(&case.seed), ciphertext)
    };
    let prepared: Vec<_> = cases.iter().map(prepare).collect();
    let run = move |operation, case: &Case, sink: Sink| match operation {
        Operation::Keygen => {
            let key = DecapKey::keygen_internal(&case.seed);
            sink(&[&key.encapsulation_key().as_bytes(), &key.as_bytes()]);
        }
        Operation::Encaps => {
            let key = EncapKey::from_bytes(case.public_key.as_slice()).expect("a valid key");
            let (ss, ct) = key.encaps_internal(Message(case.message));
            sink(&[ct.as_ref(), ss.as_ref()]);
        }
        Operation::Decaps => {
            let (key, ciphertext) = &prepared[case.number];
            sink(&[key.decaps_internal(ciphertext).as_ref()]);
        }
    };
    Contestant {
        name: "graviola".into(),
        expanded_key: true,
        run: Box::new(run),
    }
}
