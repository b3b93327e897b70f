//! The inputs that every contestant gets, the answers that it must give, and its interface.

/// One exchange.
#[derive(Clone)]
pub struct Case {
    pub seed: [u8; 64],
    pub message: [u8; 32],
    pub public_key: Vec<u8>,
    pub secret_key: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub shared_secret: [u8; 32],
}

/// A case's seed and message. ML-KEM hashes its coins, so distinct numbers give unrelated keys.
pub fn coins(number: usize) -> ([u8; 64], [u8; 32]) {
    let (mut seed, mut message) = ([1; 64], [2; 32]);
    seed[..size_of::<usize>()].copy_from_slice(&number.to_le_bytes());
    message[..size_of::<usize>()].copy_from_slice(&number.to_le_bytes());
    (seed, message)
}

impl Case {
    /// The outputs of an operation, end to end.
    pub fn answer(&self, operation: Operation) -> Vec<u8> {
        match operation {
            (Step::Keygen, Key::Bytes) => [&self.public_key[..], &self.secret_key].concat(),
            (Step::Keygen, Key::Expanded) => self.public_key.clone(),
            (Step::Encaps, _) => [&self.ciphertext[..], &self.shared_secret].concat(),
            (Step::Decaps, _) => self.shared_secret.to_vec(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Keygen,
    Encaps,
    Decaps,
}

/// The form of the key that a step makes or takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    /// As FIPS 203 encodes it, and checked on each use.
    Bytes,
    /// In the contestant's own form. Key generation still encodes the public key.
    Expanded,
}

pub type Operation = (Step, Key);

pub const OPERATIONS: [Operation; 6] = [
    (Step::Keygen, Key::Bytes),
    (Step::Encaps, Key::Bytes),
    (Step::Decaps, Key::Bytes),
    (Step::Keygen, Key::Expanded),
    (Step::Encaps, Key::Expanded),
    (Step::Decaps, Key::Expanded),
];

/// Takes the outputs of an operation, where they lie.
pub type Sink<'a> = &'a mut dyn FnMut(&[&[u8]]);

/// Does an operation on the case with that number.
pub type Run = dyn FnMut(Operation, usize, Sink);

/// An implementation, with the cases already in its own types, so that nobody pays for a copy.
pub struct Contestant {
    pub name: String,
    pub lacks: &'static [Operation],
    pub run: Box<Run>,
}
