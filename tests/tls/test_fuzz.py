"""Seeded mutation of real messages, records, certificates and keys. Only our errors come out."""

from contextlib import suppress
from functools import cache
from random import Random

import pytest

from tacit.errors import TacitError
from tacit.tls import (
    Alert,
    Algorithm,
    Mode,
    TlsError,
    generate_key,
    load_credential,
    load_key,
    matching_configs,
)
from tacit.tls.certificates import encode, read_peer, verify_chain
from tacit.tls.files import certificates_text, key_text
from tacit.tls.messages import KeyUpdate, NewSessionTicket, decode
from tests.tls.harness import CONTENTS, NOW, Run, configs, every_mode

EDGES = b"\0", b"\0\0", b"\1", b"\x7f", b"\x80", b"\xff", b"\xff\xff", b"\x30\0", b"\x84\xff"
effort = pytest.mark.parametrize("effort", [1, pytest.param(15, marks=pytest.mark.slow)])
pytestmark = pytest.mark.filterwarnings("error")


@cache
def corpus():
    runs = [Run(mode).go() for mode in Mode] + [Run(Mode.KEMTLS, client={"key_shares": ()}).go()]
    later = [KeyUpdate(True).encode(), NewSessionTicket(1, 2, b"n", b"t", {42: bytes(4)}).encode()]
    return [each.data for run in runs for each in run.sent if each.name not in CONTENTS] + later


def mutated(data, random):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        # Most of the structure is near the start.
        at = random.randrange(min(len(data), random.choice([16, 200, 10_000])) + 1)
        size, other = random.choice([1, 1, 2, 3, 8, 40]), random.choice(corpus())
        match random.randrange(6):
            case 0:
                data[at : at + size] = random.randbytes(size)
            case 1:
                edge = random.choice(EDGES)
                data[at : at + len(edge)] = edge
            case 2:
                del data[at : at + size]
            case 3:
                data[at:at] = data[at : at + size]
            case 4:
                data[at:] = other[random.randrange(len(other)) :]
            case _:
                data[at : at + 1] = bytes([(sum(data[at : at + 1]) + random.choice([-1, 1])) % 256])
    return bytes(data)


def mutated_message(data, random):
    """Mostly under a header that fits, so that the parser of the body is reached."""
    if random.random() < 0.1:
        return mutated(data, random)
    body = mutated(data[4:], random)
    return data[:1] + len(body).to_bytes(3, "big") + body


@effort
def test_what_is_parsed_is_encoded_to_the_same_bytes(effort):
    random, parsed = Random(6), 0
    for _ in range(10_000 * effort):
        data = mutated_message(random.choice(corpus()), random)
        with suppress(TlsError):
            again = decode(data).encode()
            assert again == data or again[4:] == data[4:] + b"\0\0"  # a hello with no extensions
            parsed += 1
    assert 1000 * effort < parsed < 9000 * effort


@every_mode
@effort
def test_the_state_machine(mode, effort):
    random, alerts = Random(7), set()
    for _ in range(100 * effort):
        target, how = random.randrange(8), random.random()

        def relay(run, sent, target=target, how=how):
            if run.count != target or sent.name == "Alert":
                return run.seal(sent)
            if how < 0.7:
                return run.seal(sent, mutated_message(sent.data, random))
            if how < 0.85:
                return run.seal(sent, random.choice(corpus()), random.choice([20, 21, 22, 22, 23]))
            return mutated(run.seal(sent), random)

        retry = mode.groups and mode is not Mode.OPTLS_0RTT and random.random() < 0.3
        client = {"key_shares": () if retry else None, "verify": random.random() < 0.7}
        run = Run(mode, relay, client=client).go().hang_up()
        run.check_explicit_means_agreement()
        alerts |= {alert for _, alert in run.failures}
    assert Alert.INTERNAL_ERROR not in alerts and len(alerts) >= 4


@effort
def test_certificates(effort):
    random = Random(8)
    options = {"issuer": Algorithm.P256, "leaf": Algorithm.X25519, "intermediate": True, "now": NOW}
    client, server = matching_configs(Mode.OPTLS, random=random.randbytes, **options)
    good = [encode(each) for each in server.credential.chain]
    for _ in range(3000 * effort):
        chain, which = list(good), random.randrange(2)
        chain[which] = mutated(chain[which], random)
        with suppress(TlsError):
            name = random.choice([None, client.server_name])
            verify_chain(read_peer(chain).chain, client.trust, NOW, name)
            assert chain == good


@effort
def test_files(effort, tmp_path):
    random, path, loaded = Random(9), tmp_path / "file", 0
    own = configs(Mode.OPTLS)[1].credential
    kinds = [each for each in Algorithm if each is not Algorithm.RSA]
    keys = [generate_key(each, random.randbytes).pkcs8 for each in kinds]
    bundle = (certificates_text(own.chain) + key_text(own.key)).encode()
    for _ in range(100 * effort):
        path.write_bytes(mutated(random.choice(keys), random))
        with suppress(TacitError):
            loaded += bool(load_key(path))
        path.write_bytes(mutated(bundle, random))
        with suppress(TacitError):
            load_credential(path, path)
    assert 0 < loaded < 80 * effort
