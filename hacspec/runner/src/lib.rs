//! Calls the specification or the implementation by the names of the C library, without `tacit_`,
//! so that one set of test vectors serves all of them. What has no C is named in the same way.
//!
//! The inputs are in the C function's order, with a `tacit_hash` as two bytes, big-endian. They
//! leave out its struct: the runner keeps one of each kind.

mod hashes;
mod kem;
mod schedules;
mod sha3;

use libcrux_secrets::{ClassifyRef, U8, classify_mut_slice};
use tacit_spec::hash::Hash;
use tacit_spec::sha2::{sha256, sha384};

const OK: u32 = 0;
const ERROR_LENGTH: u32 = 3;
const ERROR_STATE: u32 = 7;

/// Which crate to call.
#[derive(Clone, Copy, Debug)]
pub enum Crate {
    /// hacspec/spec.
    Spec,
    /// hacspec/impl.
    Impl,
    /// The same, with its ML-KEM for AVX-512 on the models of the instructions.
    Avx512,
}

type Outputs<'a, 'b> = &'a mut [&'b mut [U8]];

/// The functions and the structs of one hash.
trait Suite {
    fn call(&mut self, name: &str, outputs: Outputs, inputs: &[&[U8]]) -> Option<u32>;
}

struct Structs<H: Hash> {
    transcript: hashes::Transcript,
    schedule: schedules::Schedule<H>,
}

impl<H: Hash> Suite for Structs<H> {
    fn call(&mut self, name: &str, outputs: Outputs, inputs: &[&[U8]]) -> Option<u32> {
        match name.strip_prefix("transcript_") {
            Some(operation) => self.transcript.call::<H>(operation, outputs, inputs),
            None if hashes::STATELESS.contains(&name) => hashes::call::<H>(name, outputs, inputs),
            None => self.schedule.call(name, outputs, inputs),
        }
    }
}

fn suite<H: Hash + 'static>() -> Box<dyn Suite> {
    Box::new(Structs::<H> {
        transcript: hashes::Transcript::default(),
        schedule: schedules::Schedule::new(),
    })
}

/// One crate, with the state that its calls leave.
pub struct Runner {
    which: Crate,
    keys: kem::Keys,
    /// SHA-256 and SHA-384.
    suites: [Box<dyn Suite>; 2],
    /// Which of them the transcript and the schedule were last started with.
    started: [usize; 2],
}

impl Runner {
    /// A runner that has made no call.
    pub fn new(which: Crate) -> Self {
        use tacit_impl::sha2::{Sha256, Sha384};
        let suites = match which {
            Crate::Spec => [suite::<sha256::Sha256>(), suite::<sha384::Sha384>()],
            Crate::Impl | Crate::Avx512 => [suite::<Sha256>(), suite::<Sha384>()],
        };
        Self {
            which,
            keys: kem::Keys::default(),
            suites,
            started: [0, 0],
        }
    }

    /// The status that the C function would return, or `None` if no function has this name and
    /// takes buffers of these lengths.
    pub fn call(&mut self, name: &str, outputs: &mut [Vec<u8>], plain: &[&[u8]]) -> Option<u32> {
        let outputs: &mut Vec<&mut [U8]> = &mut outputs
            .iter_mut()
            .map(|o| classify_mut_slice(&mut o[..]))
            .collect();
        let inputs: Vec<&[U8]> = plain.iter().map(|input| input.classify_ref()).collect();
        if name.starts_with("mlkem") || name.starts_with("kyber") {
            return kem::call(self.which, &mut self.keys, name, outputs, &inputs);
        }
        if name.starts_with("sha") {
            return sha3::call(self.which, name, outputs.first_mut()?, inputs.first()?);
        }
        let started = &mut self.started[usize::from(name.starts_with("transcript_"))];
        let starts = name.contains("_start");
        if !starts && !hashes::STATELESS.contains(&name) {
            return self.suites[*started].call(name, outputs, &inputs);
        }
        let bits = u16::from_be_bytes((*plain.first()?).try_into().ok()?);
        let index = [256, 384].iter().position(|&known| known == bits)?;
        if starts {
            *started = index;
        }
        self.suites[index].call(name, outputs, &inputs[1..])
    }
}

fn array<const N: usize>(bytes: &[U8]) -> Option<&[U8; N]> {
    bytes.try_into().ok()
}

fn array_mut<const N: usize>(bytes: &mut [U8]) -> Option<&mut [U8; N]> {
    bytes.try_into().ok()
}

fn digest<H: Hash>(bytes: &[U8]) -> Option<H::Digest> {
    let mut value = H::zeros();
    copy(value.as_mut(), bytes)?;
    Some(value)
}

fn copy(to: &mut [U8], from: impl AsRef<[U8]>) -> Option<()> {
    (to.len() == from.as_ref().len()).then(|| to.copy_from_slice(from.as_ref()))
}
