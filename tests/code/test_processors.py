"""Each processor gets code that it can run, and the caller gets its registers back in order."""

import pytest

from tests.code.harness.backends import Action, Server
from tests.code.harness.build import (
    NO_AVX512,
    ONE_SET,
    PORTABLE,
    PROBES,
    compiled,
    matrix,
    object_file,
    on_x86_linux,
    run,
    slow,
    warnings_of,
)
from tests.code.harness.misuse import refuses_bad_input
from tests.code.harness.platforms import (
    DEFAULT,
    JASMIN,
    TARGETS,
    emulated,
    need_path,
    offered_paths,
)
from tests.code.harness.script import check, play, script

# As in probes/registers.h.
X87_IN_USE, CONTROL_CHANGED, YMM_IN_USE, YMM_UNKNOWN = 1, 2, 4, 8


@on_x86_linux
@pytest.mark.parametrize("command", [DEFAULT, f"{DEFAULT} {NO_AVX512}", JASMIN])
def test_it_takes_the_paths_that_the_system_offers(command):
    with Server(command) as server:
        assert server.paths == offered_paths(command)


@pytest.mark.slow
@on_x86_linux
@pytest.mark.parametrize("command", [DEFAULT, JASMIN])
@pytest.mark.parametrize(
    ("cpu", "path"),
    [
        ("Haswell", "avx2"),
        ("Haswell,-xsave", "portable"),
        ("Haswell,-avx", "portable"),
        ("Haswell,-avx2", "portable"),
        ("Haswell,-bmi2", "portable"),
        ("qemu64", "portable"),
    ],
)
def test_other_x86_processors(command, cpu, path):
    with Server(command, under=f"qemu-x86_64 -cpu {cpu}") as server:
        assert server.paths == (path, "portable")
        play(server)
        refuses_bad_input(server)


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-Os"])
@pytest.mark.parametrize("target", TARGETS)
def test_other_targets_at_other_levels(target, level):
    """At -O2 they are backends, and run every vector."""
    with emulated(target, level) as server:
        play(server)


@pytest.mark.parametrize(
    ("flags", "paths"),
    [
        (PORTABLE, ("portable", "portable")),
        slow("-DTACIT_STANDARD_C", ("portable", "portable")),
        slow("-DTACIT_FORCE_AVX2 -DTACIT_FORCE_SHA_NI", ("avx2", "sha-ni")),
        slow("-DTACIT_FORCE_AVX512 -DTACIT_FORCE_SHA_NI", ("avx512", "sha-ni")),
    ],
)
def test_a_path_can_be_fixed_at_build_time(flags, paths):
    for path in set(paths) - {"portable"}:
        need_path(path)
    assert warnings_of(object_file(f"{DEFAULT} {flags}")) == ""
    with Server(f"{DEFAULT} {flags}") as server:
        assert server.paths == paths
        play(server)


@pytest.mark.slow
def test_threads_may_race_to_make_the_first_call():
    command = f"gcc -O0 -fsanitize=thread -pthread {ONE_SET}"
    run(compiled(command, PROBES / "threads.c", object_file(command)))


def register_reports(server, lines):
    """What is wrong with the registers after each function that leaves something wrong."""
    server.action, reports = Action.CALL_AND_WATCH_REGISTERS, {}
    for call, expected in lines:
        check(server, call, expected)
        if server.report & ~YMM_UNKNOWN:
            reports[call.name] = server.report & ~YMM_UNKNOWN
    return reports


def need_to_see_ymm(server):
    if server.report & YMM_UNKNOWN:
        pytest.skip("this processor does not tell whether YMM is in use; the rest was checked")


@on_x86_linux
@pytest.mark.parametrize("command", [*matrix(), f"{DEFAULT} {NO_AVX512}", JASMIN])
def test_floating_point_and_vector_state_is_clean(command):
    with Server(command) as server:
        assert register_reports(server, script()) == {}
        need_to_see_ymm(server)


@pytest.mark.parametrize("command", matrix(["-O0", "-O2", "-Os"]))
def test_the_avx512_path_clears_its_registers(command):
    need_path("avx512")
    lines = run(compiled("gcc -O0", PROBES / "zmm.c", object_file(command)))
    assert lines.decode().splitlines() == [f"0 {32 * 64 + 8 * 8}", "0 0", "0 0", "0 0"]


@on_x86_linux
@pytest.mark.parametrize(
    ("fault", "report"), [("mmx", X87_IN_USE), ("rounding", CONTROL_CHANGED), ("ymm", YMM_IN_USE)]
)
def test_planted_state_is_found(fault, report):
    need_path("avx2")
    line = next(line for line in script() if line[0].name == "tls13_traffic_update")
    with Server(DEFAULT, fault=fault) as server:
        reports = register_reports(server, [line])
        if fault == "ymm":
            need_to_see_ymm(server)
        assert reports == {"tls13_traffic_update": report}
