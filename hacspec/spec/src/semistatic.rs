//! What "Semi-Static Diffie-Hellman Key Establishment for TLS 1.3" changes in the key schedule of
//! TLS 1.3. All other steps are those of [`crate::tls13`].
//!
//! SS is the shared value of the client's ephemeral key and the server's certified key. The
//! individual drafts (draft-rescorla-tls-semistatic-dh-00 to 02) mix it into the Master Secret.
//! The working group's (draft-ietf-tls-semistatic-dh-00) does not.

use crate::primitives::Primitives;
use crate::tls13::{self, finished, next_secret};

/// xSS, which the individual drafts call SS-Base-Key.
pub fn base_key<P: Primitives>(ss: &[P::Byte]) -> P::Value {
    P::extract(&P::zero(), ss)
}

/// The MAC that CertificateVerify holds in place of a signature, over ClientHello..Certificate.
pub fn certificate_verify<P: Primitives>(xss: &P::Value, transcript: &P::Value) -> P::Value {
    finished::<P>(xss, transcript)
}

/// The Master Secret of the individual drafts.
pub fn mixed_master_secret<P: Primitives>(handshake: &P::Value, ss: &[P::Byte]) -> P::Value {
    next_secret::<P>(handshake, ss)
}

/// The Master Secret of the working group's draft.
pub fn master_secret<P: Primitives>(handshake: &P::Value) -> P::Value {
    tls13::master_secret::<P>(handshake)
}
