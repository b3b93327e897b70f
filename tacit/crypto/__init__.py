"""Typed bindings of the C library: ML-KEM, Kyber, and key schedules. See docs/python.md."""

from importlib.util import find_spec

if find_spec("tacit.crypto._native") is None:
    raise ImportError(
        "tacit.crypto was installed without its C extension. Run `pip install .` with "
        "TACIT_SKIP_BINDINGS unset, or `scripts/setup bindings` for a checkout's .venv."
    )

from tacit.crypto._calls import RandomSource
from tacit.crypto.errors import (
    CryptoError,
    CurveError,
    LabelError,
    LengthError,
    MismatchError,
    PublicKeyError,
    RandomError,
    SecretKeyError,
    StateError,
    UnsupportedError,
)
from tacit.crypto.groups import Group, GroupKey
from tacit.crypto.hashes import SHA256, SHA384, Hash, Transcript, sha256_path, verify_mac
from tacit.crypto.kem import (
    KYBER512,
    KYBER768,
    KYBER1024,
    MLKEM512,
    MLKEM768,
    MLKEM1024,
    ExpandedPublicKey,
    ExpandedSecretKey,
    Kem,
    MlKem,
    mlkem_path,
)
from tacit.crypto.schedules import Kemtls, KemtlsPdk, Optls, SemiStatic, Tls13
from tacit.crypto.traffic import export, finished, resumption_psk, traffic_keys, traffic_update

__all__ = [
    "KYBER512", "KYBER768", "KYBER1024", "MLKEM512", "MLKEM768", "MLKEM1024", "SHA256", "SHA384",
    "CryptoError", "CurveError", "ExpandedPublicKey", "ExpandedSecretKey", "Group", "GroupKey",
    "Hash", "Kem", "Kemtls", "KemtlsPdk", "LabelError", "LengthError", "MismatchError", "MlKem",
    "Optls", "PublicKeyError", "RandomError", "RandomSource", "SecretKeyError", "SemiStatic",
    "StateError", "Tls13", "Transcript", "UnsupportedError", "export", "finished", "mlkem_path",
    "resumption_psk", "sha256_path", "traffic_keys", "traffic_update", "verify_mac",
]  # fmt: skip
