//! `tacit-runner spec|impl|models` answers each line `NAME LENGTH,... HEX,...` with `STATUS HEX,...`.
//! In a request, every item of a list ends with a comma.

use std::error::Error;
use std::{env, io};

use tacit_runner::{Crate, Runner};

fn main() -> Result<(), Box<dyn Error>> {
    let which = match env::args().nth(1).as_deref() {
        Some("spec") => Crate::Spec,
        Some("impl") => Crate::Impl,
        Some("models") => Crate::Avx512,
        _ => return Err("usage: tacit-runner spec|impl|models".into()),
    };
    let mut runner = Runner::new(which);
    for line in io::stdin().lines() {
        let line = line?;
        let [name, lengths, inputs] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err("expected NAME LENGTH,... HEX,...".into());
        };
        // Not zeros, so that an output that was never written shows.
        let blank = |length: &str| length.parse().map(|length| vec![0xa5; length]);
        let mut outputs = lengths
            .split_terminator(',')
            .map(blank)
            .collect::<Result<Vec<_>, _>>()?;
        let inputs = inputs
            .split_terminator(',')
            .map(hex::decode)
            .collect::<Result<Vec<_>, _>>()?;
        let inputs: Vec<&[u8]> = inputs.iter().map(Vec::as_slice).collect();
        let status = runner
            .call(name, &mut outputs, &inputs)
            .ok_or_else(|| format!("no function {name} takes these buffers"))?;
        let outputs: Vec<String> = outputs.iter().map(hex::encode).collect();
        println!("{status} {}", outputs.join(","));
    }
    Ok(())
}
