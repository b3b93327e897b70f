"""The ASN.1 that `cryptography` does not reach for every key: it has no class for ML-KEM-512."""

from typing import Annotated, Literal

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
class _Forms:
    """The three forms of an ML-KEM or ML-DSA private key. OpenSSL writes the last by default."""

    form: (
        Annotated[asn1.Variant[bytes, Literal["seed"]], asn1.Implicit(0)]
        | asn1.Variant[bytes, Literal["expanded"]]
        | asn1.Variant[SeedAndExpanded, Literal["both"]]
    )


def lattice_key(key: bytes) -> tuple[bytes | None, bytes | None]:
    """The seed and the expanded key in a PrivateKeyInfo. One of them may be missing."""
    wrapped = asn1.encode_der([asn1.decode_der(asn1.TLV, key)])
    form = asn1.decode_der(_Forms, wrapped).form
    if isinstance(form.value, SeedAndExpanded):
        return form.value.seed, form.value.expanded
    return (form.value, None) if form.tag == "seed" else (None, form.value)


def seed_form(seed: bytes) -> bytes:
    wrapped = asn1.encode_der(_Forms(form=asn1.Variant(seed, "seed")))
    return bytes(asn1.decode_der(asn1.TLV, wrapped).data)
