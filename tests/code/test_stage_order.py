"""A schedule takes its steps in the header's order and no other, and keeps no old secret."""

import itertools

import pytest

from tests.code.harness.header import FUNCTIONS, Status
from tests.code.harness.misuse import check_refusal
from tests.code.harness.platforms import NATIVE, on
from tests.code.harness.prepared import prepared
from tests.code.harness.reference import HASHES
from tests.code.harness.script import RUNS, Author, check, play

pytestmark = pytest.mark.parametrize("bits", HASHES)

STEPS = [name for name, f in FUNCTIONS.items() if f.struct and f.struct.struct == "schedule"]
STARTS = [name for name in STEPS if "_start" in name]


def any_of(*steps):
    """Steps that may come any number of times. Twice is enough to tell what may follow once."""
    return [" ".join(taken) for n in range(3) for taken in itertools.product(steps, repeat=n)]


WITH_A_PSK = any_of("tls13_external_binder", "tls13_resumption_binder", "tls13_early")
TLS13_END = (
    ["tls13_master", "semistatic_verify tls13_master", "semistatic_verify semistatic_mixed_master"],
    ["tls13_application tls13_resumption"],
)
OPTLS_END = ["optls_master optls_server_finished optls_client_finished optls_application"]

# A protocol is a sequence of choices.
PROTOCOLS = [
    (["tls13_start tls13_handshake"], *TLS13_END),
    (["tls13_start_psk"], WITH_A_PSK, ["tls13_handshake"], *TLS13_END),
    (["tls13_start_psk"], WITH_A_PSK, ["tls13_psk_handshake"], *TLS13_END),
    (
        ["kemtls_start kemtls_handshake kemtls_authenticate"],
        ["kemtls_master", "kemtls_mutual_master"],
        ["kemtls_client_finished kemtls_client_application"],
        ["kemtls_server_finished kemtls_server_application"],
    ),
    (
        ["pdk_start"],
        any_of("pdk_early"),
        ["pdk_handshake"],
        ["pdk_master", "pdk_mutual_master"],
        ["pdk_server_finished pdk_server_application pdk_client_finished pdk_client_application"],
    ),
    (["optls_start optls_static"], any_of("optls_early"), ["optls_handshake"], OPTLS_END),
    (["optls_start optls_handshake optls_static"], OPTLS_END),
]

WHOLE = [" ".join(run).split() for protocol in PROTOCOLS for run in itertools.product(*protocol)]
ALLOWED = {tuple(run[:n]) for run in WHOLE for n in range(1, len(run) + 1)}


def optional_steps(history):
    return sum(step.endswith(("_binder", "_early")) for step in history)


def test_every_step_after_every_history(backend, bits):
    histories = sorted(history for history in ALLOWED if optional_steps(history) <= 1)
    calls = {name: Author(bits).invent(name, bits) for name in STEPS if name not in STARTS}
    assert (len(histories), len(calls)) == (160, 33)
    for history in histories:
        play(backend, Author(0).take(history, bits))
        reached = backend.dump("schedule")
        for name, call in calls.items():
            if (*history, name) in ALLOWED:
                assert backend.answer(call)[0] == Status.OK, (history, name)
                backend.load("schedule", reached)
            else:
                check_refusal(backend, call, Status.STATE)


@on(*NATIVE)
@pytest.mark.parametrize("title", RUNS)
def test_only_the_present_secrets_are_held(backend, bits, title):
    author = Author(bits)
    for name in RUNS[title]:
        check(backend, *author.take([name], bits)[-1])
        held = backend.dump("schedule")[8:]  # All but the hash and the stage.
        for secret in author.reference.secrets.values():
            salt = author.reference.kdf.derive(secret, b"derived") if "optls" not in name else b""
            for form in (secret, prepared(secret, bits), prepared(salt, bits)):
                held = held.replace(form, b"")
        assert not any(held), name
    assert not author.reference.secrets


@pytest.mark.parametrize("start", STARTS)
def test_starting_again_discards_everything(backend, bits, start):
    [(call, _)] = Author(0).take([start], bits)
    backend.fill("schedule", b"\0")
    backend.answer(call)
    fresh = backend.dump("schedule")
    for run in RUNS.values():
        play(backend, Author(1).take(run[:-1], 384))
        assert backend.answer(call) == (Status.OK,)
        assert backend.dump("schedule") == fresh
