//! SHA-3 and SHAKE.

use libcrux_secrets::U8;
use tacit_impl::sha3::{RATE_128, RATE_256, hash};
use tacit_spec::sha3::{SHA3_SUFFIX, SHAKE_SUFFIX, sha3, shake128, shake256};

use crate::{Crate, OK};

pub fn call(which: Crate, name: &str, output: &mut [U8], message: &[U8]) -> Option<u32> {
    // Pieces of every length and alignment meet in the sponge.
    let (first, second) = message.split_at(message.len() / 3);
    match (which, name, output.len()) {
        (Crate::Spec, "sha3", 28) => output.copy_from_slice(&sha3::<28>(message)),
        (Crate::Spec, "sha3", 32) => output.copy_from_slice(&sha3::<32>(message)),
        (Crate::Spec, "sha3", 48) => output.copy_from_slice(&sha3::<48>(message)),
        (Crate::Spec, "sha3", 64) => output.copy_from_slice(&sha3::<64>(message)),
        (Crate::Spec, "shake128", _) => shake128(output, message),
        (Crate::Spec, "shake256", _) => shake256(output, message),
        (Crate::Impl, "sha3", length @ (28 | 32 | 48 | 64)) => {
            hash(output, 200 - 2 * length, SHA3_SUFFIX, first, second)
        }
        (Crate::Impl, "shake128", _) => hash(output, RATE_128, SHAKE_SUFFIX, first, second),
        (Crate::Impl, "shake256", _) => hash(output, RATE_256, SHAKE_SUFFIX, first, second),
        _ => return None,
    }
    Some(OK)
}
