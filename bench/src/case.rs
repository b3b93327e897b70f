//! The inputs that every contestant gets, and the answers that it must give.

use libcrux_ml_kem::{MlKemCiphertext, MlKemPrivateKey, MlKemPublicKey, mlkem768};

pub const PUBLIC_KEY_BYTES: usize = 1184;
pub const SECRET_KEY_BYTES: usize = 2400;
pub const CIPHERTEXT_BYTES: usize = 1088;

/// One exchange. The keys are in libcrux's wrappers of byte arrays, so that nobody pays for a copy.
pub struct Case {
    pub number: usize,
    pub seed: [u8; 64],
    pub message: [u8; 32],
    pub public_key: MlKemPublicKey<PUBLIC_KEY_BYTES>,
    pub secret_key: MlKemPrivateKey<SECRET_KEY_BYTES>,
    pub ciphertext: MlKemCiphertext<CIPHERTEXT_BYTES>,
    pub shared_secret: [u8; 32],
}

impl Case {
    /// ML-KEM hashes its coins, so distinct numbers give unrelated keys.
    pub fn new(number: usize) -> Self {
        let (mut seed, mut message) = ([1; 64], [2; 32]);
        seed[..size_of::<usize>()].copy_from_slice(&number.to_le_bytes());
        message[..size_of::<usize>()].copy_from_slice(&number.to_le_bytes());
        let (secret_key, public_key) = mlkem768::generate_key_pair(seed).into_parts();
        let (ciphertext, shared_secret) = mlkem768::encapsulate(&public_key, message);
        Self {
            number,
            seed,
            message,
            public_key,
            secret_key,
            ciphertext,
            shared_secret,
        }
    }

    /// The outputs of an operation, end to end.
    pub fn answer(&self, operation: Operation) -> Vec<u8> {
        match operation {
            Operation::Keygen => [self.public_key.as_ref(), self.secret_key.as_ref()].concat(),
            Operation::Encaps => [self.ciphertext.as_ref(), &self.shared_secret].concat(),
            Operation::Decaps => self.shared_secret.to_vec(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Keygen,
    Encaps,
    Decaps,
}

pub const OPERATIONS: [Operation; 3] = [Operation::Keygen, Operation::Encaps, Operation::Decaps];
