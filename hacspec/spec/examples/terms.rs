//! Prints the KEMTLS key schedule with terms in place of bytes, in Tamarin's syntax and the
//! models' names. A test compares the models with it.

use tacit_spec::kemtls::*;
use tacit_spec::primitives::Primitives;

/// A value is a string of one term.
type Term = [String; 1];

struct Symbolic;

impl Primitives for Symbolic {
    type Byte = String;
    type Value = Term;
    const LENGTH: usize = 1;

    fn zero() -> Term {
        name("'0'")
    }

    fn hash(message: &[String]) -> Term {
        [format!("h({})", joined(message))]
    }

    fn hmac([key]: &Term, [text]: &Term) -> Term {
        [format!("hmac({key}, {text})")]
    }

    fn extract([salt]: &Term, ikm: &[String]) -> Term {
        [format!("extract({salt}, {})", joined(ikm))]
    }

    fn expand_label([secret]: &Term, label: &[u8], context: &[String]) -> Term {
        let (label, context) = (label.escape_ascii(), joined(context));
        [format!("expand({secret}, '{label}', {context})")]
    }

    fn try_expand_label(
        out: &mut [String],
        secret: &Term,
        label: &[u8],
        context: &[String],
    ) -> bool {
        out.clone_from_slice(&Self::expand_label(secret, label, context));
        true
    }
}

fn name(text: &str) -> Term {
    [text.into()]
}

fn joined(parts: &[String]) -> String {
    match parts {
        [] => "'empty'".into(),
        _ => format!("<{}>", parts.join(", ")),
    }
}

fn main() {
    type S = Symbolic;
    let [hs, ahs, ms] = ["HS", "AHS", "MS"].map(name);
    let [sh, ckc, cf, sf] = ["CH_SH", "CH_CKC", "CH_CF", "CH_SF"].map(|m| S::hash(&name(m)));
    for (name, [term]) in [
        ("HS", handshake_secret::<S>(&name("ss_e"))),
        ("CHTS", client_handshake_traffic_secret::<S>(&hs, &sh)),
        ("SHTS", server_handshake_traffic_secret::<S>(&hs, &sh)),
        ("AHS", authenticated_secret::<S>(&hs, &name("ss_S"))),
        (
            "CAHTS",
            client_authenticated_traffic_secret::<S>(&ahs, &ckc),
        ),
        (
            "SAHTS",
            server_authenticated_traffic_secret::<S>(&ahs, &ckc),
        ),
        ("MS", master_secret::<S>(&ahs)),
        ("CF", client_finished::<S>(&ms, &ckc)),
        ("CATS", client_application_traffic_secret::<S>(&ms, &cf)),
        ("SF", server_finished::<S>(&ms, &cf)),
        ("SATS", server_application_traffic_secret::<S>(&ms, &sf)),
    ] {
        println!("{name} = {term}");
    }
}
