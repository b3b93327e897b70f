//! The primitives of the key schedules, on terms in Tamarin's syntax.

use tacit_spec::draft09::Draft09;
use tacit_spec::primitives::Primitives;

/// A value is a string of one term.
pub type Term = [String; 1];

pub struct Symbolic;

impl Primitives for Symbolic {
    type Byte = String;
    type Value = Term;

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

    fn expand_label_into(out: &mut [String], secret: &Term, label: &[u8], context: &[String]) {
        out.clone_from_slice(&Self::expand_label(secret, label, context));
    }
}

impl Draft09 for Symbolic {
    fn hash_both([first]: &Term, [second]: &Term) -> Term {
        Self::hash(&[first.clone(), second.clone()])
    }

    fn labelled_hmac(key: &Term, label: &[u8], [hash]: &Term) -> Term {
        Self::hmac(key, &[format!("<'{}', {hash}>", label.escape_ascii())])
    }

    fn expand_secret(secret: &Term, label: &[u8], hash: &Term) -> Term {
        Self::expand_label(secret, label, hash)
    }

    fn expand_block(out: &mut [String], secret: &Term, label: &[u8], hash: &Term) {
        Self::expand_label_into(out, secret, label, hash);
    }
}

pub fn name(text: &str) -> Term {
    [text.into()]
}

fn joined(parts: &[String]) -> String {
    match parts {
        [] => "'empty'".into(),
        _ => format!("<{}>", parts.join(", ")),
    }
}
