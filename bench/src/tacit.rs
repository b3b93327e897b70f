//! A build of `tacit.c`, loaded as a shared library.

use std::error::Error;
use std::ffi::{CStr, c_char, c_int};

use libloading::Library;

use crate::case::{Case, Contestant, Key, Sink, Step};

type Out = *mut u8;
type In = *const u8;
type Path = unsafe extern "C" fn() -> *const c_char;
type Keypair = unsafe extern "C" fn(Out, Out, In) -> c_int;
type Enc = unsafe extern "C" fn(Out, Out, In, In) -> c_int;
type Dec = unsafe extern "C" fn(Out, In, In) -> c_int;
type ExpandPublic = unsafe extern "C" fn(Out, In, usize) -> c_int;
type ExpandSeed = unsafe extern "C" fn(Out, Out, In, usize) -> c_int;
type DecExpanded = unsafe extern "C" fn(Out, In, usize, In) -> c_int;

/// Room for any buffer or struct of ML-KEM in tacit.h.
#[repr(align(64))]
struct Room([u8; 15_000]);

impl Room {
    fn new() -> Box<Self> {
        Box::new(Self([0; _]))
    }
}

/// One parameter set of the library, named after the code path that it chooses.
pub fn contestant(
    name: &str,
    file: &str,
    set: &str,
    cases: &[Case],
) -> Result<Contestant, Box<dyn Error>> {
    // SAFETY, for each block below: the library is never unloaded, the types are those of tacit.h,
    // and the buffers are distinct and large enough.
    let library = Box::leak(Box::new(unsafe { Library::new(file) }?));
    macro_rules! function {
        ($name:literal) => {
            *unsafe { library.get(format!($name, set).as_bytes()) }?
        };
    }
    let path = unsafe { CStr::from_ptr(library.get::<Path>(b"tacit_mlkem_path")?()) }.to_str()?;
    let keypair: Keypair = function!("tacit_mlkem{}_keypair_derand");
    let enc: Enc = function!("tacit_mlkem{}_enc_derand");
    let dec: Dec = function!("tacit_mlkem{}_dec");
    let expand_public: ExpandPublic = function!("tacit_mlkem{}_expand_public");
    let expand_seed: ExpandSeed = function!("tacit_mlkem{}_expand_seed");
    let enc_expanded: Enc = function!("tacit_mlkem{}_enc_expanded_derand");
    let dec_expanded: DecExpanded = function!("tacit_mlkem{}_dec_expanded");

    let (mut first, mut second) = (Room::new(), Room::new());
    let prepare = |case: &Case| {
        let (mut public, mut secret) = (Room::new(), Room::new());
        let (pk, seed) = (&case.public_key, case.seed.as_ptr());
        let status = unsafe {
            expand_public(public.0.as_mut_ptr(), pk.as_ptr(), pk.len())
                | expand_seed(first.0.as_mut_ptr(), secret.0.as_mut_ptr(), seed, 64)
        };
        assert_eq!(status, 0);
        (case.clone(), public, secret)
    };
    let prepared: Vec<_> = cases.iter().map(prepare).collect();

    let run = move |operation, number: usize, sink: Sink| {
        let (case, public, secret) = &prepared[number];
        let (pk, sk, ct) = (&case.public_key, &case.secret_key, &case.ciphertext);
        let (seed, message) = (case.seed.as_ptr(), case.message.as_ptr());
        let (a, b) = (first.0.as_mut_ptr(), second.0.as_mut_ptr());
        let (status, a_len, b_len) = unsafe {
            match operation {
                (Step::Keygen, Key::Bytes) => (keypair(a, b, seed), pk.len(), sk.len()),
                (Step::Encaps, Key::Bytes) => (enc(a, b, pk.as_ptr(), message), ct.len(), 32),
                (Step::Decaps, Key::Bytes) => (dec(a, ct.as_ptr(), sk.as_ptr()), 32, 0),
                (Step::Keygen, Key::Expanded) => (expand_seed(a, b, seed, 64), pk.len(), 0),
                (Step::Encaps, Key::Expanded) => {
                    (enc_expanded(a, b, public.0.as_ptr(), message), ct.len(), 32)
                }
                (Step::Decaps, Key::Expanded) => {
                    let key = secret.0.as_ptr();
                    (dec_expanded(a, ct.as_ptr(), ct.len(), key), 32, 0)
                }
            }
        };
        assert_eq!(status, 0);
        sink(&[&first.0[..a_len], &second.0[..b_len]]);
    };
    Ok(Contestant {
        name: format!("{name}, {path}"),
        lacks: &[],
        run: Box::new(run),
    })
}
