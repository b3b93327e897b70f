"""One exception for each way in which a call can fail."""


class CryptoError(Exception):
    """The base of the others."""


class PublicKeyError(CryptoError, ValueError):
    """A public key has a coefficient out of range (FIPS 203, 7.2)."""


class SecretKeyError(CryptoError, ValueError):
    """A secret key does not hold its public key's hash (FIPS 203, 7.3)."""


class LengthError(CryptoError, ValueError):
    """An input, or a requested output, is too long or too short."""


class LabelError(LengthError):
    """A label is empty or over 249 bytes."""


class CurveError(CryptoError, ValueError):
    """A point is not in uncompressed form, or X25519 gave all zeros."""


class UnsupportedError(CryptoError, ValueError):
    """A group is unknown."""


class MismatchError(CryptoError):
    """Two MACs differ."""


class RandomError(CryptoError):
    """The random source failed. What it raised is this error's `__cause__`."""


class StateError(CryptoError):
    """A call is out of order, or its object was wiped."""
