//! Times Tacit and aws-lc-rs in turns. Each line is a task, a group, a side and nanoseconds.

use std::path::Path;
use std::time::{Duration, Instant};

use rustls::CipherSuite::{TLS13_AES_128_GCM_SHA256, TLS13_AES_256_GCM_SHA384};
use rustls::NamedGroup;
use rustls::crypto::SupportedKxGroup;
use tacit_rustls_peer::{Configs, Crypto, Result, handshake};

/// Short, so that most samples see no interruption.
const SAMPLE: Duration = Duration::from_micros(500);

fn exchange(group: &dyn SupportedKxGroup) -> Result<()> {
    let client = group.start()?;
    let server = group.start_and_complete(client.pub_key())?;
    assert_eq!(
        client.complete(&server.pub_key)?.secret_bytes(),
        server.secret.secret_bytes()
    );
    Ok(())
}

fn sample(step: impl Fn() -> Result<()>) -> Result<u128> {
    step()?; // Warms the caches.
    let (start, mut count) = (Instant::now(), 0);
    while start.elapsed() < SAMPLE {
        step()?;
        count += 1;
    }
    Ok(start.elapsed().as_nanos() / count)
}

fn compare(
    case: &str,
    sides: &[Configs; 2],
    time: Duration,
    step: impl Fn(&Configs) -> Result<()>,
) -> Result<()> {
    let start = Instant::now();
    while start.elapsed() < time {
        let (ours, theirs) = (sample(|| step(&sides[0]))?, sample(|| step(&sides[1]))?);
        println!("{case} tacit {ours}\n{case} host {theirs}");
    }
    Ok(())
}

pub fn run(folder: &Path, milliseconds: u64) -> Result<()> {
    let time = Duration::from_millis(milliseconds);
    for group in [NamedGroup::MLKEM768, NamedGroup::X25519MLKEM768] {
        let sides = |suite| -> Result<[Configs; 2]> {
            let make = |crypto: Crypto| {
                let mut provider = crypto.provider(&[group]);
                provider
                    .cipher_suites
                    .retain(|listed| listed.suite() == suite);
                Configs::new(provider, folder).map(Configs::without_resumption)
            };
            Ok([make(Crypto::Tacit)?, make(Crypto::AwsLc)?])
        };
        compare(
            &format!("exchange {group:?}"),
            &sides(TLS13_AES_128_GCM_SHA256)?,
            time,
            |side| exchange(side.client.crypto_provider().kx_groups[0]),
        )?;
        for (hash, suite) in [
            (256, TLS13_AES_128_GCM_SHA256),
            (384, TLS13_AES_256_GCM_SHA384),
        ] {
            compare(
                &format!("handshake/SHA-{hash} {group:?}"),
                &sides(suite)?,
                time,
                |side| handshake(&mut side.client()?, &mut side.server()?),
            )?;
        }
    }
    Ok(())
}
