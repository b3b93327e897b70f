"""Reference handshakes that follow the models, on the extracted C. See docs/handshakes.md."""

from tacit.tls.alerts import Alert, PeerError, TlsError, UsageError
from tacit.tls.authority import Authority, Validity
from tacit.tls.certificates import Credential, Peer
from tacit.tls.config import ClientConfig, Psk, ServerConfig
from tacit.tls.connection import Client, Connection, Server
from tacit.tls.events import (
    Authenticated,
    Authentication,
    Event,
    Observer,
    Received,
    Secrecy,
    Secret,
    Sent,
    Side,
    TrafficKeys,
    Work,
)
from tacit.tls.files import key_log, load_certificates, load_credential, load_key, load_psks
from tacit.tls.groups import Group
from tacit.tls.keys import Algorithm, PrivateKey, PublicKey, SigningKey, generate_key
from tacit.tls.memory import exchange, matching_configs
from tacit.tls.modes import Mode
from tacit.tls.records import Suite
from tacit.tls.sizes import public_key_bytes
from tacit.tls.tcp import Stream, Timeouts, connect, listen

__all__ = [
    "Alert", "Algorithm", "Authenticated", "Authentication", "Authority", "Client", "ClientConfig",
    "Connection", "Credential", "Event", "Group", "Mode", "Observer", "Peer", "PeerError",
    "PrivateKey", "Psk", "PublicKey", "Received", "Secrecy", "Secret", "Sent", "Server",
    "ServerConfig", "Side", "SigningKey", "Stream", "Suite", "Timeouts", "TlsError", "TrafficKeys",
    "UsageError", "Validity", "Work", "connect", "exchange", "generate_key", "key_log", "listen",
    "load_certificates", "load_credential", "load_key", "load_psks", "matching_configs",
    "public_key_bytes",
]  # fmt: skip
