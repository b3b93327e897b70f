//! Implementations that do the same work: checks that they agree, and times them in turns.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Every contest has this many inputs.
pub const CASES: usize = 256;
const BATCHES: usize = 16;
/// How long a contest runs before the next has its turn.
const VISIT: Duration = Duration::from_millis(40);

/// Takes the outputs of some work, where they lie.
pub type Sink<'a> = &'a mut dyn FnMut(&[&[u8]]);

/// Does the work on the case with that number.
type Run = dyn FnMut(usize, Sink);

pub struct Entry {
    name: String,
    run: Box<Run>,
    /// The least time that each batch has taken.
    best: [Duration; BATCHES],
}

impl Entry {
    pub fn new(name: impl Into<String>, run: impl FnMut(usize, Sink) + 'static) -> Self {
        Self {
            name: name.into(),
            run: Box::new(run),
            best: [Duration::MAX; _],
        }
    }

    fn answer(&mut self, case: usize) -> Vec<u8> {
        let mut answer = Vec::new();
        (self.run)(case, &mut |outputs| answer.extend(outputs.concat()));
        answer
    }
}

pub struct Contest {
    work: String,
    entries: Vec<Entry>,
    cases_per_batch: usize,
}

impl Contest {
    pub fn new(work: impl Into<String>, entries: impl IntoIterator<Item = Entry>) -> Self {
        Self {
            work: work.into(),
            entries: entries.into_iter().collect(),
            cases_per_batch: CASES / BATCHES,
        }
    }

    /// For work so long that other load would interrupt every batch of it.
    pub fn one_case_at_a_time(mut self) -> Self {
        self.cases_per_batch = 1;
        self
    }

    pub fn check(&mut self) -> Result<(), String> {
        let work = &self.work;
        let [first, others @ ..] = &mut self.entries[..] else {
            return Err(format!("{work}: nothing to time"));
        };
        for case in 0..BATCHES * self.cases_per_batch {
            let expected = first.answer(case);
            for other in &mut *others {
                if expected.is_empty() || other.answer(case) != expected {
                    let (one, other) = (&first.name, &other.name);
                    return Err(format!("{work}: {one} and {other} differ on case {case}"));
                }
            }
        }
        Ok(())
    }

    /// The entries take turns at each batch, and each keeps its best time for that batch. So other
    /// load on the machine drops out, while inputs that are slow to sample still count.
    pub fn visit(&mut self) {
        let end = Instant::now() + VISIT;
        while Instant::now() < end {
            for batch in 0..BATCHES {
                for entry in &mut self.entries {
                    let mut run = |case| (entry.run)(case, &mut |outputs| _ = black_box(outputs));
                    let first = batch * self.cases_per_batch;
                    // Entries that share code would otherwise find it warmer than the rest do.
                    run((first + CASES / 2) % CASES);
                    let start = Instant::now();
                    (first..first + self.cases_per_batch).for_each(run);
                    entry.best[batch] = entry.best[batch].min(start.elapsed());
                }
            }
        }
    }

    /// A line for each entry: the work, its name and its microseconds, between tabs.
    pub fn print(&self) {
        for entry in &self.entries {
            let total = entry.best.iter().sum::<Duration>().as_secs_f64();
            let each = total * 1e6 / (BATCHES * self.cases_per_batch) as f64;
            println!("{}\t{}\t{each:.4}", self.work, entry.name);
        }
    }
}

/// Bytes that differ with the case and the purpose. All work here hashes its inputs first.
pub fn input<const N: usize>(case: usize, purpose: u8) -> [u8; N] {
    let mut bytes = [purpose; N];
    bytes[..size_of::<usize>()].copy_from_slice(&case.to_le_bytes());
    bytes
}
