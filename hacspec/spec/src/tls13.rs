//! RFC 8446, section 7: the key schedule of TLS 1.3.
//!
//! A `transcript` is the Transcript-Hash of the messages that its function names. An output of
//! any length is one that HKDF-Expand can give.

use crate::primitives::Primitives;

/// Derive-Secret (7.1).
pub(crate) fn derive_secret<P: Primitives>(
    secret: &P::Value,
    label: &[u8],
    transcript: &P::Value,
) -> P::Value {
    P::expand_label(secret, label, transcript.as_ref())
}

/// Derive-Secret of no messages. Its context is the hash of nothing, which is not an empty context.
fn derive_key<P: Primitives>(secret: &P::Value, label: &[u8]) -> P::Value {
    derive_secret::<P>(secret, label, &P::hash(&[]))
}

/// One step down the diagram of section 7.1: Extract(Derive-Secret(secret, "derived", ""), ikm).
pub(crate) fn next_secret<P: Primitives>(secret: &P::Value, ikm: &[P::Byte]) -> P::Value {
    P::extract(&derive_key::<P>(secret, b"derived"), ikm)
}

/// The Early Secret of a handshake with a pre-shared key.
pub fn early_secret<P: Primitives>(psk: &[P::Byte]) -> P::Value {
    P::extract(&P::zero(), psk)
}

/// The Early Secret of a handshake with none.
pub fn early_secret_without_psk<P: Primitives>() -> P::Value {
    early_secret::<P>(P::zero().as_ref())
}

/// binder_key, for an external pre-shared key.
pub fn external_binder_key<P: Primitives>(early: &P::Value) -> P::Value {
    derive_key::<P>(early, b"ext binder")
}

/// binder_key, for a pre-shared key from a ticket.
pub fn resumption_binder_key<P: Primitives>(early: &P::Value) -> P::Value {
    derive_key::<P>(early, b"res binder")
}

/// client_early_traffic_secret, over ClientHello.
pub fn client_early_traffic_secret<P: Primitives>(
    early: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(early, b"c e traffic", transcript)
}

/// early_exporter_master_secret, over ClientHello.
pub fn early_exporter_master_secret<P: Primitives>(
    early: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(early, b"e exp master", transcript)
}

/// The Handshake Secret. `shared` is the (EC)DHE, KEM or hybrid secret, or "0" if there is none.
pub fn handshake_secret<P: Primitives>(early: &P::Value, shared: &[P::Byte]) -> P::Value {
    next_secret::<P>(early, shared)
}

/// client_handshake_traffic_secret, over ClientHello..ServerHello.
pub fn client_handshake_traffic_secret<P: Primitives>(
    handshake: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(handshake, b"c hs traffic", transcript)
}

/// server_handshake_traffic_secret, over ClientHello..ServerHello.
pub fn server_handshake_traffic_secret<P: Primitives>(
    handshake: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(handshake, b"s hs traffic", transcript)
}

/// The Master Secret.
pub fn master_secret<P: Primitives>(handshake: &P::Value) -> P::Value {
    next_secret::<P>(handshake, P::zero().as_ref())
}

/// client_application_traffic_secret_0, over ClientHello..server Finished.
pub fn client_application_traffic_secret<P: Primitives>(
    master: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(master, b"c ap traffic", transcript)
}

/// server_application_traffic_secret_0, over ClientHello..server Finished.
pub fn server_application_traffic_secret<P: Primitives>(
    master: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(master, b"s ap traffic", transcript)
}

/// exporter_master_secret, over ClientHello..server Finished.
pub fn exporter_master_secret<P: Primitives>(master: &P::Value, transcript: &P::Value) -> P::Value {
    derive_secret::<P>(master, b"exp master", transcript)
}

/// resumption_master_secret, over ClientHello..client Finished.
pub fn resumption_master_secret<P: Primitives>(
    master: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(master, b"res master", transcript)
}

/// The verify_data of a Finished message (4.4.4). From a binder_key, it is a binder (4.2.11.2).
pub fn finished<P: Primitives>(base_key: &P::Value, transcript: &P::Value) -> P::Value {
    let finished_key = P::expand_label(base_key, b"finished", &[]);
    P::hmac(&finished_key, transcript)
}

/// The pre-shared key of a ticket (4.6.1).
#[hax_lib::requires(crate::hkdf::context_fits(ticket_nonce.len()))]
pub fn resumption_psk<P: Primitives>(
    resumption_master: &P::Value,
    ticket_nonce: &[P::Byte],
) -> P::Value {
    P::expand_label(resumption_master, b"resumption", ticket_nonce)
}

/// application_traffic_secret_N+1 (7.2).
pub fn next_traffic_secret<P: Primitives>(traffic: &P::Value) -> P::Value {
    P::expand_label(traffic, b"traffic upd", &[])
}

/// write_key (7.3).
pub fn write_key<P: Primitives>(key: &mut [P::Byte], traffic: &P::Value) {
    P::expand_label_into(key, traffic, b"key", &[]);
}

/// write_iv (7.3).
pub fn write_iv<P: Primitives>(iv: &mut [P::Byte], traffic: &P::Value) {
    P::expand_label_into(iv, traffic, b"iv", &[]);
}

/// TLS-Exporter (7.5), from the exporter_master_secret or the early one.
#[hax_lib::requires(crate::hkdf::label_fits(label.len()))]
pub fn exporter<P: Primitives>(
    output: &mut [P::Byte],
    secret: &P::Value,
    label: &[u8],
    context: &[P::Byte],
) {
    let for_label = derive_key::<P>(secret, label);
    P::expand_label_into(output, &for_label, b"exporter", P::hash(context).as_ref());
}
