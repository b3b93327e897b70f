"""Keys and certificates as they are saved, by us and by others."""

import os

import pytest
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives import serialization as formats

from tacit.crypto import MLKEM512
from tacit.errors import TacitError
from tacit.tls import (
    Algorithm,
    Mode,
    Psk,
    UsageError,
    der,
    generate_key,
    key_log,
    load_certificates,
    load_credential,
    load_key,
    load_psks,
)
from tacit.tls.certificates import encode
from tacit.tls.files import certificates_text, key_text, save
from tests.tls.harness import Run, configs

OWN = configs(Mode.KEMTLS)[1].credential
BUNDLE = certificates_text(OWN.chain) + key_text(OWN.key)
SEED = bytes(range(64))
PUBLIC, EXPANDED = MLKEM512.keypair_derand(SEED)


@pytest.fixture
def written(tmp_path):
    def write(content):
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def pkcs8(algorithm, key):
    optional = {"attributes": None, "public_key": None}
    info = der.PrivateKeyInfo(version=0, algorithm=algorithm.identifier(), key=key, **optional)
    return asn1.encode_der(info)


def both(seed, expanded):
    return asn1.encode_der(der.SeedAndExpanded(seed=seed, expanded=expanded))


@pytest.mark.parametrize("algorithm", [each for each in Algorithm if each is not Algorithm.RSA])
def test_every_key_comes_back(algorithm, written):
    key = generate_key(algorithm)
    assert load_key(written(key_text(key))) == load_key(written(key.pkcs8)) == key
    if algorithm is not Algorithm.MLKEM512:
        theirs = formats.load_pem_private_key(key_text(key).encode(), None).public_key()
        info = theirs.public_bytes(formats.Encoding.DER, formats.PublicFormat.SubjectPublicKeyInfo)
        assert info == key.public.info


@pytest.mark.parametrize(
    "form", [b"\x80\x40" + SEED, asn1.encode_der(EXPANDED), both(SEED, EXPANDED)], ids=len
)
def test_the_three_forms_of_an_ml_kem_key(form, written):
    key = load_key(written(pkcs8(Algorithm.MLKEM512, form)))
    ciphertext, secret = MLKEM512.encapsulate(PUBLIC)
    assert (key.public.raw, key.decapsulate(ciphertext)) == (PUBLIC, secret)


@pytest.mark.parametrize(
    "text",
    [
        BUNDLE.replace("\n", "\r\n"),
        BUNDLE.replace("\n", "\r"),
        BUNDLE.replace("\n", " "),
        "\ufeff" + BUNDLE,
        "    " + BUNDLE.replace("\n", " \n\n    "),
        "Bag Attributes\n  friendlyName: Müller\n-----\n" + BUNDLE.rstrip(),
        key_text(OWN.key) + certificates_text(OWN.chain),
        BUNDLE.encode("utf-16"),
    ],
    ids=["crlf", "cr", "one-line", "bom", "indented", "comments", "key-first", "utf-16"],
)
def test_pem_as_people_save_it(text, written):
    path = written(text)
    assert load_credential(path, path) == OWN


def test_a_certificate_in_der(written):
    assert load_certificates(written(encode(OWN.chain[0]))) == OWN.chain


LOCKED = generate_key(Algorithm.P256).key.private_bytes(
    formats.Encoding.PEM,
    formats.PrivateFormat.TraditionalOpenSSL,
    formats.BestAvailableEncryption(b"password"),
)


@pytest.mark.parametrize(
    ("load", "content", "words"),
    [
        (load_key, "", "there is no PRIVATE KEY"),
        (load_key, certificates_text(OWN.chain), "only a CERTIFICATE"),
        (load_key, key_text(OWN.key) * 2, "more than one"),
        (load_key, LOCKED, "has a password"),
        (load_key, key_text(OWN.key).replace("PRIVATE", "ENCRYPTED PRIVATE"), "has a password"),
        (load_key, pkcs8(Algorithm.MLKEM512, both(bytes(64), EXPANDED)), "disagree"),
        (load_key, pkcs8(Algorithm.MLKEM512, asn1.encode_der(EXPANDED[:-40] + bytes(40))), "hash"),
        (load_key, pkcs8(Algorithm.MLKEM768, b"\x80\x01\0"), "64 bytes"),
        (load_key, pkcs8(Algorithm.MLDSA44, asn1.encode_der(bytes(2560))), "its seed"),
        (load_certificates, key_text(OWN.key), "only a PRIVATE KEY"),
        (load_certificates, certificates_text(OWN.chain * 2)[:-100], "no END line"),
        (load_certificates, BUNDLE.replace("MII", "M*II", 1), "cannot read a certificate"),
        (load_certificates, encode(OWN.chain[0])[:-1], "cannot read a certificate"),
        (load_certificates, bytes(2_000_001), "larger than"),
        (load_psks, "# nothing\n", "no pre-shared key"),
        (load_psks, "\nname:xyz\n", "file:2: expected NAME:HEX"),
        (load_psks, "00" * 32, "file:1: expected NAME:HEX"),
        (load_psks, "name:0011\n", "at least 16 bytes"),
        (load_psks, f"name:{'00' * 16}\n" * 2, "file:2: this identity has a key already"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_file_that_cannot_be_used(load, content, words, written):
    path = written(content)
    with pytest.raises(TacitError, match=words) as caught:
        load(path)
    assert str(path) in str(caught.value)


def test_a_key_of_another_certificate(written, tmp_path):
    (tmp_path / "key").write_text(key_text(generate_key(Algorithm.MLKEM512)))
    with pytest.raises(UsageError, match="does not belong"):
        load_credential(written(BUNDLE), tmp_path / "key")


def test_psks(written):
    found = load_psks(written(f"\ufeff# keys\r\n a:b : {'AB' * 16} \r\n\r\nü:{'01' * 32}"))
    assert found == (Psk(b"a:b", b"\xab" * 16), Psk("ü".encode(), b"\1" * 32))


def test_saving_is_private_and_replaces_nothing_unasked(tmp_path):
    key, certificate, target = (tmp_path / name for name in ("a.key", "a.crt", "target"))
    certificate.write_text("old")
    with pytest.raises(UsageError, match="exists already"):
        save({key: "key"}, {certificate: "new"})
    assert list(tmp_path.iterdir()) == [certificate]

    key.symlink_to(target)
    with pytest.raises(UsageError, match="exists already"):
        save({key: "key"}, {})
    before = os.umask(0)
    try:
        save({key: "key"}, {certificate: "new"}, replace=True)
    finally:
        os.umask(before)
    assert (key.lstat().st_mode & 0o777, certificate.stat().st_mode & 0o777) == (0o600, 0o644)
    assert (key.read_text(), certificate.read_text()) == ("key", "new")
    assert set(tmp_path.iterdir()) == {key, certificate}


def test_the_key_log_has_traffic_secrets_only(tmp_path):
    path, run = tmp_path / "log", Run(Mode.KEMTLS).go()
    for side in run.sides:
        with key_log(path) as observe:
            for event in (each for each in run.events if each.side is side):
                observe(event)
    lines = [line.split() for line in path.read_text().splitlines()]
    assert lines[:6] == lines[6:] and path.stat().st_mode & 0o777 == 0o600
    assert all("_TRAFFIC_SECRET" in label for label, _, _ in lines)
    assert {random for _, random, _ in lines} == {run.sent[0].data[6:38].hex()}
