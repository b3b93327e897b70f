//! The key schedules and the running hash on ring and aws-lc-rs, which have the same interface.
//!
//! They get the savings that Tacit has: each secret's HMAC key is made once, and the salt of the
//! Handshake Secret and the hash of nothing are made beforehand. Nothing is allocated here.

use std::rc::Rc;

use crate::contest::{Entry, Sink};
use crate::schedules::{Hash, IV_SIZE, Inputs, Protocol, Schedules};

/// A secret, ready as a key of HMAC.
trait Secret: Sized + 'static {
    fn new(hash: Hash, bytes: &[u8]) -> Self;
    /// The first block of HKDF-Expand. `text` is the info and then the counter.
    fn expand(&self, text: &[u8], out: &mut [u8]);
    /// HKDF-Extract.
    fn extract(salt: &Self::Salt, hash: Hash, ikm: &[u8]) -> Self;
    type Salt;
    fn salt(hash: Hash, bytes: &[u8]) -> Self::Salt;
    fn hmac(hash: Hash, key: &[u8], text: &[u8], sink: Sink);
}

macro_rules! peer {
    ($module:ident, $peer:ident) => {
        mod $module {
            use ::$peer::{digest, hkdf, hmac};

            use super::{Hash, Secret, Sink};

            pub fn digest(hash: Hash, message: &[u8], sink: Sink) {
                let mut running = digest::Context::new(algorithm(hash).digest_algorithm());
                running.update(message);
                sink(&[running.finish().as_ref()]);
            }

            fn algorithm(hash: Hash) -> hmac::Algorithm {
                match hash {
                    Hash::Sha256 => hmac::HMAC_SHA256,
                    Hash::Sha384 => hmac::HMAC_SHA384,
                }
            }

            fn hkdf_algorithm(hash: Hash) -> hkdf::Algorithm {
                match hash {
                    Hash::Sha256 => hkdf::HKDF_SHA256,
                    Hash::Sha384 => hkdf::HKDF_SHA384,
                }
            }

            pub type ByHand = hmac::Key;
            pub type Hkdf = hkdf::Prk;

            impl Secret for ByHand {
                type Salt = Self;

                fn new(hash: Hash, bytes: &[u8]) -> Self {
                    hmac::Key::new(algorithm(hash), bytes)
                }
                fn expand(&self, text: &[u8], out: &mut [u8]) {
                    out.copy_from_slice(&hmac::sign(self, text).as_ref()[..out.len()]);
                }
                fn extract(salt: &Self, hash: Hash, ikm: &[u8]) -> Self {
                    Self::salt(hash, hmac::sign(salt, ikm).as_ref())
                }
                fn salt(hash: Hash, bytes: &[u8]) -> Self {
                    Secret::new(hash, bytes)
                }
                fn hmac(hash: Hash, key: &[u8], text: &[u8], sink: Sink) {
                    sink(&[hmac::sign(&Self::salt(hash, key), text).as_ref()]);
                }
            }

            struct Length(usize);

            impl hkdf::KeyType for Length {
                fn len(&self) -> usize {
                    self.0
                }
            }

            impl Secret for Hkdf {
                type Salt = hkdf::Salt;

                fn new(hash: Hash, bytes: &[u8]) -> Self {
                    Self::new_less_safe(hkdf_algorithm(hash), bytes)
                }
                fn expand(&self, text: &[u8], out: &mut [u8]) {
                    let info = [&text[..text.len() - 1]];
                    let okm = hkdf::Prk::expand(self, &info, Length(out.len()));
                    okm.and_then(|okm| okm.fill(out)).expect("a short output");
                }
                fn extract(salt: &Self::Salt, _: Hash, ikm: &[u8]) -> Self {
                    salt.extract(ikm)
                }
                fn salt(hash: Hash, bytes: &[u8]) -> Self::Salt {
                    hkdf::Salt::new(hkdf_algorithm(hash), bytes)
                }
                fn hmac(hash: Hash, key: &[u8], text: &[u8], sink: Sink) {
                    ByHand::hmac(hash, key, text, sink);
                }
            }
        }
    };
}

peer!(on_ring, ring);
peer!(on_aws_lc, aws_lc_rs);

struct Steps {
    hash: Hash,
    empty_hash: Vec<u8>,
}

impl Steps {
    /// RFC 8446, 7.1. The first `size` bytes of the result count.
    #[inline(always)]
    fn expand_label(secret: &impl Secret, label: &[u8], context: &[u8], size: usize) -> [u8; 48] {
        let (mut text, mut end, mut out) = ([0; 80], 0, [0; 48]);
        let lengths = [0, size as u8, 6 + label.len() as u8];
        for part in [&lengths, &b"tls13 "[..], label] {
            text[end..end + part.len()].copy_from_slice(part);
            end += part.len();
        }
        text[end] = context.len() as u8;
        text[end + 1..][..context.len()].copy_from_slice(context);
        end += context.len() + 1;
        text[end] = 1;
        secret.expand(&text[..=end], &mut out[..size]);
        out
    }

    fn derive(&self, secret: &impl Secret, label: &[u8], transcript: &[u8]) -> [u8; 48] {
        let size = self.hash.size();
        Self::expand_label(secret, label, &transcript[..size], size)
    }

    fn next_salt<S: Secret>(&self, secret: &S) -> S::Salt {
        let salt = self.derive(secret, b"derived", &self.empty_hash);
        S::salt(self.hash, &salt[..self.hash.size()])
    }

    /// Yields a traffic secret with its key and IV.
    fn traffic<S: Secret>(&self, secret: &S, label: &[u8], transcript: &[u8], sink: Sink) -> S {
        let bytes = &self.derive(secret, label, transcript)[..self.hash.size()];
        let (traffic, key_size) = (S::new(self.hash, bytes), self.hash.key_size());
        let key = Self::expand_label(&traffic, b"key", &[], key_size);
        let iv = Self::expand_label(&traffic, b"iv", &[], IV_SIZE);
        sink(&[bytes, &key[..key_size], &iv[..IV_SIZE]]);
        traffic
    }

    fn finished<S: Secret>(&self, secret: &S, label: &[u8], transcript: &[u8], sink: Sink) {
        let size = self.hash.size();
        let key = Self::expand_label(secret, label, &[], size);
        S::hmac(self.hash, &key[..size], &transcript[..size], sink);
    }

    fn run<S: Secret>(&self, salt: &S::Salt, protocol: Protocol, inputs: &Inputs, sink: Sink) {
        let (size, t) = (self.hash.size(), &inputs.transcripts);
        let next = |secret: &S, ikm: &[u8]| S::extract(&self.next_salt(secret), self.hash, ikm);
        let handshake = S::extract(salt, self.hash, &inputs.shared[0]);
        let client = self.traffic(&handshake, b"c hs traffic", &t[0], sink);
        let server = self.traffic(&handshake, b"s hs traffic", &t[0], sink);
        if protocol == Protocol::Tls13 {
            self.finished(&server, b"finished", &t[1], sink);
            let master = next(&handshake, &[0; 48][..size]);
            self.traffic(&master, b"c ap traffic", &t[2], sink);
            self.traffic(&master, b"s ap traffic", &t[2], sink);
            sink(&[&self.derive(&master, b"exp master", &t[2])[..size]]);
            self.finished(&client, b"finished", &t[2], sink);
            sink(&[&self.derive(&master, b"res master", &t[3])[..size]]);
        } else {
            let authenticated = next(&handshake, &inputs.shared[1]);
            self.traffic(&authenticated, b"c ahs traffic", &t[1], sink);
            self.traffic(&authenticated, b"s ahs traffic", &t[1], sink);
            let master = next(&authenticated, &[0; 48][..size]);
            self.finished(&master, b"c finished", &t[2], sink);
            self.traffic(&master, b"c ap traffic", &t[3], sink);
            self.finished(&master, b"s finished", &t[3], sink);
            self.traffic(&master, b"s ap traffic", &t[4], sink);
        }
    }
}

fn schedules_on<S: Secret>(name: &str, hash: Hash) -> Schedules {
    let mut empty_hash = Vec::new();
    on_ring::digest(hash, &[], &mut |digest| empty_hash = digest.concat());
    let (steps, zeros) = (Steps { hash, empty_hash }, &[0; 48][..hash.size()]);
    let salt = steps.next_salt(&S::extract(&S::salt(hash, zeros), hash, zeros));
    Schedules {
        name: name.into(),
        run: Rc::new(move |protocol, inputs, sink| steps.run::<S>(&salt, protocol, inputs, sink)),
    }
}

pub fn schedules(hash: Hash) -> [Schedules; 4] {
    [
        schedules_on::<on_ring::ByHand>("ring, HMAC", hash),
        schedules_on::<on_ring::Hkdf>("ring, HKDF", hash),
        schedules_on::<on_aws_lc::ByHand>("aws-lc, HMAC", hash),
        schedules_on::<on_aws_lc::Hkdf>("aws-lc, HKDF", hash),
    ]
}

/// Gives the message of a case.
pub trait Messages: Fn(usize) -> &'static [u8] + Copy + 'static {}
impl<F: Fn(usize) -> &'static [u8] + Copy + 'static> Messages for F {}

pub fn transcripts(hash: Hash, message: impl Messages) -> [Entry; 2] {
    [
        Entry::new("ring", move |case, sink| {
            on_ring::digest(hash, message(case), sink)
        }),
        Entry::new("aws-lc", move |case, sink| {
            on_aws_lc::digest(hash, message(case), sink)
        }),
    ]
}
