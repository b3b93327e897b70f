"""The key schedules: RFC 8448, NIST's cases, OpenSSL, and a second reading of the definitions."""

import itertools
import re
import socket
import ssl
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.code.harness.build import need, run
from tests.code.harness.header import FUNCTIONS, Kind
from tests.code.harness.platforms import everywhere
from tests.code.harness.reference import HASHES
from tests.code.harness.script import RUNS, Author, length_limits, play
from tests.code.harness.sources import acvp, external

TRACES = tomllib.loads(Path(__file__).with_name("rfc8448.toml").read_text())


def run_tls13(backend, bits, given):
    """The secrets of one handshake, under their labels."""
    derived = {}

    def step(name, labels, *inputs):
        lengths, inputs = [bits // 8] * len(labels), [given[label] for label in inputs]
        derived.update(zip(labels, backend.outputs(f"tls13_{name}", lengths, *inputs), strict=True))

    if "psk" in given:
        backend.do("tls13_start_psk", bits, given["psk"])
    else:
        backend.do("tls13_start", bits)
    if "binder hash" in given:
        step("resumption_binder", ["binder"], "binder hash")
    if "hash of ClientHello" in given:
        step("early", ["c e traffic", "e exp master"], "hash of ClientHello")
    if "shared" in given:
        step("handshake", ["c hs traffic", "s hs traffic"], "shared", "hash to ServerHello")
    else:
        step("psk_handshake", ["c hs traffic", "s hs traffic"], "hash to ServerHello")
    step("master", [])
    step("application", ["c ap traffic", "s ap traffic", "exp master"], "hash to server Finished")
    step("resumption", ["res master"], "hash to client Finished")
    return derived


@everywhere
@pytest.mark.parametrize(("title", "count"), [*zip(TRACES, (20, 24, 19, 19, 19), strict=True)])
def test_rfc_8448(backend, title, count):
    given, expected = (
        {label: bytes.fromhex(value) for label, value in TRACES[title][part].items()}
        for part in ("given", "derived")
    )
    derived = run_tls13(backend, 256, given)
    for label in [label for label in derived if label.endswith("traffic")]:
        keys = backend.outputs("tls13_traffic_keys", [16, 12], 256, derived[label])
        derived[f"{label} key"], derived[f"{label} iv"] = keys
    for side in ("client", "server"):
        inputs = derived[f"{side[0]} hs traffic"], given[f"hash before {side} Finished"]
        derived[f"{side} finished"] = backend.value("tls13_finished", 32, 256, *inputs)
    if "ticket nonce" in given:
        inputs = derived["res master"], given["ticket nonce"]
        derived["resumption"] = backend.value("tls13_resumption_psk", 32, 256, *inputs)

    # A schedule never gives out the secrets of its stages, so these take the stateless functions.
    salt, nothing = b"", backend.value("digest", 32, 256, b"")
    for label, ikm in (("early", "psk"), ("handshake", "shared"), ("master", None)):
        derived[label] = backend.value("hkdf_extract", 32, 256, salt, given.get(ikm, bytes(32)))
        salt = backend.value("hkdf_expand_label", 32, 256, derived[label], b"derived", nothing)
    assert len(expected) == count
    assert derived == expected


def rfc_8448_text():
    """The RFC without its page breaks and white space."""
    return re.sub(r"(?m)^(Thomson|RFC 8448).*|\s", "", external("rfc/rfc8448.txt").read_text())


def test_the_values_are_those_of_the_rfc():
    text = rfc_8448_text()
    for trace in TRACES.values():
        for label, value in (trace["given"] | trace["derived"]).items():
            assert value in text or label.startswith("hash before")


@everywhere
def test_the_transcript_of_rfc_8448s_retry(backend):
    hellos = re.findall(r"(?:Client|Server)Hello\((\d+)octets\):([0-9a-f]+)", rfc_8448_text())
    first, *rest = (bytes.fromhex(digits[: 2 * int(size)]) for size, digits in hellos[4:8])
    assert [len(message) for message in (first, *rest)] == [180, 176, 512, 123]
    backend.do("transcript_start", 256)
    backend.do("transcript_update", first)
    backend.do("transcript_retry")
    for message in rest:
        backend.do("transcript_update", message)
    expected = TRACES["HelloRetryRequest"]["given"]["hash to ServerHello"]
    assert backend.value("transcript_digest", 32).hex() == expected


ACVP_MESSAGES = {
    "hash of ClientHello": "helloClientRandom",
    "hash to ServerHello": "helloServerRandom",
    "hash to server Finished": "finishedServerRandom",
    "hash to client Finished": "finishedClientRandom",
}
ACVP_SECRETS = {
    "c e traffic": "clientEarlyTrafficSecret",
    "e exp master": "earlyExporterMasterSecret",
    "c hs traffic": "clientHandshakeTrafficSecret",
    "s hs traffic": "serverHandshakeTrafficSecret",
    "c ap traffic": "clientApplicationTrafficSecret",
    "s ap traffic": "serverApplicationTrafficSecret",
    "exp master": "exporterMasterSecret",
    "res master": "resumptionMasterSecret",
}


@everywhere
@pytest.mark.parametrize("bits", HASHES)
def test_acvp(backend, bits):
    cases = acvp("TLS-v1.3-KDF-RFC8446", hmacAlg=f"SHA2-{bits}")
    assert len(cases) == 125
    for case in cases:
        mode, given = case["runningMode"], {"psk": case["psk"]}
        given |= {} if mode == "PSK" else {"shared": case["dhe"]}
        backend.do("transcript_start", bits)
        for name, field in ACVP_MESSAGES.items():
            backend.do("transcript_update", case[field])
            given[name] = backend.value("transcript_digest", bits // 8)
        expected = {label: case[field] for label, field in ACVP_SECRETS.items()}
        assert run_tls13(backend, bits, given) == expected
        if mode == "DHE":  # NIST gives zeros as its PSK, and the early secrets that follow.
            del given["psk"], given["hash of ClientHello"]
            del expected["c e traffic"], expected["e exp master"]
            assert run_tls13(backend, bits, given) == expected


@everywhere
@pytest.mark.parametrize("bits", HASHES)
@pytest.mark.parametrize("title", RUNS)
def test_a_run_follows_the_definitions(backend, title, bits):
    for seed in range(5):
        assert play(backend, Author(seed).take(RUNS[title], bits)) == len(RUNS[title])


@everywhere
@pytest.mark.parametrize("bits", HASHES)
def test_the_least_and_the_greatest_lengths(backend, bits):
    """Labels of 1 and 249 bytes, contexts of 0 and 255, outputs of nothing and of 255 hashes."""
    author = Author(bits)
    stateless = [name for name, f in FUNCTIONS.items() if f.is_of_a_hash and f.struct is None]
    runs = [name for run in RUNS.values() for name in run]
    for extreme, name in itertools.product((0, 1), stateless + runs):
        call = author.invent(name, bits)
        for parameter in call.function.of_kind(Kind.INPUT, Kind.OUTPUT):
            length = length_limits(call.function, parameter, bits // 8)[extreme]
            length = 2**16 + 1 if length is None else length
            value = length if parameter.kind is Kind.OUTPUT else author.bytes(length)
            call = call.changed(**{parameter.name: value})
        author.answer(call)
    assert play(backend, author.lines) == 2 * (11 + 76)


def openssl_handshake(folder, suite, label, length):
    """The exporter secret of one handshake with `openssl s_client`, and what that exported."""
    key, certificate, address, log = (folder / name for name in ("key", "cert", "socket", "log"))
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test"
    run(need("openssl"), *request.split(), "-keyout", key, "-out", certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    options = f"-tls1_3 -ciphersuites {suite} -keymatexport {label} -keymatexportlen {length}"
    command = ["openssl", "s_client", *options.split(), "-unix", address, "-keylogfile", log]
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen()
        listener.settimeout(60)
        client = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        context.num_tickets = 0  # The client may be gone before they are sent.
        with context.wrap_socket(listener.accept()[0], server_side=True):
            output = client.communicate(timeout=60)[0].decode()
    secret = re.search(r"(?m)^EXPORTER_SECRET \w+ (\w+)", log.read_text())[1]
    return bytes.fromhex(secret), bytes.fromhex(re.search(r"Keying material: (\w+)", output)[1])


@pytest.mark.parametrize("suite", ["TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384"])
def test_the_exporter_agrees_with_openssl(backend, tmp_path, suite):
    """Its context is empty, so the hash of nothing must go in."""
    label = "EXPORTER-Channel-Binding"
    secret, exported = openssl_handshake(tmp_path, suite, label, 70)
    assert (
        backend.value("tls13_export", 70, int(suite[-3:]), secret, label.encode(), b"") == exported
    )
