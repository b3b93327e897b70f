"""Every bad chain ends in its alert: a server's, a client's, and one that the client has cached."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import pytest
from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tacit.tls import (
    Alert,
    Algorithm,
    Authentication,
    Authority,
    Credential,
    Mode,
    PublicKey,
    TlsError,
    UsageError,
    Validity,
    der,
    generate_key,
)
from tacit.tls.authority import _usage
from tacit.tls.certificates import encode
from tacit.tls.keys import decode_key
from tacit.tls.messages import Certificate
from tests.tls.harness import CLIENT, NOW, SERVER, Run, configs, editing

DAY = timedelta(days=1)
VALID, PAST, FUTURE = (Validity(NOW + a * DAY, NOW + (a + 2) * DAY) for a in (-1, -3, 1))
NAME = "server.test"
CHECKS = [(mode, SERVER) for mode in Mode if not mode.uses_psk]
CHECKS += [(mode, CLIENT) for mode in Mode if mode.mutual]
every_check = pytest.mark.parametrize(("mode", "owner"), CHECKS)


@cache
def root(name="root", validity=VALID, twin=0):
    return Authority.root(name, generate_key(Algorithm.MLDSA44), validity)


def intermediate(issuer, validity=VALID, name="intermediate"):
    return issuer.intermediate(name, generate_key(Algorithm.P256), validity)


def key_of(mode, owner):
    return configs(mode)[owner is SERVER].credential.key


def presenting(mode, owner, chain, trust=None, key=None, **more):
    """A run in which `owner` has this chain, and its peer trusts `root()`."""
    credential = Credential(chain, key or key_of(mode, owner))
    checker = {"trust": trust or (root().certificate,), **more}
    if owner is SERVER and mode.cached:
        checker["server_chain"] = chain
    return Run(mode, **{owner: {"credential": credential}, owner.other: checker}).go()


def verdict(mode, owner, chain, **options):
    try:
        run = presenting(mode, owner, chain, **options)
    except TlsError as error:  # A cached chain is checked before anything is sent.
        assert mode.cached and owner is SERVER
        return error.alert
    if not run.failures:
        assert run.check_established().sides[owner.other].authentication is Authentication.EXPLICIT
        return None
    side, alert = run.failure
    assert side is owner.other and run.sides[side].authentication is Authentication.NONE
    return alert


def custom(issuer, key, *extensions):
    names = x509.SubjectAlternativeName([x509.DNSName(NAME)]), False
    subject = x509.Name.from_rfc4514_string("CN=custom")
    return issuer._issue(subject, key.public, [names, *extensions], VALID, bytes)


@every_check
def test_chains(mode, owner):
    key = key_of(mode, owner)

    def issued(issuer, validity=VALID, **options):
        return verdict(mode, owner, issuer.issue([NAME], key.public, validity), **options)

    assert issued(root()) is None
    assert issued(intermediate(root())) is None
    assert issued(root(), PAST) is Alert.CERTIFICATE_EXPIRED
    assert issued(root(), FUTURE) is Alert.CERTIFICATE_EXPIRED
    assert issued(intermediate(root(), PAST)) is Alert.CERTIFICATE_EXPIRED
    old = root(validity=PAST)
    assert issued(old, trust=(old.certificate,)) is Alert.CERTIFICATE_EXPIRED
    assert issued(root("stranger")) is Alert.UNKNOWN_CA
    assert issued(root(twin=1)) is Alert.UNKNOWN_CA  # It has the root's name, and another key.

    leaf, _ = intermediate(root()).issue([NAME], key.public, VALID)
    assert verdict(mode, owner, (leaf,)) is Alert.UNKNOWN_CA
    stranger = root("stranger")
    with_its_root = (*stranger.issue([NAME], key.public, VALID), stranger.certificate)
    assert verdict(mode, owner, with_its_root) is Alert.UNKNOWN_CA


@every_check
def test_what_a_certificate_may_be_used_for(mode, owner):
    key, oids = key_of(mode, owner), x509.ExtendedKeyUsageOID
    other_role = x509.ExtendedKeyUsage([oids.CLIENT_AUTH if owner is SERVER else oids.SERVER_AUTH])
    unknown = x509.UnrecognizedExtension(x509.ObjectIdentifier("1.2.3.4"), b"\5\0")
    for extension, alert in [
        ((unknown, False), None),
        ((unknown, True), Alert.BAD_CERTIFICATE),
        ((other_role, False), Alert.BAD_CERTIFICATE),
        ((x509.BasicConstraints(True, None), True), Alert.BAD_CERTIFICATE),
        ((_usage("content_commitment"), True), Alert.UNSUPPORTED_CERTIFICATE),
    ]:
        assert verdict(mode, owner, custom(root(), key, extension)) is alert, extension


@pytest.mark.parametrize(
    ("extensions", "alert"),
    [
        ([(x509.BasicConstraints(True, None), True)], None),
        ([(x509.BasicConstraints(False, None), True)], Alert.UNKNOWN_CA),
        ([], Alert.UNKNOWN_CA),
        ([(x509.BasicConstraints(True, None), True), (_usage("crl_sign"), True)], Alert.UNKNOWN_CA),
    ],
)
def test_only_a_ca_may_issue(extensions, alert, monkeypatch):
    monkeypatch.setattr(Authority, "__post_init__", lambda _: None)
    key = generate_key(Algorithm.P256)
    issuer = Authority(Credential(custom(root(), key, *extensions), key))
    chain = issuer.issue([NAME], key_of(Mode.KEMTLS, SERVER).public, VALID)
    assert verdict(Mode.KEMTLS, SERVER, chain) is alert


@pytest.mark.parametrize("mode", [mode for mode, owner in CHECKS if owner is SERVER])
def test_names(mode):
    for certified, wanted, alert in [
        ("other.test", NAME, Alert.BAD_CERTIFICATE),
        ("a.server.test", NAME, Alert.BAD_CERTIFICATE),
        ("*.server.test", NAME, Alert.BAD_CERTIFICATE),
        ("*.server.test", "a.b.server.test", Alert.BAD_CERTIFICATE),
        ("*.server.test", "a.server.test", None),
        (NAME, "SERVER.Test.", None),
        ("bücher.test", "xn--bcher-kva.test", None),
        ("192.0.2.1", "192.0.2.1", None),
        ("192.0.2.1", "192.0.2.2", Alert.BAD_CERTIFICATE),
        ("::1", "0:0::1", None),
    ]:
        chain = root().issue([certified], key_of(mode, SERVER).public, VALID)
        assert verdict(mode, SERVER, chain, server_name=wanted) is alert, (certified, wanted)


@pytest.mark.parametrize(
    ("mode", "owner"), [c for c in CHECKS if not (c[0].cached and c[1] is SERVER)]
)
def test_keys_that_cannot_be_used(mode, owner):
    def alert_for(*chain):
        relay = editing(owner, "Certificate", lambda _: Certificate(chain))
        run = Run(mode, relay, **{owner.other: {"trust": (root().certificate,)}}).go()
        assert run.failure[0] is owner.other
        return run.failure[1]

    def certified(key):
        return encode(root().issue([NAME], key, VALID)[0])

    own = key_of(mode, owner).public
    foreign = Algorithm.MLKEM768 if own.algorithm is not Algorithm.MLKEM512 else Algorithm.ED25519
    assert alert_for(certified(generate_key(foreign).public)) is Alert.UNSUPPORTED_CERTIFICATE
    assert alert_for(b"not a certificate") is Alert.BAD_CERTIFICATE
    assert alert_for(certified(own), b"not a certificate") is Alert.BAD_CERTIFICATE
    invalid = {
        Algorithm.MLKEM512: [b"\xff" * 800, own.raw[:-1]],
        Algorithm.X25519: [bytes(32), own.raw[:-1]],
        Algorithm.ED25519: [own.raw[:-1]],
    }
    for raw in invalid[own.algorithm]:
        assert alert_for(certified(PublicKey.of_raw(own.algorithm, raw))) is Alert.BAD_CERTIFICATE


@every_check
def test_a_certificate_is_no_use_without_its_key(mode, owner):
    config = configs(mode)[owner is SERVER]
    real = config.credential
    thief = replace(generate_key(real.key.public.algorithm), public=real.key.public)
    run = Run(mode, **{owner: {"credential": Credential(real.chain, thief)}}).go()
    assert run.failure[1] in (Alert.BAD_RECORD_MAC, Alert.DECRYPT_ERROR)
    assert run.sides[owner.other].authentication is not Authentication.EXPLICIT


@pytest.mark.parametrize("mode", [mode for mode in Mode if mode.cached])
def test_a_stale_cached_key(mode):
    old = generate_key(key_of(mode, SERVER).public.algorithm)
    cached = {
        "server_chain": root().issue([NAME], old.public, VALID),
        "trust": (root().certificate,),
    }
    assert Run(mode, client=cached).go().failure == (SERVER, Alert.HANDSHAKE_FAILURE)


@pytest.mark.parametrize(("bits", "alert"), [(2048, None), (1024, Alert.BAD_CERTIFICATE)])
def test_rsa(bits, alert):
    formats = serialization.Encoding.DER, serialization.PrivateFormat.TraditionalOpenSSL
    made = rsa.generate_private_key(65537, bits)
    key = decode_key(made.private_bytes(*formats, serialization.NoEncryption()))
    ca = Authority.root("rsa", key, VALID) if bits == 2048 else root()
    chain = ca.issue([NAME], key.public, VALID)
    assert verdict(Mode.HYBRID_TLS13, SERVER, chain, key=key, trust=(ca.certificate,)) is alert


def test_the_longest_chain():
    ca = top = Authority.root("root", generate_key(Algorithm.MLDSA87), VALID)
    for depth in range(7):
        ca = ca.intermediate(f"level {depth}", generate_key(Algorithm.MLDSA87), VALID)
    chain = ca.issue([NAME], key_of(Mode.KEMTLS, SERVER).public, VALID)
    assert verdict(Mode.KEMTLS, SERVER, chain, trust=(top.certificate,)) is None
    with pytest.raises(UsageError, match="1 to 8"):
        Credential((*chain, top.certificate), key_of(Mode.KEMTLS, SERVER))


@pytest.mark.parametrize(
    ("count", "alert"), [(8, Alert.BAD_RECORD_MAC), (9, Alert.BAD_CERTIFICATE)]
)
def test_a_chain_that_is_too_long(count, alert):
    """A chain of eight passes, and it takes the transcript to notice the change."""
    relay = editing(SERVER, "Certificate", lambda own: Certificate(own.chain * count))
    assert Run(Mode.KEMTLS, relay).go().failure[1] is alert


def test_a_key_is_not_taken_for_what_its_parameters_name():
    key = key_of(Mode.KEMTLS, SERVER).public
    info = asn1.decode_der(der.SubjectPublicKeyInfo, key.info)
    info.algorithm.parameters = info.algorithm.algorithm
    info.algorithm.algorithm = Algorithm.P256.identifier().algorithm
    with pytest.raises(UsageError, match="not supported"):
        PublicKey.decode(asn1.encode_der(info))


def test_an_injected_signer_signs_certificates_and_handshakes():
    signed, real = [], generate_key(Algorithm.MLDSA44)
    key = replace(real, signer=lambda data: signed.append(data) or real.sign(data))
    ca = Authority.root("root", key, VALID)
    chain = ca.issue([NAME], key.public, VALID)
    assert verdict(Mode.HYBRID_TLS13, SERVER, chain, key=key, trust=(ca.certificate,)) is None
    assert signed[:2] == [ca.certificate.tbs_certificate_bytes, chain[0].tbs_certificate_bytes]
    assert b"server CertificateVerify" in signed[2]


@pytest.mark.parametrize("algorithm", [Algorithm.ED25519, Algorithm.MLKEM768, Algorithm.X25519])
def test_keys_that_cannot_issue(algorithm):
    with pytest.raises(UsageError, match="a CA needs"):
        Authority.root("root", generate_key(algorithm), VALID)
