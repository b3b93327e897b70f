"""Every change to a handshake ends in an alert, and in one that fits the place of the change.

On the wire, the relay has no keys. Inside the records, it changes the plaintext and seals it again,
so that it is the transcript that must catch the change.
"""

from functools import cache
from random import Random

import pytest

from tacit.tls import Alert, Mode
from tacit.tls.extensions import Extension
from tacit.tls.limits import MAX_CIPHERTEXT, MAX_PLAINTEXT
from tacit.tls.messages import decode
from tests.tls.harness import SERVER, Run, every_mode

UNEXPECTED, BAD_MAC, DECODE = Alert.UNEXPECTED_MESSAGE, Alert.BAD_RECORD_MAC, Alert.DECODE_ERROR
ILLEGAL, FAILURE, DECRYPT = Alert.ILLEGAL_PARAMETER, Alert.HANDSHAKE_FAILURE, Alert.DECRYPT_ERROR
VERSION, MISSING = Alert.PROTOCOL_VERSION, Alert.MISSING_EXTENSION
UNOFFERED = Alert.UNSUPPORTED_EXTENSION
# A hello that is still valid gives the two sides different keys, which the next record shows.
LATER = BAD_MAC
# A wrong length may swallow what follows, or leave bytes that are read as something else.
LENGTH = {DECODE, UNEXPECTED, ILLEGAL}
BAD_CHAIN = {
    Alert.BAD_CERTIFICATE,
    Alert.UNKNOWN_CA,
    Alert.UNSUPPORTED_CERTIFICATE,
    Alert.CERTIFICATE_EXPIRED,
}
IN_EXTENSION = {
    Extension.SERVER_NAME: {LATER, ILLEGAL},
    Extension.SUPPORTED_VERSIONS: {VERSION, ILLEGAL},
    Extension.SIGNATURE_ALGORITHMS: {LATER, FAILURE},
    Extension.SIGNATURE_ALGORITHMS_CERT: {LATER},
    Extension.SUPPORTED_GROUPS: {LATER, ILLEGAL},
    Extension.KEY_SHARE: {LATER, ILLEGAL},
    Extension.STORED_AUTH_KEY: {LATER, FAILURE},
    Extension.KNOWN_CONFIGURATION: {FAILURE},
    Extension.EARLY_DATA_LENGTH: {LATER, ILLEGAL},
    Extension.PSK_IDENTITY: {Alert.UNKNOWN_PSK_IDENTITY},
}
LENGTHS_IN_EXTENSION = {  # where its body has a length, in a ClientHello
    Extension.SERVER_NAME: (0, 1, 3, 4),
    Extension.SUPPORTED_VERSIONS: (0,),
    Extension.SIGNATURE_ALGORITHMS: (0, 1),
    Extension.SUPPORTED_GROUPS: (0, 1),
    Extension.KEY_SHARE: (0, 1, 4, 5),
    Extension.STORED_AUTH_KEY: (0, 33, 34),
    Extension.KNOWN_CONFIGURATION: (0,),
    Extension.PSK_IDENTITY: (0,),
}
pytestmark = pytest.mark.filterwarnings("ignore:Parsed a serial number")  # a flipped sign bit
thoroughly = pytest.mark.parametrize("stride", [97, pytest.param(1, marks=pytest.mark.slow)])


@cache
def honest(mode):
    return Run(mode).go().check_established().sent


def extension_fields(sent, extensions):
    yield 2, LENGTH
    for code, body in extensions.items():
        answer = sent.name == "ServerHello"
        yield 2, {LATER, MISSING, FAILURE, VERSION, ILLEGAL, UNOFFERED}
        yield 2, LENGTH | {MISSING, FAILURE, VERSION, LATER, UNOFFERED}
        lengths = (2, 3) if answer else LENGTHS_IN_EXTENSION.get(code, ())
        for at in range(len(body)):
            yield 1, {DECODE} if at in lengths else IN_EXTENSION[code]


def fields(sent):
    """The size of each field of a message, and the alerts that a change to it may give."""
    message = decode(sent.data)
    yield 1, {UNEXPECTED}
    yield 3, {DECODE, UNEXPECTED, BAD_MAC}
    match sent.name:
        case "ClientHello":
            yield from [(2, {LATER, VERSION}), (32, {LATER}), (3, LENGTH)]
            yield from [(2 * len(message.suites), {LATER}), (1, LENGTH), (1, {ILLEGAL})]
            yield from extension_fields(sent, message.extensions)
        case "ServerHello":
            yield from [(2, {ILLEGAL, VERSION}), (32, {LATER}), (1, LENGTH)]
            yield from [(2, {ILLEGAL, LATER}), (1, {ILLEGAL})]
            yield from extension_fields(sent, message.extensions)
        case "EncryptedExtensions":
            yield 2, {DECODE}
        case "CertificateRequest":
            yield 1, LENGTH
            yield from extension_fields(sent, message.extensions)
        case "Certificate":
            yield from [(7, LENGTH), (len(message.chain[0]), BAD_CHAIN), (2, {DECODE})]
        case "CertificateVerify":
            yield from [(2, {ILLEGAL}), (2, {DECODE}), (len(message.proof), {DECRYPT})]
        case "KEMEncapsulation":  # Rejection is implicit: ss_S enters a key, and ss_C a Finished.
            yield from [(1, LENGTH), (2, {DECODE})]
            yield len(message.ciphertext), {DECRYPT if sent.side is SERVER else BAD_MAC}
        case "Finished":
            yield len(message.mac), {DECRYPT}


def alerts_by_byte(sent):
    alerts = [each for size, each in fields(sent) for _ in range(size)]
    assert len(alerts) == len(sent.data)
    return alerts


def places(length, stride):
    return sorted({*range(min(length, 6)), *range(0, length, stride), length - 1})


def flipped(data, at, random):
    return data[:at] + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :]


def tampered(mode, index, change, usual):
    """A whole run, in which `change` makes the bytes of one message and `usual` the others'."""
    run = Run(mode, lambda run, sent: (change if run.count == index else usual)(run, sent))
    run.victim = honest(mode)[index].side.other
    run.go().hang_up().check_explicit_means_agreement()
    return run


def on_the_wire(mode, index, records):
    return tampered(mode, index, lambda *_: records, lambda _, sent: sent.records)


def inside(mode, index, *messages):
    def change(run, sent):
        return b"".join(run.seal(sent, each) for each in messages)

    return tampered(mode, index, change, Run.seal)


def handshake_messages(mode):
    return [(index, sent) for index, sent in enumerate(honest(mode)) if sent.name != "EarlyData"]


@every_mode
@thoroughly
def test_a_flipped_bit_on_the_wire(mode, stride):
    random = Random(4)
    for index, sent in enumerate(honest(mode)):
        inner = [{BAD_MAC}] * len(sent.records) if sent.key else alerts_by_byte(sent)
        for at in places(len(sent.records), stride):
            record = flipped(sent.records, at, random)
            run = on_the_wire(mode, index, record)
            if at in (1, 2) and not sent.key:  # RFC 8446, 5.1: this version is to be ignored.
                run.check_established()
                continue
            length = int.from_bytes(record[3:5], "big")
            if at == 0:  # As an alert it has the wrong length.
                expected = {DECODE, UNEXPECTED} if record[0] == 21 else {UNEXPECTED}
            elif length > (MAX_CIPHERTEXT if sent.key else MAX_PLAINTEXT):
                expected = {Alert.RECORD_OVERFLOW}
            elif at in (3, 4) and not sent.key:
                expected = {DECODE, UNEXPECTED, BAD_MAC, Alert.RECORD_OVERFLOW}
            elif length > len(record) - 5:  # It takes from the next record, or waits to the end.
                expected = {BAD_MAC, DECODE}
            else:
                expected = inner[at if sent.key else at - 5]
            assert run.failure[1] in expected, (sent.name, at)
            assert not (run.client.established and run.server.established)


@every_mode
@thoroughly
def test_a_flipped_bit_inside_a_record(mode, stride):
    random = Random(5)
    for index, sent in handshake_messages(mode):
        alerts = alerts_by_byte(sent)
        for at in places(len(sent.data), stride) if sent.key else ():
            run = inside(mode, index, flipped(sent.data, at, random))
            assert run.failure[1] in alerts[at], (sent.name, at)
            assert not (run.client.established and run.server.established)


@every_mode
@thoroughly
def test_a_connection_that_ends_early(mode, stride):
    for index, sent in enumerate(honest(mode)):
        for at in places(len(sent.records), stride):

            def cut(run, each, index=index, at=at, sender=sent.side):
                late = run.count >= index and each.side is sender
                return each.records[: at if run.count == index else 0] if late else each.records

            run = Run(mode, cut)
            run.victim = sent.side.other
            assert run.go().hang_up().failure == (run.victim, DECODE)
            assert not run.sides[run.victim].established


@every_mode
@thoroughly
def test_a_message_of_the_wrong_size_under_a_header_that_fits(mode, stride):
    for index, sent in handshake_messages(mode):
        body = sent.data[4:]
        for wrong in [*(body[:at] for at in places(len(body), stride)), body + b"\0"]:
            run = inside(mode, index, sent.data[:1] + len(wrong).to_bytes(3, "big") + wrong)
            extensions = getattr(decode(sent.data), "extensions", {})
            block = 2 + sum(4 + len(each) for each in extensions.values())
            older = "Hello" in sent.name and len(wrong) == len(body) - block  # valid in TLS 1.2
            assert run.failure == (sent.side.other, VERSION if older else DECODE), sent.name


def followers(mode, index):
    """The later messages of the same flight."""
    sent = honest(mode)
    same = [each.side is sent[index].side for each in sent[index + 1 :]] + [False]
    return sent[index + 1 : index + 1 + same.index(False)]


def alert_for(awaited, instead):
    """The alert when, with records in order, `instead` comes in the place of `awaited`."""
    return BAD_MAC if awaited.key and instead.key not in (None, awaited.key) else UNEXPECTED


@every_mode
def test_a_skipped_message(mode):
    for index, sent in enumerate(honest(mode)):
        victim, later = sent.side.other, followers(mode, index)
        if later:
            wire, plain = BAD_MAC if sent.key else UNEXPECTED, alert_for(sent, later[0])
        elif sent.name == "EarlyData":  # The server has answered, and gets Finished under HTK.
            wire = plain = BAD_MAC
        else:
            wire = plain = DECODE
        assert on_the_wire(mode, index, b"").failure == (victim, wire), sent.name
        assert inside(mode, index).failure == (victim, plain), sent.name


@every_mode
def test_a_repeated_message(mode):
    for index, sent in enumerate(honest(mode)):
        victim = sent.side.other
        wire = on_the_wire(mode, index, sent.records * 2)
        assert wire.failure == (victim, BAD_MAC if sent.key else UNEXPECTED), sent.name
        same_key = [e.key for e in honest(mode)[index + 1 :] if e.side is sent.side][:1] == [
            sent.key
        ]
        plain = inside(mode, index, sent.data, sent.data)
        assert plain.failure == (victim, UNEXPECTED if same_key or not sent.key else BAD_MAC)


@every_mode
@pytest.mark.parametrize("sealed_again", [False, True])
def test_reordered_messages(mode, sealed_again):
    for index, first in enumerate(honest(mode)):
        for distance, second in enumerate(followers(mode, index), 1):
            swap = {index: second, index + distance: first}

            def relay(run, sent, swap=swap):
                sent = swap.get(run.count, sent)
                return run.seal(sent) if sealed_again else sent.records

            run = Run(mode, relay).go()
            run.check_explicit_means_agreement()
            wire = BAD_MAC if first.key else UNEXPECTED
            expected = alert_for(first, second) if sealed_again else wire
            assert run.failure == (first.side.other, expected), (first.name, second.name)


def test_the_check_of_agreement_can_fail():
    run = Run(Mode.KEMTLS).go()
    run.events.remove(run.sent[2])
    with pytest.raises(AssertionError):
        run.check_explicit_means_agreement()
