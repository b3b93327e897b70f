//! What the peer's commands and tests share: providers by name, and handshakes in memory.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{
    ClientConfig, ClientConnection, Connection, NamedGroup, RootCertStore, ServerConfig,
    ServerConnection,
};

pub type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// rustls with aws-lc-rs alone, or with Tacit over it.
#[derive(Clone, Copy, PartialEq)]
pub enum Crypto {
    AwsLc,
    Tacit,
}

impl Crypto {
    /// A provider with just these groups.
    pub fn provider(self, groups: &[NamedGroup]) -> CryptoProvider {
        let host = aws_lc_rs::default_provider();
        let find = |name: &NamedGroup| {
            let ours = tacit_rustls::group(&host, *name).filter(|_| self == Self::Tacit);
            let theirs = aws_lc_rs::ALL_KX_GROUPS
                .iter()
                .find(|group| group.name() == *name);
            ours.or(theirs.copied()).expect("a group of this provider")
        };
        let kx_groups = groups.iter().map(find).collect();
        let base = match self {
            Self::AwsLc => host,
            Self::Tacit => tacit_rustls::provider(host),
        };
        CryptoProvider { kx_groups, ..base }
    }
}

#[derive(Clone)]
pub struct Configs {
    pub client: Arc<ClientConfig>,
    pub server: Arc<ServerConfig>,
}

impl Configs {
    /// The folder holds cert.pem, which is for localhost and its own issuer, and key.pem.
    pub fn new(provider: CryptoProvider, folder: &Path) -> Result<Self> {
        let provider = Arc::new(provider);
        let certificate = CertificateDer::from_pem_file(folder.join("cert.pem"))?;
        let key = PrivateKeyDer::from_pem_file(folder.join("key.pem"))?;
        let mut roots = RootCertStore::empty();
        roots.add(certificate.clone())?;
        let client = ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let server = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key)?;
        Ok(Self {
            client: client.into(),
            server: server.into(),
        })
    }

    /// The same, where each handshake is a full one and leaves nothing behind.
    pub fn without_resumption(mut self) -> Self {
        Arc::make_mut(&mut self.client).resumption = rustls::client::Resumption::disabled();
        Arc::make_mut(&mut self.server).send_tls13_tickets = 0;
        self
    }

    pub fn client(&self) -> Result<Connection> {
        Ok(ClientConnection::new(self.client.clone(), "localhost".try_into()?)?.into())
    }

    pub fn server(&self) -> Result<Connection> {
        Ok(ServerConnection::new(self.server.clone())?.into())
    }
}

/// All that one side has to send.
pub fn flight(from: &mut Connection) -> Vec<u8> {
    let mut bytes = Vec::new();
    while from.wants_write() {
        from.write_tls(&mut bytes).expect("a vector takes it all");
    }
    bytes
}

pub fn deliver(to: &mut Connection, mut bytes: &[u8]) -> std::result::Result<(), rustls::Error> {
    while !bytes.is_empty() {
        to.read_tls(&mut bytes)
            .expect("there is room after each step");
        to.process_new_packets()?;
    }
    Ok(())
}

pub fn handshake(client: &mut Connection, server: &mut Connection) -> Result<()> {
    while client.is_handshaking() || server.is_handshaking() {
        deliver(server, &flight(client))?;
        deliver(client, &flight(server))?;
    }
    Ok(())
}

pub fn keying_material(connection: &Connection) -> Result<[u8; 32]> {
    Ok(connection.export_keying_material([0; 32], b"EXPORTER-tacit", None)?)
}
