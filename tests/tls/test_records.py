"""The record layer and its limits, and what may follow a handshake."""

import pytest

from tacit.tls import Alert, Mode, PeerError, TlsError, UsageError, connection, limits
from tacit.tls.messages import KeyUpdate, NewSessionTicket
from tacit.tls.records import Content, plain_record
from tests.tls.harness import CLIENT, SERVER, Run, editing, every_mode

UNEXPECTED, OVERFLOW = Alert.UNEXPECTED_MESSAGE, Alert.RECORD_OVERFLOW
HANDSHAKE, DATA, ALERT = Content.HANDSHAKE, Content.APPLICATION_DATA, Content.ALERT
CHANGE = plain_record(Content.CHANGE_CIPHER_SPEC, b"\1")
TICKET = NewSessionTicket(60, 0, b"", b"ticket", {}).encode()


def after_the_handshake(records, sender=SERVER, mode=Mode.KEMTLS):
    """Sends pairs of a content type and data under the application key, and bytes as they are."""
    run = Run(mode, Run.seal).go()
    run.sides[sender].write(b"lost")
    like = run.queue.pop()
    for each in records:
        run.deliver(sender.other, each if isinstance(each, bytes) else run.seal(like, *each[::-1]))
    return run


@pytest.mark.parametrize(
    ("records", "alert"),
    [
        ([(DATA, bytes(limits.MAX_PLAINTEXT + 1))], OVERFLOW),
        ([b"\x17\3\3" + (limits.MAX_CIPHERTEXT + 1).to_bytes(2, "big")], OVERFLOW),
        ([plain_record(DATA, b"")], Alert.BAD_RECORD_MAC),
        ([(0, bytes(5))], UNEXPECTED),
        ([(99, b"x")], UNEXPECTED),
        ([(HANDSHAKE, b"")], UNEXPECTED),
        ([(ALERT, b"")], UNEXPECTED),
        ([(ALERT, b"\1\0\1\0")], Alert.DECODE_ERROR),
        ([(Content.CHANGE_CIPHER_SPEC, b"\1")], UNEXPECTED),
        ([CHANGE], UNEXPECTED),
        ([plain_record(ALERT, b"\1\0")], UNEXPECTED),
        ([plain_record(HANDSHAKE, TICKET)], UNEXPECTED),
        ([(HANDSHAKE, TICKET[:5]), (DATA, b"x")], UNEXPECTED),
        ([(HANDSHAKE, b"\4" + (limits.MAX_MESSAGE + 1).to_bytes(3, "big"))], Alert.DECODE_ERROR),
        ([(HANDSHAKE, b"\x18\0\0\1\2")], Alert.ILLEGAL_PARAMETER),
        ([(HANDSHAKE, KeyUpdate(False).encode() + TICKET)], UNEXPECTED),
    ],
)
def test_a_bad_record(records, alert):
    run = after_the_handshake(records)
    assert run.failure == (CLIENT, alert)
    assert not run.client.peer_closed


@pytest.mark.parametrize("record", [(DATA, b""), (HANDSHAKE, TICKET), (ALERT, b"\1\x5a")])
def test_records_without_data_are_limited(record):
    most = [record] * limits.MAX_IDLE_RECORDS
    assert after_the_handshake([*most, (DATA, b"x"), *most]).client.error is None
    assert after_the_handshake([*most, record]).failure == (CLIENT, UNEXPECTED)


def test_padding_and_the_largest_record():
    largest = bytes(limits.MAX_PLAINTEXT)
    run = after_the_handshake([(0, b"padded\0\x17" + bytes(100)), (DATA, largest)])
    assert (run.client.read(), run.client.error) == (b"padded\0" + largest, None)


def test_only_a_server_sends_tickets():
    assert after_the_handshake([(HANDSHAKE, TICKET)], CLIENT).failure == (SERVER, UNEXPECTED)


@pytest.mark.parametrize("code", [40, 200])
def test_an_alert_is_not_answered(code):
    run = after_the_handshake([(DATA, b"kept"), (ALERT, bytes([1, code]))])
    assert isinstance(run.client.error, PeerError) and run.client.error.alert == code
    assert (run.client.read(), list(run.queue)) == (b"kept", [])
    with pytest.raises(PeerError):
        run.client.write(b"more")


@every_mode
def test_change_cipher_spec_is_dropped_during_the_handshake(mode):
    run = Run(mode, lambda run, sent: (CHANGE if run.count else b"") + sent.records)
    run.go().check_established()


@pytest.mark.parametrize(
    ("count", "prefix"),
    [
        (0, CHANGE),
        (0, b"GET / HTTP/1.1\r\n"),
        (1, CHANGE * (limits.MAX_IDLE_RECORDS + 1)),
        (1, plain_record(Content.CHANGE_CIPHER_SPEC, b"\2")),
        (1, plain_record(DATA, b"x")),
    ],
)
def test_what_may_not_come_before_a_hello(count, prefix):
    run = Run(Mode.KEMTLS, lambda run, sent: (prefix if run.count == count else b"") + sent.records)
    assert run.go().failure[1] is UNEXPECTED


@every_mode
def test_data_under_a_handshake_key_is_refused(mode):
    def relay(run, sent):
        extra = run.seal(sent, b"x", DATA) if sent.name == "EncryptedExtensions" else b""
        return extra + run.seal(sent)

    run = Run(mode, relay).go()
    assert (run.failure, run.client.read()) == ((CLIENT, UNEXPECTED), b"")


@pytest.mark.parametrize(
    ("mode", "sender", "name"),
    [
        (Mode.KEMTLS, CLIENT, "ClientHello"),
        (Mode.KEMTLS, SERVER, "ServerHello"),
        (Mode.KEMTLS, SERVER, "Certificate"),
        (Mode.KEMTLS, CLIENT, "KEMEncapsulation"),
        (Mode.KEMTLS, CLIENT, "Finished"),
        (Mode.KEMTLS_PDK_MUTUAL, CLIENT, "Certificate"),
    ],
)
def test_no_record_spans_a_change_of_keys(mode, sender, name):
    run = Run(mode, editing(sender, name, lambda message: message.encode() + b"\x14")).go()
    assert run.failure == (sender.other, UNEXPECTED)


def test_close_notify_in_the_clear_is_no_orderly_end():
    run = Run(Mode.KEMTLS)
    run.deliver(CLIENT, plain_record(ALERT, b"\1\0"))
    assert isinstance(run.client.error, PeerError) and not run.client.peer_closed


@every_mode
def test_closing_waits_for_held_data_and_leaves_the_other_direction_open(mode):
    run = Run(mode)
    run.client.write(b"request")
    run.client.close()
    run.go()
    assert (run.server.read(), run.server.peer_closed) == (b"request", True)
    run.server.receive(b"ignored")
    run.server.receive_eof()
    run.server.write(b"answer")
    assert run.go().client.read() == b"answer"
    with pytest.raises(UsageError, match="closed"):
        run.client.write(b"more")
    with pytest.raises(TlsError, match="without close_notify"):
        run.client.receive_eof()


def test_held_data_is_never_sent_after_a_failure():
    run = Run(Mode.KEMTLS, editing(SERVER, "Finished", lambda _: b"\x14\0\0\x20" + bytes(32)))
    run.client.write(b"secret")
    assert run.go().failure == (CLIENT, Alert.DECRYPT_ERROR)
    assert "ApplicationData" not in {each.name for each in run.sent}


def test_a_key_update_that_asks_for_one():
    run = Run(Mode.KEMTLS).go()
    before = dict(run.keys)
    run.client.update_keys(request=True)
    run.client.write(b"up")
    run.go().server.write(b"down")
    assert (run.server.read(), run.go().client.read()) == (b"up", b"down")
    changed = {name for name in before if before[name] != run.keys[name]}
    assert changed == {(CLIENT, "CATS"), (SERVER, "SATS")}


def test_a_key_is_replaced_before_it_is_used_up(monkeypatch):
    monkeypatch.setattr(connection, "MAX_RECORDS_PER_KEY", 4)
    run = Run(Mode.KEMTLS).go()
    run.client.write(bytes(7 * limits.MAX_PLAINTEXT))
    assert len(run.go().server.read()) == 7 * limits.MAX_PLAINTEXT
    assert [each.name for each in run.sent].count("KeyUpdate") == 2
    with pytest.raises(TlsError, match="used up"):
        Run(Mode.OPTLS).go().client.write(bytes(7 * limits.MAX_PLAINTEXT))


def test_optls_has_no_key_update():
    run = after_the_handshake([(HANDSHAKE, KeyUpdate(False).encode())], mode=Mode.OPTLS)
    assert run.failure == (CLIENT, UNEXPECTED)
    with pytest.raises(UsageError):
        Run(Mode.OPTLS).go().client.update_keys()
