"""The key schedules: RFC 8448, NIST's cases, and a second reading of the definitions."""

import hashlib
import hmac
import random
import re
import tomllib
from functools import partial
from pathlib import Path

import pytest

from tests.code.harness.backends import ERROR_LENGTH, OK
from tests.code.harness.sources import acvp, external

everywhere = pytest.mark.parametrize("backend", ["spec", "impl", "portable"], indirect=True)
in_the_specification = pytest.mark.parametrize("backend", ["spec"], indirect=True)

TRACES = tomllib.loads(Path(__file__).with_name("rfc8448.toml").read_text())


def step(backend, schedule, name, *inputs, length=32):
    return backend.value(f"{schedule}_sha256_{name}", *inputs, length=length)


def run_tls13(backend, given):
    """The secrets of one handshake, under their labels."""
    tls = partial(step, backend, "tls13")
    early = tls("early_secret", given["psk"]) if "psk" in given else tls("early_secret_without_psk")
    handshake = tls("handshake_secret", early, given["shared"])
    master = tls("master_secret", handshake)
    derivations = {
        "c e traffic": ("client_early_traffic_secret", early, "hash of ClientHello"),
        "e exp master": ("early_exporter_master_secret", early, "hash of ClientHello"),
        "c hs traffic": ("client_handshake_traffic_secret", handshake, "hash to ServerHello"),
        "s hs traffic": ("server_handshake_traffic_secret", handshake, "hash to ServerHello"),
        "c ap traffic": ("client_application_traffic_secret", master, "hash to server Finished"),
        "s ap traffic": ("server_application_traffic_secret", master, "hash to server Finished"),
        "exp master": ("exporter_master_secret", master, "hash to server Finished"),
        "res master": ("resumption_master_secret", master, "hash to client Finished"),
    }
    return {"early": early, "handshake": handshake, "master": master} | {
        label: tls(function, secret, given[transcript])
        for label, (function, secret, transcript) in derivations.items()
        if transcript in given
    }


@everywhere
@pytest.mark.parametrize(("title", "count"), [*zip(TRACES, (20, 24, 19, 19, 19), strict=True)])
def test_rfc_8448(backend, title, count):
    given, expected = (
        {label: bytes.fromhex(value) for label, value in TRACES[title][part].items()}
        for part in ("given", "derived")
    )
    tls = partial(step, backend, "tls13")
    derived = run_tls13(backend, given)
    for label in [label for label in derived if label.endswith("traffic")]:
        derived[f"{label} key"] = tls("write_key", derived[label], length=16)
        derived[f"{label} iv"] = tls("write_iv", derived[label], length=12)
    for side in ("client", "server"):
        base_key, transcript = (
            derived[f"{side[0]} hs traffic"],
            given[f"hash before {side} Finished"],
        )
        derived[f"{side} finished"] = tls("finished", base_key, transcript)
    if "psk" in given:
        binder_key = tls("resumption_binder_key", derived["early"])
        derived["binder"] = tls("finished", binder_key, given["binder hash"])
    if "ticket nonce" in given:
        derived["resumption"] = tls("resumption_psk", derived["res master"], given["ticket nonce"])
    assert len(expected) == count
    assert derived == expected


def test_the_values_are_those_of_the_rfc():
    text = re.sub(r"(?m)^(Thomson|RFC 8448).*|\s", "", external("rfc/rfc8448.txt").read_text())
    for trace in TRACES.values():
        for label, value in (trace["given"] | trace["derived"]).items():
            assert value in text or label.startswith("hash before")


@everywhere
def test_acvp(backend):
    cases = acvp("TLS-v1.3-KDF-RFC8446", hmacAlg="SHA2-256")
    assert len(cases) == 125
    messages = {
        "hash of ClientHello": "helloClientRandom",
        "hash to ServerHello": "helloServerRandom",
        "hash to server Finished": "finishedServerRandom",
        "hash to client Finished": "finishedClientRandom",
    }
    secrets = {
        "c e traffic": "clientEarlyTrafficSecret",
        "e exp master": "earlyExporterMasterSecret",
        "c hs traffic": "clientHandshakeTrafficSecret",
        "s hs traffic": "serverHandshakeTrafficSecret",
        "c ap traffic": "clientApplicationTrafficSecret",
        "s ap traffic": "serverApplicationTrafficSecret",
        "exp master": "exporterMasterSecret",
        "res master": "resumptionMasterSecret",
    }
    for case in cases:
        given, transcript = {"psk": case["psk"], "shared": case["dhe"]}, b""
        for name, field in messages.items():
            transcript += case[field]
            given[name] = backend.value("sha256", transcript)
        derived = run_tls13(backend, given)
        assert [derived[label] for label in secrets] == [case[f] for f in secrets.values()]


# No vectors are published for the rest, so it is compared with the definitions, over Python's HMAC.

ZERO, EMPTY_HASH = bytes(32), hashlib.sha256().digest()
mac = partial(hmac.digest, digest="sha256")


def expand(secret, fields, length):
    info = length.to_bytes(2) + b"".join(bytes([len(field)]) + field for field in fields)
    block = output = b""
    while len(output) < length:
        block = mac(secret, block + info + bytes([len(output) // 32 + 1]))
        output += block
    return output[:length]


def expand_label(secret, label, context, length=32):
    return expand(secret, [b"tls13 " + label, context], length)


def draft09_expand_label(secret, label, handshake_hash, length=32):
    return expand(secret, [handshake_hash, b"TLS 1.3, " + label], length)


def chain(secret, ikm):
    return mac(expand_label(secret, b"derived", EMPTY_HASH), ikm)


def check_both_sides(schedule, transcript, **secrets):
    """KEMTLS's Finished MACs and traffic secrets. Each secret is named as in its labels."""
    stages = {"hs": "handshake", "ahs": "authenticated", "ap": "application"}
    for side in ("client", "server"):
        for label, secret in secrets.items():
            expected = expand_label(secret, f"{side[0]} {label} traffic".encode(), transcript)
            name = f"{side}_{stages[label]}_traffic_secret"
            assert schedule(name, secret, transcript) == expected
        finished_key = expand_label(secrets["ap"], f"{side[0]} finished".encode(), b"")
        expected = mac(finished_key, transcript)
        assert schedule(f"{side}_finished", secrets["ap"], transcript) == expected


@everywhere
@pytest.mark.parametrize("seed", range(3))
def test_kemtls(backend, seed):
    rng = random.Random(seed)
    ss_e, ss_s, ss_c = (rng.randbytes(32 * (seed + 1)) for _ in range(3))
    transcript = rng.randbytes(32)
    kemtls = partial(step, backend, "kemtls")

    hs = chain(mac(ZERO, ZERO), ss_e)
    ahs = chain(hs, ss_s)
    ms = chain(ahs, ZERO)
    assert kemtls("handshake_secret", ss_e) == hs
    assert kemtls("authenticated_secret", hs, ss_s) == ahs
    assert kemtls("master_secret", ahs) == ms
    assert kemtls("mutual_master_secret", ahs, ss_c) == chain(ahs, ss_c)
    check_both_sides(kemtls, transcript, hs=hs, ahs=ahs, ap=ms)


@in_the_specification
@pytest.mark.parametrize("seed", range(3))
def test_kemtls_pdk(backend, seed):
    rng = random.Random(seed)
    ss_s, ss_e, ss_c = (rng.randbytes(32 * (seed + 1)) for _ in range(3))
    transcript = rng.randbytes(32)
    pdk = partial(step, backend, "pdk")

    es = mac(ZERO, ss_s)
    hs = chain(es, ss_e)
    ms = chain(hs, ZERO)
    assert pdk("early_secret", ss_s) == es
    ets = expand_label(es, b"early data", transcript)
    assert pdk("early_traffic_secret", es, transcript) == ets
    assert pdk("handshake_secret", es, ss_e) == hs
    assert pdk("master_secret", hs) == ms
    assert pdk("mutual_master_secret", hs, ss_c) == chain(hs, ss_c)
    check_both_sides(pdk, transcript, hs=hs, ap=ms)


@in_the_specification
@pytest.mark.parametrize("size", [32, 48, 66])
def test_semi_static_diffie_hellman(backend, size):
    rng = random.Random(size)
    ss, hs, transcript = map(rng.randbytes, (size, 32, 32))
    semistatic = partial(step, backend, "semistatic")

    xss = mac(ZERO, ss)
    assert semistatic("base_key", ss) == xss
    expected = mac(expand_label(xss, b"finished", b""), transcript)
    assert semistatic("certificate_verify", xss, transcript) == expected
    assert semistatic("mixed_master_secret", hs, ss) == chain(hs, ss)
    assert semistatic("master_secret", hs) == chain(hs, ZERO)


@in_the_specification
@pytest.mark.parametrize(("size", "configured", "block"), [(32, 0, 40), (66, 700, 88), (1, 1, 300)])
def test_optls(backend, size, configured, block):
    rng = random.Random(size)
    ss, es, messages, configuration = map(rng.randbytes, (size, size, 500, configured))
    optls = partial(step, backend, "optls")

    hashes = hashlib.sha256(messages).digest() + hashlib.sha256(configuration).digest()
    hh = hashlib.sha256(hashes).digest()
    xss, xes = mac(ZERO, ss), mac(ZERO, es)
    master = mac(
        draft09_expand_label(xss, b"expanded static secret", hh),
        draft09_expand_label(xes, b"expanded ephemeral secret", hh),
    )
    assert optls("handshake_hash", messages, configuration) == hh
    assert optls("extracted_static_secret", ss) == xss
    assert optls("extracted_ephemeral_secret", es) == xes
    assert optls("master_secret", xss, xes, hh) == master
    for name, secret, label, length in (
        ("finished_secret", xss, b"finished secret", 32),
        ("resumption_secret", master, b"resumption master secret", 32),
        ("exporter_secret", master, b"exporter master secret", 32),
        ("early_key_block", xss, b"early data key expansion", block),
        ("handshake_key_block", xes, b"handshake key expansion", block),
        ("application_key_block", master, b"application data key expansion", block),
    ):
        expected = draft09_expand_label(secret, label, hh, length)
        assert optls(name, secret, hh, length=length) == expected
    finished_secret = optls("finished_secret", xss, hh)
    for side in ("client", "server"):
        expected = mac(finished_secret, f"{side} finished\0".encode() + hh)
        assert optls(f"{side}_finished", finished_secret, hh) == expected


@in_the_specification
@pytest.mark.parametrize("kind", ["early", "handshake", "application"])
def test_limits_of_a_key_block(backend, kind):
    name = f"optls_sha256_{kind}_key_block"
    assert backend.call(name, [8160], ZERO, ZERO)[0] == OK
    assert backend.call(name, [8161], ZERO, ZERO) == (ERROR_LENGTH, bytes(8161))


@everywhere
def test_steps_that_rfc_8448_does_not_take(backend):
    secret, tls = bytes(range(32)), partial(step, backend, "tls13")
    assert tls("external_binder_key", secret) == expand_label(secret, b"ext binder", EMPTY_HASH)
    assert tls("next_traffic_secret", secret) == expand_label(secret, b"traffic upd", b"")


@everywhere
@pytest.mark.parametrize(
    ("length", "label", "context", "fits"),
    [
        (0, 1, 0, True),
        (33, 1, 0, True),
        (8160, 249, 255, True),
        (8161, 1, 0, False),
        (2**16 + 32, 1, 0, False),
        (32, 0, 0, False),
        (32, 250, 0, False),
        (32, 257, 0, False),
        (32, 1, 256, False),
    ],
)
def test_limits_of_expand_label(backend, length, label, context, fits):
    inputs = [random.Random(size).randbytes(size) for size in (32, label, context)]
    expected = (OK, expand_label(*inputs, length)) if fits else (ERROR_LENGTH, bytes(length))
    assert backend.call("hkdf_sha256_expand_label", [length], *inputs) == expected


@everywhere
def test_limits_of_the_steps(backend):
    refused = backend.call("tls13_sha256_resumption_psk", [32], ZERO, bytes(256))
    assert refused == (ERROR_LENGTH, ZERO)
    for name in ("write_key", "write_iv"):
        assert backend.call(f"tls13_sha256_{name}", [8161], ZERO) == (ERROR_LENGTH, bytes(8161))
