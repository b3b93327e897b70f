//! Whole key schedules, a KEMTLS server, and the transcript hash.
//!
//! A schedule has no pre-shared key, and is given its transcript hashes. It yields every traffic
//! secret with its key and IV, both Finished values, and in TLS 1.3 the exporter and resumption
//! secrets.

use std::rc::Rc;

use crate::contest::{Contest, Entry, Sink, input};
use crate::kem::Operation::{DecapsExpanded, Encaps};
use crate::kem::{Kem, Scheme, those_with};
use crate::tacit::Build;
use crate::{hkdf, peers};

#[derive(Clone, Copy, PartialEq)]
pub enum Hash {
    Sha256 = 256,
    Sha384 = 384,
}

impl Hash {
    pub fn size(self) -> usize {
        self as usize / 8
    }

    /// That of AES-128 or AES-256, as in the cipher suites.
    pub fn key_size(self) -> usize {
        if self == Self::Sha256 { 16 } else { 32 }
    }
}

pub const IV_SIZE: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Tls13,
    Kemtls,
}

pub struct Inputs {
    /// The ephemeral secret, and in KEMTLS then the static one.
    pub shared: [[u8; 32]; 2],
    /// In the order of their use. The first `Hash::size` bytes of each count.
    pub transcripts: [[u8; 48]; 5],
}

impl Inputs {
    fn new(case: usize) -> Self {
        Self {
            shared: [5, 6].map(|purpose| input(case, purpose)),
            transcripts: [7, 8, 9, 10, 11].map(|purpose| input(case, purpose)),
        }
    }
}

type Run = dyn Fn(Protocol, &Inputs, Sink);

/// An implementation of both schedules with one hash.
#[derive(Clone)]
pub struct Schedules {
    pub name: String,
    pub run: Rc<Run>,
}

pub fn contests(builds: &[Build]) -> Vec<Contest> {
    let mut contests = Vec::new();
    for hash in [Hash::Sha256, Hash::Sha384] {
        for (name, protocol) in [("TLS 1.3", Protocol::Tls13), ("KEMTLS", Protocol::Kemtls)] {
            let ours = builds.iter().map(|build| build.schedules(hash));
            let entry = |Schedules { name, run }| {
                Entry::new(name, move |case, sink| {
                    run(protocol, &Inputs::new(case), sink)
                })
            };
            let entries = hkdf::schedules(hash).into_iter().chain(ours).map(entry);
            let work = format!("{name} schedule, SHA-{}", hash as usize);
            contests.push(Contest::new(work, entries));
        }
    }
    contests
}

/// Encapsulates to the client's key, decapsulates with its own, and runs the schedule on both.
fn server(name: String, ephemeral: Kem, certified: Kem, schedules: Schedules) -> Entry {
    Entry::new(name, move |case, sink| {
        let mut inputs = Inputs::new(case);
        ephemeral.run(Encaps, case, &mut |outputs| {
            sink(&outputs[..1]);
            inputs.shared[0].copy_from_slice(outputs[1]);
        });
        certified.run(DecapsExpanded, case, &mut |outputs| {
            inputs.shared[1].copy_from_slice(outputs[0]);
        });
        (schedules.run)(Protocol::Kemtls, &inputs, sink);
    })
}

/// With ML-KEM-768 and SHA-256, against every mix of the peers' vector code.
pub fn server_contest(builds: &[Build]) -> Contest {
    let (cases, mut kems) = peers::cases_and_kems(Scheme::MlKem, 768);
    if kems.iter().any(|kem| kem.name == "libcrux") {
        kems.retain(|kem| kem.name != "libcrux, portable");
    }
    let mut entries = Vec::new();
    for first in those_with(&kems, Encaps) {
        for second in those_with(&kems, DecapsExpanded) {
            for third in hkdf::schedules(Hash::Sha256) {
                let name = format!("{} + {} + {}", first.name, second.name, third.name);
                entries.push(server(name, first.clone(), second.clone(), third));
            }
        }
    }
    for build in builds {
        let kem = build.kem(Scheme::MlKem, 768, &cases);
        let schedules = build.schedules(Hash::Sha256);
        entries.push(server(kem.name.clone(), kem.clone(), kem, schedules));
    }
    Contest::new("KEMTLS server", entries)
}

/// Starts a running hash, adds one message, and takes the digest.
pub fn transcript_contests(builds: &[Build]) -> Vec<Contest> {
    let bytes: Vec<_> = (0..1_001_000).map(|i| (i % 251) as u8).collect();
    let bytes = &*bytes.leak();
    let mut contests = Vec::new();
    for hash in [Hash::Sha256, Hash::Sha384] {
        let contest = |name, size| {
            let message = move |case| &bytes[case..case + size];
            let ours = builds.iter().map(|build| build.transcript(hash, message));
            let entries = hkdf::transcripts(hash, message).into_iter().chain(ours);
            let work = format!("Transcript of {name}, SHA-{}", hash as usize);
            Contest::new(work, entries)
        };
        contests.push(contest("100 bytes", 100));
        contests.push(contest("1 MB", 1_000_000).one_case_at_a_time());
    }
    contests
}
