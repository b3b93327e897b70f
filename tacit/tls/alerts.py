"""The alerts of TLS 1.3 (RFC 8446, section 6), and the errors of this package."""

from enum import IntEnum

from tacit.errors import TacitError


class Alert(IntEnum):
    CLOSE_NOTIFY = 0
    UNEXPECTED_MESSAGE = 10
    BAD_RECORD_MAC = 20
    RECORD_OVERFLOW = 22
    HANDSHAKE_FAILURE = 40
    BAD_CERTIFICATE = 42
    UNSUPPORTED_CERTIFICATE = 43
    CERTIFICATE_REVOKED = 44
    CERTIFICATE_EXPIRED = 45
    CERTIFICATE_UNKNOWN = 46
    ILLEGAL_PARAMETER = 47
    UNKNOWN_CA = 48
    ACCESS_DENIED = 49
    DECODE_ERROR = 50
    DECRYPT_ERROR = 51
    PROTOCOL_VERSION = 70
    INSUFFICIENT_SECURITY = 71
    INTERNAL_ERROR = 80
    INAPPROPRIATE_FALLBACK = 86
    USER_CANCELED = 90
    MISSING_EXTENSION = 109
    UNSUPPORTED_EXTENSION = 110
    UNRECOGNIZED_NAME = 112
    BAD_CERTIFICATE_STATUS_RESPONSE = 113
    UNKNOWN_PSK_IDENTITY = 115
    CERTIFICATE_REQUIRED = 116
    NO_APPLICATION_PROTOCOL = 120


_KNOWN = {alert.value: alert for alert in Alert}


class TlsError(Exception):
    """The end of a connection. This side sends `alert`, unless the error is a `PeerError`."""

    def __init__(self, alert: int, reason: str) -> None:
        self.alert: int = _KNOWN.get(alert, alert)
        name = _KNOWN[alert].name.lower() if alert in _KNOWN else f"alert {alert}"
        super().__init__(f"{name}: {reason}")


class PeerError(TlsError):
    """The peer sent `alert`, which may be a number that has no name."""

    def __init__(self, alert: int) -> None:
        super().__init__(alert, "the peer ended the connection with this alert")


class UsageError(TacitError, ValueError):
    """A configuration, a key, a file or a call that cannot work."""


def require(condition: object, alert: Alert, reason: str) -> None:
    if not condition:
        raise TlsError(alert, reason)
