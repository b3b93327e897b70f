"""Published values and independent implementations, through the bindings."""

import hashlib
import hmac
import io
import random
import tomllib

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand
from kyber_py import kyber

from tacit import crypto
from tacit.crypto import SHA256, SHA384, Group, Tls13, Transcript
from tests.code.harness.build import ROOT
from tests.code.harness.sources import packaged

LEVELS = (512, 768, 1024)
TRACES = tomllib.loads((ROOT / "tests" / "code" / "rfc8448.toml").read_text())


def giving(*values):
    """A random source with just these bytes."""
    return io.BytesIO(b"".join(values)).read


@pytest.mark.parametrize("level", LEVELS)
def test_mlkem_in_every_form_of_key(level):
    kem = getattr(crypto, f"MLKEM{level}")
    cases = packaged(f"asymmetric/MLKEM/kat_MLKEM_{level}.rsp")[::20]
    assert len(cases) == 50
    for case in cases:
        seed, coins, pk, sk = case["d"] + case["z"], case["msg"], case["pk"], case["sk"]
        assert kem.keypair_derand(seed) == kem.keypair(giving(seed)) == (pk, sk)
        assert kem.keypair_seed(giving(seed)) == (pk, seed)

        public, sent = kem.expand_public(pk), (case["ct"], case["ss"])
        assert kem.encapsulate_derand(pk, coins) == kem.encapsulate(pk, giving(coins)) == sent
        assert public.encapsulate_derand(coins) == public.encapsulate(giving(coins)) == sent

        pairs = kem.expand_seed(seed), kem.keypair_expanded(giving(seed))
        assert [pair[0] for pair in pairs] == [pk, pk]
        for ct, ss in (sent, (case["ct_n"], case["ss_n"])):
            assert kem.decapsulate(sk, ct) == kem.decapsulate_seed(seed, ct) == ss
            for key in (kem.expand_secret(sk), *(pair[1] for pair in pairs)):
                assert key.decapsulate(ct) == ss


@pytest.mark.parametrize("level", LEVELS)
def test_kyber_agrees_with_kyber_py(level, monkeypatch):
    ours, theirs = getattr(crypto, f"KYBER{level}"), getattr(kyber, f"Kyber{level}")
    seed, coins = bytes(range(64)), bytes(range(100, 132))
    monkeypatch.setattr(theirs, "random_bytes", giving(seed, coins))
    pk, sk = theirs.keygen()
    ss, ct = theirs.encaps(pk)
    assert ours.keypair_derand(seed) == ours.keypair(giving(seed)) == (pk, sk)
    assert ours.encapsulate_derand(pk, coins) == ours.encapsulate(pk, giving(coins)) == (ct, ss)
    assert ours.decapsulate(sk, ct) == ss


def test_the_system_source_gives_new_keys_each_time():
    kem = crypto.MLKEM768
    (pk, sk), other = kem.keypair(), kem.keypair()
    ct, ss = kem.encapsulate(pk)
    assert pk != other[0]
    assert kem.decapsulate(sk, ct) == ss != kem.encapsulate(pk)[1]


@pytest.mark.parametrize(
    ("code", "kem", "point_size", "ecdh_size"),
    [
        (0x0200, crypto.MLKEM512, 0, 0),
        (0x0201, crypto.MLKEM768, 0, 0),
        (0x0202, crypto.MLKEM1024, 0, 0),
        (0x11EB, crypto.MLKEM768, 65, 32),
        (0x11EC, crypto.MLKEM768, 32, 32),
        (0x11ED, crypto.MLKEM1024, 97, 48),
    ],
)
def test_a_group_lays_out_both_halves(code, kem, point_size, ecdh_size):
    def joined(kem_part, curve_part):
        return kem_part + curve_part if code == 0x11EC else curve_part + kem_part

    group, seed, coins = Group(code), bytes(range(64)), bytes(range(32))
    x, y = ((b"\4" + fill * 96)[:point_size] for fill in (b"x", b"y"))
    ecdh = bytes(range(ecdh_size))
    pk, _ = kem.keypair_derand(seed)
    ct, ss = kem.encapsulate_derand(pk, coins)

    offer, key = group.client_share(x, giving(seed))
    answer, secret = group.server_share(offer, y, ecdh, giving(coins))
    assert (offer, answer, secret) == (joined(pk, x), joined(ct, y), joined(ss, ecdh))
    assert (group.client_point(offer), group.server_point(answer)) == (x, y)
    assert key.client_secret(answer, ecdh) == secret


def test_hkdf_of_rfc_5869():
    cases = [
        (b"\x0b" * 22, bytes(range(13)), bytes(range(0xF0, 0xFA)), "3cb25f25faacd57a"),
        (b"\x0b" * 22, b"", b"", "8da4e775a563c18f"),
    ]
    for ikm, salt, info, start in cases:
        assert SHA256.expand(SHA256.extract(salt, ikm), info, 42).hex().startswith(start)


@pytest.mark.parametrize(("ours", "name"), [(SHA256, "sha256"), (SHA384, "sha384")])
def test_hashes_agree_with_openssl(ours, name):
    def expand(prk, info, length):
        return HKDFExpand(getattr(hashes, name.upper())(), length, info).derive(prk)

    def expand_label(secret, label, context, length):
        info = bytes([6 + len(label)]) + b"tls13 " + label + bytes([len(context)]) + context
        return expand(secret, length.to_bytes(2) + info, length)

    def digest(message):
        return hashlib.new(name, message).digest()

    draw = random.Random(name).randbytes
    for size in (1, 55, 64, 129, 249):
        key, text, prk = draw(size), draw(size + 6), draw(ours.size)
        assert ours.digest(text) == digest(text)
        assert ours.hmac(key, text) == ours.extract(key, text) == hmac.digest(key, text, name)
        assert ours.expand(prk, text, size) == expand(prk, text, size)
        assert ours.expand_label(prk, key, text, size) == expand_label(prk, key, text, size)
        assert crypto.traffic_update(ours, prk) == expand_label(prk, b"traffic upd", b"", ours.size)
        inner = expand_label(prk, key, digest(b""), ours.size)
        exported = expand_label(inner, b"exporter", digest(text), size)
        assert crypto.export(ours, prk, key, text, size) == exported
    assert ours.expand(prk, b"", 255 * ours.size) == expand(prk, b"", 255 * ours.size)
    assert ours.expand(prk, b"", 0) == b""

    running = Transcript(ours)
    running.update(b"Client")
    running.update(b"Hello")
    assert running.digest() == digest(b"ClientHello")
    running.retry()
    running.update(b"HelloRetryRequest")
    message_hash = bytes([254, 0, 0, ours.size]) + digest(b"ClientHello")
    assert running.digest() == digest(message_hash + b"HelloRetryRequest")


@pytest.mark.parametrize("name", TRACES)
def test_rfc_8448(name):
    given, wanted = (
        {label: bytes.fromhex(value) for label, value in TRACES[name][part].items()}
        for part in ("given", "derived")
    )
    got, schedule = {}, Tls13(SHA256, given.get("psk"))
    if "psk" in given:
        got["binder"] = schedule.resumption_binder(given["binder hash"])
        got["c e traffic"], got["e exp master"] = schedule.early(given["hash of ClientHello"])
    secrets = schedule.handshake(given["shared"], given["hash to ServerHello"])
    for side, secret in zip(("client", "server"), secrets, strict=True):
        got[f"{side[0]} hs traffic"] = secret
        transcript = given[f"hash before {side} Finished"]
        got[f"{side} finished"] = crypto.finished(SHA256, secret, transcript)
    schedule.master()
    secrets = schedule.application(given["hash to server Finished"])
    got["c ap traffic"], got["s ap traffic"], got["exp master"] = secrets
    got["res master"] = schedule.resumption(given["hash to client Finished"])
    if "ticket nonce" in given:
        got["resumption"] = crypto.resumption_psk(SHA256, got["res master"], given["ticket nonce"])
    for label in [label for label in got if label.endswith("traffic")]:
        got[f"{label} key"], got[f"{label} iv"] = crypto.traffic_keys(SHA256, got[label], 16)

    # These three never leave the schedule.
    assert got == {k: v for k, v in wanted.items() if k not in ("early", "handshake", "master")}
