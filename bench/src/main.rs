//! Times the given builds of Tacit beside its peers, for `python -m bench`.

mod contest;
mod hkdf;
mod hybrid;
mod kem;
mod peers;
mod schedules;
mod tacit;

use std::error::Error;

use contest::Contest;
use kem::Scheme;
use tacit::Build;

const USAGE: &str = "usage: tacit-bench ROUNDS PART,... NAME=LIBRARY...";

fn contests(part: &str, builds: &[Build]) -> Result<Vec<Contest>, String> {
    let kyber = |set| kem::contests(builds, Scheme::Kyber, set);
    Ok(match part {
        "mlkem512" => kem::contests(builds, Scheme::MlKem, 512),
        "mlkem768" => kem::contests(builds, Scheme::MlKem, 768),
        "mlkem1024" => kem::contests(builds, Scheme::MlKem, 1024),
        "kyber" => [512, 768, 1024].into_iter().flat_map(kyber).collect(),
        "hybrid" => hybrid::contests(builds),
        "schedules" => schedules::contests(builds),
        "server" => vec![schedules::server_contest(builds)],
        "transcript" => schedules::transcript_contests(builds),
        _ => return Err(format!("there is no part {part}")),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [rounds, parts, libraries @ ..] = &arguments[..] else {
        return Err(USAGE.into());
    };
    let mut builds = Vec::new();
    for library in libraries {
        let (name, file) = library.split_once('=').ok_or(USAGE)?;
        builds.push(Build::load(name, file)?);
    }
    let mut all = Vec::new();
    for part in parts.split(',') {
        all.extend(contests(part, &builds)?);
    }
    all.iter_mut().try_for_each(Contest::check)?;
    for _ in 0..rounds.parse::<std::num::NonZeroUsize>()?.get() {
        all.iter_mut().for_each(Contest::visit);
    }
    all.iter().for_each(Contest::print);
    Ok(())
}
