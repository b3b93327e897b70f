//! The order of each key schedule's steps. A function takes a schedule's stage, and gives the stage
//! after its step, or `REFUSED`. A stage is named after the last value that was derived.

/// The answer to a step out of order, and the stage of a schedule that was never started.
pub const REFUSED: u32 = 0;
/// After a protocol's last step.
pub const ENDED: u32 = 1;
/// The Early Secret, with no pre-shared key.
const TLS13_NO_PSK: u32 = 2;
/// The Early Secret, with one.
const TLS13_PSK: u32 = 3;
/// The Handshake Secret.
const TLS13_HANDSHAKE: u32 = 4;
/// The same, after a semi-static CertificateVerify.
const SEMISTATIC_VERIFIED: u32 = 5;
/// The Master Secret.
const TLS13_MASTER: u32 = 6;
/// The same, after the application traffic secrets.
const TLS13_APPLICATION: u32 = 7;
/// No secret yet.
const KEMTLS_STARTED: u32 = 8;
const KEMTLS_HS: u32 = 9;
const KEMTLS_AHS: u32 = 10;
const KEMTLS_MS: u32 = 11;
const KEMTLS_CF: u32 = 12;
const KEMTLS_CATS: u32 = 13;
const KEMTLS_SF: u32 = 14;
const PDK_ES: u32 = 15;
const PDK_HS: u32 = 16;
const PDK_MS: u32 = 17;
const PDK_SF: u32 = 18;
const PDK_SATS: u32 = 19;
const PDK_CF: u32 = 20;
/// No secret yet.
const OPTLS_STARTED: u32 = 21;
const OPTLS_XSS: u32 = 22;
const OPTLS_XES: u32 = 23;
/// xSS and xES.
const OPTLS_BOTH: u32 = 24;
const OPTLS_MASTER: u32 = 25;
const OPTLS_SF: u32 = 26;
const OPTLS_CF: u32 = 27;

fn step(stage: u32, from: u32, to: u32) -> u32 {
    if stage == from { to } else { REFUSED }
}

fn either(stage: u32, from: u32, or_from: u32, to: u32) -> u32 {
    if stage == from || stage == or_from {
        to
    } else {
        REFUSED
    }
}

/// Starts TLS 1.3 with no pre-shared key.
pub fn tls13_start() -> u32 {
    TLS13_NO_PSK
}

/// Starts TLS 1.3 with one.
pub fn tls13_start_psk() -> u32 {
    TLS13_PSK
}

/// A binder, or the secrets of 0-RTT.
pub fn tls13_early(stage: u32) -> u32 {
    step(stage, TLS13_PSK, TLS13_PSK)
}

/// The Handshake Secret, from a key exchange.
pub fn tls13_handshake(stage: u32) -> u32 {
    either(stage, TLS13_NO_PSK, TLS13_PSK, TLS13_HANDSHAKE)
}

/// The Handshake Secret with no key exchange, which needs a pre-shared key to be secret at all.
pub fn tls13_psk_handshake(stage: u32) -> u32 {
    step(stage, TLS13_PSK, TLS13_HANDSHAKE)
}

/// A semi-static CertificateVerify.
pub fn semistatic_verify(stage: u32) -> u32 {
    step(stage, TLS13_HANDSHAKE, SEMISTATIC_VERIFIED)
}

/// The Master Secret.
pub fn tls13_master(stage: u32) -> u32 {
    either(stage, TLS13_HANDSHAKE, SEMISTATIC_VERIFIED, TLS13_MASTER)
}

/// The Master Secret with SS mixed in.
pub fn semistatic_mixed_master(stage: u32) -> u32 {
    step(stage, SEMISTATIC_VERIFIED, TLS13_MASTER)
}

/// The application traffic secrets.
pub fn tls13_application(stage: u32) -> u32 {
    step(stage, TLS13_MASTER, TLS13_APPLICATION)
}

/// resumption_master_secret.
pub fn tls13_resumption(stage: u32) -> u32 {
    step(stage, TLS13_APPLICATION, ENDED)
}

/// Starts KEMTLS.
pub fn kemtls_start() -> u32 {
    KEMTLS_STARTED
}

/// Stages 1 and 2.
pub fn kemtls_handshake(stage: u32) -> u32 {
    step(stage, KEMTLS_STARTED, KEMTLS_HS)
}

/// Stages 3 and 4.
pub fn kemtls_authenticate(stage: u32) -> u32 {
    step(stage, KEMTLS_HS, KEMTLS_AHS)
}

/// MS, in either mode.
pub fn kemtls_master(stage: u32) -> u32 {
    step(stage, KEMTLS_AHS, KEMTLS_MS)
}

/// The client's Finished.
pub fn kemtls_client_finished(stage: u32) -> u32 {
    step(stage, KEMTLS_MS, KEMTLS_CF)
}

/// Stage 5.
pub fn kemtls_client_application(stage: u32) -> u32 {
    step(stage, KEMTLS_CF, KEMTLS_CATS)
}

/// The server's Finished.
pub fn kemtls_server_finished(stage: u32) -> u32 {
    step(stage, KEMTLS_CATS, KEMTLS_SF)
}

/// Stage 6.
pub fn kemtls_server_application(stage: u32) -> u32 {
    step(stage, KEMTLS_SF, ENDED)
}

/// Starts KEMTLS-PDK.
pub fn pdk_start() -> u32 {
    PDK_ES
}

/// Stage 1.
pub fn pdk_early(stage: u32) -> u32 {
    step(stage, PDK_ES, PDK_ES)
}

/// Stages 2 and 3.
pub fn pdk_handshake(stage: u32) -> u32 {
    step(stage, PDK_ES, PDK_HS)
}

/// MS, in either mode.
pub fn pdk_master(stage: u32) -> u32 {
    step(stage, PDK_HS, PDK_MS)
}

/// The server's Finished.
pub fn pdk_server_finished(stage: u32) -> u32 {
    step(stage, PDK_MS, PDK_SF)
}

/// Stage 4.
pub fn pdk_server_application(stage: u32) -> u32 {
    step(stage, PDK_SF, PDK_SATS)
}

/// The client's Finished.
pub fn pdk_client_finished(stage: u32) -> u32 {
    step(stage, PDK_SATS, PDK_CF)
}

/// Stage 5.
pub fn pdk_client_application(stage: u32) -> u32 {
    step(stage, PDK_CF, ENDED)
}

/// Starts OPTLS.
pub fn optls_start() -> u32 {
    OPTLS_STARTED
}

/// xSS. In 1-RTT it follows xES, since g^s travels under the handshake keys.
pub fn optls_static(stage: u32) -> u32 {
    if stage == OPTLS_XES {
        OPTLS_BOTH
    } else {
        step(stage, OPTLS_STARTED, OPTLS_XSS)
    }
}

/// The keys of early data.
pub fn optls_early(stage: u32) -> u32 {
    step(stage, OPTLS_XSS, OPTLS_XSS)
}

/// xES, and the handshake keys.
pub fn optls_handshake(stage: u32) -> u32 {
    if stage == OPTLS_XSS {
        OPTLS_BOTH
    } else {
        step(stage, OPTLS_STARTED, OPTLS_XES)
    }
}

/// master_secret and finished_secret.
pub fn optls_master(stage: u32) -> u32 {
    step(stage, OPTLS_BOTH, OPTLS_MASTER)
}

/// The server's Finished.
pub fn optls_server_finished(stage: u32) -> u32 {
    step(stage, OPTLS_MASTER, OPTLS_SF)
}

/// The client's Finished.
pub fn optls_client_finished(stage: u32) -> u32 {
    step(stage, OPTLS_SF, OPTLS_CF)
}

/// All that follows from master_secret.
pub fn optls_application(stage: u32) -> u32 {
    step(stage, OPTLS_CF, ENDED)
}
