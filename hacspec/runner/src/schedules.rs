//! The staged key schedules.

use libcrux_secrets::U8;
use tacit_spec::hash::Hash;
use tacit_spec::{kemtls, optls, order, pdk, semistatic, steps, tls13};

use crate::{ERROR_STATE, OK, Outputs, copy, digest};

pub struct Schedule<H: Hash> {
    stage: u32,
    secret: H::Digest,
    /// OPTLS's xES, and then its master_secret.
    second: H::Digest,
}

fn next_stage(name: &str, stage: u32) -> Option<u32> {
    macro_rules! rules {
        ($arguments:tt: $($rule:ident $(| $also:literal)*),*) => {$(
            if [stringify!($rule) $(, $also)*].contains(&name) {
                return Some(order::$rule $arguments);
            }
        )*};
    }
    rules!((): tls13_start, tls13_start_psk, kemtls_start, pdk_start, optls_start);
    rules!((stage):
        tls13_early | "tls13_external_binder" | "tls13_resumption_binder",
        tls13_handshake, tls13_psk_handshake, tls13_master, tls13_application, tls13_resumption,
        semistatic_verify, semistatic_mixed_master,
        kemtls_handshake, kemtls_authenticate, kemtls_master | "kemtls_mutual_master",
        kemtls_client_finished, kemtls_client_application,
        kemtls_server_finished, kemtls_server_application,
        pdk_early, pdk_handshake, pdk_master | "pdk_mutual_master",
        pdk_server_finished, pdk_server_application, pdk_client_finished, pdk_client_application,
        optls_static, optls_early, optls_handshake, optls_master,
        optls_server_finished, optls_client_finished, optls_application);
    None
}

/// A step that leaves the secret alone, and derives one value from it and a transcript.
type Derivation<D> = fn(&D, &D) -> D;

fn derivation<H: Hash>(name: &str) -> Option<Derivation<H::Digest>> {
    Some(match name {
        "tls13_external_binder" => steps::external_binder::<H>,
        "tls13_resumption_binder" => steps::resumption_binder::<H>,
        "tls13_resumption" => tls13::resumption_master_secret::<H>,
        "kemtls_client_finished" => kemtls::client_finished::<H>,
        "kemtls_client_application" => kemtls::client_application_traffic_secret::<H>,
        "kemtls_server_finished" => kemtls::server_finished::<H>,
        "kemtls_server_application" => kemtls::server_application_traffic_secret::<H>,
        "pdk_early" => pdk::early_traffic_secret::<H>,
        "pdk_server_finished" => pdk::server_finished::<H>,
        "pdk_server_application" => pdk::server_application_traffic_secret::<H>,
        "pdk_client_finished" => pdk::client_finished::<H>,
        "pdk_client_application" => pdk::client_application_traffic_secret::<H>,
        "optls_server_finished" => optls::server_finished::<H>,
        "optls_client_finished" => optls::client_finished::<H>,
        _ => return None,
    })
}

impl<H: Hash> Schedule<H> {
    pub fn new() -> Self {
        Self {
            stage: order::REFUSED,
            secret: H::zeros(),
            second: H::zeros(),
        }
    }

    pub fn call(&mut self, name: &str, outputs: Outputs, inputs: &[&[U8]]) -> Option<u32> {
        let stage = next_stage(name, self.stage)?;
        if stage == order::REFUSED {
            outputs.iter_mut().for_each(|output| output.fill(U8(0)));
            return Some(ERROR_STATE);
        }
        if outputs.is_empty() {
            self.advance(name, inputs)?;
        } else {
            let (hash, keys) = inputs.split_last()?;
            self.derive(name, outputs, keys, &digest::<H>(hash)?)?;
        }
        self.stage = stage;
        Some(OK)
    }

    /// The steps with no output.
    fn advance(&mut self, name: &str, inputs: &[&[U8]]) -> Option<()> {
        let secret = &mut self.secret;
        *secret = match (name, inputs) {
            ("tls13_start", []) => tls13::early_secret_without_psk::<H>(),
            ("tls13_start_psk", [psk]) => tls13::early_secret::<H>(psk),
            ("tls13_master", []) => tls13::master_secret::<H>(secret),
            ("semistatic_mixed_master", [ss]) => semistatic::mixed_master_secret::<H>(secret, ss),
            ("kemtls_start" | "optls_start", []) => H::zeros(),
            ("kemtls_master", []) => kemtls::master_secret::<H>(secret),
            ("kemtls_mutual_master", [ss_c]) => kemtls::mutual_master_secret::<H>(secret, ss_c),
            ("pdk_start", [ss_s]) => pdk::early_secret::<H>(ss_s),
            ("pdk_master", []) => pdk::master_secret::<H>(secret),
            ("pdk_mutual_master", [ss_c]) => pdk::mutual_master_secret::<H>(secret, ss_c),
            ("optls_static", [ss]) => optls::extracted_static_secret::<H>(ss),
            ("optls_master", [hash]) => {
                steps::optls_master::<H>(secret, &mut self.second, &digest::<H>(hash)?);
                return Some(());
            }
            _ => return None,
        };
        Some(())
    }

    /// The steps over a transcript. Each output is one of `values`, but for OPTLS's key blocks.
    fn derive(
        &mut self,
        name: &str,
        outputs: Outputs,
        keys: &[&[U8]],
        hash: &H::Digest,
    ) -> Option<()> {
        let mut values = [H::zeros(), H::zeros(), H::zeros()];
        let [a, b, c] = &mut values;
        let (secret, second) = (&mut self.secret, &mut self.second);
        match (name, keys, &mut *outputs) {
            ("tls13_early", [], _) => steps::early::<H>(a, b, secret, hash),
            ("tls13_handshake" | "pdk_handshake", [shared], _) => {
                steps::handshake::<H>(a, b, secret, shared, hash)
            }
            ("tls13_psk_handshake", [], _) => {
                steps::handshake::<H>(a, b, secret, H::zeros().as_ref(), hash)
            }
            ("tls13_application", [], _) => steps::application::<H>(a, b, c, secret, hash),
            ("semistatic_verify", [ss], _) => *a = steps::semistatic_verify::<H>(ss, hash),
            ("kemtls_handshake", [ss_e], _) => {
                steps::kemtls_handshake::<H>(a, b, secret, ss_e, hash)
            }
            ("kemtls_authenticate", [ss_s], _) => {
                steps::kemtls_authenticate::<H>(a, b, secret, ss_s, hash)
            }
            ("optls_early", [], [block]) => optls::early_key_block::<H>(block, secret, hash),
            ("optls_handshake", [es], [block]) => {
                *second = optls::extracted_ephemeral_secret::<H>(es);
                optls::handshake_key_block::<H>(block, second, hash)
            }
            ("optls_application", [], [block, ..]) => {
                steps::optls_application::<H>(block, b, c, second, hash)
            }
            _ => *a = derivation::<H>(name)?(secret, hash),
        }
        let has_block = ["optls_early", "optls_handshake", "optls_application"].contains(&name);
        let pairs = outputs.iter_mut().zip(values);
        pairs
            .skip(has_block.into())
            .try_for_each(|(output, value)| copy(output, value))
    }
}
