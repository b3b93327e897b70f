//! Handshakes on eight threads, a tenth of them malformed. It prints the resident memory ten times.

use std::path::Path;
use std::sync::Barrier;
use std::{fs, process, thread};

use rustls::{AlertDescription, Error, NamedGroup, PeerMisbehaved};
use tacit_rustls_peer::{Configs, Crypto, Result, deliver, flight, handshake, keying_material};

const THREADS: usize = 8;
const ROUNDS: usize = 10;

/// The groups take turns, and the slow P-384 gets one in 31.
const GROUPS: [NamedGroup; 6] = [
    NamedGroup::X25519MLKEM768,
    NamedGroup::secp256r1MLKEM768,
    NamedGroup::MLKEM512,
    NamedGroup::MLKEM768,
    NamedGroup::MLKEM1024,
    NamedGroup::secp384r1MLKEM1024,
];

/// Where the first share of `len` bytes in this group starts, in a hello.
fn find_share(hello: &[u8], group: NamedGroup, len: usize) -> Result<usize> {
    let header = [
        u16::from(group).to_be_bytes(),
        u16::try_from(len)?.to_be_bytes(),
    ]
    .concat();
    Ok(hello
        .windows(4)
        .position(|bytes| bytes == header)
        .ok_or("no share")?
        + 4)
}

/// The client's share gets a coefficient out of range, or else an X25519 point of zeros.
fn malformed(configs: &Configs, zero_point: bool) -> Result<()> {
    let (mut client, mut server) = (configs.client()?, configs.server()?);
    let mut hello = flight(&mut client);
    let group = configs.client.crypto_provider().kx_groups[0];
    let len = group.start()?.pub_key().len();
    let start = find_share(&hello, group.name(), len)?;
    let share = &mut hello[start..start + len];
    if zero_point && group.name() == NamedGroup::X25519MLKEM768 {
        share[len - 32..].fill(0);
    } else {
        share[200..203].fill(0xff);
    }
    assert_eq!(
        deliver(&mut server, &hello),
        Err(PeerMisbehaved::InvalidKeyShare.into())
    );
    assert_eq!(
        deliver(&mut client, &flight(&mut server)),
        Err(Error::AlertReceived(AlertDescription::IllegalParameter))
    );
    Ok(())
}

fn honest(configs: &Configs) -> Result<()> {
    let (mut client, mut server) = (configs.client()?, configs.server()?);
    handshake(&mut client, &mut server)?;
    assert_eq!(keying_material(&client)?, keying_material(&server)?);
    Ok(())
}

fn resident_bytes() -> Result<usize> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))
        .ok_or("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse::<usize>()? * 1024)
}

pub fn run(folder: &Path, handshakes: usize) -> Result<()> {
    let make =
        |group| Ok(Configs::new(Crypto::Tacit.provider(&[group]), folder)?.without_resumption());
    let configs = GROUPS.into_iter().map(make).collect::<Result<Vec<_>>>()?;
    let each = handshakes / THREADS / ROUNDS;
    let barrier = Barrier::new(THREADS);
    let work = || -> Result<()> {
        for round in 0..ROUNDS {
            for n in round * each..(round + 1) * each {
                let configs = &configs[if n % 31 == 30 { 5 } else { n % 31 % 5 }];
                if n % 10 == 9 {
                    malformed(configs, n % 20 == 9)?
                } else {
                    honest(configs)?
                }
            }
            if barrier.wait().is_leader() {
                println!(
                    "{} handshakes, {} resident",
                    (round + 1) * each * THREADS,
                    resident_bytes()?
                );
            }
            barrier.wait();
        }
        Ok(())
    };
    // A thread that fails would leave the others waiting.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        process::exit(1);
    }));
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| work().unwrap());
        }
    });
    Ok(())
}
