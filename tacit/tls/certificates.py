"""Checks of a peer's chain. `cryptography` builds and validates the path, and matches the name."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509 import verification

from tacit.tls.alerts import Alert, TlsError, UsageError, require
from tacit.tls.keys import KEMS, Algorithm, PrivateKey, PublicKey
from tacit.tls.limits import MAX_CHAIN, MAX_MESSAGE
from tacit.tls.messages import Certificate

Chain = tuple[x509.Certificate, ...]

# The ways in which `cryptography` refuses a certificate, some only when a field is first read.
MALFORMED = (
    ValueError,
    TypeError,
    KeyError,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
    Warning,  # where the program turns warnings into errors
)


def encode(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(Encoding.DER)


def public_key(certificate: x509.Certificate) -> PublicKey:
    fields = asn1.decode_der(list[asn1.TLV], certificate.tbs_certificate_bytes)
    # The version is left out of a version 1 certificate.
    return PublicKey.decode(asn1.encode_der(fields[5 + (certificate.version is x509.Version.v3)]))


def _signature_field(der: bytes) -> asn1.BitString:
    return asn1.decode_der(list[asn1.TLV], der)[2].parse(asn1.BitString)


def key_usage(algorithm: Algorithm) -> str:
    """The bit of keyUsage that a handshake needs, as `x509.KeyUsage` names it."""
    if algorithm in KEMS:
        return "key_encipherment"
    return "key_agreement" if algorithm is Algorithm.X25519 else "digital_signature"


def general_name(name: str) -> x509.DNSName | x509.IPAddress:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        pass
    try:
        host = name.removesuffix(".").encode("idna").decode("ascii")
    except UnicodeError:
        host = ""
    labels = host.removeprefix("*.").split(".")
    if len(host) > 253 or not all(label.replace("-", "").isalnum() for label in labels):
        raise UsageError(f"{name!r} is neither a host name nor an IP address")
    return x509.DNSName(host)


@dataclass(frozen=True)
class Credential:
    """A chain, with its owner's certificate first, and the private key of that certificate."""

    chain: Chain
    key: PrivateKey

    def __post_init__(self) -> None:
        if not 0 < len(self.chain) <= MAX_CHAIN or len(self.message().body()) > MAX_MESSAGE:
            raise UsageError(f"a chain has 1 to {MAX_CHAIN} certificates, in {MAX_MESSAGE:,} bytes")
        if public_key(self.chain[0]) != self.key.public:
            raise UsageError("the private key does not belong to the chain's first certificate")

    def message(self) -> Certificate:
        return Certificate(tuple(map(encode, self.chain)))


@dataclass(frozen=True)
class Peer:
    """Whom a chain names. It is `Connection.authentication` that says whether they are there."""

    chain: Chain
    key: PublicKey
    names: tuple[str, ...]


def read_peer(chain: Sequence[bytes]) -> Peer:
    """Parses a chain, and checks that its key may be used in a handshake. It trusts nothing."""
    require(len(chain) <= MAX_CHAIN, Alert.BAD_CERTIFICATE, f"a chain has over {MAX_CHAIN} parts")
    try:
        certificates = tuple(map(x509.load_der_x509_certificate, chain))
        if any(_signature_field(der).padding_bits() for der in chain):  # The library ignores it.
            raise ValueError("its signature is not a whole number of bytes")
        key, names = public_key(certificates[0]), []
        for extension in certificates[0].extensions:
            match extension.value:
                case x509.KeyUsage() as usage if not getattr(usage, key_usage(key.algorithm)):
                    raise UsageError(f"its keyUsage lacks {key_usage(key.algorithm)}")
                case x509.SubjectAlternativeName() as alternatives:
                    kinds = x509.DNSName, x509.IPAddress, x509.RFC822Name
                    names = [str(n.value) for n in alternatives if isinstance(n, kinds)]
    except UsageError as error:
        raise TlsError(Alert.UNSUPPORTED_CERTIFICATE, f"the certificate: {error}") from None
    except MALFORMED as error:
        raise TlsError(Alert.BAD_CERTIFICATE, f"a certificate is malformed: {error}") from None
    return Peer(certificates, key, tuple(names))


def _may_certify(_: object, __: object, usage: x509.KeyUsage | None) -> None:
    if usage and not usage.key_cert_sign:
        raise ValueError("the issuer's keyUsage lacks keyCertSign")


# The Web PKI's rules, but that a CA may lack keyUsage, as one from `openssl req -x509` does.
_LEAF_RULES = verification.ExtensionPolicy.webpki_defaults_ee()
_CA_RULES = verification.ExtensionPolicy.webpki_defaults_ca().may_be_present(
    x509.KeyUsage, verification.Criticality.AGNOSTIC, _may_certify
)


def verify_chain(chain: Chain, trust: Chain, now: datetime, server_name: str | None) -> None:
    """Checks a server's chain for that name, or with None a client's chain."""
    policy = verification.PolicyBuilder().store(verification.Store(list(trust))).time(now)
    policy = policy.extension_policies(ca_policy=_CA_RULES, ee_policy=_LEAF_RULES)
    try:
        if server_name is None:
            policy.build_client_verifier().verify(chain[0], list(chain[1:]))
        else:
            verifier = policy.build_server_verifier(general_name(server_name))
            verifier.verify(chain[0], list(chain[1:]))
    except (verification.VerificationError, *MALFORMED) as error:
        raise TlsError(_alert_for(str(error)), str(error)) from None


def _alert_for(reason: str) -> Alert:
    """The library has one exception for all faults. Its words choose the alert, and no more."""
    reason = reason.partition("(encountered processing")[0]
    if "not valid at validation time" in reason:
        return Alert.CERTIFICATE_EXPIRED
    return Alert.UNKNOWN_CA if "candidates exhausted" in reason else Alert.BAD_CERTIFICATE
