//! rustls as a peer in the tests, under load, and in the benchmark.
//!
//!     tacit-rustls-peer server FOLDER tacit|aws-lc GROUP,... SUITE,...
//!     tacit-rustls-peer client FOLDER tacit|aws-lc GROUP,... SUITE,... PORT
//!     tacit-rustls-peer load FOLDER HANDSHAKES
//!     tacit-rustls-peer bench FOLDER MILLISECONDS
//!
//! Groups and suites are TLS's numbers. The folder has the certificate and its key.

mod bench;
mod load;

use std::io::{BufRead, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::Arc;

use rustls::client::{KeyShareSelection, KeyShareSelector};
use rustls::crypto::SupportedKxGroup;
use rustls::{Connection, NamedGroup, SupportedCipherSuite};
use tacit_rustls::{HKDF_SHA256, HKDF_SHA384};
use tacit_rustls_peer::{Configs, Crypto, Result, keying_material};

/// A client sends a share for its first group alone, so that a test can bring about a retry.
#[derive(Debug)]
struct FirstOnly;

impl KeyShareSelector for FirstOnly {
    fn select_key_shares(
        &self,
        _: Option<usize>,
        _: &[&'static dyn SupportedKxGroup],
    ) -> KeyShareSelection {
        KeyShareSelection::new().with(0)
    }
}

fn numbers(list: &str) -> Result<Vec<u16>> {
    list.split(',').map(|number| Ok(number.parse()?)).collect()
}

fn configs(folder: &str, crypto: &str, groups: &str, suites: &str) -> Result<Configs> {
    let crypto = match crypto {
        "tacit" => Crypto::Tacit,
        "aws-lc" => Crypto::AwsLc,
        _ => return Err("the provider is tacit or aws-lc".into()),
    };
    let groups: Vec<NamedGroup> = numbers(groups)?.into_iter().map(Into::into).collect();
    let suites = numbers(suites)?;
    let mut provider = crypto.provider(&groups);
    provider
        .cipher_suites
        .retain(|suite| suites.contains(&suite.suite().into()));
    let mut configs = Configs::new(provider, Path::new(folder))?;
    Arc::make_mut(&mut configs.client).kx_selector = &FirstOnly;
    Ok(configs)
}

/// Prints the keying material as OpenSSL does, and whose code the connection used.
fn describe(connection: &Connection) -> Result<()> {
    let group = connection
        .negotiated_key_exchange_group()
        .ok_or("no group")?;
    let Some(SupportedCipherSuite::Tls13(suite)) = connection.negotiated_cipher_suite() else {
        return Err("not TLS 1.3".into());
    };
    let ours = [HKDF_SHA256, HKDF_SHA384]
        .iter()
        .any(|hkdf| std::ptr::eq(*hkdf, suite.hkdf_provider));
    let material = keying_material(connection)?.map(|byte| format!("{byte:02X}"));
    println!(
        "Group: {group:?}, HKDF: {}",
        if ours { "Tacit" } else { "host" }
    );
    println!("Keying material: {}", material.concat());
    Ok(())
}

/// The server says hello, and the client reads that and closes.
fn talk(mut connection: Connection, mut socket: TcpStream) -> Result<()> {
    socket.set_nodelay(true)?;
    connection.complete_io(&mut socket)?;
    describe(&connection)?;
    match connection {
        Connection::Server(mut server) => {
            let mut stream = rustls::Stream::new(&mut server, &mut socket);
            stream.write_all(b"hello\n")?;
            stream.read_to_end(&mut Vec::new())?;
        }
        Connection::Client(mut client) => {
            let mut line = String::new();
            rustls::Stream::new(&mut client, &mut socket).read_line(&mut line)?;
            print!("{line}");
            client.send_close_notify();
            client.complete_io(&mut socket)?;
        }
    }
    Ok(())
}

fn serve(configs: &Configs) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("ACCEPT {}", listener.local_addr()?);
    for socket in listener.incoming() {
        if let Err(error) = talk(configs.server()?, socket?) {
            println!("{error}");
        }
    }
    Ok(())
}

/// The second connection resumes the first.
fn connect_twice(configs: &Configs, port: u16) -> Result<()> {
    (0..2).try_for_each(|_| talk(configs.client()?, TcpStream::connect(("127.0.0.1", port))?))
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["server", folder, crypto, groups, suites] => {
            serve(&configs(folder, crypto, groups, suites)?)
        }
        ["client", folder, crypto, groups, suites, port] => {
            connect_twice(&configs(folder, crypto, groups, suites)?, port.parse()?)
        }
        ["load", folder, handshakes] => load::run(Path::new(folder), handshakes.parse()?),
        ["bench", folder, milliseconds] => bench::run(Path::new(folder), milliseconds.parse()?),
        _ => Err("see the top of main.rs for the commands".into()),
    }
}
