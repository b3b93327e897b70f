"""Steps that several modes take, and the state in which all of them end."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tacit.crypto import SHA256, MismatchError, traffic_update, verify_mac
from tacit.tls.alerts import Alert, TlsError, require
from tacit.tls.certificates import Credential, encode, read_peer, verify_chain
from tacit.tls.config import ClientConfig
from tacit.tls.events import Side
from tacit.tls.extensions import Extension, Extensions, check_answers, extension, read_nothing
from tacit.tls.groups import Ephemeral, checking
from tacit.tls.keys import KEMS, KemKey, PublicKey, StaticKey
from tacit.tls.messages import (
    HEADER,
    Certificate,
    CertificateRequest,
    ClientHello,
    EncryptedExtensions,
    Finished,
    KeyUpdate,
    NewSessionTicket,
)
from tacit.tls.modes import CERTIFICATE_SCHEMES
from tacit.tls.records import Content, Protection
from tacit.tls.session import Await, Session, State
from tacit.tls.wire import codes, parse

# Certificates


def own_credential(s: Session) -> Credential:
    assert s.config.credential, "a configuration has one in each mode that asks for it"
    return s.config.credential


def key_hash(key: PublicKey) -> bytes:
    """How a ClientHello names a key that the client already has."""
    return SHA256.digest(key.raw)


def require_own_key_named(s: Session, named: bytes) -> None:
    current = named == key_hash(own_credential(s).key.public)
    require(current, Alert.HANDSHAKE_FAILURE, "the client has another key for this server")


def acceptable_keys(s: Session) -> dict[int, bytes]:
    return {
        Extension.SIGNATURE_ALGORITHMS: codes(2, s.mode.schemes.values()),
        Extension.SIGNATURE_ALGORITHMS_CERT: codes(2, CERTIFICATE_SCHEMES),
    }


def offered_schemes(extensions: Extensions) -> tuple[int, ...]:
    return extension(extensions, Extension.SIGNATURE_ALGORITHMS, lambda r: r.codes(2))


def require_own_key_accepted(s: Session, extensions: Extensions) -> None:
    algorithm = own_credential(s).key.public.algorithm
    problem = f"the {s.side.other} does not take {algorithm} keys for {s.mode}"
    require(
        s.mode.schemes[algorithm] in offered_schemes(extensions), Alert.HANDSHAKE_FAILURE, problem
    )


def _accept_chain(s: Session, chain: Sequence[bytes]) -> PublicKey:
    config, peer = s.config, read_peer(chain)
    if config.verify:
        name = config.server_name if isinstance(config, ClientConfig) else None
        with s.timed("verify chain"):
            verify_chain(peer.chain, config.trust, config.clock(), name)
    problem = f"{s.mode} cannot use the {s.side.other}'s {peer.key.algorithm} key"
    require(peer.key.algorithm in s.mode.schemes, Alert.UNSUPPORTED_CERTIFICATE, problem)
    s.peer = peer
    return peer.key


def accept_certificate(s: Session, message: Certificate) -> PublicKey:
    alert = Alert.DECODE_ERROR if s.side is Side.CLIENT else Alert.CERTIFICATE_REQUIRED
    require(message.chain, alert, f"the {s.side.other} sent no certificate")
    return _accept_chain(s, message.chain)


def accept_cached_certificate(s: Session, config: ClientConfig) -> PublicKey:
    return _accept_chain(s, [encode(certificate) for certificate in config.server_chain])


def accept_request(s: Session, message: CertificateRequest) -> None:
    """A client with no certificate will answer with an empty one (RFC 8446, 4.4.2)."""
    offered_schemes(message.extensions)
    if s.mode.mutual:
        require_own_key_accepted(s, message.extensions)


def accept_extensions(s: Session, message: EncryptedExtensions, also: Collection[int] = ()) -> None:
    hello = next(each for each in s.messages if each[0] == ClientHello.code)
    offered = parse(hello[HEADER:], "ClientHello", ClientHello.read).extensions
    answers = message.extensions
    check_answers(answers, offered, {Extension.SERVER_NAME, Extension.SUPPORTED_GROUPS, *also})
    for code in answers:
        is_list = code == Extension.SUPPORTED_GROUPS
        extension(answers, Extension(code), (lambda r: r.codes(2)) if is_list else read_nothing)


# Long-term keys


def encapsulate(s: Session, key: PublicKey) -> tuple[bytes, bytes]:
    with checking("the certified key", Alert.BAD_CERTIFICATE), s.timed("encapsulate"):
        return KEMS[key.algorithm].encapsulate(key.raw, s.config.random)


def decapsulate(s: Session, ciphertext: bytes) -> bytes:
    """Rejection is implicit: a wrong ciphertext of the right length gives a wrong secret."""
    key = own_credential(s).key
    assert isinstance(key, KemKey)
    with checking("the KEM ciphertext"), s.timed("decapsulate"):
        return key.decapsulate(ciphertext)


def client_static_secret(s: Session, ephemeral: Ephemeral, key: PublicKey) -> bytes:
    """SS = g^xs, from x."""
    with checking("the certified key", Alert.BAD_CERTIFICATE), s.timed("static exchange"):
        return ephemeral.secret(key.raw)


def server_static_secret(s: Session, share: bytes) -> bytes:
    """SS = g^xs, from s."""
    key = own_credential(s).key
    assert isinstance(key, StaticKey)
    with checking("the key share"), s.timed("static exchange"):
        return key.exchange(share)


# MACs


def check_mac(expected: bytes, received: bytes, what: str, wrong_length: Alert) -> None:
    require(len(received) == len(expected), wrong_length, f"{what} has the wrong length")
    try:
        verify_mac(expected, received)
    except MismatchError:
        raise TlsError(Alert.DECRYPT_ERROR, f"{what} does not match this handshake") from None


def check_finished(expected: bytes, message: Finished) -> None:
    check_mac(expected, message.mac, "Finished", Alert.DECODE_ERROR)


# After the handshake


def _updated(keys: Protection) -> Protection:
    assert keys.secret
    return Protection.of_secret(keys.name, keys.suite, traffic_update(keys.suite.hash, keys.secret))


def send_key_update(s: Session, *, requested: bool) -> None:
    assert s.writing
    s.emit(Content.HANDSHAKE, "KeyUpdate", KeyUpdate(requested).encode())
    s.write_with(_updated(s.writing))
    s.owes_key_update &= requested


@dataclass(frozen=True)
class Established(Await[KeyUpdate | NewSessionTicket]):
    """Both Finished messages have passed."""

    def receive(self, s: Session, message: KeyUpdate | NewSessionTicket) -> State:
        s.messages.clear()
        if isinstance(message, NewSessionTicket):
            require(s.side is Side.CLIENT, Alert.UNEXPECTED_MESSAGE, "a client sent a ticket")
            return self
        assert s.reading
        require(s.reading.secret, Alert.UNEXPECTED_MESSAGE, f"{s.mode} has no KeyUpdate")
        s.read_with(_updated(s.reading))
        s.owes_key_update |= message.requested  # One answer, before the next data, serves for all.
        return self
