"""Long-term keys. ML-KEM is our C; signatures and X25519 are `cryptography`'s."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, padding, rsa, x25519
from cryptography.x509 import ObjectIdentifier

from tacit.crypto import MLKEM512, MLKEM768, MLKEM1024, ExpandedSecretKey, MlKem, RandomSource
from tacit.tls import der
from tacit.tls.alerts import UsageError
from tacit.tls.groups import curve_key

MIN_RSA_BITS = 2048
PSS = padding.PSS(padding.MGF1(hashes.SHA256()), padding.PSS.DIGEST_LENGTH)
_ELLIPTIC_CURVE_KEY = ObjectIdentifier("1.2.840.10045.2.1")


class Algorithm(Enum):
    """A kind of key, by its object identifier, or that of its curve."""

    MLKEM512 = "2.16.840.1.101.3.4.4.1"
    MLKEM768 = "2.16.840.1.101.3.4.4.2"
    MLKEM1024 = "2.16.840.1.101.3.4.4.3"
    MLDSA44 = "2.16.840.1.101.3.4.3.17"
    MLDSA65 = "2.16.840.1.101.3.4.3.18"
    MLDSA87 = "2.16.840.1.101.3.4.3.19"
    X25519 = "1.3.101.110"
    ED25519 = "1.3.101.112"
    P256 = "1.2.840.10045.3.1.7"
    P384 = "1.3.132.0.34"
    RSA = "1.2.840.113549.1.1.1"

    def __str__(self) -> str:
        return self.name.lower()

    @classmethod
    def of(cls, identifier: der.AlgorithmIdentifier) -> "Algorithm":
        if algorithm := _BY_IDENTIFIER.get(asn1.encode_der(identifier)):
            return algorithm
        curve = identifier.parameters
        oid = curve if isinstance(curve, ObjectIdentifier) else identifier.algorithm
        raise UsageError(f"keys of type {oid.dotted_string} are not supported")

    def identifier(self) -> der.AlgorithmIdentifier:
        oid = ObjectIdentifier(self.value)
        if self in (Algorithm.P256, Algorithm.P384):
            return der.AlgorithmIdentifier(algorithm=_ELLIPTIC_CURVE_KEY, parameters=oid)
        parameters = asn1.Null() if self is Algorithm.RSA else None
        return der.AlgorithmIdentifier(algorithm=oid, parameters=parameters)


_BY_IDENTIFIER = {asn1.encode_der(each.identifier()): each for each in Algorithm}
KEMS: dict[Algorithm, MlKem] = {
    Algorithm.MLKEM512: MLKEM512,
    Algorithm.MLKEM768: MLKEM768,
    Algorithm.MLKEM1024: MLKEM1024,
}
_MLDSA: dict[Algorithm, Any] = {
    Algorithm.MLDSA44: mldsa.MLDSA44PrivateKey,
    Algorithm.MLDSA65: mldsa.MLDSA65PrivateKey,
    Algorithm.MLDSA87: mldsa.MLDSA87PrivateKey,
}
SIGNATURE_HASHES: dict[Algorithm, hashes.SHA256 | hashes.SHA384] = {
    Algorithm.P256: hashes.SHA256(),
    Algorithm.P384: hashes.SHA384(),
    Algorithm.RSA: hashes.SHA256(),
}


def _signature_options(algorithm: Algorithm) -> tuple[object, ...]:
    """What follows the data in `cryptography`'s sign and verify."""
    match algorithm:
        case Algorithm.P256 | Algorithm.P384:
            return (ec.ECDSA(SIGNATURE_HASHES[algorithm], deterministic_signing=True),)
        case Algorithm.RSA:
            return PSS, SIGNATURE_HASHES[algorithm]
    return ()


@dataclass(frozen=True)
class PublicKey:
    algorithm: Algorithm
    raw: bytes = field(repr=False)
    info: bytes = field(repr=False)  # the SubjectPublicKeyInfo, in DER

    @classmethod
    def decode(cls, info: bytes) -> "PublicKey":
        parsed = asn1.decode_der(der.SubjectPublicKeyInfo, info)
        return cls(Algorithm.of(parsed.algorithm), parsed.key.as_bytes(), info)

    @classmethod
    def of_raw(cls, algorithm: Algorithm, raw: bytes) -> "PublicKey":
        key = asn1.BitString(raw, 0)
        info = der.SubjectPublicKeyInfo(algorithm=algorithm.identifier(), key=key)
        return cls(algorithm, raw, asn1.encode_der(info))

    def verifies(self, signature: bytes, data: bytes) -> bool:
        """A key that is malformed or too short is a ValueError."""
        key: Any = formats.load_der_public_key(self.info)
        if isinstance(key, rsa.RSAPublicKey) and key.key_size < MIN_RSA_BITS:
            raise ValueError(f"an RSA key needs {MIN_RSA_BITS} bits")
        try:
            key.verify(signature, data, *_signature_options(self.algorithm))
        except InvalidSignature:
            return False
        return True


@dataclass(frozen=True)
class KemKey:
    public: PublicKey
    pkcs8: bytes = field(repr=False)
    expanded: ExpandedSecretKey = field(repr=False, compare=False)

    def decapsulate(self, ciphertext: bytes) -> bytes:
        return self.expanded.decapsulate(ciphertext)


@dataclass(frozen=True)
class StaticKey:
    public: PublicKey
    pkcs8: bytes = field(repr=False)
    key: x25519.X25519PrivateKey = field(repr=False, compare=False)

    def exchange(self, share: bytes) -> bytes:
        return self.key.exchange(x25519.X25519PublicKey.from_public_bytes(share))


@dataclass(frozen=True)
class SigningKey:
    """ML-DSA and RSA draw their own randomness. For a fixed result, replace `signer`."""

    public: PublicKey
    pkcs8: bytes = field(repr=False)
    key: Any = field(repr=False, compare=False)
    signer: Callable[[bytes], bytes] | None = field(default=None, repr=False, compare=False)

    def sign(self, data: bytes) -> bytes:
        if self.signer:
            return self.signer(data)
        return bytes(self.key.sign(data, *_signature_options(self.public.algorithm)))


PrivateKey = KemKey | StaticKey | SigningKey


def _from_library(key: Any) -> StaticKey | SigningKey:
    encoding = formats.Encoding.DER
    info = key.public_key().public_bytes(encoding, formats.PublicFormat.SubjectPublicKeyInfo)
    pkcs8 = key.private_bytes(encoding, formats.PrivateFormat.PKCS8, formats.NoEncryption())
    kind = StaticKey if isinstance(key, x25519.X25519PrivateKey) else SigningKey
    return kind(PublicKey.decode(info), pkcs8, key)


def _kem_key(algorithm: Algorithm, seed: bytes) -> KemKey:
    raw, expanded = KEMS[algorithm].expand_seed(seed)
    info = der.PrivateKeyInfo(
        version=0,
        algorithm=algorithm.identifier(),
        key=der.seed_form(seed),
        attributes=None,
        public_key=None,
    )
    return KemKey(PublicKey.of_raw(algorithm, raw), asn1.encode_der(info), expanded)


def generate_key(algorithm: Algorithm, random: RandomSource = os.urandom) -> PrivateKey:
    if algorithm in KEMS:
        return _kem_key(algorithm, bytes(random(KEMS[algorithm].seed_size)))
    if algorithm in _MLDSA:
        return _from_library(_MLDSA[algorithm].from_seed_bytes(random(32)))
    match algorithm:
        case Algorithm.X25519:
            return _from_library(x25519.X25519PrivateKey.from_private_bytes(bytes(random(32))))
        case Algorithm.ED25519:
            return _from_library(ed25519.Ed25519PrivateKey.from_private_bytes(bytes(random(32))))
        case Algorithm.P256:
            return _from_library(curve_key(ec.SECP256R1(), random))
        case Algorithm.P384:
            return _from_library(curve_key(ec.SECP384R1(), random))
    raise UsageError(f"{algorithm} keys can be read, but not made")


def decode_key(data: bytes) -> PrivateKey:
    """A key in DER: PKCS #8, or OpenSSL's older form for RSA and curves. Raises ValueError."""
    try:
        info = asn1.decode_der(der.PrivateKeyInfo, data)
    except ValueError:
        return _from_library(formats.load_der_private_key(data, None))
    algorithm = Algorithm.of(info.algorithm)
    if algorithm not in KEMS and algorithm not in _MLDSA:
        return _from_library(formats.load_der_private_key(data, None))
    seed, expanded = der.lattice_key(info.key)
    if algorithm in _MLDSA:
        if seed is None:
            raise UsageError("an ML-DSA key must include its seed")
        return _from_library(_MLDSA[algorithm].from_seed_bytes(seed))
    kem = KEMS[algorithm]
    if seed is not None:
        if expanded is not None and kem.keypair_derand(seed)[1] != expanded:
            raise UsageError("the key's seed and its expanded form disagree")
        return _kem_key(algorithm, seed)
    assert expanded is not None
    raw = expanded[-64 - kem.public_key_size : -64]  # dk = dk_PKE || ek || H(ek) || z
    return KemKey(PublicKey.of_raw(algorithm, raw), data, kem.expand_secret(expanded))
