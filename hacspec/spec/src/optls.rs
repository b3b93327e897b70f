//! The key schedule of OPTLS, as draft-ietf-tls-tls13-09 states it in sections 7.1 and 7.2.
//!
//! A mode supplies the Static Secret and the Ephemeral Secret:
//!
//! | Mode | SS | ES |
//! |---|---|---|
//! | 1-RTT semi-static, and 0-RTT | g^xs | g^xy |
//! | PSK | psk | psk |
//! | PSK-DHE | psk | g^xy |
//!
//! A `hash` is the [`handshake_hash`] of the messages that its function names. A key block holds
//! the client's key, the server's key, the client's IV and the server's IV.

use crate::draft09::Draft09;
use crate::primitives::Primitives;

/// handshake_hash (7.2.1), from the hash of the messages but Finished. The configuration is empty,
/// except in 0-RTT: there it is the ServerConfiguration and the Certificate that the client remembers.
pub fn handshake_hash<P: Draft09>(transcript: &P::Value, configuration: &[P::Byte]) -> P::Value {
    P::hash_both(transcript, &P::hash(configuration))
}

/// xSS.
pub fn extracted_static_secret<P: Primitives>(ss: &[P::Byte]) -> P::Value {
    P::extract(&P::zero(), ss)
}

/// xES.
pub fn extracted_ephemeral_secret<P: Primitives>(es: &[P::Byte]) -> P::Value {
    P::extract(&P::zero(), es)
}

/// master_secret, over the client's first flight and the server's flight.
pub fn master_secret<P: Draft09>(xss: &P::Value, xes: &P::Value, hash: &P::Value) -> P::Value {
    let mss = P::expand_secret(xss, b"expanded static secret", hash);
    let mes = P::expand_secret(xes, b"expanded ephemeral secret", hash);
    P::extract(&mss, mes.as_ref())
}

/// finished_secret, over the same messages.
pub fn finished_secret<P: Draft09>(xss: &P::Value, hash: &P::Value) -> P::Value {
    P::expand_secret(xss, b"finished secret", hash)
}

/// The verify_data of the server's Finished message, over all that precedes it.
pub fn server_finished<P: Draft09>(finished: &P::Value, hash: &P::Value) -> P::Value {
    P::labelled_hmac(finished, b"server finished", hash)
}

/// The verify_data of the client's Finished message, over all that precedes it.
pub fn client_finished<P: Draft09>(finished: &P::Value, hash: &P::Value) -> P::Value {
    P::labelled_hmac(finished, b"client finished", hash)
}

/// resumption_secret, over the whole handshake.
pub fn resumption_secret<P: Draft09>(master: &P::Value, hash: &P::Value) -> P::Value {
    P::expand_secret(master, b"resumption master secret", hash)
}

/// exporter_secret, over the whole handshake.
pub fn exporter_secret<P: Draft09>(master: &P::Value, hash: &P::Value) -> P::Value {
    P::expand_secret(master, b"exporter master secret", hash)
}

/// The key block of early data, over ClientHello.
pub fn early_key_block<P: Draft09>(block: &mut [P::Byte], xss: &P::Value, hash: &P::Value) {
    P::expand_block(block, xss, b"early data key expansion", hash);
}

/// The key block of the handshake, over ClientHello..ServerKeyShare.
pub fn handshake_key_block<P: Draft09>(block: &mut [P::Byte], xes: &P::Value, hash: &P::Value) {
    P::expand_block(block, xes, b"handshake key expansion", hash);
}

/// The key block of application data, over the whole handshake.
pub fn application_key_block<P: Draft09>(
    block: &mut [P::Byte],
    master: &P::Value,
    hash: &P::Value,
) {
    P::expand_block(block, master, b"application data key expansion", hash);
}
