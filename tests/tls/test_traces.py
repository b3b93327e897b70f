"""The published traces are fresh, and a derivation that shares no code with Tacit agrees."""

import json
import subprocess
import sys
from dataclasses import replace
from datetime import datetime

import pytest
from cryptography.x509 import load_der_x509_certificate

from scripts import check_traces
from scripts.check_traces import WrongTraceError, check
from scripts.write_traces import CASES, FOLDER, files
from tacit import tls

every_trace = pytest.mark.parametrize("name", CASES)


def published(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def run_checker(*paths):
    """In a process that cannot import Tacit."""
    script = (
        "import runpy, sys; sys.modules['tacit'] = None;"
        f"runpy.run_path({check_traces.__file__!r}, run_name='__main__')"
    )
    return subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)


@every_trace
def test_a_trace_is_fresh(name):
    stale = [path.name for path, text in files(name).items() if path.read_text() != text]
    assert not stale, "run `python -m scripts.write_traces`"


def test_each_mode_has_a_trace_and_no_file_is_left_over():
    assert {case.mode for case in CASES.values()} == set(tls.Mode)
    names = {f"{name}.{kind}" for name in CASES for kind in ("json", "txt")}
    assert {path.name for path in FOLDER.iterdir()} == names


def test_the_derivation_agrees_without_tacit():
    paths = [FOLDER / f"{name}.json" for name in CASES]
    done = run_checker(*paths)
    assert (done.returncode, done.stdout.splitlines()) == (0, [f"{path}: ok" for path in paths])


def test_the_checker_says_what_is_wrong(tmp_path):
    trace = published("optls")
    next(step for step in trace["steps"] if step["name"] == "master")["value"] = "00" * 32
    texts = {"wrong": json.dumps(trace), "newer": json.dumps(trace | {"version": 2}), "list": "[]"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    done = run_checker(*(tmp_path / name for name in [*texts, "absent"]))
    assert (done.returncode, done.stderr) == (1, "")
    unreadable = "cannot be read as a trace"
    problems = [line.split(": ")[1] for line in done.stdout.splitlines()]
    assert problems == ["master is wrong", "the version is not 1", unreadable, unreadable]


def hexadecimal_fields(trace):
    """Each table of a trace, with each of its fields that the derivation reads or computes."""
    steps = trace["steps"]
    for table in [trace["server"], trace["client"], trace["psk"], *steps]:
        for field in ("private_key", "identity", "value", "key", "iv", "payload", "record"):
            if field in (table or {}) and (table.get("step"), field) != ("send", "key"):
                yield table, field
    yield from ((s["from"], "info") for s in steps if "info" in (s.get("from") or {}))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name not in ("optls-0rtt", "optls-psk")))
        for name in CASES
    ],
)
def test_the_derivation_notices_a_change_to_any_value(name):
    trace = published(name)
    fields = list(hexadecimal_fields(trace))
    assert len(fields) > 30
    for table, field in fields:
        value = table[field]
        table[field] = f"{value[:2]}{int(value[2], 16) ^ 1:x}{value[3:]}"
        with pytest.raises(WrongTraceError):
            check(trace)
        table[field] = value
    check(trace)


def certificates(texts):
    return tuple(load_der_x509_certificate(bytes.fromhex(text)) for text in texts)


def credential(own):
    if own is None:
        return None
    seed = bytes.fromhex(own["private_key"])
    key = tls.generate_key(tls.Algorithm[own["algorithm"].upper()], lambda size: seed)
    return tls.Credential(certificates(own["chain"]), key)


@every_trace
def test_a_trace_alone_is_enough_to_test_a_client(name):
    """As an implementer would use it: the server's records go in, and the client's come out."""
    trace = published(name)
    mode, psk = tls.Mode(trace["mode"]), trace["psk"]

    def values(side, step, field):
        steps = (s for s in trace["steps"] if (s["side"], s["step"]) == (side, step))
        return [bytes.fromhex(s[field]) for s in steps]

    draws = iter(values("client", "draw", "value"))
    groups = filter(None, [trace["retried_from"], trace["group"]])
    config = tls.ClientConfig(
        mode=mode,
        groups=tuple(tls.Group[group.upper()] for group in groups),
        server_name=trace["server_name"] or "",
        trust=certificates(trace["trust"]),
        server_chain=certificates(trace["server"]["chain"]) if mode.cached else (),
        credential=credential(trace["client"]),
        psk=psk and tls.Psk(bytes.fromhex(psk["identity"]), bytes.fromhex(psk["key"])),
        clock=lambda: datetime.fromisoformat(trace["time"]),
    )
    early_data = b"early" * (mode is tls.Mode.OPTLS_0RTT)
    client = tls.Client(replace(config, random=lambda size: next(draws)), early_data=early_data)
    client.receive(b"".join(values("server", "send", "record")))
    client.write(b"ping")
    client.close()
    assert client.bytes_to_send() == b"".join(values("client", "send", "record"))
    assert (client.read(), client.peer_closed) == (b"pong", True)
