"""KEM certificates pass both ways between Tacit and OpenSSL 3.5 or later."""

import os
import subprocess
from random import Random

import pytest

from tacit import tls
from tacit.tls import Alert, Algorithm, Authentication, Group, Mode
from tacit.tls.files import certificates_text, key_text
from tests.integrations.harness.builds import found

LEVELS = {"512": "44", "768": "65", "1024": "87"}
KEM_MODES = [mode for mode in Mode if Algorithm.MLKEM512 in mode.schemes]
LEAF = """
basicConstraints = critical, CA:FALSE
keyUsage = critical, keyEncipherment
extendedKeyUsage = serverAuth, clientAuth
subjectAltName = DNS:{name}.test
"""
every_set = pytest.mark.parametrize("size", LEVELS)


@pytest.fixture
def openssl(tmp_path):
    """Gives the output of a command, which must end with `status`."""
    program, env = found("openssl"), os.environ | {"OPENSSL_CONF": os.devnull}

    def run(arguments, status=0):
        command = [program, *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@every_set
@pytest.mark.parametrize("intermediate", [False, True])
def test_openssl_accepts_and_uses_ours(size, intermediate, openssl, tmp_path):
    client, server = tls.matching_configs(
        Mode.KEMTLS, Group[f"MLKEM{size}"], intermediate=intermediate, random=Random(1).randbytes
    )
    other, _ = tls.matching_configs(Mode.KEMTLS, Group[f"MLKEM{size}"], random=Random(2).randbytes)
    own = server.credential
    for name, chain in {"root": client.trust, "other": other.trust, "cert": own.chain}.items():
        (tmp_path / f"{name}.pem").write_text(certificates_text(chain))
    (tmp_path / "key.pem").write_text(key_text(own.key))

    def verify(root, name, status=0):
        checks = f"-x509_strict -check_ss_sig -purpose sslserver -verify_hostname {name}"
        return openssl(f"verify {checks} -trusted {root} -untrusted cert.pem cert.pem", status)

    assert verify("root.pem", "server.test") == "cert.pem: OK\n"
    assert "hostname mismatch" in verify("root.pem", "other.test", 2)
    assert "unable to get local issuer" in verify("other.pem", "server.test", 2)
    described = openssl("x509 -in cert.pem -noout -text")
    assert f"Public Key Algorithm: ML-KEM-{size}" in described
    assert f"Signature Algorithm: ML-DSA-{LEVELS[size]}" in described

    openssl("pkeyutl -encap -certin -inkey cert.pem -out ct -secret sent")
    openssl("pkeyutl -decap -inkey key.pem -in ct -secret received")
    ct, sent, received = ((tmp_path / name).read_bytes() for name in ("ct", "sent", "received"))
    assert own.key.decapsulate(ct) == sent == received


@every_set
@pytest.mark.parametrize("form", ["seed-priv", "seed-only", "priv-only"])
def test_we_accept_and_use_those_of_openssl(size, form, openssl, tmp_path):
    authority = "-addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign"
    new_key = f"-newkey ML-DSA-{LEVELS[size]} -noenc -keyout root.key"
    openssl(f"req -x509 {new_key} -subj /CN=Root {authority} -out root.pem")

    def credential(name):
        (tmp_path / "leaf.cnf").write_text(LEAF.format(name=name))
        written_as = f"-provparam ml-kem.output_formats={form}"
        openssl(f"genpkey -algorithm ML-KEM-{size} {written_as} -out {name}.key -outpubkey public")
        issuer = "-CA root.pem -CAkey root.key -extfile leaf.cnf"
        openssl(f"x509 -new -force_pubkey public -subj /CN={name} {issuer} -out {name}.pem")
        return tls.load_credential(tmp_path / f"{name}.pem", tmp_path / f"{name}.key")

    trust = tls.load_certificates(tmp_path / "root.pem")
    of_server, of_client = credential("server"), credential("client")

    def connect(mode, name):
        client = tls.ClientConfig(
            mode=mode,
            trust=trust,
            server_name=name,
            server_chain=of_server.chain if mode.cached else (),
            credential=of_client if mode.mutual else None,
        )
        server = tls.ServerConfig(mode=mode, credential=of_server, trust=trust * mode.mutual)
        ends = tls.Client(client), tls.Server(server)
        ends[0].write(b"ping")
        tls.exchange(*ends)
        return ends

    for mode in KEM_MODES:
        client, server = connect(mode, "server.test")
        assert (client.authentication, server.read()) == (Authentication.EXPLICIT, b"ping")
        assert client.peer.key.algorithm is Algorithm[f"MLKEM{size}"]
        assert not mode.mutual or server.peer.names == ("client.test",)
    assert connect(Mode.KEMTLS, "other.test")[0].error.alert == Alert.BAD_CERTIFICATE
