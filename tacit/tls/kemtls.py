"""KEMTLS, after models/tamarin/kemtls.spthy and kemtls_mutual.spthy. Brackets mark the latter.

ClientHello                        -->
                                   <--   ServerHello
                                   <--   {EncryptedExtensions, [CertificateRequest], Cert}SHTS
{KEMEncapsulation}CHTS             -->
[{Certificate}CAHTS                -->
                                   <--   {KEMEncapsulation}SAHTS]
{Finished}CAHTS, {data}CATS        -->
                                   <--   {Finished}SAHTS, {data}SATS
"""

from dataclasses import dataclass, replace

from tacit.crypto import Kemtls, KemtlsPdk
from tacit.tls import steps
from tacit.tls.alerts import Alert, require
from tacit.tls.client_hello import Opening
from tacit.tls.events import Authentication
from tacit.tls.groups import Ephemeral
from tacit.tls.messages import (
    Certificate,
    CertificateRequest,
    EncryptedExtensions,
    Finished,
    KEMEncapsulation,
)
from tacit.tls.server_hello import Offer, send_server_hello
from tacit.tls.session import Await, Session, State


def _handshake_secret(s: Session, ss_e: bytes) -> Kemtls:
    """Stages 1 and 2."""
    schedule = Kemtls(s.suite.hash)
    chts, shts = schedule.handshake(ss_e, s.transcript())
    s.show_link("ES")
    s.show_link("HS", ss_e, "ss_e")
    s.switch_to(s.stage("CHTS", chts), s.stage("SHTS", shts))
    return schedule


def _authenticated_secret(s: Session, schedule: Kemtls, ss_s: bytes) -> None:
    """Stages 3 and 4."""
    cahts, sahts = schedule.authenticate(ss_s, s.transcript())
    s.show_link("AHS", ss_s, "ss_S")
    s.switch_to(s.stage("CAHTS", cahts), s.stage("SAHTS", sahts))


def main_secret(s: Session, schedule: Kemtls | KemtlsPdk, ss_c: bytes | None = None) -> None:
    if ss_c is None:
        schedule.master()
    else:
        schedule.mutual_master(ss_c)
    s.show_link("MS", ss_c, "ss_C")
    s.show_finished_keys()


# The client


class KemtlsOpening(Opening):
    def proceed(self, s: Session, ss_e: bytes, ephemeral: Ephemeral | None) -> State:
        return ClientAwaitsExtensions(_handshake_secret(s, ss_e))


@dataclass(frozen=True)
class ClientAwaitsExtensions(Await[EncryptedExtensions]):
    schedule: Kemtls

    def receive(self, s: Session, message: EncryptedExtensions) -> State:
        steps.accept_extensions(s, message)
        return ClientAwaitsCertificate(self.schedule)


@dataclass(frozen=True)
class ClientAwaitsCertificate(Await[CertificateRequest | Certificate]):
    schedule: Kemtls
    requested: bool = False

    def receive(self, s: Session, message: CertificateRequest | Certificate) -> State:
        if isinstance(message, CertificateRequest):
            require(not self.requested, Alert.UNEXPECTED_MESSAGE, "a second CertificateRequest")
            steps.accept_request(s, message)
            return replace(self, requested=True)
        asked = self.requested or not s.mode.mutual
        require(asked, Alert.UNEXPECTED_MESSAGE, "the server asks for no client certificate")
        ct_s, ss_s = steps.encapsulate(s, steps.accept_certificate(s, message))
        s.require_end_of_record()
        s.send(KEMEncapsulation(ct_s))
        _authenticated_secret(s, self.schedule, ss_s)
        s.authenticate(Authentication.IMPLICIT)
        if s.mode.mutual:
            s.send(steps.own_credential(s).message())
            return ClientAwaitsCiphertext(self.schedule)
        if self.requested:
            s.send(Certificate(()))
        return _send_client_finished(s, self.schedule, None)


@dataclass(frozen=True)
class ClientAwaitsCiphertext(Await[KEMEncapsulation]):
    schedule: Kemtls

    def receive(self, s: Session, message: KEMEncapsulation) -> State:
        return _send_client_finished(s, self.schedule, steps.decapsulate(s, message.ciphertext))


def _send_client_finished(s: Session, schedule: Kemtls, ss_c: bytes | None) -> State:
    """Stage 5."""
    main_secret(s, schedule, ss_c)
    s.send(Finished(schedule.client_finished(s.transcript())))
    s.write_with(s.stage("CATS", schedule.client_application(s.transcript())))
    return ClientAwaitsFinished(schedule)


@dataclass(frozen=True)
class ClientAwaitsFinished(Await[Finished]):
    schedule: Kemtls

    def receive(self, s: Session, message: Finished) -> State:
        """Stage 6."""
        expected = self.schedule.server_finished(s.transcript(without_last=True))
        steps.check_finished(expected, message)
        s.read_with(s.stage("SATS", self.schedule.server_application(s.transcript())))
        s.authenticate(Authentication.EXPLICIT)
        return steps.Established()


# The server


def answer(s: Session, offer: Offer) -> State:
    schedule = _handshake_secret(s, send_server_hello(s, offer))
    s.send(EncryptedExtensions({}))
    if s.mode.mutual:
        s.send(CertificateRequest(steps.acceptable_keys(s)))
    s.send(steps.own_credential(s).message())
    return ServerAwaitsCiphertext(schedule)


@dataclass(frozen=True)
class ServerAwaitsCiphertext(Await[KEMEncapsulation]):
    schedule: Kemtls

    def receive(self, s: Session, message: KEMEncapsulation) -> State:
        _authenticated_secret(s, self.schedule, steps.decapsulate(s, message.ciphertext))
        if s.mode.mutual:
            return ServerAwaitsCertificate(self.schedule)
        main_secret(s, self.schedule)
        return ServerAwaitsFinished(self.schedule)


@dataclass(frozen=True)
class ServerAwaitsCertificate(Await[Certificate]):
    schedule: Kemtls

    def receive(self, s: Session, message: Certificate) -> State:
        ct_c, ss_c = steps.encapsulate(s, steps.accept_certificate(s, message))
        s.send(KEMEncapsulation(ct_c))
        main_secret(s, self.schedule, ss_c)
        s.authenticate(Authentication.IMPLICIT)
        return ServerAwaitsFinished(self.schedule)


@dataclass(frozen=True)
class ServerAwaitsFinished(Await[Finished]):
    schedule: Kemtls

    def receive(self, s: Session, message: Finished) -> State:
        """Stages 5 and 6."""
        schedule = self.schedule
        steps.check_finished(schedule.client_finished(s.transcript(without_last=True)), message)
        s.read_with(s.stage("CATS", schedule.client_application(s.transcript())))
        s.authenticate(Authentication.EXPLICIT)
        s.send(Finished(schedule.server_finished(s.transcript())))
        s.write_with(s.stage("SATS", schedule.server_application(s.transcript())))
        return steps.Established()
