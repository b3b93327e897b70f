"""The ASN.1 that `cryptography` does not reach for every key: it has no class for ML-KEM-512."""

from typing import Annotated

from cryptography.hazmat import asn1
from cryptography.x509 import ObjectIdentifier


@asn1.sequence
class AlgorithmIdentifier:
    algorithm: ObjectIdentifier
    parameters: ObjectIdentifier | asn1.Null | None


@asn1.sequence
class SubjectPublicKeyInfo:
    algorithm: AlgorithmIdentifier
    key: asn1.BitString


@asn1.sequence
class TbsCertificate:
    """RFC 5280, 4.1, with the extensions and without the unique identifiers."""

    version: asn1.TLV
    serial_number: asn1.TLV
    signature: asn1.TLV
    issuer: asn1.TLV
    validity: asn1.TLV
    subject: asn1.TLV
    key: SubjectPublicKeyInfo
    extensions: asn1.TLV


@asn1.sequence
class Certificate:
    tbs: TbsCertificate
    algorithm: asn1.TLV
    signature: asn1.BitString


@asn1.sequence
class PrivateKeyInfo:
    """PKCS #8 (RFC 5958)."""

    version: int
    algorithm: AlgorithmIdentifier
    key: bytes
    attributes: Annotated[asn1.SetOf[asn1.TLV] | None, asn1.Implicit(0)]
    public_key: Annotated[asn1.BitString | None, asn1.Implicit(1)]


@asn1.sequence
class SeedAndExpanded:
    seed: bytes
    expanded: bytes


@asn1.sequence
class _SeedAlone:
    seed: Annotated[bytes, asn1.Implicit(0)]


def lattice_key(key: bytes) -> tuple[bytes | None, bytes | None]:
    """The seed and the expanded key of ML-KEM or ML-DSA. OpenSSL writes both by default."""
    form = asn1.decode_der(asn1.TLV, key)
    match form.tag_bytes:
        case b"\x80":
            return bytes(form.data), None
        case b"\x04":
            return None, bytes(form.data)
    both = form.parse(SeedAndExpanded)
    return both.seed, both.expanded


def seed_form(seed: bytes) -> bytes:
    """The library tags only a field, so this makes a sequence and takes its contents."""
    return bytes(asn1.decode_der(asn1.TLV, asn1.encode_der(_SeedAlone(seed=seed))).data)
