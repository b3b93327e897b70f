//! Calls the specification or the implementation by the names of the C library, without `tacit_`,
//! so that one set of test vectors serves all of them. What has no C is named in the same way.

mod hashes;
mod kem;
mod schedules;

use libcrux_secrets::{ClassifyRef, U8, classify_mut_slice};

/// Which crate to call.
#[derive(Clone, Copy, Debug)]
pub enum Crate {
    /// hacspec/spec.
    Spec,
    /// hacspec/impl.
    Impl,
}

/// The status that the C function would return, or `None` if no function has this name and takes
/// buffers of these lengths.
pub fn call(which: Crate, name: &str, outputs: &mut [Vec<u8>], inputs: &[&[u8]]) -> Option<u32> {
    let mut outputs: Vec<&mut [U8]> = outputs
        .iter_mut()
        .map(|o| classify_mut_slice(&mut o[..]))
        .collect();
    let inputs: Vec<&[U8]> = inputs.iter().map(|input| input.classify_ref()).collect();
    match (which, name.split_once('_'), &mut outputs[..]) {
        (_, Some((set, operation)), outputs) if set.starts_with("mlkem") => {
            kem::call(which, set, operation, outputs, &inputs)
        }
        (_, _, [output]) if name.starts_with("sha3") || name.starts_with("shake") => {
            hashes::call(which, name, output, inputs.first()?)
        }
        (Crate::Spec, _, [output]) => {
            schedules::call::<tacit_spec::sha256::Sha256>(name, output, &inputs)
        }
        (Crate::Impl, _, [output]) => {
            schedules::call::<tacit_impl::sha256::Sha256>(name, output, &inputs)
        }
        _ => None,
    }
}

fn array<const N: usize>(bytes: &[U8]) -> Option<&[U8; N]> {
    bytes.try_into().ok()
}

fn array_mut<const N: usize>(bytes: &mut [U8]) -> Option<&mut [U8; N]> {
    bytes.try_into().ok()
}
