//! The ML-KEM groups. The C does ML-KEM and lays out the shares, and the host does the curves.

use std::{fmt, ptr};

use rustls::crypto::{
    ActiveKeyExchange, CompletedKeyExchange, CryptoProvider, SecureRandom, SharedSecret,
    SupportedKxGroup,
};
use rustls::ffdhe_groups::FfdheGroup;
use rustls::{Error, NamedGroup, PeerMisbehaved, ProtocolVersion};

use crate::library::{self, Key, MAX_POINT_BYTES, Sizes, Status};

/// The hybrid groups, each with its curve.
pub const HYBRIDS: [(NamedGroup, NamedGroup); 3] = [
    (NamedGroup::X25519MLKEM768, NamedGroup::X25519),
    (NamedGroup::secp256r1MLKEM768, NamedGroup::secp256r1),
    (NamedGroup::secp384r1MLKEM1024, NamedGroup::secp384r1),
];

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        match status {
            Status::LENGTH | Status::PUBLIC_KEY | Status::CURVE => {
                PeerMisbehaved::InvalidKeyShare.into()
            }
            Status::RANDOM => Error::FailedToGetRandomBytes,
            _ => Error::General(format!("Tacit failed with {status:?}")),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Group {
    name: NamedGroup,
    sizes: Sizes,
    curve: Option<&'static dyn SupportedKxGroup>,
    random: &'static dyn SecureRandom,
}

impl Group {
    pub fn new(host: &CryptoProvider, name: NamedGroup) -> Option<Self> {
        let curve = match HYBRIDS.iter().find(|(hybrid, _)| *hybrid == name) {
            Some((_, curve)) => Some(*host.kx_groups.iter().find(|g| g.name() == *curve)?),
            None => None,
        };
        Some(Self {
            name,
            sizes: library::sizes(name.into()).ok()?,
            curve,
            random: host.secure_random,
        })
    }
}

impl PartialEq for Group {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.curve.map(ptr::from_ref) == other.curve.map(ptr::from_ref)
            && ptr::eq(self.random, other.random)
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tacit({:?})", self.name)
    }
}

impl SupportedKxGroup for Group {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let curve = self.curve.map(|curve| curve.start()).transpose()?;
        let point = curve.as_ref().map_or(&[][..], |curve| curve.pub_key());
        let mut share = vec![0; self.sizes.client_share];
        let key = library::client_share(self.name.into(), &mut share, point, self.random)?;
        Ok(Box::new(Started {
            group: *self,
            curve,
            key,
            share,
        }))
    }

    fn start_and_complete(&self, client_share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let id = self.name.into();
        let point = &mut [0; MAX_POINT_BYTES][..self.sizes.point];
        library::client_point(id, point, client_share)?;
        let curve = self
            .curve
            .map(|curve| curve.start_and_complete(point))
            .transpose()?;
        let (point, ecdh) = match &curve {
            Some(curve) => (&curve.pub_key[..], curve.secret.secret_bytes()),
            None => Default::default(),
        };
        let mut share = vec![0; self.sizes.server_share];
        // The C wipes the secret on an error, and otherwise `SharedSecret` does.
        let mut secret = vec![0; self.sizes.secret];
        library::server_share(
            id,
            &mut share,
            &mut secret,
            client_share,
            point,
            ecdh,
            self.random,
        )?;
        Ok(CompletedKeyExchange {
            group: self.name,
            pub_key: share,
            secret: secret.into(),
        })
    }

    fn name(&self) -> NamedGroup {
        self.name
    }

    fn ffdhe_group(&self) -> Option<FfdheGroup<'static>> {
        None
    }

    fn usable_for_version(&self, version: ProtocolVersion) -> bool {
        version == ProtocolVersion::TLSv1_3
    }
}

/// A client that has sent its share.
struct Started {
    group: Group,
    curve: Option<Box<dyn ActiveKeyExchange>>,
    key: Key,
    share: Vec<u8>,
}

impl ActiveKeyExchange for Started {
    fn complete(self: Box<Self>, server_share: &[u8]) -> Result<SharedSecret, Error> {
        let Group { name, sizes, .. } = self.group;
        let point = &mut [0; MAX_POINT_BYTES][..sizes.point];
        library::server_point(name.into(), point, server_share)?;
        let ecdh = self.curve.map(|curve| curve.complete(point)).transpose()?;
        let ecdh = ecdh.as_ref().map_or(&[][..], SharedSecret::secret_bytes);
        let mut secret = vec![0; sizes.secret];
        library::client_secret(name.into(), &mut secret, &self.key, server_share, ecdh)?;
        Ok(secret.into())
    }

    // The curve's half can be a share of its own too, which spares a classical server a retry.
    fn hybrid_component(&self) -> Option<(NamedGroup, &[u8])> {
        self.curve
            .as_ref()
            .map(|curve| (curve.group(), curve.pub_key()))
    }

    fn complete_hybrid_component(self: Box<Self>, point: &[u8]) -> Result<SharedSecret, Error> {
        self.curve
            .ok_or(PeerMisbehaved::WrongGroupForKeyShare)?
            .complete(point)
    }

    fn pub_key(&self) -> &[u8] {
        &self.share
    }

    fn ffdhe_group(&self) -> Option<FfdheGroup<'static>> {
        None
    }

    fn group(&self) -> NamedGroup {
        self.group.name
    }
}
