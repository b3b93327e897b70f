//! The contests of ML-KEM and Kyber, and the interface of an implementation.

use std::cell::RefCell;
use std::rc::Rc;

use crate::contest::{Contest, Entry, Sink, input};
use crate::peers;
use crate::tacit::Build;

/// An expanded key is used many times, so the cases share those of the first few.
pub const KEPT_KEYS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    MlKem,
    Kyber,
}

#[derive(Clone)]
pub struct Case {
    pub seed: [u8; 64],
    pub message: [u8; 32],
    pub public_key: Vec<u8>,
    pub secret_key: Vec<u8>,
    pub ciphertext: Vec<u8>,
    /// One for the key of the case with this number modulo `KEPT_KEYS`.
    pub kept_ciphertext: Vec<u8>,
}

pub fn seed(case: usize) -> [u8; 64] {
    input(case, 1)
}

pub fn message(case: usize) -> [u8; 32] {
    input(case, 2)
}

/// An encoded key is checked at each use. An expanded one is in the implementation's own form, and
/// making it includes encoding the public key.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Keygen,
    Encaps,
    Decaps,
    KeygenExpanded,
    EncapsExpanded,
    DecapsExpanded,
}

use Operation::*;

pub const ENCODED: &[Operation] = &[Keygen, Encaps, Decaps];
pub const ALL: &[Operation] = &[
    Keygen,
    Encaps,
    Decaps,
    KeygenExpanded,
    EncapsExpanded,
    DecapsExpanded,
];

impl Operation {
    fn name(self) -> &'static str {
        match self {
            Keygen => "keygen",
            Encaps => "encaps",
            Decaps => "decaps",
            KeygenExpanded => "keygen, expanded",
            EncapsExpanded => "encaps, expanded",
            DecapsExpanded => "decaps, expanded",
        }
    }
}

type Run = dyn FnMut(Operation, usize, Sink);

/// An implementation, with the cases already in its own types, so that nobody pays for a copy.
#[derive(Clone)]
pub struct Kem {
    pub name: String,
    operations: &'static [Operation],
    run: Rc<RefCell<Run>>,
}

impl Kem {
    pub fn new(
        name: &str,
        operations: &'static [Operation],
        run: impl FnMut(Operation, usize, Sink) + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            operations,
            run: Rc::new(RefCell::new(run)),
        }
    }

    pub fn run(&self, operation: Operation, case: usize, sink: Sink) {
        self.run.borrow_mut()(operation, case, sink);
    }
}

pub fn those_with(kems: &[Kem], operation: Operation) -> impl Iterator<Item = Kem> {
    let has = move |kem: &&Kem| kem.operations.contains(&operation);
    kems.iter().filter(has).cloned()
}

pub fn contests(builds: &[Build], scheme: Scheme, set: usize) -> Vec<Contest> {
    let (cases, mut kems) = peers::cases_and_kems(scheme, set);
    kems.extend(builds.iter().map(|build| build.kem(scheme, set, &cases)));
    let (name, operations) = match scheme {
        Scheme::MlKem => ("ML-KEM-", ALL),
        Scheme::Kyber => ("Kyber", ENCODED),
    };
    let contest = |&operation: &Operation| {
        let entry = |kem: Kem| {
            Entry::new(kem.name.clone(), move |case, sink| {
                kem.run(operation, case, sink)
            })
        };
        let work = format!("{name}{set} {}", operation.name());
        Contest::new(work, those_with(&kems, operation).map(entry))
    };
    operations.iter().map(contest).collect()
}
