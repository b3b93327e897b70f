"""`tacit handshake`, `cert`, `server` and `client`."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tacit import tlscli
from tacit.cli import main
from tacit.tls import Algorithm, Group, Mode, Suite
from tests.tls.harness import every_mode

TACIT = Path(sys.executable).with_name("tacit")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
CERTIFICATES = [
    "ca",
    "ca --ca ca --key mldsa44",
    "issue localhost 127.0.0.1 --ca intermediate.crt",
    "issue client.test --key ML-KEM-512",
    "issue localhost --key mldsa65 --out signing",
    "issue localhost --key x25519 --out static",
    "psk alice",
]
KEM, STATIC = "--cert localhost.crt", "--cert static.crt"
ARGUMENTS = {  # the server's and the client's
    Mode.KEMTLS: (KEM, "--ca ca.crt --send-before-explicit"),
    Mode.KEMTLS_MUTUAL: (f"{KEM} --ca ca.crt", "--ca ca.crt --cert client.test.crt"),
    Mode.KEMTLS_PDK: (KEM, "--ca ca.crt --server-cert localhost.crt --name 127.0.0.1"),
    Mode.KEMTLS_PDK_MUTUAL: (
        f"{KEM} --ca ca.crt --group mlkem1024",
        "--ca ca.crt --server-cert localhost.crt --cert client.test.crt --key client.test.key",
    ),
    Mode.HYBRID_TLS13: ("--cert signing.crt", "--ca ca.crt --suite TLS_AES_256_GCM_SHA384"),
    Mode.SEMISTATIC_DH: (STATIC, "--ca ca.crt"),
    Mode.SEMISTATIC_DH_MIXED: (STATIC, "--ca ca.crt"),
    Mode.OPTLS: (STATIC, "--insecure"),
    Mode.OPTLS_0RTT: (STATIC, "--ca ca.crt --server-cert static.crt"),
    Mode.OPTLS_PSK: ("--psk alice.psk", "--psk alice.psk"),
    Mode.OPTLS_PSK_DHE: ("--psk alice.psk", "--psk alice.psk"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("certificates")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(made)
        assert [main(["cert", *each.split()]) for each in CERTIFICATES] == [0] * len(CERTIFICATES)
    return made


@pytest.fixture
def tacit(folder, capsys, monkeypatch):
    """Runs a command in this process, and gives its status, output and errors."""
    monkeypatch.chdir(folder)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("SSLKEYLOGFILE", raising=False)

    def run(words):
        capsys.readouterr()
        try:
            status = main(shlex.split(words))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@contextmanager
def running(words):
    with subprocess.Popen([TACIT, *words.split()], text=True, **PIPES) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def server(words):
    with running(f"server {words} --port 0") as process:
        line = process.stderr.readline()
        assert re.fullmatch(r"Listening for \S+ on 127\.0\.0\.1:\d+\n", line), line
        yield process, int(line.rpartition(":")[2])


def test_the_choices_are_those_of_the_package():
    assert set(tlscli.MODES) == set(Mode) == set(ARGUMENTS)
    assert {Group[name.upper()] for name in tlscli.GROUPS} == set(Group)
    assert {Suite[name.upper()] for name in tlscli.SUITES} == set(Suite)
    assert {Algorithm[name.upper()] for name in tlscli.KEYS} == set(Algorithm) - {Algorithm.RSA}


def refusal_without(*modules):
    """What `tacit handshake` says when these are missing. `tacit exercise` must still work."""
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({modules}))\n"
        "from tacit.cli import main; print(main(['exercise']), main(['handshake', 'kemtls']))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.endswith("0 2\n")
    [line] = done.stderr.splitlines()
    return line


def test_the_other_commands_need_neither_cryptography_nor_the_extension():
    assert "the handshakes cannot load" in refusal_without("cryptography", "tacit.crypto")


def test_a_handshake_says_how_to_build_the_bindings():
    assert refusal_without("tacit.crypto._native").count("scripts/setup bindings") == 1


@every_mode
def test_handshake_shows_each_message(mode, tacit):
    status, text, _ = tacit(f"handshake {mode}")
    report = json.loads(tacit(f"handshake {mode} --json")[1])
    rows = [line.split() for line in text.splitlines() if re.match(r" (client|server) ", line)]
    assert status == 0 and len(rows) == len(report["messages"]) >= 7
    for row, each in zip(rows, report["messages"], strict=True):
        assert row[:3] == [each["sender"], each["name"], f"{each['bytes']:,}"]
        assert each["secrecy"] == row[-2] and (each["key"] or row[-3]) == row[-3]
    assert report["public_key_bytes"] == sum(e["public_key_bytes"] for e in report["messages"])
    assert "secrets" not in report


@pytest.mark.parametrize(
    ("words", "size"),
    [
        ("hybrid-tls13", 7720),
        ("hybrid-tls13 --intermediate", 11452),
        ("kemtls", 5556),
        ("kemtls --retry --secrets", 5556),
        ("kemtls --intermediate", 9288),
        ("kemtls-pdk", 2336),
        ("kemtls-pdk-mutual", 6324),
        ("optls", 3 * 32 + 2420),
    ],
)
def test_public_key_bytes(words, size, tacit):
    report = json.loads(tacit(f"handshake {words} --kem mlkem512 --json")[1])
    assert report["public_key_bytes"] == size


def test_the_manual_shows_what_the_command_prints(tacit):
    manual = (Path(__file__).parents[2] / "docs" / "handshakes.md").read_text()
    rows = re.compile(r"^ (?:client|server) .*\S", re.MULTILINE)
    status, text, _ = tacit("handshake kemtls --kem mlkem512")
    assert status == 0 and rows.findall(text) == rows.findall(manual) != []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("handshake tls", "invalid choice"),
        ("handshake kemtls --kem kyber", "invalid choice"),
        ("handshake kemtls --kem x25519", "the groups of kemtls are"),
        ("handshake optls-psk --retry", "no key share"),
        ("cert ca", "exists already"),
        ("cert psk alice", "exists already"),
        ("cert psk '#1'", "an identity is printable"),
        ("cert issue localhost", "exists already"),
        ("cert issue localhost --out ca --force", "the issuer's own key"),
        ("cert issue 'a b'", "neither a host name"),
        ("cert issue a --ca missing", "no such CA"),
        ("cert issue a --ca signing", "not that of a CA"),
        ("cert issue a --out ca.crt/a", "cannot write this"),
        ("cert issue a --days 0", "must be from 1"),
        ("server kemtls", "needs the server's certificate"),
        ("server kemtls --cert signing.crt", "key is mldsa65"),
        ("server kemtls --cert localhost.crt --key static.key", "does not belong"),
        ("server kemtls --cert missing.crt", "No such file"),
        ("server kemtls --cert localhost.crt --port 70000", "must be from 0"),
        ("server kemtls --cert localhost.crt --host ''", "--host is empty"),
        ("server kemtls-mutual --cert localhost.crt", "needs a CA"),
        ("client kemtls", "needs a CA"),
        ("client kemtls --ca ca.key", "there is no CERTIFICATE"),
        ("client kemtls --ca ca.crt --insecure", "no use for --ca"),
        ("client kemtls --ca ca.crt --early-data x", "no early data"),
        ("client kemtls-pdk --ca ca.crt", "certificate beforehand"),
    ],
)
def test_a_wrong_call(words, message, tacit, folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    if words.startswith(("client", "server")) and "--port" not in words:
        words += " --port 0"  # Should a check be lost, no other program's port is touched.
    status, _, errors = tacit(words)
    assert status == 2 and message in errors
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_secrets_are_for_their_owner_and_force_replaces_them(tacit, folder, tmp_path):
    secrets = [*folder.glob("*.key"), *folder.glob("*.psk")]
    assert len(secrets) == len(CERTIFICATES)
    assert {path.stat().st_mode & 0o777 for path in secrets} == {0o600}
    (tmp_path / "a.key").write_text("old")
    assert tacit(f"cert issue a --out {tmp_path}/a --force")[0] == 0
    assert (tmp_path / "a.key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "mode",
    [m if m is Mode.KEMTLS_PDK_MUTUAL else pytest.param(m, marks=pytest.mark.slow) for m in Mode],
)
def test_client_and_server(mode, tacit):
    of_server, of_client = ARGUMENTS[mode]
    with server(f"{mode} {of_server} --once") as (process, port):
        status, output, notes = tacit(f"client {mode} {of_client} --port {port} --send hello")
        assert (status, output, process.wait(60)) == (0, "hello", 0)
        assert ("server is explicitly authenticated" in notes) != ("--insecure" in of_client)
        assert ("as client.test" in process.stderr.read()) == mode.mutual


def test_a_session_at_the_terminal(tacit, tmp_path, monkeypatch):
    with server(f"optls-0rtt {STATIC} --accept-early-data") as (process, port):
        client = f"client optls-0rtt --port {port} --ca ca.crt --server-cert static.crt"
        with running(f"{client} --early-data early,") as piped:
            assert piped.communicate("late" * 100_000, 60)[0] == "early," + "late" * 100_000
        assert piped.returncode == 0

        status, _, errors = tacit(f"{client} --name other.test --send x")
        assert status == 1 and "bad_certificate" in errors
        status, _, errors = tacit(f"client kemtls --port {port} --ca ca.crt --send x")
        assert status == 1 and "handshake_failure" in errors

        monkeypatch.setenv("SSLKEYLOGFILE", os.fspath(tmp_path / "keys"))
        assert tacit(f"{client} --send x")[:2] == (0, "x")
        assert len((tmp_path / "keys").read_text().splitlines()) == 3

        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        log = process.stderr.read()
        assert "does not ask for optls-0rtt" in log and "Traceback" not in log
