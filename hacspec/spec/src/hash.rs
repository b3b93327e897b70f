//! What HMAC, HKDF and the key schedules need of a hash function.

use libcrux_secrets::U8;

/// The largest block of a SHA-2 function, in bytes.
pub const MAX_BLOCK_SIZE: usize = 128;

/// A hash function, fed its message in pieces.
pub trait Hash {
    /// The bytes of a block.
    const BLOCK_SIZE: usize;
    /// The bytes of a digest.
    const DIGEST_SIZE: usize;
    /// An array of `DIGEST_SIZE` bytes.
    type Digest: AsRef<[U8]> + AsMut<[U8]>;

    /// As many zeros as a digest has bytes.
    fn zeros() -> Self::Digest;
    /// The state for an empty message.
    fn new() -> Self;
    /// Appends to the message.
    fn update(&mut self, message: &[U8]);
    /// The digest. The state is of no use afterwards.
    fn finish(&mut self) -> Self::Digest;
}

/// The digest of a whole message.
pub fn digest<H: Hash>(message: &[U8]) -> H::Digest {
    let mut state = H::new();
    state.update(message);
    state.finish()
}
