//! SHA-256, HMAC, HKDF and the key schedules.

use libcrux_secrets::{DeclassifyRef, U8};
use tacit_spec::hash::{Hash, digest};
use tacit_spec::{hkdf, hmac, kemtls, optls, pdk, semistatic, tls13};

use crate::{array, array_mut};

const ERROR_LENGTH: u32 = 3;

type Value = [U8; 32];

pub fn call<H: Hash<Digest = Value>>(
    name: &str,
    output: &mut [U8],
    inputs: &[&[U8]],
) -> Option<u32> {
    let fits = match (name, inputs) {
        ("hkdf_sha256_expand", [prk, info]) => hkdf::try_expand::<H>(output, array(prk)?, info),
        ("hkdf_sha256_expand_label", [secret, label, context]) => {
            hkdf::try_expand_label::<H>(output, array(secret)?, label.declassify_ref(), context)
        }
        ("tls13_sha256_resumption_psk", [secret, nonce]) => {
            tls13::resumption_psk::<H>(array_mut::<32>(output)?, array(secret)?, nonce)
        }
        ("tls13_sha256_write_key", [traffic]) => tls13::write_key::<H>(output, array(traffic)?),
        ("tls13_sha256_write_iv", [traffic]) => tls13::write_iv::<H>(output, array(traffic)?),
        ("optls_sha256_early_key_block", [xss, hash]) => {
            optls::early_key_block::<H>(output, array(xss)?, array(hash)?)
        }
        ("optls_sha256_handshake_key_block", [xes, hash]) => {
            optls::handshake_key_block::<H>(output, array(xes)?, array(hash)?)
        }
        ("optls_sha256_application_key_block", [master, hash]) => {
            optls::application_key_block::<H>(output, array(master)?, array(hash)?)
        }
        _ => {
            *array_mut(output)? = value::<H>(name, inputs)?;
            true
        }
    };
    Some(if fits { 0 } else { ERROR_LENGTH })
}

fn value<H: Hash<Digest = Value>>(name: &str, inputs: &[&[U8]]) -> Option<Value> {
    macro_rules! steps {
        ($schedule:ident $arguments:tt: $($step:ident)*) => {$(
            if name == concat!(stringify!($schedule), "_sha256_", stringify!($step)) {
                return Some($schedule::$step::<H> $arguments);
            }
        )*};
    }
    let bytes = |i: usize| inputs.get(i).copied();
    let value = |i: usize| array::<32>(bytes(i)?);

    steps!(tls13(): early_secret_without_psk);
    steps!(tls13(bytes(0)?): early_secret);
    steps!(tls13(value(0)?): external_binder_key resumption_binder_key master_secret);
    steps!(tls13(value(0)?): next_traffic_secret);
    steps!(tls13(value(0)?, bytes(1)?): handshake_secret);
    steps!(tls13(value(0)?, value(1)?):
        client_early_traffic_secret early_exporter_master_secret
        client_handshake_traffic_secret server_handshake_traffic_secret
        client_application_traffic_secret server_application_traffic_secret
        exporter_master_secret resumption_master_secret finished);

    steps!(kemtls(bytes(0)?): handshake_secret);
    steps!(kemtls(value(0)?): master_secret);
    steps!(kemtls(value(0)?, bytes(1)?): authenticated_secret mutual_master_secret);
    steps!(kemtls(value(0)?, value(1)?):
        client_handshake_traffic_secret server_handshake_traffic_secret
        client_authenticated_traffic_secret server_authenticated_traffic_secret
        client_finished client_application_traffic_secret
        server_finished server_application_traffic_secret);

    steps!(pdk(bytes(0)?): early_secret);
    steps!(pdk(value(0)?): master_secret);
    steps!(pdk(value(0)?, bytes(1)?): handshake_secret mutual_master_secret);
    steps!(pdk(value(0)?, value(1)?):
        early_traffic_secret client_handshake_traffic_secret server_handshake_traffic_secret
        server_finished server_application_traffic_secret
        client_finished client_application_traffic_secret);

    steps!(semistatic(bytes(0)?): base_key);
    steps!(semistatic(value(0)?): master_secret);
    steps!(semistatic(value(0)?, bytes(1)?): mixed_master_secret);
    steps!(semistatic(value(0)?, value(1)?): certificate_verify);

    steps!(optls(bytes(0)?): extracted_static_secret extracted_ephemeral_secret);
    steps!(optls(bytes(0)?, bytes(1)?): handshake_hash);
    steps!(optls(value(0)?, value(1)?):
        finished_secret server_finished client_finished resumption_secret exporter_secret);
    steps!(optls(value(0)?, value(1)?, value(2)?): master_secret);

    match (name, inputs) {
        ("sha256", [message]) => Some(digest::<H>(message)),
        ("hmac_sha256", [key, text]) => Some(hmac::mac::<H>(key, text)),
        ("hkdf_sha256_extract", [salt, ikm]) => Some(hkdf::extract::<H>(salt, ikm)),
        _ => None,
    }
}
