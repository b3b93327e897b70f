"""Bad input gives its own status, zeroes the outputs and touches nothing else."""

import pytest

from tests.code.harness.backends import Call, Server
from tests.code.harness.build import ONE_SET, PORTABLE
from tests.code.harness.header import Status
from tests.code.harness.misuse import check_refusal, refuses_bad_input
from tests.code.harness.platforms import DEFAULT, in_every_build
from tests.code.harness.reference import GROUPS
from tests.code.harness.script import check, script


@in_every_build
def test_every_mistake_in_every_function(backend):
    assert refuses_bad_input(backend) == {
        "LENGTH": 2018,
        "NULL": 922,
        "STATE": 492,
        "UNSUPPORTED": 456,
        "RANDOM": 66,
        "PUBLIC_KEY": 21,
        "LABEL": 16,
        "SECRET_KEY": 9,
        "MISMATCH": 2,
    }


def test_each_status_has_its_own_phrase(backend):
    phrases = {backend.text("strerror", status) for status in Status}
    assert len(phrases) == len(Status) == 11
    unknown = {backend.text("strerror", status) for status in (-1, len(Status), 2**31 - 1)}
    assert len(unknown) == 1
    assert not unknown & {"", *phrases}


def test_wiping_ignores_a_null_pointer(backend):
    assert backend.answer(Call("wipe", (100,), null="memory"))[0] == Status.OK


def test_a_build_without_the_systems_random_source_or_other_sets():
    flags = f"-O0 {PORTABLE} {ONE_SET} -DTACIT_NO_SYSTEM_RANDOM"
    left_out = {group.code for group in GROUPS.values() if group.n != 768}
    with Server(f"gcc {flags}") as server:
        for call, expected in (line for line in script() if server.has(line[0].name)):
            if call.values.get("group") in left_out:
                check_refusal(server, call, Status.UNSUPPORTED)
            elif not call.function.draws_from_the_system:
                check(server, call, expected)
            elif expected is None:
                check_refusal(server, call, Status.RANDOM)


def test_a_stray_write_is_found():
    server = Server(f"{DEFAULT} {PORTABLE}", fault="write_beyond")
    with server, pytest.raises(AssertionError, match="stray write"):
        server.value("tls13_traffic_update", 32, 256, bytes(32))
