"""What a client or a server is given. A configuration that cannot work is refused at once."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar

from tacit.crypto import RandomSource
from tacit.tls.alerts import UsageError
from tacit.tls.certificates import Chain, Credential, general_name
from tacit.tls.events import Observer
from tacit.tls.groups import Group
from tacit.tls.modes import Mode
from tacit.tls.records import Suite

T = TypeVar("T", Group, Suite)
MIN_PSK = 16


def _expect(condition: object, problem: str) -> None:
    if not condition:
        raise UsageError(problem)


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Psk:
    identity: bytes
    key: bytes = field(repr=False)

    def __post_init__(self) -> None:
        _expect(0 < len(self.identity) < 256, "the identity of a PSK has 1 to 255 bytes")
        _expect(len(self.key) >= MIN_PSK, f"a PSK has at least {MIN_PSK} bytes")


@dataclass(frozen=True, kw_only=True)
class Config:
    mode: Mode
    credential: Credential | None = None
    trust: Chain = ()  # the roots of the peer's chain
    verify: bool = True  # Without it any chain will do, and the peer stays unauthenticated.
    suites: tuple[Suite, ...] = ()  # best first; none means all that the mode allows
    groups: tuple[Group, ...] = ()  # the same
    send_before_explicit: bool = False  # Send data as soon as there is a key for it.
    random: RandomSource = os.urandom
    clock: Callable[[], datetime] = _now
    observer: Observer | None = None

    def __post_init__(self) -> None:
        _expect(self.mode in list(Mode), f"the modes are {', '.join(Mode)}")
        object.__setattr__(self, "mode", Mode(self.mode))
        object.__setattr__(self, "suites", self._among(self.suites, self.mode.suites, "suites"))
        object.__setattr__(self, "groups", self._among(self.groups, self.mode.groups, "groups"))

    def _among(self, chosen: Sequence[T], allowed: tuple[T, ...], what: str) -> tuple[T, ...]:
        names = ", ".join(each.name.lower() for each in allowed) or "none"
        _expect(set(chosen) <= set(allowed), f"the {what} of {self.mode} are: {names}")
        return tuple(allowed[allowed.index(each)] for each in dict.fromkeys(chosen)) or allowed

    def _takes(self, given: object, needed: bool, what: str) -> None:
        """Something given in vain is refused too: its owner expects a check that is not made."""
        _expect(given or not needed, f"{self.mode} needs {what}")
        _expect(needed or not given, f"{self.mode} has no use for {what}")

    def _check_certificates(self, own: str, peer: str, *, presents: bool, checks: bool) -> None:
        self._takes(self.credential, presents, f"the {own}'s certificate and key")
        if self.verify:
            self._takes(self.trust, checks, f"a CA to check the {peer}'s certificate with")
        if self.credential:
            has, wanted = self.credential.key.public.algorithm, self.mode.schemes
            kinds = ", ".join(map(str, wanted))
            _expect(has in wanted, f"the {own}'s key is {has}, and {self.mode} takes: {kinds}")


@dataclass(frozen=True, kw_only=True)
class ClientConfig(Config):
    server_name: str = ""  # a host name or an IP address
    server_chain: Chain = ()  # in the modes where the client has it beforehand
    psk: Psk | None = None
    key_shares: tuple[Group, ...] | None = None  # None means one, in the first group.

    def __post_init__(self) -> None:
        super().__post_init__()
        mode = self.mode
        self._check_certificates("client", "server", presents=mode.mutual, checks=not mode.uses_psk)
        self._takes(self.server_chain, mode.cached, "the server's certificate beforehand")
        self._takes(self.psk, mode.uses_psk, "a pre-shared key")
        if self.server_name:
            general_name(self.server_name)
            _expect("*" not in self.server_name, "a server's name cannot be a wildcard")
        else:
            _expect(mode.uses_psk or not self.verify, f"{mode} needs the server's name")
        shares = self.key_shares
        _expect(
            set(shares or ()) <= set(self.groups), "each key share must be in one of the groups"
        )
        _expect(shares != () or mode is not Mode.OPTLS_0RTT, f"{mode} needs a key share")


@dataclass(frozen=True, kw_only=True)
class ServerConfig(Config):
    psks: tuple[Psk, ...] = ()
    accept_early_data: bool = False  # Anyone can replay it.

    def __post_init__(self) -> None:
        super().__post_init__()
        mode = self.mode
        self._check_certificates("server", "client", presents=not mode.uses_psk, checks=mode.mutual)
        self._takes(self.psks, mode.uses_psk, "a pre-shared key")
        _expect(not self.accept_early_data or mode is Mode.OPTLS_0RTT, f"{mode} has no early data")
