"""The attacks that the provers find succeed on the real code, and stop where the lemmas say.

Each test names its lemmas, and fails if models/claims.toml expects another verdict of them. All
runs are in memory. The attacker has only what the lemma gives it.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from tacit import tls
from tacit.claims import BUNDLED, read_claims
from tacit.tls import Alert, Algorithm, Authentication, Group, Mode, Suite, TlsError
from tacit.tls.keys import KEMS
from tacit.tls.messages import Finished, KEMEncapsulation, decode
from tacit.tls.records import HEADER, Content, Protection, plain_record, take_record

BEST, WORSE = Suite.AES_128_GCM_SHA256, Suite.CHACHA20_POLY1305_SHA256
SECRET = b"the client's secret request"
MODELS = read_claims(BUNDLED)
KEMTLS = Mode.KEMTLS, Mode.KEMTLS_MUTUAL
PDK = Mode.KEMTLS_PDK, Mode.KEMTLS_PDK_MUTUAL
CERTIFIED = [mode for mode in Mode if not mode.uses_psk]


def lemmas(mode, *, false="", true=""):
    expected = MODELS[mode].expected()
    assert all(expected[name] == "falsified" for name in false.split())
    assert all(expected[name] == "verified" for name in true.split())


@cache
def configs(mode):
    """Both sides have two suites, and rank them alike."""
    leaf = Algorithm.ED25519 if mode is Mode.HYBRID_TLS13 else None  # A seed fixes its signatures.
    pair = tls.matching_configs(
        mode, Group.MLKEM512, leaf=leaf, issuer=Algorithm.P256, random=Random(1).randbytes
    )
    return [replace(config, suites=(BEST, WORSE)) for config in pair]


class Party:
    """One session. Two with one seed make the same random choices."""

    def __init__(self, config, seed, early_data=b"", **changes):
        self.events, self.heard = [], b""
        self.random = Random(seed).randbytes
        config = replace(config, observer=self.events.append, random=self.random, **changes)
        is_client = isinstance(config, tls.ClientConfig)
        self.end = tls.Client(config, early_data=early_data) if is_client else tls.Server(config)

    def hear(self, data):
        self.heard += data
        with suppress(TlsError):
            self.end.receive(data)
        return self

    def flight(self):
        return self.end.bytes_to_send()

    @property
    def secrets(self):
        return {e.name: e.value for e in self.events if isinstance(e, tls.Secret)}

    def sent(self, name):
        return [e for e in self.events if isinstance(e, tls.Sent) and e.name == name]

    def keys(self, name):
        """What the model's Reveal gives."""
        return Protection.of_secret(name, self.end.suite, self.secrets[name])

    def check_unauthenticated(self):
        assert not self.end.established
        assert self.end.authentication is not Authentication.EXPLICIT

    def check_refused(self, alert):
        self.check_unauthenticated()
        assert not isinstance(self.end.error, tls.PeerError)
        assert self.end.error.alert == alert


def client_of(mode, **changes):
    """A client that sends SECRET as soon as it has a key."""
    client = Party(configs(mode)[0], "client", **{"send_before_explicit": True} | changes)
    client.end.write(SECRET)
    return client


def server_of(mode, seed="server", **changes):
    return Party(configs(mode)[1], seed, **changes)


def impostor_of(mode, **changes):
    """The attacker as a server. It has the server's certificate, and a private key of its own."""
    real = configs(mode)[1].credential
    own = replace(
        tls.generate_key(real.key.public.algorithm, Random("own").randbytes), public=real.key.public
    )
    assert own.pkcs8 != real.key.pkcs8
    return server_of(mode, "attacker", credential=tls.Credential(real.chain, own), **changes)


def round_trip(client, server):
    client.hear(server.hear(client.flight()).flight())


def converse(client, server):
    for _ in range(3):
        round_trip(client, server)


def records(data):
    buffer = bytearray(data)
    return list(iter(lambda: take_record(buffer, protected=True), None))


def pose_until_stage_5(mode, client, **changes):
    """Gives the impostor, which has heard all that the client sent and has sent no alert.

    With client authentication the client first waits for a ciphertext under stage 4, so the lemmas
    let the attacker reveal that one key.
    """
    impostor = impostor_of(mode, **changes)
    round_trip(client, impostor)
    impostor.hear(client.flight())
    if mode.mutual:
        assert "CATS" not in client.secrets
        public = configs(mode)[0].credential.key.public.raw
        ct_c, _ = KEMS[Algorithm.MLKEM512].encapsulate(public, impostor.random)
        forged = KEMEncapsulation(ct_c).encode()
        client.hear(client.keys("SAHTS").seal(Content.HANDSHAKE, forged))
        impostor.hear(client.flight())
    return impostor


def after_corruption(mode, recording, **changes):
    """The attacker runs its session again on what it heard, now with the server's private key."""
    return server_of(mode, "attacker", **changes).hear(recording)


# Downgrade


@pytest.mark.parametrize("mode", Mode)
def test_without_an_attacker_the_best_suite_is_used(mode):
    client, server = client_of(mode), server_of(mode)
    converse(client, server)
    assert (client.end.suite, client.end.authentication) == (BEST, Authentication.EXPLICIT)
    assert server.end.read() == SECRET


@pytest.mark.parametrize("mode", KEMTLS)
def test_stage_5_is_pushed_to_the_worse_suite(mode):
    lemmas(mode, false="stage5_best_suite", true="client_wfs2")
    client = client_of(mode)
    impostor = pose_until_stage_5(mode, client, suites=(WORSE,))
    (data,) = client.sent("ApplicationData")
    assert (client.end.error, client.end.suite, data.key) == (None, WORSE, "CATS")
    assert client.keys("CATS").open(data.records) == (Content.APPLICATION_DATA, SECRET)
    assert client.end.authentication is Authentication.IMPLICIT
    # The attacker chose the cipher, but it has no key from stage 3 on.
    assert impostor.end.error.alert == Alert.BAD_RECORD_MAC and not impostor.end.read()
    assert impostor.secrets["AHS"] != client.secrets["AHS"]


@pytest.mark.parametrize("mode", KEMTLS)
@pytest.mark.parametrize("revealed", [False, True])
def test_stage_6_catches_the_downgrade(mode, revealed):
    """Even the key of stage 4 only gets a forged ServerFinished as far as its MAC."""
    lemmas(mode, true="client_best_suite explicit_authentication")
    client = client_of(mode)
    impostor = pose_until_stage_5(mode, client, suites=(WORSE,))
    keys = (client if revealed else impostor).keys("SAHTS")
    keys.sequence = int(mode.mutual)
    client.hear(keys.seal(Content.HANDSHAKE, Finished(bytes(32)).encode()))
    client.check_refused(Alert.DECRYPT_ERROR if revealed else Alert.BAD_RECORD_MAC)


def test_a_server_key_that_is_corrupted_first_takes_the_downgrade_past_stage_6():
    """The one excuse of client_best_suite is needed."""
    client, thief = client_of(Mode.KEMTLS), server_of(Mode.KEMTLS, "attacker", suites=(WORSE,))
    converse(client, thief)
    assert (client.end.suite, client.end.authentication) == (WORSE, Authentication.EXPLICIT)


def test_with_client_authentication_stage_5_stands_unless_stage_4_is_revealed():
    mode = Mode.KEMTLS_MUTUAL
    lemmas(
        mode,
        false="stage3_best_suite",
        true="stage5_best_suite_unrevealed stage5_fs_unrevealed",
    )
    client, impostor = client_of(mode), impostor_of(mode, suites=(WORSE,))
    round_trip(client, impostor)
    impostor.hear(client.flight())
    assert (client.end.suite, client.sent("Certificate")[0].key) == (WORSE, "CAHTS")
    forged = KEMEncapsulation(bytes(768)).encode()
    client.hear(impostor.keys("SAHTS").seal(Content.HANDSHAKE, forged))
    client.check_refused(Alert.BAD_RECORD_MAC)
    assert "CATS" not in client.secrets


@pytest.mark.parametrize("mode", KEMTLS)
def test_by_default_a_client_sends_nothing_at_stage_5(mode):
    client = Party(configs(mode)[0], "client")
    client.end.write(SECRET)
    pose_until_stage_5(mode, client, suites=(WORSE,))
    assert "CATS" in client.secrets and not client.sent("ApplicationData")


@pytest.mark.parametrize("mode", Mode)
def test_no_client_is_pushed_to_a_suite_that_it_lacks(mode):
    lemmas(mode, true="client_supported_suite")
    client = client_of(mode, suites=(BEST,))
    hello, *_ = records(server_of(mode).hear(client.flight()).flight())
    pushed = replace(decode(hello[HEADER:]), suite=WORSE)
    client.hear(plain_record(Content.HANDSHAKE, pushed.encode()))
    client.check_refused(Alert.ILLEGAL_PARAMETER)


@pytest.mark.parametrize("mode", Mode)
def test_a_suite_that_is_cut_from_the_hello_is_missed(mode):
    lemmas(mode, true="explicit_authentication")
    client, server = client_of(mode), server_of(mode)
    hello, *rest = records(client.flight())
    cut = replace(decode(hello[HEADER:]), suites=(WORSE,)).encode()
    client.hear(server.hear(b"".join([plain_record(Content.HANDSHAKE, cut), *rest])).flight())
    if mode is Mode.KEMTLS_PDK_MUTUAL:  # The early certificate's key depends on the hello.
        server.check_refused(Alert.BAD_RECORD_MAC)
    else:
        assert client.end.suite is WORSE  # The first stages are pushed, as stage2_best_suite says.
        client.check_refused(Alert.BAD_RECORD_MAC)
    assert not client.sent("ApplicationData")


@pytest.mark.parametrize(
    ("mode", "alert"),
    [
        (Mode.KEMTLS_PDK, Alert.BAD_RECORD_MAC),
        (Mode.HYBRID_TLS13, Alert.DECRYPT_ERROR),
        (Mode.SEMISTATIC_DH, Alert.DECRYPT_ERROR),
        (Mode.SEMISTATIC_DH_MIXED, Alert.DECRYPT_ERROR),
        (Mode.OPTLS, Alert.DECRYPT_ERROR),
        (Mode.OPTLS_0RTT, Alert.DECRYPT_ERROR),
    ],
)
def test_elsewhere_the_impostor_is_caught_before_any_data_is_sent(mode, alert):
    lemmas(mode, true="explicit_authentication client_best_suite")
    client = client_of(mode)
    round_trip(client, impostor_of(mode, suites=(WORSE,)))
    assert client.end.suite is WORSE and not client.sent("ApplicationData")
    client.check_refused(alert)


# Forward secrecy


@pytest.mark.parametrize("mode", KEMTLS)
def test_stages_1_and_2_are_shared_with_anyone(mode):
    lemmas(mode, false="stage1_authenticated stage2_authenticated")
    client = client_of(mode)
    impostor = pose_until_stage_5(mode, client)
    assert all(impostor.secrets[name] == client.secrets[name] for name in ("CHTS", "SHTS"))


@pytest.mark.parametrize("mode", KEMTLS)
def test_stage_5_falls_to_a_later_corruption(mode):
    lemmas(mode, false="stage5_fs_early")
    client = client_of(mode)
    impostor = pose_until_stage_5(mode, client)
    assert client.sent("ApplicationData") and not impostor.end.read()
    assert after_corruption(mode, impostor.heard).end.read() == SECRET


@pytest.mark.parametrize("mode", CERTIFIED)
def test_the_same_corruption_opens_no_session_that_reached_the_real_server(mode):
    """What the attacker lacks is the ephemeral secret: with the server's coins, it reads all."""
    lemmas(mode, true="client_fs")
    client, server = client_of(mode), server_of(mode)
    converse(client, server)
    assert client.end.authentication is Authentication.EXPLICIT
    thief = after_corruption(mode, server.heard)
    thief.check_refused(Alert.BAD_RECORD_MAC)
    assert not thief.end.read()
    assert server_of(mode).hear(server.heard).end.read() == SECRET


# Replay


@pytest.mark.parametrize("mode", PDK)
def test_two_servers_accept_the_first_flight_of_pdk(mode):
    lemmas(mode, false="stage1_no_replay", true="match_no_third_partner")
    client, first, second = client_of(mode), server_of(mode), server_of(mode, "second")
    hello = client.flight()
    client.hear(first.hear(hello).flight())
    second.hear(hello)
    assert second.end.error is None and second.sent("Finished")
    assert client.secrets["ETS"] == first.secrets["ETS"] == second.secrets["ETS"]
    if mode.mutual:
        assert second.end.peer.names == ("client.test",)
        assert second.end.authentication is Authentication.IMPLICIT

    assert second.secrets["CHTS"] != client.secrets["CHTS"]
    rest = client.flight()
    assert first.hear(rest).end.read() == SECRET
    second.hear(rest).check_refused(Alert.BAD_RECORD_MAC)


def test_two_servers_accept_the_same_early_data():
    mode = Mode.OPTLS_0RTT
    lemmas(mode, false="stage1_no_replay", true="match_no_third_partner")
    client = client_of(mode, early_data=b"pay 5")
    first, second = (server_of(mode, seed, accept_early_data=True) for seed in ("first", "second"))
    hello = client.flight()
    assert first.hear(hello).end.read_early() == second.hear(hello).end.read_early() == b"pay 5"

    rest = client.hear(first.flight()).flight()
    assert first.hear(rest).end.read() == SECRET
    second.hear(rest).check_refused(Alert.BAD_RECORD_MAC)


def test_by_default_a_server_takes_no_early_data():
    client, server = client_of(Mode.OPTLS_0RTT, early_data=b"pay 5"), server_of(Mode.OPTLS_0RTT)
    converse(client, server)
    assert (server.end.read_early(), server.end.read()) == (b"", SECRET)


@pytest.mark.parametrize("mode", [*PDK, Mode.OPTLS_0RTT])
def test_stage_1_falls_to_a_corruption_after_the_handshake(mode):
    lemmas(mode, false="stage1_forward_secret", true="client_early_secrecy")
    zero_rtt = mode is Mode.OPTLS_0RTT
    client, server = client_of(mode, early_data=b"pay 5" * zero_rtt), server_of(mode)
    converse(client, server)
    assert client.end.authentication is Authentication.EXPLICIT
    key = "ETK" if zero_rtt else "ETS"
    assert impostor_of(mode).hear(server.heard).secrets[key] != client.secrets[key]
    thief = after_corruption(mode, server.heard, accept_early_data=zero_rtt)
    assert thief.secrets[key] == client.secrets[key]
    assert thief.end.read_early() == b"pay 5" * zero_rtt
    assert not mode.mutual or thief.end.peer.names == ("client.test",)


@pytest.mark.parametrize("mode", Mode)
def test_a_replay_of_the_servers_side_authenticates_nobody(mode):
    lemmas(mode, true="match_no_third_partner")
    client = client_of(mode)
    converse(client, server_of(mode))
    assert client.end.established
    Party(configs(mode)[0], "another").hear(client.heard).check_refused(Alert.BAD_RECORD_MAC)


# Unknown key share


def misled_client(mode, **changes):
    """It means to reach the attacker, for whom a CA has certified the honest server's key."""
    random, validity = Random("lax").randbytes, tls.Validity.days(1)
    ca = tls.Authority.root("Lax", tls.generate_key(Algorithm.P256, random), validity, random)
    chain = ca.issue(["attacker.test"], configs(mode)[1].credential.key.public, validity, random)
    return client_of(
        mode, server_name="attacker.test", server_chain=chain, trust=(ca.certificate,), **changes
    )


@pytest.mark.parametrize("mode", PDK)
def test_pdk_has_an_unknown_key_share_if_one_key_has_two_names(mode):
    """ClientHello's server_name gives the attack away, but only to a caller that compares it."""
    lemmas(mode, false="no_unknown_key_share")
    client, server = misled_client(mode), server_of(mode)
    converse(client, server)
    assert client.end.authentication is Authentication.EXPLICIT
    assert client.end.peer.names == (server.end.server_name,) == ("attacker.test",)
    assert server.end.read() == SECRET


def test_0_rtt_has_none_because_its_hashes_cover_the_certificate():
    mode = Mode.OPTLS_0RTT
    lemmas(mode, true="client_uks_any_ca stage1_uks_any_ca")
    client = misled_client(mode, early_data=b"pay 5")
    server = server_of(mode, accept_early_data=True)
    round_trip(client, server)
    server.check_refused(Alert.BAD_RECORD_MAC)
    client.check_refused(Alert.BAD_RECORD_MAC)
    assert not server.end.read_early()
