"""A certificate authority for tests. It has no revocation, and asks for no proof of possession."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from tacit.crypto import SHA256, RandomSource
from tacit.tls import der
from tacit.tls.alerts import UsageError
from tacit.tls.certificates import Chain, Credential, encode, general_name, key_usage
from tacit.tls.keys import PSS, SIGNATURE_HASHES, Algorithm, PrivateKey, PublicKey, SigningKey

_USAGES = (
    "digital_signature", "content_commitment", "key_encipherment", "data_encipherment",
    "key_agreement", "key_cert_sign", "crl_sign", "encipher_only", "decipher_only",
)  # fmt: skip
_BOTH_ROLES = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
_MAX_COMMON_NAME = 64

E = TypeVar("E", bound=x509.ExtensionType)
Extensions = list[tuple[x509.ExtensionType, bool]]  # each with whether it is critical


@dataclass(frozen=True)
class Validity:
    start: datetime
    end: datetime

    @classmethod
    def days(cls, days: int, now: datetime | None = None) -> "Validity":
        """It starts an hour ago, for clocks that are behind."""
        now = now or datetime.now(UTC)
        return cls(now - timedelta(hours=1), now + timedelta(days=days))


def _usage(*bits: str) -> x509.KeyUsage:
    return x509.KeyUsage(**{bit: bit in bits for bit in _USAGES})


def _name(text: str) -> x509.Name:
    if not text:
        raise UsageError("a name cannot be empty")
    short = text.encode(errors="replace")[:_MAX_COMMON_NAME].decode(errors="ignore")
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, short)])


def _key_identifier(key: PublicKey) -> bytes:
    return SHA256.digest(key.raw)[:20]


def _issuing_key(key: PrivateKey) -> SigningKey:
    # The path validation of `cryptography` refuses an issuer with an Ed25519 key.
    if not isinstance(key, SigningKey) or key.public.algorithm is Algorithm.ED25519:
        raise UsageError(f"a CA needs an ML-DSA, ECDSA or RSA key, not {key.public.algorithm}")
    return key


def _certify(
    subject: x509.Name,
    key: PublicKey,
    extensions: Extensions,
    issuer: x509.Name,
    signer: SigningKey,
    validity: Validity,
    random: RandomSource,
) -> x509.Certificate:
    """The library drafts it around the signer's key. Then `key` goes in, and it is signed anew."""
    serial = int.from_bytes(random(16), "big") | 1 << 128
    stand_in = signer.key.public_key()
    builder = x509.CertificateBuilder().subject_name(subject).issuer_name(issuer)
    builder = builder.public_key(stand_in).serial_number(serial)
    builder = builder.not_valid_before(validity.start).not_valid_after(validity.end)
    for value, critical in [*extensions, (x509.SubjectKeyIdentifier(_key_identifier(key)), False)]:
        builder = builder.add_extension(value, critical)
    algorithm = signer.public.algorithm
    padding = PSS if algorithm is Algorithm.RSA else None
    draft = builder.sign(signer.key, SIGNATURE_HASHES.get(algorithm), rsa_padding=padding)
    final = asn1.decode_der(der.Certificate, encode(draft))
    final.tbs.key = asn1.decode_der(der.SubjectPublicKeyInfo, key.info)
    final.signature = asn1.BitString(signer.sign(asn1.encode_der(final.tbs)), 0)
    return x509.load_der_x509_certificate(asn1.encode_der(final))


def _ca_extensions() -> Extensions:
    constraints = x509.BasicConstraints(ca=True, path_length=None)
    return [(constraints, True), (_usage("key_cert_sign", "crl_sign"), True)]


@dataclass(frozen=True)
class Authority:
    """The credential's chain runs from this CA towards a root, which it may leave out."""

    credential: Credential

    def __post_init__(self) -> None:
        _issuing_key(self.credential.key)
        constraints = self._own(x509.BasicConstraints)
        if not (constraints and constraints.ca):
            raise UsageError("this certificate is not that of a CA")

    @classmethod
    def root(
        cls, name: str, key: PrivateKey, validity: Validity, random: RandomSource = os.urandom
    ) -> "Authority":
        own, signer = _name(name), _issuing_key(key)
        certificate = _certify(own, key.public, _ca_extensions(), own, signer, validity, random)
        return cls(Credential((certificate,), key))

    @property
    def certificate(self) -> x509.Certificate:
        return self.credential.chain[0]

    def intermediate(
        self, name: str, key: PrivateKey, validity: Validity, random: RandomSource = os.urandom
    ) -> "Authority":
        chain = self._issue(_name(name), key.public, _ca_extensions(), validity, random)
        return Authority(Credential(chain, key))

    def issue(
        self,
        names: Sequence[str],
        key: PublicKey,
        validity: Validity,
        random: RandomSource = os.urandom,
    ) -> Chain:
        """The chain, without the root, of a server or a client with these names or addresses."""
        if isinstance(names, str) or not names:
            raise UsageError("a certificate needs a list of one name or more")
        extensions: Extensions = [
            (x509.BasicConstraints(ca=False, path_length=None), True),
            (_usage(key_usage(key.algorithm)), True),
            (x509.ExtendedKeyUsage(_BOTH_ROLES), False),
            (x509.SubjectAlternativeName([general_name(name) for name in names]), False),
        ]
        return self._issue(_name(names[0]), key, extensions, validity, random)

    def _own(self, kind: type[E]) -> E | None:
        values = (extension.value for extension in self.certificate.extensions)
        return next((value for value in values if isinstance(value, kind)), None)

    def _issue(
        self,
        subject: x509.Name,
        key: PublicKey,
        extensions: Extensions,
        validity: Validity,
        random: RandomSource,
    ) -> Chain:
        signer, stated = _issuing_key(self.credential.key), self._own(x509.SubjectKeyIdentifier)
        identifier = stated.digest if stated else _key_identifier(signer.public)
        extensions = [*extensions, (x509.AuthorityKeyIdentifier(identifier, None, None), False)]
        issuer = self.certificate.subject
        certificate = _certify(subject, key, extensions, issuer, signer, validity, random)
        return certificate, *(c for c in self.credential.chain if c.subject != c.issuer)
