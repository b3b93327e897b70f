//! The key shares of X25519MLKEM768, without X25519 itself. A peer joins the halves by copying.

use crate::contest::{Contest, Entry, input};
use crate::kem::{Kem, Operation, Scheme, those_with};
use crate::peers;
use crate::tacit::Build;

pub fn point(case: usize) -> [u8; 32] {
    input(case, 3)
}

pub fn ecdh(case: usize) -> [u8; 32] {
    input(case, 4)
}

/// ML-KEM's half comes first, in the shares and in the secret.
fn peer(kem: Kem, operation: Operation) -> Entry {
    let mut joined = [0; 1216];
    Entry::new(kem.name.clone(), move |case, sink| {
        kem.run(operation, case, &mut |halves| {
            for half in halves {
                let size = half.len();
                let curve = if size == 32 { ecdh(case) } else { point(case) };
                joined[..size].copy_from_slice(half);
                joined[size..size + 32].copy_from_slice(&curve);
                sink(&[&joined[..size + 32]]);
            }
        })
    })
}

pub fn contests(builds: &[Build]) -> Vec<Contest> {
    let (cases, kems) = peers::cases_and_kems(Scheme::MlKem, 768);
    let steps = [
        ("client's share", Operation::KeygenExpanded),
        ("server's share", Operation::Encaps),
        ("client's secret", Operation::DecapsExpanded),
    ];
    let contest = |(name, operation)| {
        let theirs = those_with(&kems, operation).map(|kem| peer(kem, operation));
        let ours = builds.iter().map(|build| build.hybrid(operation, &cases));
        Contest::new(format!("X25519MLKEM768 {name}"), theirs.chain(ours))
    };
    steps.map(contest).into()
}
