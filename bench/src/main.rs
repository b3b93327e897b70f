//! Times ML-KEM in the given builds of Tacit and in its peers. See docs/benchmarks.md.

mod case;
mod peers;
mod tacit;

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use case::{Case, Contestant, OPERATIONS, Operation};

const USAGE: &str = "usage: tacit-bench 512|768|1024|all NAME=LIBRARY...";

const BATCHES: usize = 16;
const CASES_PER_BATCH: usize = 16;
const TIME_PER_SET: Duration = Duration::from_secs(6);

/// Microseconds for each operation that a contestant has.
type Times = [Option<f64>; OPERATIONS.len()];

/// A contestant's operations, each with its column.
fn operations(contestant: &Contestant) -> impl Iterator<Item = (usize, Operation)> + use<> {
    let lacks = contestant.lacks;
    let all = OPERATIONS.into_iter().enumerate();
    all.filter(move |(_, operation)| !lacks.contains(operation))
}

fn check_answers(contestant: &mut Contestant, cases: &[Case]) -> Result<(), String> {
    for (_, operation) in operations(contestant) {
        for (number, case) in cases.iter().enumerate() {
            let mut answer = Vec::new();
            (contestant.run)(operation, number, &mut |outputs| answer = outputs.concat());
            if answer != case.answer(operation) {
                let name = &contestant.name;
                return Err(format!("{name} disagrees on {operation:?}, case {number}"));
            }
        }
    }
    Ok(())
}

/// The contestants take turns at each batch, and each keeps its best time for that batch. So other
/// load on the machine drops out, while inputs that are slow to sample still count.
fn measure(contestants: &mut [Contestant]) -> Vec<Times> {
    let mut best = vec![[[None; BATCHES]; OPERATIONS.len()]; contestants.len()];
    let end = Instant::now() + TIME_PER_SET;
    while Instant::now() < end {
        for batch in 0..BATCHES {
            for (contestant, best) in contestants.iter_mut().zip(&mut best) {
                for (column, operation) in operations(contestant) {
                    let start = Instant::now();
                    for number in batch * CASES_PER_BATCH..(batch + 1) * CASES_PER_BATCH {
                        (contestant.run)(operation, number, &mut |outputs| _ = black_box(outputs));
                    }
                    let time = start.elapsed();
                    let best = &mut best[column][batch];
                    *best = Some(time.min(best.unwrap_or(time)));
                }
            }
        }
    }
    let mean = |batches: [Option<Duration>; BATCHES]| {
        let total = batches.into_iter().sum::<Option<Duration>>()?;
        Some(total.as_secs_f64() * 1e6 / (BATCHES * CASES_PER_BATCH) as f64)
    };
    best.into_iter().map(|times| times.map(mean)).collect()
}

fn print_row(name: &str, cell: impl Fn(usize) -> Option<String>) {
    let cells = (0..OPERATIONS.len()).map(|column| cell(column).unwrap_or("-".into()));
    let cells: String = cells.map(|text| format!("{text:>13}")).collect();
    println!("{name:21}{cells}");
}

fn report(set: &str, contestants: &[Contestant], times: &[Times]) {
    let first = &contestants[0].name;
    println!("\nML-KEM-{set}: microseconds, and the ratio to \"{first}\"\n");
    print_row("", |column| Some(format!("{:?}", OPERATIONS[column].0)));
    print_row("", |column| Some(format!("{:?}", OPERATIONS[column].1)));
    for (contestant, own) in contestants.iter().zip(times) {
        print_row(&contestant.name, |column| {
            let time = own[column]?;
            Some(format!("{time:.2} {:.2}x", time / times[0][column]?))
        });
    }
    let row = |name| contestants.iter().position(|c| c.name == name);
    if let (Some(ours), Some(theirs)) = (row("Tacit, portable"), row("libcrux, portable")) {
        println!("\nHow many times as fast as libcrux's portable code Tacit's is:");
        print_row("", |column| {
            let ratio = times[theirs][column]? / times[ours][column]?;
            Some(format!("{ratio:.2}x"))
        });
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (sets, libraries) = arguments.split_first().ok_or(USAGE)?;
    let sets = match sets.as_str() {
        "all" => vec!["512", "768", "1024"],
        set => vec![set],
    };
    for set in sets {
        let (cases, peers) = peers::cases_and_peers(set, BATCHES * CASES_PER_BATCH)?;
        let mut contestants = Vec::new();
        for library in libraries {
            let (name, file) = library.split_once('=').ok_or(USAGE)?;
            contestants.push(tacit::contestant(name, file, set, &cases)?);
        }
        contestants.extend(peers);
        for contestant in &mut contestants {
            check_answers(contestant, &cases)?;
        }
        let times = measure(&mut contestants);
        report(set, &contestants, &times);
    }
    Ok(())
}
