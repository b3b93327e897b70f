//! The key schedule of KEMTLS-PDK (Schwabe, Stebila and Wiggers, "More efficient post-quantum
//! KEMTLS with pre-distributed public keys"), under TLS 1.3's prefix.
//!
//! The server's long-term KEM comes first, in the place of a pre-shared key. From HS on the
//! labels are those of KEMTLS, but the server sends its Finished message first:
//!
//! | Function | Gives | Over |
//! |---|---|---|
//! | [`client_handshake_traffic_secret`] | CHTS, stage 2 | CH..SH |
//! | [`server_handshake_traffic_secret`] | SHTS, stage 3 | CH..SH |
//! | [`server_finished`] | SF | all that precedes it |
//! | [`server_application_traffic_secret`] | SATS, stage 4 | CH..SF |
//! | [`client_finished`] | CF | CH..SF |
//! | [`client_application_traffic_secret`] | CATS, stage 5 | CH..CF |

pub use crate::kemtls::{
    client_application_traffic_secret, client_finished, client_handshake_traffic_secret,
    server_application_traffic_secret, server_finished, server_handshake_traffic_secret,
};
use crate::primitives::Primitives;
use crate::tls13::{self, derive_secret, next_secret};

/// ES, from the secret that was encapsulated to the server's pre-distributed key.
pub fn early_secret<P: Primitives>(ss_s: &[P::Byte]) -> P::Value {
    tls13::early_secret::<P>(ss_s)
}

/// ETS, stage 1, over CH.
pub fn early_traffic_secret<P: Primitives>(es: &P::Value, transcript: &P::Value) -> P::Value {
    derive_secret::<P>(es, b"early data", transcript)
}

/// HS, from the secret that was encapsulated to the client's ephemeral key.
pub fn handshake_secret<P: Primitives>(es: &P::Value, ss_e: &[P::Byte]) -> P::Value {
    next_secret::<P>(es, ss_e)
}

/// MS, when only the server authenticates.
pub fn master_secret<P: Primitives>(hs: &P::Value) -> P::Value {
    next_secret::<P>(hs, P::zero().as_ref())
}

/// MS, from the secret that was encapsulated to the client's certified key.
pub fn mutual_master_secret<P: Primitives>(hs: &P::Value, ss_c: &[P::Byte]) -> P::Value {
    next_secret::<P>(hs, ss_c)
}
