//! The crate's API, against aws-lc-rs.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rustls::NamedGroup::{self, *};
use rustls::client::{KeyShareSelection, KeyShareSelector, PostQuantumAndClassical};
use rustls::crypto::aws_lc_rs::{cipher_suite, default_provider, kx_group};
use rustls::crypto::tls13::{HkdfExpander, OkmBlock};
use rustls::crypto::{CryptoProvider, GetRandomFailed, SecureRandom};
use rustls::{Error, PeerMisbehaved, ProtocolVersion};
use tacit_rustls::{HKDF_SHA256, HKDF_SHA384, group, provider};

const GROUPS: [NamedGroup; 6] = [
    X25519MLKEM768,
    secp256r1MLKEM768,
    secp384r1MLKEM1024,
    MLKEM512,
    MLKEM768,
    MLKEM1024,
];

fn names(provider: &CryptoProvider) -> Vec<String> {
    provider
        .kx_groups
        .iter()
        .map(|group| format!("{group:?}"))
        .collect()
}

fn with_random(secure_random: &'static dyn SecureRandom) -> CryptoProvider {
    CryptoProvider {
        secure_random,
        ..default_provider()
    }
}

#[test]
fn hybrids_come_first_where_the_host_has_their_curves() {
    let host = CryptoProvider {
        kx_groups: vec![
            kx_group::SECP256R1,
            kx_group::MLKEM768,
            kx_group::X25519MLKEM768,
            kx_group::X25519,
        ],
        ..default_provider()
    };
    assert!(group(&host, secp384r1MLKEM1024).is_none() && group(&host, X25519).is_none());
    assert_eq!(
        names(&provider(host)),
        [
            "Tacit(X25519MLKEM768)",
            "Tacit(secp256r1MLKEM768)",
            "secp256r1",
            "Tacit(MLKEM768)",
            "X25519"
        ]
    );
}

#[test]
fn a_client_by_default_sends_a_hybrid_share_and_a_classical_one() {
    let kx_groups = vec![kx_group::X25519, kx_group::SECP384R1];
    let ours = provider(CryptoProvider {
        kx_groups,
        ..default_provider()
    });
    let index = |name| {
        ours.kx_groups
            .iter()
            .position(|group| group.name() == name)
            .unwrap()
    };
    let wanted = KeyShareSelection::new()
        .with(index(X25519MLKEM768))
        .with(index(X25519));
    assert_eq!(
        PostQuantumAndClassical.select_key_shares(None, &ours.kx_groups),
        wanted
    );
    assert_eq!(
        names(&ours)[index(secp384r1MLKEM1024)],
        "Tacit(secp384r1MLKEM1024)"
    );
}

#[test]
fn a_second_provider_takes_no_more_static_memory() {
    let (a, b) = (provider(default_provider()), provider(default_provider()));
    assert!(std::ptr::addr_eq(a.kx_groups[0], b.kx_groups[0]));
    assert!(std::ptr::eq(
        a.cipher_suites[0].tls13().unwrap(),
        b.cipher_suites[0].tls13().unwrap()
    ));
}

#[test]
fn groups_are_for_tls_13_and_refuse_shares_of_a_wrong_length() {
    let refused = Some(PeerMisbehaved::InvalidKeyShare.into());
    for name in GROUPS {
        let group = group(&default_provider(), name).unwrap();
        assert!(!group.usable_for_version(ProtocolVersion::TLSv1_2));
        let client = group.start().unwrap();
        let server = group.start_and_complete(client.pub_key()).unwrap();
        let wrong = |share: &[u8]| [vec![], share[1..].to_vec(), [share, &[0]].concat()];
        for share in wrong(client.pub_key()) {
            assert_eq!(group.start_and_complete(&share).err(), refused);
        }
        for share in wrong(&server.pub_key) {
            assert_eq!(group.start().unwrap().complete(&share).err(), refused);
        }
        let secret = client.complete(&server.pub_key).unwrap();
        assert_eq!(secret.secret_bytes(), server.secret.secret_bytes());
    }
}

#[test]
fn a_hybrid_share_serves_a_classical_server() {
    let client = group(&default_provider(), X25519MLKEM768)
        .unwrap()
        .start()
        .unwrap();
    let (name, point) = client.hybrid_component().unwrap();
    assert_eq!(name, X25519);
    let server = kx_group::X25519.start_and_complete(point).unwrap();
    let secret = client.complete_hybrid_component(&server.pub_key).unwrap();
    assert_eq!(secret.secret_bytes(), server.secret.secret_bytes());
}

/// Gives this byte over and over, or fails.
#[derive(Debug)]
struct Fixed(Option<u8>);

impl SecureRandom for Fixed {
    fn fill(&self, out: &mut [u8]) -> Result<(), GetRandomFailed> {
        out.fill(self.0.ok_or(GetRandomFailed)?);
        Ok(())
    }
}

#[test]
fn a_failing_random_source_is_an_error() {
    let share = kx_group::MLKEM768.start().unwrap();
    let group = group(&with_random(&Fixed(None)), MLKEM768).unwrap();
    assert_eq!(group.start().err(), Some(Error::FailedToGetRandomBytes));
    assert_eq!(
        group.start_and_complete(share.pub_key()).err(),
        Some(Error::FailedToGetRandomBytes)
    );
}

fn expanded(expander: &dyn HkdfExpander, info: &[&[u8]], len: usize) -> Option<Vec<u8>> {
    let mut output = vec![0; len];
    expander
        .expand_slice(info, &mut output)
        .ok()
        .map(|()| output)
}

#[test]
fn hkdf_agrees_with_aws_lc() {
    let bytes: Vec<u8> = (0..600u32).map(|i| (i * i + 7 * i) as u8).collect();
    for (ours, suite) in [
        (HKDF_SHA256, cipher_suite::TLS13_AES_128_GCM_SHA256),
        (HKDF_SHA384, cipher_suite::TLS13_AES_256_GCM_SHA384),
    ] {
        for n in [0, 1, 32, 48, 63, 64, 65, 127, 128, 129, 300] {
            let (salt, secret) = (Some(&bytes[..n]).filter(|_| n != 1), &bytes[n..2 * n]);
            let info = [&bytes[..n / 2], &[], &bytes[n / 2..n]];
            let [got, wanted] = [ours, suite.tls13().unwrap().hkdf_provider].map(|hkdf| {
                let prk = hkdf.extract_from_secret(salt, secret);
                let (block, most) = (prk.expand_block(&info), 255 * prk.hash_len());
                [
                    Some(hkdf.hmac_sign(&block, secret).as_ref().to_vec()),
                    expanded(&*hkdf.extract_from_zero_ikm(salt), &info, n),
                    expanded(&*hkdf.expander_for_okm(&block), &info, most),
                    expanded(&*prk, &info, most + 1),
                ]
            });
            assert!(got[2].is_some() && got[3].is_none());
            assert_eq!(got, wanted, "{n}");
        }
    }
}

const MARK: u8 = 0xa7;

thread_local! {
    /// How many blocks this thread has freed with a run of `MARK` in them.
    static UNWIPED: Cell<usize> = const { Cell::new(0) };
}

struct Watcher;

// SAFETY: it passes each call on to the system. Blocks are zeroed, so that all of one can be read.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let bytes = unsafe { std::slice::from_raw_parts(block, layout.size()) };
        if bytes.windows(32).any(|run| run == [MARK; 32]) {
            UNWIPED.set(UNWIPED.get() + 1);
        }
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static WATCHER: Watcher = Watcher;

/// An expanded key holds the seed's second half as it is.
#[test]
fn secrets_are_wiped_before_they_are_freed() {
    for name in GROUPS {
        let group = group(&with_random(&Fixed(Some(MARK))), name).unwrap();
        drop(group.start());
        assert!(group.start().unwrap().complete(&[]).is_err());
    }
    drop(HKDF_SHA256.expander_for_okm(&OkmBlock::new(&[MARK; 32])));
    assert_eq!(UNWIPED.get(), 0);
    drop(std::hint::black_box(vec![MARK; 32]));
    assert_eq!(UNWIPED.get(), 1);
}
