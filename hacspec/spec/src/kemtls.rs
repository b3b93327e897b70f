//! The key schedule of KEMTLS (Schwabe, Stebila and Wiggers, "Post-quantum TLS without handshake
//! signatures"), with the paper's labels under TLS 1.3's prefix.
//!
//! A `transcript` is the hash of the messages that its function names: CH and SH are the hellos,
//! CKC is the client's KEM ciphertext, and CF and SF are the Finished messages. Record keys come
//! from each stage's secret as in TLS 1.3.

use crate::primitives::Primitives;
use crate::tls13::{derive_secret, early_secret_without_psk, next_secret};

/// HS, from the secret that was encapsulated to the client's ephemeral key.
pub fn handshake_secret<P: Primitives>(ss_e: &[P::Byte]) -> P::Value {
    next_secret::<P>(&early_secret_without_psk::<P>(), ss_e)
}

/// CHTS, stage 1, over CH..SH.
pub fn client_handshake_traffic_secret<P: Primitives>(
    hs: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(hs, b"c hs traffic", transcript)
}

/// SHTS, stage 2, over CH..SH.
pub fn server_handshake_traffic_secret<P: Primitives>(
    hs: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(hs, b"s hs traffic", transcript)
}

/// AHS, from the secret that was encapsulated to the server's certified key.
pub fn authenticated_secret<P: Primitives>(hs: &P::Value, ss_s: &[P::Byte]) -> P::Value {
    next_secret::<P>(hs, ss_s)
}

/// CAHTS, stage 3, over CH..CKC.
pub fn client_authenticated_traffic_secret<P: Primitives>(
    ahs: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(ahs, b"c ahs traffic", transcript)
}

/// SAHTS, stage 4, over CH..CKC.
pub fn server_authenticated_traffic_secret<P: Primitives>(
    ahs: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(ahs, b"s ahs traffic", transcript)
}

/// MS, when only the server authenticates.
pub fn master_secret<P: Primitives>(ahs: &P::Value) -> P::Value {
    next_secret::<P>(ahs, P::zero().as_ref())
}

/// MS, from the secret that was encapsulated to the client's certified key.
pub fn mutual_master_secret<P: Primitives>(ahs: &P::Value, ss_c: &[P::Byte]) -> P::Value {
    next_secret::<P>(ahs, ss_c)
}

/// CF, over all that precedes it.
pub fn client_finished<P: Primitives>(ms: &P::Value, transcript: &P::Value) -> P::Value {
    let fk_c = P::expand_label(ms, b"c finished", &[]);
    P::hmac(&fk_c, transcript)
}

/// CATS, stage 5, over CH..CF.
pub fn client_application_traffic_secret<P: Primitives>(
    ms: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(ms, b"c ap traffic", transcript)
}

/// SF, over CH..CF.
pub fn server_finished<P: Primitives>(ms: &P::Value, transcript: &P::Value) -> P::Value {
    let fk_s = P::expand_label(ms, b"s finished", &[]);
    P::hmac(&fk_s, transcript)
}

/// SATS, stage 6, over CH..SF.
pub fn server_application_traffic_secret<P: Primitives>(
    ms: &P::Value,
    transcript: &P::Value,
) -> P::Value {
    derive_secret::<P>(ms, b"s ap traffic", transcript)
}
