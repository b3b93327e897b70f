//! The key schedules, instantiated with terms in place of bytes.

use tacit_spec::primitives::Primitives;
use tacit_spec::{kemtls, tls13};

/// A value is a string of one term.
type Term = [String; 1];

struct Symbolic;

impl Primitives for Symbolic {
    type Byte = String;
    type Value = Term;
    const LENGTH: usize = 1;

    fn zero() -> Term {
        name("0")
    }

    fn hash(message: &[String]) -> Term {
        [format!("Hash({})", message.join(" || "))]
    }

    fn hmac([key]: &Term, [text]: &Term) -> Term {
        [format!("HMAC({key}, {text})")]
    }

    fn extract([salt]: &Term, ikm: &[String]) -> Term {
        [format!("Extract({salt}, {})", ikm.join(" || "))]
    }

    fn expand_label([secret]: &Term, label: &[u8], context: &[String]) -> Term {
        let (label, context) = (label.escape_ascii(), context.join(" || "));
        [format!("Expand({secret}, '{label}', <{context}>)")]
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

#[test]
fn kemtls_chains_its_three_secrets() {
    assert_eq!(
        kemtls::handshake_secret::<Symbolic>(&name("ss_e")),
        name("Extract(Expand(Extract(0, 0), 'derived', <Hash()>), ss_e)")
    );
    assert_eq!(
        kemtls::authenticated_secret::<Symbolic>(&name("HS"), &name("ss_S")),
        name("Extract(Expand(HS, 'derived', <Hash()>), ss_S)")
    );
    assert_eq!(
        kemtls::master_secret::<Symbolic>(&name("AHS")),
        name("Extract(Expand(AHS, 'derived', <Hash()>), 0)")
    );
}

#[test]
fn a_finished_key_has_an_empty_context() {
    assert_eq!(
        kemtls::client_finished::<Symbolic>(&name("MS"), &name("th")),
        name("HMAC(Expand(MS, 'c finished', <>), th)")
    );
}

#[test]
fn a_hybrid_secret_is_a_string_of_two_terms() {
    assert_eq!(
        tls13::handshake_secret::<Symbolic>(&name("ES"), &["ss".into(), "g^xy".into()]),
        name("Extract(Expand(ES, 'derived', <Hash()>), ss || g^xy)")
    );
}
