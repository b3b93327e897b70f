"""Both sides in one process: a matching pair of configurations, and the wire between them."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from tacit.crypto import RandomSource
from tacit.tls.alerts import TlsError
from tacit.tls.authority import Authority, Validity
from tacit.tls.certificates import Credential
from tacit.tls.config import ClientConfig, Psk, ServerConfig
from tacit.tls.connection import Client, Server
from tacit.tls.events import Side
from tacit.tls.groups import Group
from tacit.tls.keys import Algorithm, PrivateKey, generate_key
from tacit.tls.modes import Mode

SERVER_NAME, CLIENT_NAME = "server.test", "client.test"

_LEVEL_1 = Algorithm.MLKEM512, Algorithm.MLDSA44
_LEVEL_3 = Algorithm.MLKEM768, Algorithm.MLDSA65
_LEVEL_5 = Algorithm.MLKEM1024, Algorithm.MLDSA87
_LEVELS = {Group.MLKEM512: _LEVEL_1, Group.MLKEM1024: _LEVEL_5, Group.SECP384R1MLKEM1024: _LEVEL_5}


def matching_configs(
    mode: Mode,
    group: Group | None = None,
    *,
    leaf: Algorithm | None = None,
    issuer: Algorithm | None = None,
    intermediate: bool = False,
    now: datetime | None = None,
    random: RandomSource = os.urandom,
    keys: Callable[[Algorithm, RandomSource], PrivateKey] = generate_key,
) -> tuple[ClientConfig, ServerConfig]:
    """A client and a server with new keys under a new CA, all at the level of `group`.

    A mode that has no KEM takes only the level from a group that has one. `leaf` and `issuer` name
    other algorithms. `now` stops both clocks. `random` and `keys` make the long-term keys only.
    """
    mode = Mode(mode)
    kem, signature = _LEVELS.get(group or Group.MLKEM768, _LEVEL_3)
    only_level = group and group.has_kem and not any(each.has_kem for each in mode.groups)
    groups = (group,) if group and not only_level else ()
    if mode.uses_psk:
        psk = Psk(CLIENT_NAME.encode(), bytes(random(32)))
        client = ClientConfig(mode=mode, groups=groups, psk=psk)
        return client, ServerConfig(mode=mode, groups=groups, psks=(psk,))

    validity, issuer = Validity.days(30, now), issuer or signature
    root = ca = Authority.root("Tacit test root", keys(issuer, random), validity, random)
    if intermediate:
        ca = root.intermediate("Tacit test intermediate", keys(issuer, random), validity, random)
    algorithm = leaf or next(a for a in (kem, signature, Algorithm.X25519) if a in mode.schemes)

    def credential(name: str) -> Credential:
        key = keys(algorithm, random)
        return Credential(ca.issue([name], key.public, validity, random), key)

    own, trust = credential(SERVER_NAME), (root.certificate,)
    clock = (lambda: now) if now else ClientConfig.clock
    client = ClientConfig(
        mode=mode,
        groups=groups,
        clock=clock,
        trust=trust,
        server_name=SERVER_NAME,
        server_chain=own.chain if mode.cached else (),
        credential=credential(CLIENT_NAME) if mode.mutual else None,
    )
    trust_in_clients = trust if mode.mutual else ()
    return client, ServerConfig(
        mode=mode, groups=groups, clock=clock, credential=own, trust=trust_in_clients
    )


def exchange(
    client: Client, server: Server, wire: Callable[[Side, bytes], bytes] | None = None
) -> list[tuple[Side, bytes]]:
    """Carries flights until neither side has more, and gives them with their senders.

    `wire` may change each flight. A failure raises nothing here: it is in each side's `error`.
    """
    flights: list[tuple[Side, bytes]] = []
    while True:
        before = len(flights)
        for side, sender, receiver in (Side.CLIENT, client, server), (Side.SERVER, server, client):
            if flight := sender.bytes_to_send():
                flights.append((side, flight))
                delivered = wire(side, flight) if wire else flight
                with suppress(TlsError):
                    receiver.receive(delivered)
        if len(flights) == before:
            return flights
