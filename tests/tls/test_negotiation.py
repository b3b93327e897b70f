"""Each rule of RFC 8446 and of the wire profile about a message's contents has its own alert."""

from dataclasses import replace

import pytest

from tacit.tls import Alert, Group, Mode, Psk, Suite
from tacit.tls.extensions import Extension, entry
from tacit.tls.groups import Ephemeral
from tacit.tls.messages import (
    RETRY_RANDOM,
    Certificate,
    CertificateRequest,
    KEMEncapsulation,
    decode,
)
from tacit.tls.records import Content, plain_record
from tacit.tls.wire import codes, integer, vector
from tests.tls.harness import CLIENT, SERVER, Run, configs, editing, with_extension

TLS, ILLEGAL, DECODE = Mode.HYBRID_TLS13, Alert.ILLEGAL_PARAMETER, Alert.DECODE_ERROR
FAILURE, MISSING = Alert.HANDSHAKE_FAILURE, Alert.MISSING_EXTENSION
VERSION, UNOFFERED = Alert.PROTOCOL_VERSION, Alert.UNSUPPORTED_EXTENSION
UNEXPECTED = Alert.UNEXPECTED_MESSAGE
NO_SHARE = {"key_shares": ()}


def setting(**changes):
    return lambda message: replace(message, **changes)


def repeating_an_extension(hello):
    data = with_extension(0x7777, b"")(with_extension(0x7778, b"")(hello)).encode()
    return data[:-4] + entry(0x7778, b"")


@pytest.mark.parametrize(
    ("edit", "alert"),
    [
        (setting(version=0x0300), VERSION),
        (with_extension(Extension.SUPPORTED_VERSIONS, None), VERSION),
        (with_extension(Extension.SUPPORTED_VERSIONS, codes(1, [0x0303])), VERSION),
        (with_extension(Extension.SUPPORTED_VERSIONS, vector(1, b"\3")), DECODE),
        (setting(compression=b"\1\0"), ILLEGAL),
        (setting(compression=b""), DECODE),
        (setting(session_id=bytes(33)), DECODE),
        (setting(suites=()), DECODE),
        (setting(suites=(0xC02F,)), FAILURE),
        (with_extension(Extension.SUPPORTED_GROUPS, None), MISSING),
        (with_extension(Extension.KEY_SHARE, None), MISSING),
        (with_extension(Extension.SIGNATURE_ALGORITHMS, None), MISSING),
        (with_extension(Extension.SIGNATURE_ALGORITHMS, codes(2, [0x0403])), FAILURE),
        (with_extension(Extension.SUPPORTED_GROUPS, codes(2, [Group.X25519])), ILLEGAL),
        (with_extension(Extension.KEY_SHARE, vector(2, entry(0x0200, b"x") * 2)), ILLEGAL),
        (with_extension(Extension.KEY_SHARE, vector(2, entry(0x0200, b""))), DECODE),
        (with_extension(Extension.SERVER_NAME, vector(2, b"\0", vector(2, b"a\x1b"))), ILLEGAL),
        (repeating_an_extension, ILLEGAL),
    ],
)
def test_a_bad_client_hello(edit, alert):
    run = Run(TLS, editing(CLIENT, "ClientHello", edit)).go()
    assert run.failure == (SERVER, alert)
    assert run.client.error.alert is alert


@pytest.mark.parametrize(
    ("edit", "alert"),
    [
        (with_extension(Extension.SUPPORTED_VERSIONS, None), VERSION),
        (with_extension(Extension.SUPPORTED_VERSIONS, integer(2, 0x0303)), ILLEGAL),
        (setting(version=0x0304), ILLEGAL),
        (setting(session_id=b"x"), ILLEGAL),
        (setting(suite=0x1304), ILLEGAL),
        (setting(compression=1), ILLEGAL),
        (with_extension(Extension.KEY_SHARE, None), MISSING),
        (with_extension(Extension.KEY_SHARE, entry(Group.X25519, bytes(32))), ILLEGAL),
        (with_extension(0x7777, b""), UNOFFERED),
        (with_extension(Extension.COOKIE, vector(2, b"x")), UNOFFERED),
        (with_extension(Extension.SERVER_NAME, b""), ILLEGAL),
    ],
)
def test_a_bad_server_hello(edit, alert):
    run = Run(TLS, editing(SERVER, "ServerHello", edit)).go()
    assert run.failure == (CLIENT, alert)
    assert run.server.error.alert is alert


def bad_shares(group, share, *, of_client):
    yield from (share[:-1], share + b"\0")
    point = {"X25519": 32, "SECP256": 65, "SECP384": 97}
    size = next((size for name, size in point.items() if group.name.startswith(name)), 0)
    if size == 32:  # It is of small order, so the secret is zero.
        yield share[:-32] + bytes(32)
    elif size:  # off the curve, and compressed
        yield share[: size - 1] + bytes([share[size - 1] ^ 1]) + share[size:]
        yield b"\2" + share[1 : size // 2 + 1] + share[size:]
    if of_client and group.has_kem:  # a coefficient of 4095
        at = 0 if size == 32 else size
        yield share[:at] + b"\xff\xff" + share[at + 2 :]


@pytest.mark.parametrize("group", Group)
def test_a_bad_key_share(group):
    only = {"client": {"groups": (group,)}, "server": {"groups": (group,)}}
    hellos = [decode(each.data) for each in Run(TLS, **only).go().sent[:2]]
    for hello, side, start in zip(hellos, (CLIENT, SERVER), (6, 4), strict=True):
        good = hello.extensions[Extension.KEY_SHARE][start:]
        for share in bad_shares(group, good, of_client=side is CLIENT):
            body = vector(2, entry(group, share)) if side is CLIENT else entry(group, share)
            relay = editing(side, hello.name, with_extension(Extension.KEY_SHARE, body))
            assert Run(TLS, relay, **only).go().failure == (side.other, ILLEGAL)


def test_the_server_takes_its_best_group_even_if_that_costs_a_retry():
    client = {"groups": (Group.X25519, Group.X25519MLKEM768), "suites": tuple(reversed(Suite))}
    run = Run(TLS, client=client, server={"groups": ()}).go().check_established()
    assert run.sent[1].name == "HelloRetryRequest"
    assert (run.client.group, run.client.suite) == (Group.X25519MLKEM768, Suite.AES_128_GCM_SHA256)


def test_a_second_share_saves_the_retry():
    groups = Group.X25519, Group.MLKEM512
    run = Run(TLS, client={"groups": groups, "key_shares": groups}).go().check_established()
    assert (run.sent[1].name, run.client.group) == ("ServerHello", Group.MLKEM512)


def test_no_common_group():
    assert Run(TLS, client={"groups": (Group.X25519,)}).go().failure == (SERVER, FAILURE)


@pytest.mark.parametrize(
    ("edit", "alert"),
    [
        (with_extension(Extension.KEY_SHARE, None), ILLEGAL),
        (with_extension(Extension.KEY_SHARE, integer(2, Group.X25519)), ILLEGAL),
        (with_extension(Extension.COOKIE, vector(2)), DECODE),
        (with_extension(0x7777, b""), UNOFFERED),
        (lambda retry: [retry, retry], UNEXPECTED),
    ],
)
def test_a_bad_hello_retry_request(edit, alert):
    run = Run(TLS, editing(SERVER, "HelloRetryRequest", edit), client=NO_SHARE).go()
    assert run.failure == (CLIENT, alert)


def test_a_retry_for_the_share_that_was_sent():
    def as_retry(hello):
        wanted = with_extension(Extension.KEY_SHARE, integer(2, Group.MLKEM512))
        return replace(wanted(hello), random=RETRY_RANDOM)

    assert Run(TLS, editing(SERVER, "ServerHello", as_retry)).go().failure == (CLIENT, ILLEGAL)


def test_the_suite_cannot_change_after_a_retry():
    relay = editing(SERVER, "ServerHello", setting(suite=Suite.CHACHA20_POLY1305_SHA256))
    assert Run(TLS, relay, client=NO_SHARE).go().failure == (CLIENT, ILLEGAL)


def test_a_cookie_is_echoed_and_the_retry_is_in_the_transcript():
    cookie = vector(2, b"state")
    relay = editing(SERVER, "HelloRetryRequest", with_extension(Extension.COOKIE, cookie))
    run = Run(TLS, relay, client=NO_SHARE).go()
    assert decode(run.sent[2].data).extensions[Extension.COOKIE] == cookie
    assert run.failure == (CLIENT, Alert.BAD_RECORD_MAC)


@pytest.mark.parametrize(
    "edit",
    [
        setting(random=bytes(32)),
        setting(suites=(Suite.AES_256_GCM_SHA384,)),
        with_extension(Extension.SERVER_NAME, None),
        with_extension(Extension.KEY_SHARE, vector(2)),
    ],
)
def test_a_second_client_hello_that_differs(edit):
    def relay(run, sent):
        return run.seal(sent, edit(decode(sent.data)).encode() if run.count == 2 else None)

    assert Run(TLS, relay, client=NO_SHARE).go().failure == (SERVER, ILLEGAL)


def test_a_server_ignores_what_it_does_not_know_and_answers_a_session_id():
    def grease(hello):
        share = Ephemeral(Group.MLKEM512, bytes).share
        extensions = {
            **hello.extensions,
            0x0A0A: b"",
            Extension.STORED_AUTH_KEY: b"x",
            Extension.SUPPORTED_VERSIONS: codes(1, [0x0A0A, 0x0304]),
            Extension.SUPPORTED_GROUPS: codes(2, [0x0A0A, Group.MLKEM512]),
            Extension.KEY_SHARE: vector(2, entry(0x0A0A, b"\0"), entry(Group.MLKEM512, share)),
        }
        return replace(hello, session_id=b"id", suites=(0x0A0A, 0x1301), extensions=extensions)

    run = Run(TLS, editing(CLIENT, "ClientHello", grease))
    run.step()
    assert [each.name for each in run.sent[1:3]] == ["ServerHello", "ChangeCipherSpec"]
    assert (decode(run.sent[1].data).session_id, run.server.error) == (b"id", None)


@pytest.mark.parametrize(("records", "error"), [(7, None), (8, UNEXPECTED)])
def test_early_data_under_a_foreign_ticket_is_skipped_up_to_a_limit(records, error):
    run = Run(TLS, editing(CLIENT, "ClientHello", with_extension(Extension.EARLY_DATA, b"")))
    run.step()
    run.deliver(SERVER, plain_record(Content.APPLICATION_DATA, bytes(2**14)) * records)
    assert (run.server.error and run.server.error.alert) == error


@pytest.mark.parametrize(
    ("mode", "name", "edit", "alert"),
    [
        (TLS, "EncryptedExtensions", with_extension(0x7777, b""), UNOFFERED),
        (TLS, "EncryptedExtensions", with_extension(Extension.KEY_SHARE, b""), ILLEGAL),
        (TLS, "EncryptedExtensions", with_extension(Extension.SERVER_NAME, b"x"), DECODE),
        (TLS, "Certificate", lambda _: Certificate(()), DECODE),
        (TLS, "Certificate", lambda own: [CertificateRequest({}), own], MISSING),
        (TLS, "CertificateVerify", setting(scheme=0x0403), ILLEGAL),
        (TLS, "CertificateVerify", setting(proof=b""), Alert.DECRYPT_ERROR),
        (Mode.SEMISTATIC_DH, "CertificateVerify", setting(proof=b""), Alert.DECRYPT_ERROR),
        (Mode.KEMTLS_PDK, "ServerHello", with_extension(Extension.STORED_AUTH_KEY, None), FAILURE),
        (Mode.KEMTLS_MUTUAL, "KEMEncapsulation", lambda _: KEMEncapsulation(bytes(767)), ILLEGAL),
        (
            Mode.KEMTLS_MUTUAL,
            "CertificateRequest",
            with_extension(Extension.SIGNATURE_ALGORITHMS, codes(2, [0xFE03])),
            FAILURE,
        ),
    ],
)
def test_a_bad_message_from_the_server(mode, name, edit, alert):
    assert Run(mode, editing(SERVER, name, edit)).go().failure == (CLIENT, alert)


@pytest.mark.parametrize("length", [0, 2**14 + 1])
def test_too_much_early_data(length):
    edit = with_extension(Extension.EARLY_DATA_LENGTH, integer(2, length))
    run = Run(Mode.OPTLS_0RTT, editing(CLIENT, "ClientHello", edit)).go()
    assert run.failure == (SERVER, ILLEGAL)


def test_more_early_data_than_announced():
    def longer(run, sent):
        return run.seal(sent, sent.data + b"!" if sent.name == "EarlyData" else None)

    run = Run(Mode.OPTLS_0RTT, longer, server={"accept_early_data": True}).go()
    assert (run.failure, run.server.read_early()) == ((SERVER, UNEXPECTED), b"")


def test_a_client_without_a_certificate():
    run = Run(Mode.KEMTLS_MUTUAL, client={"mode": Mode.KEMTLS, "credential": None}).go()
    assert run.failure == (SERVER, Alert.CERTIFICATE_REQUIRED)
    assert run.client.error.alert is Alert.CERTIFICATE_REQUIRED


@pytest.mark.parametrize("mode", [Mode.OPTLS_PSK, Mode.OPTLS_PSK_DHE])
def test_a_wrong_psk(mode):
    known = configs(mode)[0].psk
    stranger = Run(mode, client={"psk": Psk(b"stranger", known.key)}).go()
    assert stranger.failure == (SERVER, Alert.UNKNOWN_PSK_IDENTITY)
    guesser = Run(mode, client={"psk": Psk(known.identity, bytes(32))}).go()
    alert = Alert.BAD_RECORD_MAC if mode is Mode.OPTLS_PSK else Alert.DECRYPT_ERROR
    assert guesser.failure == (CLIENT, alert)
