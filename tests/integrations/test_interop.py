"""Tacit in each host against each independent stack, with a relay that sees what was negotiated."""

from itertools import product

import pytest

from tests.integrations.harness.stacks import STACKS, Go
from tests.integrations.harness.wire import GROUPS, NUMBERS, SUITES, Choice, relay

PEERS = {
    "openssl3.5": list(GROUPS),
    "go": Go.groups,
    "rustls+aws-lc": [group for group in GROUPS if group != "MLKEM512"],
}


def cases():
    hosts = ["openssl3.0+tacit", "openssl3.5+tacit", "rustls+tacit"]
    for host, peer, role, retry in product(hosts, PEERS, ["server", "client"], [False, True]):
        for group in PEERS[peer]:
            # Go's client always sends a share for this group if it has it, so it needs no retry.
            if (peer, role, group, retry) != ("go", "server", "X25519MLKEM768", True):
                quick = "openssl" in host and (peer, group) == ("openssl3.5", "X25519MLKEM768")
                name = f"{host}-as-{role}-with-{peer}-{group}{'-retry' * retry}"
                marks = [] if quick else [pytest.mark.slow]
                yield pytest.param(host, role, peer, group, retry, id=name, marks=marks)


@pytest.mark.parametrize(("host", "role", "peer", "group", "retry"), list(cases()))
def test_a_handshake_and_its_resumption(host, role, peer, group, retry, folder):
    ours, theirs = STACKS[host](folder), STACKS[peer](folder)
    server, client = (ours, theirs) if role == "server" else (theirs, ours)
    suite = list(SUITES)[retry]
    unwanted = "SecP256r1MLKEM768" if group == "X25519MLKEM768" else "X25519MLKEM768"

    with server.serve([group], suite) as port, relay(port) as (entrance, chosen):
        client.connect_twice(entrance, [unwanted] * retry + [group], suite)
        first, second = client.keying_material()
        assert server.keying_material() == [first, second] and first != second
        ours.assert_tacit_ran(group, role)

    agreed = GROUPS[group], SUITES[suite]
    assert chosen[0] == Choice(*agreed, retry=retry)
    hellos = [choice for choice in chosen if not choice.retry]
    assert hellos == [Choice(*agreed), Choice(*agreed, resumed=True)]


def test_openssl_3_0_takes_a_classical_share_and_asks_for_no_retry(folder):
    suite = "TLS_AES_128_GCM_SHA256"
    server, client = STACKS["openssl3.0+tacit"](folder), STACKS["openssl3.5"](folder)
    with (
        server.serve(["X25519MLKEM768", "X25519"], suite) as port,
        relay(port) as (entrance, chosen),
    ):
        client.connect_twice(entrance, ["X25519", "X25519MLKEM768"], suite)
    assert chosen[0] == Choice(NUMBERS["X25519"], SUITES[suite])
