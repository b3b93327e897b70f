//! RFC 8446, section 4.4.1: the transcript hash, one message at a time.

use libcrux_secrets::U8;

use crate::hash::Hash;

/// The type of the handshake message that stands for the first ClientHello.
const MESSAGE_HASH: u8 = 254;

/// The state for no messages.
pub fn start<H: Hash>() -> H {
    H::new()
}

/// Appends to the messages.
pub fn update<H: Hash>(state: &mut H, message: &[U8]) {
    state.update(message);
}

/// Transcript-Hash. It uses up the state, so pass a copy to go on.
pub fn digest<H: Hash>(state: &mut H) -> H::Digest {
    state.finish()
}

/// The message that replaces the first ClientHello after a HelloRetryRequest.
#[hax_lib::requires(message.len() == 4 + H::DIGEST_SIZE)]
pub fn message_hash<H: Hash>(message: &mut [U8], client_hello: &H::Digest) {
    message[..4].copy_from_slice(&[U8(MESSAGE_HASH), U8(0), U8(0), U8(H::DIGEST_SIZE as u8)]);
    message[4..].copy_from_slice(client_hello.as_ref());
}
