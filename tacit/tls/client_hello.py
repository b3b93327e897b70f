"""The client's side of negotiation, in every mode: up to and including ServerHello."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace

from cryptography import x509

from tacit.tls.alerts import Alert, require
from tacit.tls.certificates import general_name
from tacit.tls.config import ClientConfig
from tacit.tls.extensions import (
    Extension,
    Extensions,
    check_answers,
    entry,
    extension,
    read_entry,
    read_nothing,
    server_name,
)
from tacit.tls.groups import Ephemeral, Group, checking
from tacit.tls.messages import RETRY_RANDOM, TLS12, TLS13, ClientHello, ServerHello
from tacit.tls.modes import Mode
from tacit.tls.records import Suite
from tacit.tls.session import Await, Session, State
from tacit.tls.steps import acceptable_keys
from tacit.tls.wire import codes, vector

Shares = Mapping[int, Ephemeral]


class Opening(ABC):
    """What a mode adds to the client's first steps."""

    def extensions(self) -> Extensions:
        return {}

    def after_hello(self, s: Session, shares: Shares) -> None:  # noqa: B027
        """Sends what travels with each ClientHello."""

    @abstractmethod
    def proceed(self, s: Session, ss_e: bytes, ephemeral: Ephemeral | None) -> State:
        """Goes on from ServerHello. With a PSK alone there is no key, and `ss_e` is empty."""


def _new_shares(s: Session, groups: list[Group]) -> Shares:
    shares: dict[int, Ephemeral] = {}
    for group in groups:
        with s.timed("key share"):
            shares[group] = Ephemeral(group, s.config.random)
    return shares


def _key_share(shares: Shares) -> bytes:
    return vector(2, *(entry(group, key.share) for group, key in shares.items()))


def send_client_hello(s: Session, config: ClientConfig, opening: Opening) -> State:
    wanted = config.groups[:1] if config.key_shares is None else config.key_shares
    shares = _new_shares(s, [group for group in config.groups if group in wanted])
    extensions: dict[int, bytes] = {}
    if config.server_name and isinstance(name := general_name(config.server_name), x509.DNSName):
        extensions[Extension.SERVER_NAME] = server_name(name.value)
    extensions[Extension.SUPPORTED_VERSIONS] = codes(1, [TLS13])
    if s.mode.schemes:
        extensions |= acceptable_keys(s)
    if config.groups:
        extensions[Extension.SUPPORTED_GROUPS] = codes(2, config.groups)
        extensions[Extension.KEY_SHARE] = _key_share(shares)
    hello = ClientHello(s.client_random, b"", config.suites, {**extensions, **opening.extensions()})
    return ClientAwaitsHello(hello, shares, opening).sent(s)


@dataclass(frozen=True, repr=False)
class ClientAwaitsHello(Await[ServerHello]):
    hello: ClientHello
    shares: Shares
    opening: Opening
    retried: bool = False

    def sent(self, s: Session) -> State:
        s.send(self.hello)
        self.opening.after_hello(s, self.shares)
        s.writing = None  # A server can read an alert about its hello only if it is in the clear.
        return self

    def receive(self, s: Session, message: ServerHello) -> State:
        self._check_choices(s, message)
        s.suite = Suite(message.suite)
        if message.random == RETRY_RANDOM:
            return self._retry(s, message.extensions)
        answers = message.extensions
        allowed = {Extension.SUPPORTED_VERSIONS, Extension.KEY_SHARE, *s.mode.marks}
        check_answers(answers, self.hello.extensions, allowed)
        for mark in sorted(s.mode.marks):
            require(mark in answers, Alert.HANDSHAKE_FAILURE, f"the server does not run {s.mode}")
            extension(answers, mark, read_nothing)
        if not s.config.groups:
            return self.opening.proceed(s, b"", None)
        group, share = extension(answers, Extension.KEY_SHARE, read_entry)
        require(group in self.shares, Alert.ILLEGAL_PARAMETER, f"no share was sent in {group:#06x}")
        s.group = Group(group)
        with checking("the key share"), s.timed("key exchange"):
            ss_e = self.shares[group].secret(share)
        return self.opening.proceed(s, ss_e, self.shares[group])

    def _check_choices(self, s: Session, message: ServerHello) -> None:
        """What ServerHello and HelloRetryRequest have in common (RFC 8446, 4.1.3 and 4.1.4)."""
        again = self.retried and message.random == RETRY_RANDOM
        require(not again, Alert.UNEXPECTED_MESSAGE, "a second HelloRetryRequest")
        modern = Extension.SUPPORTED_VERSIONS in message.extensions and message.version > 0x0300
        require(modern, Alert.PROTOCOL_VERSION, "the server does not speak TLS 1.3")
        version = extension(
            message.extensions, Extension.SUPPORTED_VERSIONS, lambda r: r.integer(2)
        )
        suites = (s.suite,) if self.retried else self.hello.suites
        for sound, what in (
            ((message.version, version) == (TLS12, TLS13), "version"),
            (message.session_id == self.hello.session_id, "session id"),
            (message.suite in suites, "cipher suite"),
            (message.compression == 0, "compression method"),
        ):
            require(sound, Alert.ILLEGAL_PARAMETER, f"the server's {what} was not offered")

    def _retry(self, s: Session, answers: Extensions) -> State:
        allowed = Extension.SUPPORTED_VERSIONS, Extension.KEY_SHARE, Extension.COOKIE
        check_answers(answers, {*self.hello.extensions, Extension.COOKIE}, allowed)
        require(s.mode is not Mode.OPTLS_0RTT, Alert.ILLEGAL_PARAMETER, "0-RTT has no retry")
        changes: dict[int, bytes] = {}
        shares = self.shares
        if Extension.KEY_SHARE in answers:
            group = extension(answers, Extension.KEY_SHARE, lambda r: r.integer(2))
            new = group in s.config.groups and group not in shares
            require(new, Alert.ILLEGAL_PARAMETER, f"there is no reason to retry with {group:#06x}")
            shares = _new_shares(s, [Group(group)])
            changes[Extension.KEY_SHARE] = _key_share(shares)
        if Extension.COOKIE in answers:
            cookie = extension(answers, Extension.COOKIE, lambda r: r.vector(2))
            changes[Extension.COOKIE] = vector(2, cookie)
        require(changes, Alert.ILLEGAL_PARAMETER, "the HelloRetryRequest asks for no change")
        s.restart_transcript()
        hello = replace(self.hello, extensions={**self.hello.extensions, **changes})
        return ClientAwaitsHello(hello, shares, self.opening, retried=True).sent(s)
