"""The server's side of negotiation, in every mode: up to and including ServerHello.

The server takes its own best suite and group among the client's, and spends a round trip if there
is no share in that group. docs/hybrid-tls13.md says why it does not choose from the shares.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tacit.tls.alerts import Alert, require
from tacit.tls.extensions import (
    Extension,
    Extensions,
    entry,
    extension,
    read_nothing,
    read_server_name,
    read_shares,
)
from tacit.tls.groups import checking, respond
from tacit.tls.limits import MAX_SKIPPED
from tacit.tls.messages import RETRY_RANDOM, TLS13, ClientHello, ServerHello
from tacit.tls.modes import Mode
from tacit.tls.records import Content
from tacit.tls.session import Await, Session, State
from tacit.tls.steps import require_own_key_accepted
from tacit.tls.wire import integer

T = TypeVar("T", bound=int)
_MARKS = frozenset().union(*(mode.marks for mode in Mode))
_MAY_CHANGE = Extension.KEY_SHARE, Extension.EARLY_DATA, Extension.COOKIE


@dataclass(frozen=True)
class Offer:
    """A ClientHello that the server will answer, and its share in the chosen group."""

    hello: ClientHello
    share: bytes
    retried: bool


def _send(s: Session, offer: Offer, random: bytes, extensions: Extensions) -> None:
    version: Extensions = {Extension.SUPPORTED_VERSIONS: integer(2, TLS13)}
    s.send(ServerHello(random, offer.hello.session_id, s.suite, {**version, **extensions}))
    if offer.hello.session_id and not offer.retried:  # for middleboxes (RFC 8446, D.4)
        s.emit(Content.CHANGE_CIPHER_SPEC, "ChangeCipherSpec", b"\1")


def send_server_hello(s: Session, offer: Offer) -> bytes:
    """Gives the ephemeral secret, which is empty with a PSK alone."""
    random, ss_e = bytes(s.config.random(32)), b""
    extensions: dict[int, bytes] = {}
    if s.group:
        with checking("the key share"), s.timed("key exchange"):
            share, ss_e = respond(s.group, offer.share, s.config.random)
        extensions[Extension.KEY_SHARE] = entry(s.group, share)
    _send(s, offer, random, extensions | dict.fromkeys(sorted(s.mode.marks), b""))
    return ss_e


def _best(own: Sequence[T], offered: Collection[int], what: str) -> T:
    common = [each for each in own if each in offered]
    require(common, Alert.HANDSHAKE_FAILURE, f"the client has no {what} that the server has")
    return common[0]


def _check_version(hello: ClientHello) -> None:
    modern = Extension.SUPPORTED_VERSIONS in hello.extensions and hello.version > 0x0300
    modern = modern and TLS13 in extension(
        hello.extensions, Extension.SUPPORTED_VERSIONS, lambda r: r.codes(1)
    )
    require(modern, Alert.PROTOCOL_VERSION, "the client does not speak TLS 1.3")
    require(hello.compression == b"\0", Alert.ILLEGAL_PARAMETER, "the client offers compression")


def _check_mode(s: Session, extensions: Extensions) -> None:
    """To plain TLS 1.3 the marks are unknown extensions, which it must ignore."""
    if s.mode is not Mode.HYBRID_TLS13:
        same = _MARKS & extensions.keys() == s.mode.marks
        if s.mode.uses_psk:
            same &= (Extension.KEY_SHARE in extensions) == (s.mode is Mode.OPTLS_PSK_DHE)
        require(same, Alert.HANDSHAKE_FAILURE, f"the client does not ask for {s.mode}")
    if Extension.EARLY_AUTH in s.mode.marks:
        extension(extensions, Extension.EARLY_AUTH, read_nothing)
    if s.mode.schemes:
        require_own_key_accepted(s, extensions)


def _lasting(hello: ClientHello) -> object:
    """What this server reads of a ClientHello, and a retry must not change (RFC 8446, 4.1.2)."""
    known = [hello.extensions.get(code) for code in Extension if code not in _MAY_CHANGE]
    return hello.random, hello.session_id, hello.suites, known


@dataclass(frozen=True)
class ServerAwaitsHello(Await[ClientHello]):
    answer: Callable[[Session, Offer], State]  # the mode's own steps
    first: ClientHello | None = None  # after a HelloRetryRequest

    def receive(self, s: Session, message: ClientHello) -> State:
        extensions, retried = message.extensions, self.first is not None
        _check_version(message)
        same = not self.first or _lasting(self.first) == _lasting(message)
        require(same, Alert.ILLEGAL_PARAMETER, "the second ClientHello differs from the first")
        _check_mode(s, extensions)
        s.client_random = message.random
        if Extension.SERVER_NAME in extensions:
            s.server_name = extension(extensions, Extension.SERVER_NAME, read_server_name)
        s.suite = _best(s.config.suites, message.suites, "cipher suite")
        if Extension.EARLY_DATA in extensions and not retried:  # under a ticket of another server
            s.skippable = MAX_SKIPPED
        if not s.config.groups:
            return self.answer(s, Offer(message, b"", retried))

        groups = extension(extensions, Extension.SUPPORTED_GROUPS, lambda r: r.codes(2))
        shares = extension(extensions, Extension.KEY_SHARE, read_shares)
        require(shares.keys() <= set(groups), Alert.ILLEGAL_PARAMETER, "a share has no group")
        s.group = _best(s.config.groups, groups, "group")
        if retried or s.mode is Mode.OPTLS_0RTT:
            asked = list(shares) == [s.group] if retried else s.group in shares
            require(asked, Alert.ILLEGAL_PARAMETER, f"the key share is not in {s.group.name}")
        if s.group in shares:
            return self.answer(s, Offer(message, shares[s.group], retried))

        wanted: Extensions = {Extension.KEY_SHARE: integer(2, s.group)}
        _send(s, Offer(message, b"", retried), RETRY_RANDOM, wanted)
        s.restart_transcript()
        if Extension.EARLY_AUTH in s.mode.marks:  # The client sends its certificate again.
            s.skippable = MAX_SKIPPED
        return ServerAwaitsHello(self.answer, message)
