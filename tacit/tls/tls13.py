"""Signed TLS 1.3 and semi-static Diffie-Hellman, after hybrid_tls13.spthy and semistatic_dh.spthy.

ClientHello                        -->
                                   <--   ServerHello
                                   <--   {EncryptedExtensions, Certificate}SHTS
                                   <--   {CertificateVerify, Finished}SHTS, {data}SATS
{Finished}CHTS, {data}CATS         -->

CertificateVerify holds a signature in the first, and a MAC under SS = g^xs in the second.
"""

from dataclasses import dataclass, field, replace

from tacit.crypto import SemiStatic, finished
from tacit.tls import steps
from tacit.tls.alerts import Alert, require
from tacit.tls.client_hello import Opening
from tacit.tls.events import Authentication
from tacit.tls.groups import Ephemeral, checking
from tacit.tls.keys import PublicKey, SigningKey
from tacit.tls.messages import (
    Certificate,
    CertificateRequest,
    CertificateVerify,
    EncryptedExtensions,
    Finished,
)
from tacit.tls.modes import Mode
from tacit.tls.records import Protection
from tacit.tls.server_hello import Offer, send_server_hello
from tacit.tls.session import Await, Session, State

_SIGNED_PREFIX = b" " * 64 + b"TLS 1.3, server CertificateVerify\0"  # RFC 8446, 4.4.3


@dataclass(frozen=True, repr=False)
class Secrets:
    schedule: SemiStatic  # TLS 1.3's, with two more steps that the signed mode leaves out
    chts: bytes
    shts: bytes


def _handshake_secret(s: Session, shared: bytes) -> Secrets:
    schedule = SemiStatic(s.suite.hash)
    chts, shts = schedule.handshake(shared, s.transcript())
    s.show_link("ES")
    s.show_link("HS", shared, "shared")
    s.switch_to(s.stage("CHTS", chts), s.stage("SHTS", shts))
    s.show_finished_keys(chts, shts)
    return Secrets(schedule, chts, shts)


def _static_mac(s: Session, secrets: Secrets, ss: bytes, transcript: bytes) -> bytes:
    s.show("SS", ss)
    return secrets.schedule.verify(ss, transcript)


def _main_secret(s: Session, secrets: Secrets, ss: bytes | None) -> None:
    if ss and s.mode is Mode.SEMISTATIC_DH_MIXED:
        secrets.schedule.mixed_master(ss)
        s.show_link("MS", ss, "SS")
    else:
        secrets.schedule.master()
        s.show_link("MS")


def _application_keys(s: Session, secrets: Secrets) -> tuple[Protection, Protection]:
    cats, sats, exporter = secrets.schedule.application(s.transcript())
    s.show("EMS", exporter)
    return s.stage("CATS", cats), s.stage("SATS", sats)


# The client


class Tls13Opening(Opening):
    def proceed(self, s: Session, ss_e: bytes, ephemeral: Ephemeral | None) -> State:
        x = None if s.mode is Mode.HYBRID_TLS13 else ephemeral
        return ClientAwaitsExtensions(_handshake_secret(s, ss_e), x)


@dataclass(frozen=True)
class ClientAwaitsExtensions(Await[EncryptedExtensions]):
    secrets: Secrets
    x: Ephemeral | None  # kept for SS

    def receive(self, s: Session, message: EncryptedExtensions) -> State:
        steps.accept_extensions(s, message)
        return ClientAwaitsCertificate(self.secrets, self.x)


@dataclass(frozen=True)
class ClientAwaitsCertificate(Await[CertificateRequest | Certificate]):
    secrets: Secrets
    x: Ephemeral | None
    requested: bool = False

    def receive(self, s: Session, message: CertificateRequest | Certificate) -> State:
        if isinstance(message, CertificateRequest):
            require(not self.requested, Alert.UNEXPECTED_MESSAGE, "a second CertificateRequest")
            steps.accept_request(s, message)
            return replace(self, requested=True)
        key = steps.accept_certificate(s, message)
        ss = steps.client_static_secret(s, self.x, key) if self.x else None
        return ClientAwaitsVerify(self.secrets, self.requested, key, ss)


@dataclass(frozen=True)
class ClientAwaitsVerify(Await[CertificateVerify]):
    secrets: Secrets
    requested: bool
    key: PublicKey
    ss: bytes | None = field(repr=False)

    def receive(self, s: Session, message: CertificateVerify) -> State:
        fits = message.scheme == s.mode.schemes[self.key.algorithm]
        require(fits, Alert.ILLEGAL_PARAMETER, "CertificateVerify's scheme does not fit the key")
        transcript = s.transcript(without_last=True)
        if self.ss:
            mac = _static_mac(s, self.secrets, self.ss, transcript)
            steps.check_mac(mac, message.proof, "CertificateVerify", Alert.DECRYPT_ERROR)
        else:
            with checking("the certified key", Alert.BAD_CERTIFICATE), s.timed("verify"):
                signed = self.key.verifies(message.proof, _SIGNED_PREFIX + transcript)
            require(signed, Alert.DECRYPT_ERROR, "the signature does not match this handshake")
        _main_secret(s, self.secrets, self.ss)
        return ClientAwaitsFinished(self.secrets, self.requested)


@dataclass(frozen=True)
class ClientAwaitsFinished(Await[Finished]):
    secrets: Secrets
    requested: bool

    def receive(self, s: Session, message: Finished) -> State:
        hash, secrets = s.suite.hash, self.secrets
        steps.check_finished(finished(hash, secrets.shts, s.transcript(without_last=True)), message)
        client, server = _application_keys(s, secrets)
        s.read_with(server)
        s.authenticate(Authentication.EXPLICIT)
        if self.requested:
            s.send(Certificate(()))
        s.send(Finished(finished(hash, secrets.chts, s.transcript())))
        s.write_with(client)
        return steps.Established()


# The server


def answer(s: Session, offer: Offer) -> State:
    secrets, own = _handshake_secret(s, send_server_hello(s, offer)), steps.own_credential(s)
    s.send(EncryptedExtensions({}))
    s.send(own.message())
    if isinstance(own.key, SigningKey):
        ss, content = None, _SIGNED_PREFIX + s.transcript()
        with s.timed("sign"):
            proof = own.key.sign(content)
    else:
        ss = steps.server_static_secret(s, offer.share)
        proof = _static_mac(s, secrets, ss, s.transcript())
    s.send(CertificateVerify(s.mode.schemes[own.key.public.algorithm], proof))
    _main_secret(s, secrets, ss)
    s.send(Finished(finished(s.suite.hash, secrets.shts, s.transcript())))
    client, server = _application_keys(s, secrets)
    s.write_with(server)
    return ServerAwaitsFinished(finished(s.suite.hash, secrets.chts, s.transcript()), client)


@dataclass(frozen=True)
class ServerAwaitsFinished(Await[Finished]):
    """The last state of OPTLS too: in both, the server knows beforehand what must come."""

    expected: bytes = field(repr=False)
    keys: Protection

    def receive(self, s: Session, message: Finished) -> State:
        steps.check_finished(self.expected, message)
        s.read_with(self.keys)
        s.authenticate(Authentication.EXPLICIT)
        return steps.Established()
