//! The steps of the library's staged schedules that derive more than one value. Each of the others
//! is one function of its protocol's module. [`crate::order`] says when a step may be taken.
//!
//! A step that starts a stage replaces `secret` by that stage's.

use crate::draft09::Draft09;
use crate::primitives::Primitives;
use crate::{kemtls, optls, semistatic, tls13};

/// The binder of an external pre-shared key.
pub fn external_binder<P: Primitives>(early: &P::Value, transcript: &P::Value) -> P::Value {
    tls13::finished::<P>(&tls13::external_binder_key::<P>(early), transcript)
}

/// The binder of a pre-shared key from a ticket.
pub fn resumption_binder<P: Primitives>(early: &P::Value, transcript: &P::Value) -> P::Value {
    tls13::finished::<P>(&tls13::resumption_binder_key::<P>(early), transcript)
}

/// The secrets of 0-RTT.
pub fn early<P: Primitives>(
    client: &mut P::Value,
    exporter: &mut P::Value,
    early: &P::Value,
    transcript: &P::Value,
) {
    *client = tls13::client_early_traffic_secret::<P>(early, transcript);
    *exporter = tls13::early_exporter_master_secret::<P>(early, transcript);
}

/// From the Early Secret to the Handshake Secret. KEMTLS-PDK's step from ES to HS is the same.
pub fn handshake<P: Primitives>(
    client: &mut P::Value,
    server: &mut P::Value,
    secret: &mut P::Value,
    shared: &[P::Byte],
    transcript: &P::Value,
) {
    *secret = tls13::handshake_secret::<P>(secret, shared);
    *client = tls13::client_handshake_traffic_secret::<P>(secret, transcript);
    *server = tls13::server_handshake_traffic_secret::<P>(secret, transcript);
}

/// What TLS 1.3 derives from the Master Secret after the server's Finished.
pub fn application<P: Primitives>(
    client: &mut P::Value,
    server: &mut P::Value,
    exporter: &mut P::Value,
    master: &P::Value,
    transcript: &P::Value,
) {
    *client = tls13::client_application_traffic_secret::<P>(master, transcript);
    *server = tls13::server_application_traffic_secret::<P>(master, transcript);
    *exporter = tls13::exporter_master_secret::<P>(master, transcript);
}

/// The key and the IV of a record layer.
pub fn traffic_keys<P: Primitives>(key: &mut [P::Byte], iv: &mut [P::Byte], traffic: &P::Value) {
    tls13::write_key::<P>(key, traffic);
    tls13::write_iv::<P>(iv, traffic);
}

/// The CertificateVerify of semi-static Diffie-Hellman.
pub fn semistatic_verify<P: Primitives>(ss: &[P::Byte], transcript: &P::Value) -> P::Value {
    semistatic::certificate_verify::<P>(&semistatic::base_key::<P>(ss), transcript)
}

/// To HS, with stages 1 and 2.
pub fn kemtls_handshake<P: Primitives>(
    client: &mut P::Value,
    server: &mut P::Value,
    secret: &mut P::Value,
    ss_e: &[P::Byte],
    transcript: &P::Value,
) {
    *secret = kemtls::handshake_secret::<P>(ss_e);
    *client = kemtls::client_handshake_traffic_secret::<P>(secret, transcript);
    *server = kemtls::server_handshake_traffic_secret::<P>(secret, transcript);
}

/// From HS to AHS, with stages 3 and 4.
pub fn kemtls_authenticate<P: Primitives>(
    client: &mut P::Value,
    server: &mut P::Value,
    secret: &mut P::Value,
    ss_s: &[P::Byte],
    transcript: &P::Value,
) {
    *secret = kemtls::authenticated_secret::<P>(secret, ss_s);
    *client = kemtls::client_authenticated_traffic_secret::<P>(secret, transcript);
    *server = kemtls::server_authenticated_traffic_secret::<P>(secret, transcript);
}

/// Replaces xSS by finished_secret, and xES by master_secret.
pub fn optls_master<P: Draft09>(xss: &mut P::Value, xes: &mut P::Value, hash: &P::Value) {
    *xes = optls::master_secret::<P>(xss, xes, hash);
    *xss = optls::finished_secret::<P>(xss, hash);
}

/// All that OPTLS derives from master_secret.
pub fn optls_application<P: Draft09>(
    block: &mut [P::Byte],
    resumption: &mut P::Value,
    exporter: &mut P::Value,
    master: &P::Value,
    hash: &P::Value,
) {
    optls::application_key_block::<P>(block, master, hash);
    *resumption = optls::resumption_secret::<P>(master, hash);
    *exporter = optls::exporter_secret::<P>(master, hash);
}
