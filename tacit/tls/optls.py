"""OPTLS, after models/tamarin/optls.spthy and its variants for 0-RTT, PSK and PSK-DHE.

ClientHello, [{early data}ETK]     -->
                                   <--   ServerHello
                                   <--   {EncryptedExtensions, [Certificate], Finished}HTK
                                   <--   {data}ATK
{Finished}HTK, {data}ATK           -->

Only 1-RTT has the Certificate, and only 0-RTT the early data. (SS, ES) is (g^xs, g^xy) in those
two, (psk, psk) with a PSK, and (psk, g^xy) with PSK-DHE.
"""

from dataclasses import dataclass

from tacit.crypto import Optls
from tacit.tls import steps
from tacit.tls.alerts import Alert, TlsError, require
from tacit.tls.certificates import encode
from tacit.tls.client_hello import Opening, Shares
from tacit.tls.config import ClientConfig, ServerConfig
from tacit.tls.events import Authentication
from tacit.tls.extensions import Extension, Extensions, extension
from tacit.tls.groups import Ephemeral, Group
from tacit.tls.limits import MAX_EARLY_DATA
from tacit.tls.messages import Certificate, EncryptedExtensions, Finished
from tacit.tls.modes import Mode
from tacit.tls.records import EARLY_SUITE, IV, Content, Protection, Suite
from tacit.tls.server_hello import Offer, send_server_hello
from tacit.tls.session import Await, Session, State
from tacit.tls.tls13 import ServerAwaitsFinished
from tacit.tls.wire import integer, vector

Block = tuple[Protection, Protection]  # the client's keys and the server's


class Schedule:
    """The schedule in C, fed with handshake hashes, and with its key blocks cut up."""

    def __init__(self, s: Session, configuration: bytes = b"") -> None:
        self._s, self._configuration = s, configuration
        self._c = Optls(s.suite.hash)
        self._shown: dict[str, bytes] = {}

    def _hh(self) -> bytes:
        hash = self._s.suite.hash
        messages = (each for each in self._s.messages if each[0] != Finished.code)
        return Optls.handshake_hash(hash, hash.digest(b"".join(messages)), self._configuration)

    @staticmethod
    def _size(suite: Suite) -> int:
        return 2 * (suite.key_size + IV)

    def _cut(self, name: str, suite: Suite, block: bytes) -> Block:
        self._s.show(name, block)
        n = suite.key_size
        client = Protection(name, suite, block[:n], block[2 * n : -IV])
        return client, Protection(name, suite, block[n : 2 * n], block[-IV:])

    def static(self, ss: bytes) -> None:
        self._c.static(ss)
        self._show_extracted("SS", ss)

    def early(self) -> Protection:
        """Stage 1."""
        return self._cut("ETK", EARLY_SUITE, self._c.early(self._hh(), self._size(EARLY_SUITE)))[0]

    def handshake(self, es: bytes) -> Block:
        """Stage 2."""
        suite = self._s.suite
        self._show_extracted("ES", es)
        return self._cut("HTK", suite, self._c.handshake(es, self._hh(), self._size(suite)))

    def finish(self) -> tuple[bytes, bytes, Block]:
        """The client's and the server's Finished, and stages 3 and 4. One hash serves for all."""
        suite, hh = self._s.suite, self._hh()
        self._c.master(hh)
        server, client = self._c.server_finished(hh), self._c.client_finished(hh)
        block, _, _ = self._c.application(hh, self._size(suite))
        self._show_master(hh)
        return client, server, self._cut("ATK", suite, block)

    # As in `Session.show_link`, these derive again for an observer what the C keeps to itself.

    def _show(self, name: str, value: bytes) -> None:
        self._shown[name] = value
        self._s.show(name, value)

    def _show_extracted(self, name: str, secret: bytes) -> None:
        if self._s.config.observer:
            hash = self._s.suite.hash
            self._show(name, secret)
            self._show(f"x{name}", hash.extract(bytes(hash.size), secret))

    def _show_master(self, hh: bytes) -> None:
        if not self._s.config.observer:
            return
        hash, shown = self._s.suite.hash, self._shown
        for name, source, label in (
            ("mSS", "xSS", b"expanded static secret"),
            ("mES", "xES", b"expanded ephemeral secret"),
            ("finished_secret", "xSS", b"finished secret"),
        ):
            info = integer(2, hash.size) + vector(1, hh) + vector(1, b"TLS 1.3, ", label)
            self._show(name, hash.expand(shown[source], info, hash.size))
        self._show("master", hash.extract(shown["mSS"], shown["mES"]))


# The client


class CertifiedOpening(Opening):
    def proceed(self, s: Session, ss_e: bytes, ephemeral: Ephemeral | None) -> State:
        schedule = Schedule(s)
        s.switch_to(*schedule.handshake(ss_e))
        return ClientAwaitsExtensions(schedule, ephemeral)


class EarlyOpening(Opening):
    def __init__(self, s: Session, config: ClientConfig, early_data: bytes) -> None:
        self._key, self._data = steps.accept_cached_certificate(s, config), early_data
        self._schedule = Schedule(s, encode(config.server_chain[0]))

    def extensions(self) -> Extensions:
        found: dict[int, bytes] = {}
        found[Extension.KNOWN_CONFIGURATION] = vector(1, steps.key_hash(self._key))
        if self._data:
            found[Extension.EARLY_DATA_LENGTH] = integer(2, len(self._data))
        return found

    def after_hello(self, s: Session, shares: Shares) -> None:
        self._schedule.static(steps.client_static_secret(s, shares[Group.X25519], self._key))
        keys = self._schedule.early()
        s.authenticate(Authentication.IMPLICIT)
        if self._data:
            s.write_with(keys)
            s.emit(Content.APPLICATION_DATA, "EarlyData", self._data)

    def proceed(self, s: Session, ss_e: bytes, ephemeral: Ephemeral | None) -> State:
        s.switch_to(*self._schedule.handshake(ss_e))
        return ClientAwaitsExtensions(self._schedule, None)


class PskOpening(Opening):
    def __init__(self, config: ClientConfig) -> None:
        assert config.psk
        self._psk = config.psk

    def extensions(self) -> Extensions:
        return {Extension.PSK_IDENTITY: vector(1, self._psk.identity)}

    def proceed(self, s: Session, ss_e: bytes, ephemeral: Ephemeral | None) -> State:
        s.psk_identity, schedule = self._psk.identity, Schedule(s)
        schedule.static(self._psk.key)
        s.switch_to(*_handshake_keys(s, schedule, self._psk.key, ss_e))
        return ClientAwaitsExtensions(schedule, None)


def _handshake_keys(s: Session, schedule: Schedule, ss: bytes, ss_e: bytes) -> Block:
    """With a PSK alone ES is that key too, so only its other holder can have these keys."""
    if s.mode is not Mode.OPTLS_PSK:
        return schedule.handshake(ss_e)
    s.authenticate(Authentication.IMPLICIT)
    return schedule.handshake(ss)


@dataclass(frozen=True)
class ClientAwaitsExtensions(Await[EncryptedExtensions]):
    schedule: Schedule
    x: Ephemeral | None  # kept for SS, if the certificate is yet to come

    def receive(self, s: Session, message: EncryptedExtensions) -> State:
        steps.accept_extensions(s, message, [Extension.EARLY_DATA_LENGTH])
        s.early_data_accepted = Extension.EARLY_DATA_LENGTH in message.extensions
        if self.x:
            return ClientAwaitsCertificate(self.schedule, self.x)
        return ClientAwaitsFinished(self.schedule)


@dataclass(frozen=True)
class ClientAwaitsCertificate(Await[Certificate]):
    schedule: Schedule
    x: Ephemeral

    def receive(self, s: Session, message: Certificate) -> State:
        key = steps.accept_certificate(s, message)
        self.schedule.static(steps.client_static_secret(s, self.x, key))
        return ClientAwaitsFinished(self.schedule)


@dataclass(frozen=True)
class ClientAwaitsFinished(Await[Finished]):
    schedule: Schedule

    def receive(self, s: Session, message: Finished) -> State:
        own, expected, (client, server) = self.schedule.finish()
        steps.check_finished(expected, message)
        s.read_with(server)
        s.authenticate(Authentication.EXPLICIT)
        s.send(Finished(own))
        s.write_with(client)
        return steps.Established()


# The server


def _find_psk(s: Session, config: ServerConfig, extensions: Extensions) -> bytes:
    identity = extension(extensions, Extension.PSK_IDENTITY, lambda r: r.vector(1))
    for psk in config.psks:
        if psk.identity == identity:
            s.psk_identity = identity
            return psk.key
    raise TlsError(Alert.UNKNOWN_PSK_IDENTITY, "the server has no PSK with that identity")


def _known_configuration(s: Session, config: ServerConfig, extensions: Extensions) -> bytes:
    """Checks what a 0-RTT ClientHello says, and gives the configuration."""
    named = extension(extensions, Extension.KNOWN_CONFIGURATION, lambda r: r.vector(1))
    steps.require_own_key_named(s, named)
    if Extension.EARLY_DATA_LENGTH in extensions:
        length = extension(extensions, Extension.EARLY_DATA_LENGTH, lambda r: r.integer(2))
        require(0 < length <= MAX_EARLY_DATA, Alert.ILLEGAL_PARAMETER, "too much early data")
        s.early_data_due, s.early_data_accepted = length, config.accept_early_data
    return encode(steps.own_credential(s).chain[0])


def answer(s: Session, offer: Offer) -> State:
    config, extensions = s.config, offer.hello.extensions
    assert isinstance(config, ServerConfig)
    zero_rtt = s.mode is Mode.OPTLS_0RTT
    schedule = Schedule(s, _known_configuration(s, config, extensions) if zero_rtt else b"")
    if s.mode.uses_psk:
        ss = _find_psk(s, config, extensions)
    else:
        ss = steps.server_static_secret(s, offer.share)
    schedule.static(ss)
    early = schedule.early() if zero_rtt else None

    client, server = _handshake_keys(s, schedule, ss, send_server_hello(s, offer))
    if early and s.early_data_due:
        client, s.after_early_data = early, client
    s.switch_to(client, server)
    s.send(EncryptedExtensions({Extension.EARLY_DATA_LENGTH: b""} if s.early_data_accepted else {}))
    if s.mode is Mode.OPTLS:
        s.send(steps.own_credential(s).message())
    expected, own, (client, server) = schedule.finish()
    s.send(Finished(own))
    s.write_with(server)
    return ServerAwaitsFinished(expected, client)
