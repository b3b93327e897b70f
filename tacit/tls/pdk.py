"""KEMTLS-PDK, after models/tamarin/kemtls_pdk.spthy and kemtls_pdk_mutual.spthy (in brackets).

ClientHello: h(pk_S), ct_S         -->
[{Certificate}ETS]                 -->
                                   <--   ServerHello
                                   <--   {EncryptedExtensions, [KEMEncapsulation], Finished}SHTS
                                   <--   {data}SATS
{Finished}CHTS, {data}CATS         -->
"""

from dataclasses import dataclass

from tacit.crypto import KemtlsPdk
from tacit.tls import steps
from tacit.tls.client_hello import Opening, Shares
from tacit.tls.config import ClientConfig
from tacit.tls.events import Authentication
from tacit.tls.extensions import Extension, Extensions, extension, read_stored_auth_key
from tacit.tls.groups import Ephemeral
from tacit.tls.kemtls import main_secret
from tacit.tls.keys import PublicKey
from tacit.tls.messages import Certificate, EncryptedExtensions, Finished, KEMEncapsulation
from tacit.tls.records import EARLY_SUITE, Protection
from tacit.tls.server_hello import Offer, send_server_hello
from tacit.tls.session import Await, Session, State
from tacit.tls.wire import vector


def _early_secret(s: Session, ss_s: bytes) -> KemtlsPdk:
    s.show_link("ES", ss_s, "ss_S")
    return KemtlsPdk(EARLY_SUITE.hash, ss_s)


def _early_keys(s: Session, schedule: KemtlsPdk) -> Protection:
    """Stage 1."""
    ets = schedule.early(s.transcript())
    s.show("ETS", ets)
    return Protection.of_secret("ETS", EARLY_SUITE, ets)


def _handshake_secret(s: Session, schedule: KemtlsPdk, ss_e: bytes) -> None:
    """Stages 2 and 3."""
    chts, shts = schedule.handshake(ss_e, s.transcript())
    s.show_link("HS", ss_e, "ss_e")
    s.switch_to(s.stage("CHTS", chts), s.stage("SHTS", shts))


# The client


class PdkOpening(Opening):
    def __init__(self, s: Session, config: ClientConfig) -> None:
        key = steps.accept_cached_certificate(s, config)
        ct_s, ss_s = steps.encapsulate(s, key)
        self._schedule = _early_secret(s, ss_s)
        self._extensions: dict[int, bytes] = dict.fromkeys(sorted(s.mode.marks), b"")
        offer = vector(1, steps.key_hash(key)) + vector(2, ct_s)
        self._extensions[Extension.STORED_AUTH_KEY] = offer

    def extensions(self) -> Extensions:
        return self._extensions

    def after_hello(self, s: Session, shares: Shares) -> None:
        keys = _early_keys(s, self._schedule)
        s.authenticate(Authentication.IMPLICIT)
        if s.mode.mutual:
            s.write_with(keys)
            s.send(steps.own_credential(s).message())

    def proceed(self, s: Session, ss_e: bytes, ephemeral: Ephemeral | None) -> State:
        _handshake_secret(s, self._schedule, ss_e)
        return ClientAwaitsExtensions(self._schedule)


@dataclass(frozen=True)
class ClientAwaitsExtensions(Await[EncryptedExtensions]):
    schedule: KemtlsPdk

    def receive(self, s: Session, message: EncryptedExtensions) -> State:
        steps.accept_extensions(s, message)
        if s.mode.mutual:
            return ClientAwaitsCiphertext(self.schedule)
        main_secret(s, self.schedule)
        return ClientAwaitsFinished(self.schedule)


@dataclass(frozen=True)
class ClientAwaitsCiphertext(Await[KEMEncapsulation]):
    schedule: KemtlsPdk

    def receive(self, s: Session, message: KEMEncapsulation) -> State:
        main_secret(s, self.schedule, steps.decapsulate(s, message.ciphertext))
        return ClientAwaitsFinished(self.schedule)


@dataclass(frozen=True)
class ClientAwaitsFinished(Await[Finished]):
    schedule: KemtlsPdk

    def receive(self, s: Session, message: Finished) -> State:
        """Stages 4 and 5."""
        schedule = self.schedule
        steps.check_finished(schedule.server_finished(s.transcript(without_last=True)), message)
        s.read_with(s.stage("SATS", schedule.server_application(s.transcript())))
        s.authenticate(Authentication.EXPLICIT)
        s.send(Finished(schedule.client_finished(s.transcript())))
        s.write_with(s.stage("CATS", schedule.client_application(s.transcript())))
        return steps.Established()


# The server


def answer(s: Session, offer: Offer) -> State:
    named, ct_s = extension(offer.hello.extensions, Extension.STORED_AUTH_KEY, read_stored_auth_key)
    steps.require_own_key_named(s, named)
    schedule = _early_secret(s, steps.decapsulate(s, ct_s))
    keys = _early_keys(s, schedule)
    if s.mode.mutual:
        s.read_with(keys)
        return ServerAwaitsCertificate(schedule, offer)
    return _send_flight(s, schedule, offer, None)


@dataclass(frozen=True)
class ServerAwaitsCertificate(Await[Certificate]):
    schedule: KemtlsPdk
    offer: Offer

    def receive(self, s: Session, message: Certificate) -> State:
        return _send_flight(s, self.schedule, self.offer, steps.accept_certificate(s, message))


def _send_flight(s: Session, schedule: KemtlsPdk, offer: Offer, pk_c: PublicKey | None) -> State:
    """Stages 2 to 4."""
    _handshake_secret(s, schedule, send_server_hello(s, offer))
    s.send(EncryptedExtensions({}))
    ss_c = None
    if pk_c:
        ct_c, ss_c = steps.encapsulate(s, pk_c)
        s.send(KEMEncapsulation(ct_c))
    main_secret(s, schedule, ss_c)
    s.send(Finished(schedule.server_finished(s.transcript())))
    s.write_with(s.stage("SATS", schedule.server_application(s.transcript())))
    s.authenticate(Authentication.IMPLICIT)
    return ServerAwaitsFinished(schedule)


@dataclass(frozen=True)
class ServerAwaitsFinished(Await[Finished]):
    schedule: KemtlsPdk

    def receive(self, s: Session, message: Finished) -> State:
        """Stage 5."""
        expected = self.schedule.client_finished(s.transcript(without_last=True))
        steps.check_finished(expected, message)
        s.read_with(s.stage("CATS", self.schedule.client_application(s.transcript())))
        s.authenticate(Authentication.EXPLICIT)
        return steps.Established()
