//! SHA-2, HMAC, HKDF, the transcript hash, and what TLS derives with no schedule.

use libcrux_secrets::{DeclassifyRef, U8};
use tacit_spec::hash::{self, Hash};
use tacit_spec::{hkdf, hmac, optls, steps, tls13, transcript};

use crate::{ERROR_LENGTH, OK, Outputs, copy, digest};

pub const STATELESS: [&str; 11] = [
    "digest",
    "hmac",
    "hkdf_extract",
    "hkdf_expand",
    "hkdf_expand_label",
    "tls13_traffic_keys",
    "tls13_traffic_update",
    "tls13_finished",
    "tls13_resumption_psk",
    "tls13_export",
    "optls_handshake_hash",
];

pub fn call<H: Hash>(name: &str, outputs: Outputs, inputs: &[&[U8]]) -> Option<u32> {
    let value = digest::<H>;
    match (name, outputs, inputs) {
        ("digest", [out], [message]) => copy(out, hash::digest::<H>(message))?,
        ("hmac", [out], [key, text]) => copy(out, hmac::mac::<H>(key, text))?,
        ("hkdf_extract", [out], [salt, ikm]) => copy(out, hkdf::extract::<H>(salt, ikm))?,
        ("hkdf_expand", [out], _) if !hkdf::output_fits::<H>(out.len()) => {
            out.fill(U8(0));
            return Some(ERROR_LENGTH);
        }
        ("hkdf_expand", [out], [prk, info]) => hkdf::expand::<H>(out, &value(prk)?, info),
        ("hkdf_expand_label", [out], [secret, label, context]) => {
            hkdf::expand_label::<H>(out, &value(secret)?, label.declassify_ref(), context)
        }
        ("tls13_traffic_keys", [key, iv], [traffic]) => {
            steps::traffic_keys::<H>(key, iv, &value(traffic)?)
        }
        ("tls13_traffic_update", [out], [traffic]) => {
            copy(out, tls13::next_traffic_secret::<H>(&value(traffic)?))?
        }
        ("tls13_finished", [out], [traffic, hash]) => {
            copy(out, tls13::finished::<H>(&value(traffic)?, &value(hash)?))?
        }
        ("tls13_resumption_psk", [out], [secret, nonce]) => {
            copy(out, tls13::resumption_psk::<H>(&value(secret)?, nonce))?
        }
        ("tls13_export", [out], [secret, label, context]) => {
            tls13::exporter::<H>(out, &value(secret)?, label.declassify_ref(), context)
        }
        ("optls_handshake_hash", [out], [hash, configuration]) => copy(
            out,
            optls::handshake_hash::<H>(&value(hash)?, configuration),
        )?,
        _ => return None,
    }
    Some(OK)
}

/// The messages so far, in their pieces: a hash's state cannot be copied, so it is made anew.
#[derive(Default)]
pub struct Transcript(Vec<Vec<U8>>);

impl Transcript {
    fn digest<H: Hash>(&self) -> H::Digest {
        let mut state = transcript::start::<H>();
        for piece in &self.0 {
            transcript::update(&mut state, piece);
        }
        transcript::digest(&mut state)
    }

    pub fn call<H: Hash>(&mut self, name: &str, outputs: Outputs, inputs: &[&[U8]]) -> Option<u32> {
        match (name, outputs, inputs) {
            ("start", [], []) => self.0.clear(),
            ("update", [], [message]) => self.0.push(message.to_vec()),
            ("digest", [out], []) => copy(out, self.digest::<H>())?,
            ("retry", [], []) => {
                let mut message = vec![U8(0); 4 + H::DIGEST_SIZE];
                transcript::message_hash::<H>(&mut message, &self.digest::<H>());
                self.0 = vec![message];
            }
            _ => return None,
        }
        Some(OK)
    }
}
