"""Honest runs of every mode: data, sizes, and what the API says about the peer."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from tacit.crypto import SHA256
from tacit.tls import (
    Alert,
    Algorithm,
    Authentication,
    Client,
    ClientConfig,
    Group,
    Mode,
    Psk,
    Secret,
    Server,
    Suite,
    UsageError,
    Work,
    exchange,
    matching_configs,
    public_key_bytes,
)
from tests.tls.harness import CLIENT, SERVER, Run, configs, every_mode

NONE, IMPLICIT, EXPLICIT = Authentication
DOCS = Path(__file__).parents[2] / "docs"
EAGER = {"send_before_explicit": True}


def check_data_flows(of_client, of_server):
    client, server = Client(of_client), Server(of_server)
    client.write(bytes(range(256)) * 100)
    server.write(b"answer")
    flights = exchange(client, server)
    assert (server.read(), client.read()) == (bytes(range(256)) * 100, b"answer")
    assert client.authentication is EXPLICIT
    assert (client.suite, client.group) == (server.suite, server.group)
    return client, flights


@every_mode
def test_every_group_and_suite_carries_data(mode):
    for suite in mode.suites:
        for group in mode.groups or [None]:
            chosen = {"suites": (suite,), "groups": (group,) if group else ()}
            client, _ = check_data_flows(*(replace(each, **chosen) for each in configs(mode)))
            assert (client.suite, client.group) == (suite, group)


@pytest.mark.parametrize("mode", [Mode.KEMTLS_MUTUAL, Mode.KEMTLS_PDK_MUTUAL, Mode.HYBRID_TLS13])
def test_every_kind_of_certified_key(mode):
    for leaf in mode.schemes.keys() - {Algorithm.RSA}:
        client, _ = check_data_flows(*matching_configs(mode, leaf=leaf, intermediate=True))
        assert client.peer.key.algorithm is leaf


@pytest.mark.parametrize(
    ("mode", "intermediate", "size"),
    [
        (Mode.HYBRID_TLS13, False, 7720),
        (Mode.HYBRID_TLS13, True, 11452),
        (Mode.KEMTLS, False, 5556),
        (Mode.KEMTLS, True, 9288),
        (Mode.KEMTLS_MUTUAL, False, 9544),
        (Mode.KEMTLS_PDK, False, 2336),
        (Mode.KEMTLS_PDK_MUTUAL, False, 6324),
    ],
)
def test_the_sizes_of_the_paper(mode, intermediate, size):
    events = []
    pair = matching_configs(mode, Group.MLKEM512, intermediate=intermediate)
    client, server = (replace(each, observer=events.append) for each in pair)
    flights = exchange(Client(client), Server(server))
    assert public_key_bytes(events) == size
    assert size < sum(len(flight) for _, flight in flights) < size + 1500


@every_mode
def test_a_seed_fixes_the_handshake_and_an_observer_does_not_change_it(mode):
    first, second = Run(mode).go(), Run(mode).go()
    assert [e for e in first.events if not isinstance(e, Work)] == [
        e for e in second.events if not isinstance(e, Work)
    ]
    blind = Run(mode, client={"observer": None}, server={"observer": None})
    flights = exchange(blind.client, blind.server)
    assert b"".join(flight for _, flight in flights) == b"".join(e.records for e in first.sent)


@every_mode
def test_bytes_may_come_one_at_a_time(mode):
    def trickle(run, sent):
        for byte in sent.records:
            run.deliver(sent.side.other, bytes([byte]))
        return b""

    Run(mode, trickle).go().check_established()


@every_mode
def test_messages_may_be_split_over_records(mode):
    def split(run, sent):
        return b"".join(run.seal(sent, sent.data[i : i + 3]) for i in range(0, len(sent.data), 3))

    Run(mode, split).go().check_established()


@pytest.mark.parametrize("mode", [m for m in Mode if m.groups and m is not Mode.OPTLS_0RTT])
def test_hello_retry_request(mode):
    run = Run(mode, client={"key_shares": ()}).go().check_established()
    hellos = [each.name for each in run.sent if "Hello" in each.name]
    assert hellos == ["ClientHello", "HelloRetryRequest", "ClientHello", "ServerHello"]
    assert run.client.authentication is EXPLICIT


@every_mode
def test_both_sides_show_the_same_secrets(mode):
    run = Run(mode).go()
    shown = {
        side: {e.name: e.value for e in run.events if isinstance(e, Secret) and e.side is side}
        for side in (CLIENT, SERVER)
    }
    assert shown[CLIENT] == shown[SERVER]
    if "MS" in shown[CLIENT]:  # What is derived again for the observer is what the C used.
        transcript = b"".join(each.data for each in run.sent[: last_finished(run, SERVER) + 1])
        sats = SHA256.expand_label(
            shown[CLIENT]["MS"], b"s ap traffic", SHA256.digest(transcript), 32
        )
        assert sats == shown[CLIENT]["SATS"]


def last_finished(run, side):
    return [(each.side, each.name) for each in run.sent].index((side, "Finished"))


@pytest.mark.parametrize(
    ("mode", "of_client", "of_server"),
    [
        (Mode.KEMTLS, "none implicit explicit", "none"),
        (Mode.KEMTLS_MUTUAL, "none implicit explicit", "none implicit explicit"),
        (Mode.KEMTLS_PDK, "implicit explicit", "none"),
        (Mode.KEMTLS_PDK_MUTUAL, "implicit explicit", "none implicit explicit"),
        (Mode.HYBRID_TLS13, "none explicit", "none"),
        (Mode.SEMISTATIC_DH, "none explicit", "none"),
        (Mode.SEMISTATIC_DH_MIXED, "none explicit", "none"),
        (Mode.OPTLS, "none explicit", "none"),
        (Mode.OPTLS_0RTT, "implicit explicit", "none"),
        (Mode.OPTLS_PSK, "none implicit explicit", "none implicit explicit"),
        (Mode.OPTLS_PSK_DHE, "none explicit", "none explicit"),
    ],
)
def test_authentication_rises_as_the_model_says(mode, of_client, of_server):
    run, levels = Run(mode), {CLIENT: [], SERVER: []}
    while True:
        for side, connection in run.sides.items():
            levels[side].append(connection.authentication)
            assert connection.established or connection.authentication is not EXPLICIT
        if not run.queue:
            break
        run.step()
    assert [" ".join(dict.fromkeys(levels[side])) for side in levels] == [of_client, of_server]


@every_mode
def test_by_default_data_waits_for_the_peers_finished(mode):
    run = Run(mode)
    run.client.write(b"secret")
    run.server.write(b"secret")
    while run.queue:
        for side, connection in run.sides.items():
            has_sent = any((e.side, e.name) == (side, "ApplicationData") for e in run.sent)
            assert has_sent == connection.established == connection.can_send
        run.step()
    assert run.client.read() == run.server.read() == b"secret"


@pytest.mark.parametrize(
    ("mode", "side", "guarantee", "flight"),
    [
        (Mode.KEMTLS, CLIENT, ("wfs2", IMPLICIT), 2),
        (Mode.KEMTLS_MUTUAL, CLIENT, ("wfs2", IMPLICIT), 4),
        (Mode.KEMTLS_PDK, SERVER, ("wfs1", NONE), 1),
        (Mode.KEMTLS_PDK_MUTUAL, SERVER, ("wfs2", IMPLICIT), 1),
        (Mode.HYBRID_TLS13, SERVER, ("wfs1", NONE), 1),
        (Mode.OPTLS_PSK, SERVER, ("static", IMPLICIT), 1),
    ],
)
def test_sending_before_explicit_authentication_is_a_choice(mode, side, guarantee, flight):
    run = Run(mode, **{side: EAGER})
    run.sides[side].write(b"eager")
    flights = exchange(run.client, run.server)
    (data,) = (each for each in run.sent if each.name == "ApplicationData")
    assert (data.secrecy, data.authentication) == guarantee
    assert flights[flight][1].endswith(data.records)


@pytest.mark.parametrize("accept", [False, True])
def test_early_data_is_a_choice_of_both_sides(accept):
    data = bytes(2**14)
    run = Run(
        Mode.OPTLS_0RTT, server={"accept_early_data": True} if accept else {}, early_data=data
    )
    run.go().check_established()
    assert run.client.early_data_accepted == run.server.early_data_accepted == accept
    assert (run.server.read_early(), run.server.read()) == (data if accept else b"", b"")


def test_without_early_data_none_is_accepted():
    run = Run(Mode.OPTLS_0RTT, server={"accept_early_data": True}, early_data=b"").go()
    assert not run.check_established().client.early_data_accepted


@pytest.mark.parametrize("mode", [Mode.KEMTLS, Mode.KEMTLS_PDK, Mode.HYBRID_TLS13])
def test_an_unchecked_certificate_authenticates_nobody(mode):
    run = Run(mode, client={"verify": False, "trust": (), "server_name": ""})
    run.client.write(b"data")
    run.go().check_established()
    assert (run.client.authentication, run.server.read()) == (NONE, b"data")
    assert not {"wfs2", "fs"} & {each.secrecy for each in run.sent}


def test_each_side_learns_the_others_name():
    run = Run(Mode.KEMTLS_MUTUAL).go()
    assert (run.client.peer.names, run.server.peer.names) == (("server.test",), ("client.test",))
    assert run.server.server_name == "server.test"
    assert Run(Mode.OPTLS_PSK).go().server.psk_identity == b"client.test"


@every_mode
def test_a_client_of_another_mode_is_refused(mode):
    for other in set(Mode) - {mode}:
        client, server = Client(configs(other)[0]), Server(replace(configs(mode)[1], groups=()))
        exchange(client, server)
        assert client.error and server.error and not (client.established or server.established)
        if {mode, other} != {Mode.KEMTLS, Mode.KEMTLS_MUTUAL} and not other.uses_psk:
            assert server.error.alert is Alert.HANDSHAKE_FAILURE


@pytest.mark.parametrize(
    ("mode", "side", "changes", "words"),
    [
        (Mode.KEMTLS, 0, {"trust": ()}, "needs a CA"),
        (Mode.KEMTLS, 0, {"server_name": ""}, "needs the server's name"),
        (Mode.KEMTLS, 0, {"server_name": "a b"}, "neither a host name"),
        (Mode.KEMTLS, 0, {"server_name": "*.test"}, "wildcard"),
        (Mode.KEMTLS, 0, {"mode": "kemtls-mutual"}, "needs the client's certificate"),
        (Mode.KEMTLS, 0, {"mode": "kemtls-pdk", "suites": ()}, "certificate beforehand"),
        (Mode.KEMTLS, 0, {"mode": "tls"}, "the modes are"),
        (Mode.KEMTLS, 0, {"groups": (Group.X25519,)}, "the groups of kemtls"),
        (Mode.KEMTLS, 0, {"key_shares": (Group.MLKEM768,)}, "one of the groups"),
        (Mode.KEMTLS_PDK, 1, {"suites": (Suite.AES_256_GCM_SHA384,)}, "the suites of"),
        (Mode.KEMTLS, 1, {"mode": "hybrid-tls13"}, "key is mlkem512"),
        (Mode.KEMTLS, 1, {"accept_early_data": True}, "no early data"),
        (Mode.KEMTLS_MUTUAL, 1, {"mode": "kemtls"}, "no use for a CA"),
        (Mode.KEMTLS_MUTUAL, 1, {"trust": ()}, "needs a CA"),
        (Mode.OPTLS_PSK, 1, {"psks": ()}, "needs a pre-shared key"),
        (Mode.OPTLS_0RTT, 0, {"key_shares": ()}, "needs a key share"),
    ],
)
def test_a_configuration_that_cannot_work_is_refused(mode, side, changes, words):
    with pytest.raises(UsageError, match=words):
        replace(configs(mode)[side], **changes)


def test_early_data_and_psks_have_limits():
    with pytest.raises(UsageError, match="no early data"):
        Client(configs(Mode.KEMTLS_PDK)[0], early_data=b"x")
    with pytest.raises(UsageError, match="at most 16,384"):
        Client(configs(Mode.OPTLS_0RTT)[0], early_data=bytes(2**14 + 1))
    with pytest.raises(UsageError, match="at least 16"):
        ClientConfig(mode=Mode.OPTLS_PSK, psk=Psk(b"name", bytes(15)))


def test_a_failing_random_source_ends_the_connection():
    def broken(count):
        raise OSError("no entropy")

    run = Run(Mode.KEMTLS, server={"random": broken})
    with pytest.raises(OSError, match="no entropy"):
        run.step()
    assert run.go().client.error.alert is Alert.INTERNAL_ERROR


@every_mode
def test_no_repr_holds_a_secret(mode):
    run, texts = Run(mode), [repr(configs(mode))]
    while run.queue:
        run.step()
        texts += [repr(each._state) for each in run.sides.values()]
    text = "".join([*texts, repr(run.events)])
    for secret in (each.value for each in run.events if isinstance(each, Secret)):
        assert repr(secret)[2:-1] not in text


def test_the_examples_in_the_manual():
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "handshakes.md").read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
