//! Tacit's ML-KEM groups and TLS 1.3 HKDF for rustls.
//!
//! They are added to a host [`CryptoProvider`], which keeps the curves, ciphers, signatures and
//! randomness:
//!
//! ```no_run
//! # let host: rustls::crypto::CryptoProvider = unimplemented!();
//! // For example, host = rustls::crypto::ring::default_provider()
//! tacit_rustls::provider(host).install_default().unwrap();
//! ```

mod groups;
mod hkdf;
mod library;

use std::ptr;
use std::sync::{Mutex, PoisonError};

use rustls::crypto::hash::HashAlgorithm;
use rustls::crypto::{CipherSuiteCommon, CryptoProvider, SupportedKxGroup};
use rustls::{NamedGroup, SupportedCipherSuite, Tls13CipherSuite};

use groups::{Group, HYBRIDS};
pub use hkdf::{HKDF_SHA256, HKDF_SHA384};

/// The host with Tacit's HKDF in its TLS 1.3 suites, and with Tacit's groups.
///
/// X25519MLKEM768 and SecP256r1MLKEM768 come first and SecP384r1MLKEM1024 last, as far as the host
/// lists their curves. Between them are the host's groups, where Tacit takes over pure ML-KEM.
pub fn provider(host: CryptoProvider) -> CryptoProvider {
    let hybrids = HYBRIDS.iter().filter_map(|(name, _)| group(&host, *name));
    let mut kx_groups: Vec<_> = hybrids.collect();
    for own in &host.kx_groups {
        if kx_groups.iter().all(|group| group.name() != own.name()) {
            kx_groups.push(group(&host, own.name()).unwrap_or(*own));
        }
    }
    // rustls takes this hybrid for a classical group. Were it the first of those, a client would
    // send its share in the place of a classical one, and cost classical servers a retry.
    kx_groups.sort_by_key(|group| group.name() == NamedGroup::secp384r1MLKEM1024);
    let cipher_suites = host.cipher_suites.iter().copied().map(with_hkdf).collect();
    CryptoProvider {
        kx_groups,
        cipher_suites,
        ..host
    }
}

/// One of the three hybrid groups, or MLKEM512, MLKEM768 or MLKEM1024, for a list of your own.
///
/// It is `None` for any other name, and for a hybrid whose curve is not in the host's `kx_groups`.
pub fn group(host: &CryptoProvider, name: NamedGroup) -> Option<&'static dyn SupportedKxGroup> {
    static GROUPS: Mutex<Vec<&Group>> = Mutex::new(Vec::new());
    Some(intern::<Group>(&GROUPS, Group::new(host, name)?, Group::eq))
}

/// The suite with Tacit's HKDF, if it is one of TLS 1.3 with SHA-256 or SHA-384.
pub fn with_hkdf(suite: SupportedCipherSuite) -> SupportedCipherSuite {
    static SUITES: Mutex<Vec<&Tls13CipherSuite>> = Mutex::new(Vec::new());
    let Some(host) = suite.tls13() else {
        return suite;
    };
    let hkdf_provider = match host.common.hash_provider.algorithm() {
        HashAlgorithm::SHA256 => HKDF_SHA256,
        HashAlgorithm::SHA384 => HKDF_SHA384,
        _ => return suite,
    };
    let ours = Tls13CipherSuite {
        common: CipherSuiteCommon { ..host.common },
        hkdf_provider,
        ..*host
    };
    SupportedCipherSuite::Tls13(intern(&SUITES, ours, same_suite))
}

fn same_suite(a: &Tls13CipherSuite, b: &Tls13CipherSuite) -> bool {
    a.common.suite == b.common.suite
        && a.common.confidentiality_limit == b.common.confidentiality_limit
        && ptr::eq(a.common.hash_provider, b.common.hash_provider)
        && ptr::eq(a.aead_alg, b.aead_alg)
        && a.quic.map(ptr::from_ref) == b.quic.map(ptr::from_ref)
}

/// rustls wants static groups and suites. Each distinct one is made only once.
fn intern<T>(made: &Mutex<Vec<&'static T>>, value: T, same: fn(&T, &T) -> bool) -> &'static T {
    let mut made = made.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(found) = made.iter().find(|old| same(old, &value)) {
        return found;
    }
    let new = Box::leak(Box::new(value));
    made.push(new);
    new
}
