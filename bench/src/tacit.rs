//! A build of `tacit.c`, loaded as a shared library.
//!
//! SAFETY, for each `unsafe` here: the library is never unloaded, the types are those of tacit.h,
//! and the buffers are distinct and large enough.

use std::ffi::c_int;
use std::rc::Rc;

use libloading::Library;

use crate::contest::{Entry, Sink};
use crate::hkdf::Messages;
use crate::hybrid::{ecdh, point};
use crate::kem::Operation::{self, *};
use crate::kem::{ALL, Case, ENCODED, KEPT_KEYS, Kem, Scheme, message, seed};
use crate::schedules::{Hash, IV_SIZE, Inputs, Protocol, Schedules};

type Out = *mut u8;
type In = *const u8;
type Len = usize;
type Random = unsafe extern "C" fn(In, Out, Len) -> c_int;

const X25519MLKEM768: u16 = 0x11ec;

/// Binds the function `tacit_NAME` as a closure that insists on success.
macro_rules! bind {
    ($build:expr, $name:expr, $($parameter:ident: $type:ty),*) => {{
        let symbol = format!("tacit_{}", $name);
        let function: unsafe extern "C" fn($($type),*) -> c_int =
            *unsafe { $build.library.get(symbol.as_bytes()) }.expect(&symbol);
        move |$($parameter: $type),*| assert_eq!(unsafe { function($($parameter),*) }, 0)
    }};
}

/// Room for any buffer or struct of tacit.h.
#[repr(align(64))]
struct Room([u8; 32_768]);

impl Room {
    fn new() -> Box<Self> {
        Box::new(Self([0; _]))
    }

    fn filled(fill: impl FnOnce(Out)) -> Box<Self> {
        let mut room = Self::new();
        fill(room.0.as_mut_ptr());
        room
    }
}

/// A random source that gives the bytes at `source`.
unsafe extern "C" fn replay(source: In, out: Out, len: Len) -> c_int {
    unsafe { out.copy_from_nonoverlapping(source, len) };
    0
}

pub struct Build {
    name: String,
    library: &'static Library,
}

impl Build {
    pub fn load(name: &str, file: &str) -> Result<Self, libloading::Error> {
        Ok(Self {
            name: name.into(),
            library: Box::leak(Box::new(unsafe { Library::new(file) }?)),
        })
    }

    pub fn kem(&self, scheme: Scheme, set: usize, cases: &[Case]) -> Kem {
        let (prefix, operations) = match scheme {
            Scheme::MlKem => ("mlkem", ALL),
            Scheme::Kyber => ("kyber", ENCODED),
        };
        let (own, ml) = (
            |name| format!("{prefix}{set}_{name}"),
            |name| format!("mlkem{set}_{name}"),
        );
        let keypair = bind!(self, own("keypair_derand"), pk: Out, sk: Out, seed: In);
        let enc = bind!(self, own("enc_derand"), ct: Out, ss: Out, pk: In, m: In);
        let dec = bind!(self, own("dec"), ss: Out, ct: In, sk: In);
        let expand_public = bind!(self, ml("expand_public"), key: Out, pk: In, n: Len);
        let expand_seed = bind!(self, ml("expand_seed"), pk: Out, key: Out, seed: In, n: Len);
        let enc_kept = bind!(self, ml("enc_expanded_derand"), ct: Out, ss: Out, key: In, m: In);
        let dec_kept = bind!(self, ml("dec_expanded"), ss: Out, ct: In, n: Len, key: In);

        let (mut first, mut second) = (Room::new(), Room::new());
        let expand = |case: &Case| {
            let (pk, seed) = (&case.public_key, case.seed.as_ptr());
            let public = Room::filled(|key| expand_public(key, pk.as_ptr(), pk.len()));
            let secret = Room::filled(|key| expand_seed(first.0.as_mut_ptr(), key, seed, 64));
            (public, secret)
        };
        let kept: Vec<_> = cases[..KEPT_KEYS].iter().map(expand).collect();
        let cases = cases.to_vec();
        Kem::new(&self.name, operations, move |operation, case, sink| {
            let ((public, secret), case) = (&kept[case % KEPT_KEYS], &cases[case]);
            let (pk, sk, ct) = (&case.public_key, &case.secret_key, &case.ciphertext);
            let (seed, m) = (case.seed.as_ptr(), case.message.as_ptr());
            let (a, b) = (first.0.as_mut_ptr(), second.0.as_mut_ptr());
            match operation {
                Keygen => keypair(a, b, seed),
                Encaps => enc(a, b, pk.as_ptr(), m),
                Decaps => dec(a, ct.as_ptr(), sk.as_ptr()),
                KeygenExpanded => expand_seed(a, b, seed, 64),
                EncapsExpanded => enc_kept(a, b, public.0.as_ptr(), m),
                DecapsExpanded => {
                    let ct = &case.kept_ciphertext;
                    dec_kept(a, ct.as_ptr(), ct.len(), secret.0.as_ptr());
                }
            }
            let (a_len, b_len) = match operation {
                Keygen => (pk.len(), sk.len()),
                KeygenExpanded => (pk.len(), 0),
                Encaps | EncapsExpanded => (ct.len(), 32),
                Decaps | DecapsExpanded => (32, 0),
            };
            sink(&[&first.0[..a_len], &second.0[..b_len]]);
        })
    }

    pub fn hybrid(&self, operation: Operation, cases: &[Case]) -> Entry {
        let client_share = bind!(self, "group_client_share", group: u16, share: Out, a: Len,
            key: Out, point: In, b: Len, rng: Random, source: In);
        let server_share = bind!(self, "group_server_share", group: u16, share: Out, a: Len,
            secret: Out, b: Len, peer: In, c: Len, point: In, d: Len, ecdh: In, e: Len,
            rng: Random, source: In);
        let client_secret = bind!(self, "group_client_secret", group: u16, secret: Out, a: Len,
            key: In, peer: In, b: Len, ecdh: In, c: Len);

        let start = move |case, share, key| {
            let (point, seed) = (point(case), seed(case));
            let (point, seed) = (point.as_ptr(), seed.as_ptr());
            client_share(X25519MLKEM768, share, 1216, key, point, 32, replay, seed);
        };
        let (mut first, mut second) = (Room::new(), Room::new());
        let kept: Vec<_> = (0..KEPT_KEYS)
            .map(|case| Room::filled(|key| start(case, first.0.as_mut_ptr(), key)))
            .collect();
        let peer_share = |case: &Case| match operation {
            Encaps => [&case.public_key[..], &point(0)].concat(),
            _ => [&case.kept_ciphertext[..], &point(0)].concat(),
        };
        let shares: Vec<_> = cases.iter().map(peer_share).collect();
        Entry::new(&self.name, move |case, sink| {
            let (a, b) = (first.0.as_mut_ptr(), second.0.as_mut_ptr());
            let own = [point(case), ecdh(case), message(case)];
            let [point, ecdh, m] = own.each_ref().map(|bytes| bytes.as_ptr());
            let (group, peer) = (X25519MLKEM768, shares[case].as_ptr());
            match operation {
                KeygenExpanded => {
                    start(case, a, b);
                    sink(&[&first.0[..1216]]);
                }
                Encaps => {
                    server_share(
                        group, a, 1120, b, 64, peer, 1216, point, 32, ecdh, 32, replay, m,
                    );
                    sink(&[&first.0[..1120], &second.0[..64]]);
                }
                _ => {
                    let key = kept[case % KEPT_KEYS].0.as_ptr();
                    client_secret(group, a, 64, key, peer, 1120, ecdh, 32);
                    sink(&[&first.0[..64]]);
                }
            }
        })
    }

    pub fn schedules(&self, hash: Hash) -> Schedules {
        let (id, n, key_size) = (hash as c_int, hash.size(), hash.key_size());
        let start = |name| bind!(self, name, schedule: Out, hash: c_int);
        let master = |name| bind!(self, name, schedule: Out);
        let exchange = |name| {
            let step = bind!(self, name, schedule: Out, client: Out, a: Len, server: Out, b: Len,
                shared: In, c: Len, transcript: In, d: Len);
            move |schedule, shared: &[u8], transcript| {
                let mut secrets = [[0; 48]; 2];
                let [c, s] = secrets.each_mut().map(|secret| secret.as_mut_ptr());
                step(schedule, c, n, s, n, shared.as_ptr(), 32, transcript, n);
                secrets
            }
        };
        let derive = |name| {
            let step = bind!(self, name, schedule: Out, out: Out, a: Len, transcript: In, b: Len);
            move |schedule, transcript| {
                let mut value = [0; 48];
                step(schedule, value.as_mut_ptr(), n, transcript, n);
                value
            }
        };
        let keys = bind!(self, "tls13_traffic_keys", hash: c_int, key: Out, a: Len, iv: Out, b: Len,
            secret: In, c: Len);
        let traffic = move |secrets: &[[u8; 48]], sink: Sink| {
            for secret in secrets {
                let (mut key, mut iv) = ([0; 32], [0; IV_SIZE]);
                let (k, i) = (key.as_mut_ptr(), iv.as_mut_ptr());
                keys(id, k, key_size, i, IV_SIZE, secret.as_ptr(), n);
                sink(&[&secret[..n], &key[..key_size], &iv]);
            }
        };
        let mac = bind!(self, "tls13_finished", hash: c_int, out: Out, a: Len, secret: In, b: Len,
            transcript: In, c: Len);
        let finished = move |secret: &[u8], transcript, sink: Sink| {
            let mut value = [0; 48];
            mac(id, value.as_mut_ptr(), n, secret.as_ptr(), n, transcript, n);
            sink(&[&value[..n]]);
        };
        let application = bind!(self, "tls13_application", schedule: Out, client: Out, a: Len,
            server: Out, b: Len, exporter: Out, c: Len, transcript: In, d: Len);

        let (begin, handshake) = (start("tls13_start"), exchange("tls13_handshake"));
        let (advance, resumption) = (master("tls13_master"), derive("tls13_resumption"));
        let tls13 = move |schedule, shared: &[[u8; 32]; 2], t: [In; 5], sink: Sink| {
            begin(schedule, id);
            let secrets = handshake(schedule, &shared[0], t[0]);
            traffic(&secrets, sink);
            finished(&secrets[1], t[1], sink);
            advance(schedule);
            let mut later = [[0; 48]; 3];
            let [c, s, e] = later.each_mut().map(|secret| secret.as_mut_ptr());
            application(schedule, c, n, s, n, e, n, t[2], n);
            traffic(&later[..2], sink);
            sink(&[&later[2][..n]]);
            finished(&secrets[0], t[2], sink);
            sink(&[&resumption(schedule, t[3])[..n]]);
        };

        let (begin, handshake) = (start("kemtls_start"), exchange("kemtls_handshake"));
        let (authenticate, advance) = (exchange("kemtls_authenticate"), master("kemtls_master"));
        let flights = [
            ["kemtls_client_finished", "kemtls_client_application"].map(derive),
            ["kemtls_server_finished", "kemtls_server_application"].map(derive),
        ];
        let kemtls = move |schedule, shared: &[[u8; 32]; 2], t: [In; 5], sink: Sink| {
            begin(schedule, id);
            traffic(&handshake(schedule, &shared[0], t[0]), sink);
            traffic(&authenticate(schedule, &shared[1], t[1]), sink);
            advance(schedule);
            for (i, [finished, application]) in flights.iter().enumerate() {
                sink(&[&finished(schedule, t[2 + i])[..n]]);
                traffic(&[application(schedule, t[3 + i])], sink);
            }
        };

        let run = move |protocol, inputs: &Inputs, sink: Sink| {
            let mut schedule = [0u64; 64];
            let transcripts = inputs.transcripts.each_ref().map(|bytes| bytes.as_ptr());
            let schedule = schedule.as_mut_ptr().cast();
            match protocol {
                Protocol::Tls13 => tls13(schedule, &inputs.shared, transcripts, sink),
                Protocol::Kemtls => kemtls(schedule, &inputs.shared, transcripts, sink),
            }
        };
        Schedules {
            name: self.name.clone(),
            run: Rc::new(run),
        }
    }

    pub fn transcript(&self, hash: Hash, message: impl Messages) -> Entry {
        let start = bind!(self, "transcript_start", running: Out, hash: c_int);
        let update = bind!(self, "transcript_update", running: Out, message: In, n: Len);
        let finish = bind!(self, "transcript_digest", running: In, digest: Out, n: Len);
        let mut room = Room::new();
        Entry::new(&self.name, move |case, sink| {
            let (running, message, mut digest) = (room.0.as_mut_ptr(), message(case), [0; 48]);
            start(running, hash as c_int);
            update(running, message.as_ptr(), message.len());
            finish(running, digest.as_mut_ptr(), hash.size());
            sink(&[&digest[..hash.size()]]);
        })
    }
}
