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


def expand_label(secret, label, context, length=32):
    info = length.to_bytes(2) + bytes([6 + len(label)]) + b"tls13 " + label
    info += bytes([len(context)]) + context
    block = output = b""
    while len(output) < length:
        block = mac(secret, block + info + bytes([len(output) // 32 + 1]))
        output += block
    return output[:length]


def chain(secret, ikm):
    return mac(expand_label(secret, b"derived", EMPTY_HASH), ikm)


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
    for side, initial in (("client", b"c"), ("server", b"s")):
        stages = (
            ("handshake", hs, b"hs"),
            ("authenticated", ahs, b"ahs"),
            ("application", ms, b"ap"),
        )
        for stage, secret, label in stages:
            expected = expand_label(secret, b"%b %b traffic" % (initial, label), transcript)
            assert kemtls(f"{side}_{stage}_traffic_secret", secret, transcript) == expected
        finished_key = expand_label(ms, initial + b" finished", b"")
        assert kemtls(f"{side}_finished", ms, transcript) == mac(finished_key, transcript)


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
