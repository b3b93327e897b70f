//! Times ML-KEM-768 in the given builds of Tacit and in its peers. See docs/benchmarks.md.

mod case;
mod contestants;

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use case::{Case, OPERATIONS};
use contestants::Contestant;

const BATCHES: usize = 16;
const CASES_PER_BATCH: usize = 16;
const ROUNDS: usize = 150;

/// Microseconds for each operation.
type Times = [f64; OPERATIONS.len()];

fn check_answers(contestant: &Contestant, cases: &[Case]) -> Result<(), String> {
    for operation in OPERATIONS {
        for case in cases {
            let mut answer = Vec::new();
            (contestant.run)(operation, case, &mut |outputs| answer = outputs.concat());
            if answer != case.answer(operation) {
                let (name, number) = (&contestant.name, case.number);
                return Err(format!("{name} disagrees on {operation:?}, case {number}"));
            }
        }
    }
    Ok(())
}

/// The contestants take turns at each batch, and each keeps its best time for that batch. So other
/// load on the machine drops out, while inputs that are slow to sample still count.
fn measure(contestants: &[Contestant], cases: &[Case]) -> Vec<Times> {
    let mut best = vec![[[Duration::MAX; BATCHES]; OPERATIONS.len()]; contestants.len()];
    for _ in 0..ROUNDS {
        for (b, batch) in cases.chunks(CASES_PER_BATCH).enumerate() {
            for (o, operation) in OPERATIONS.into_iter().enumerate() {
                for (contestant, best) in contestants.iter().zip(&mut best) {
                    let start = Instant::now();
                    for case in batch {
                        (contestant.run)(operation, case, &mut |outputs| _ = black_box(outputs));
                    }
                    best[o][b] = best[o][b].min(start.elapsed());
                }
            }
        }
    }
    let mean = |batches: [Duration; BATCHES]| {
        batches.iter().sum::<Duration>().as_secs_f64() * 1e6 / cases.len() as f64
    };
    best.into_iter().map(|times| times.map(mean)).collect()
}

fn report(contestants: &[Contestant], times: &[Times]) {
    let first = &contestants[0].name;
    println!("\nML-KEM-768: microseconds, and the ratio to \"{first}\"\n");
    let heads = OPERATIONS.map(|operation| format!("{:>15} ", format!("{operation:?}")));
    println!("{:18}{}", "", heads.concat());
    for (contestant, own) in contestants.iter().zip(times) {
        print!("{:18}", contestant.name);
        for (time, baseline) in own.iter().zip(times[0]) {
            print!(" {time:7.2} {:5.2}x ", time / baseline);
        }
        println!("{}", if contestant.expanded_key { "*" } else { "" });
    }
    println!("\n* Decapsulates with a key that is already expanded, and does not check it.");
}

fn main() -> Result<(), Box<dyn Error>> {
    let cases: Vec<_> = (0..BATCHES * CASES_PER_BATCH).map(Case::new).collect();
    let mut contestants = Vec::new();
    for library in std::env::args_os().skip(1) {
        contestants.push(contestants::tacit(&library)?);
    }
    contestants.extend(contestants::libcrux());
    contestants.push(contestants::graviola(&cases));
    for contestant in &contestants {
        check_answers(contestant, &cases)?;
    }
    report(&contestants, &measure(&contestants, &cases));
    Ok(())
}
