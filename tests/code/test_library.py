"""What the object file is like: its warnings, instructions, symbols and size."""

import graphlib
import re

import pytest

from tests.code.harness.build import (
    LEVELS,
    LIBRARY,
    ONE_SET,
    PORTABLE,
    assembly,
    compiled,
    matrix,
    need,
    object_file,
    on_x86_linux,
    run,
    slow,
    warnings_of,
)
from tests.code.harness.header import FUNCTIONS, TEXT
from tests.code.harness.platforms import DEFAULT, JASMIN, TARGETS
from tests.code.harness.programs import server_program

CORTEX_M4 = "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -ffreestanding"
CROSS = [f"{triple}-gcc {level} -static" for triple, _ in TARGETS.values() for level in LEVELS[:-1]]
CROSS += [f"{CORTEX_M4} {level}" for level in LEVELS[:-1]]


def tool(command, name):
    """The program of binutils that goes with a compiler."""
    return need(re.match(r"(\S+-)(?=gcc )|", command)[0] + name)


def divisions(command, path):
    """Divide instructions, and calls of the compiler's helpers for division."""
    listing = run(tool(command, "objdump"), "-dr", "--no-show-raw-insn", path).decode()
    assert listing.count("\n") > 5
    of_s390x = r"d(?:r|l|lr|lg|lgr|sg|sgr|sgf|sgfr)?\t"
    return re.findall(rf":\t(?:\w*div\w*|{of_s390x})|\b__\w*(?:div|mod)\w*", listing)


def symbols(command, *flags):
    listing = run(tool(command, "nm"), "--format=just-symbols", *flags, object_file(command))
    return set(listing.decode().split())


@pytest.mark.parametrize("path", [f" {PORTABLE}", ""], ids=["portable", "default"])
@pytest.mark.parametrize("command", matrix())
def test_no_warning_and_no_division(command, path):
    assert warnings_of(object_file(command + path)) == ""
    # With link-time optimisation there is no code until there is a program.
    built = (server_program if "-flto" in command else object_file)(command + path)
    assert divisions(command, built) == []


@pytest.mark.slow
@pytest.mark.parametrize("command", CROSS)
def test_no_warning_and_no_division_on_other_targets(command):
    assert warnings_of(object_file(command)) == ""
    assert divisions(command, object_file(command)) == []


def test_no_warning_and_no_division_with_the_assembly():
    assert warnings_of(object_file(JASMIN)) == ""
    for built in (object_file(JASMIN), *(compiled("gcc -c", source) for source in assembly())):
        assert divisions(JASMIN, built) == []


@pytest.mark.parametrize("c_type", ["unsigned", "int", "unsigned long long"])
@pytest.mark.parametrize("command", [DEFAULT, *(slow(c) for c in CROSS if "-Os" in c)])
def test_a_planted_division_is_found(tmp_path, command, c_type):
    (tmp_path / "divide.c").write_text(f"{c_type} f({c_type} a, {c_type} b) {{ return a / b; }}")
    assert divisions(command, compiled(f"{command} -c", tmp_path / "divide.c"))


def test_it_exports_the_header_and_nothing_else():
    declared = set(re.findall(r"\b(tacit_\w+)\(", TEXT))
    assert declared == {f"tacit_{name}" for name in FUNCTIONS}
    assert len(declared) == 134
    for command in (DEFAULT, f"{DEFAULT} {PORTABLE}"):
        assert symbols(command, "--extern-only", "--defined-only") == declared


def test_it_needs_no_heap_and_no_library_beyond_copying_and_randomness():
    copying, linking = {"memcpy", "memset"}, {"_GLOBAL_OFFSET_TABLE_", "__stack_chk_fail"}
    randomness = {"getentropy", "getrandom", "__errno_location"}
    assert symbols(DEFAULT, "--undefined-only") <= copying | linking | randomness


@pytest.mark.slow
@pytest.mark.parametrize("level", LEVELS[:-1])
def test_it_is_freestanding_on_a_cortex_m4(level):
    assert symbols(f"{CORTEX_M4} {level}", "--undefined-only") <= {"memcpy", "memset"}


def test_no_recursion_and_no_frame_of_variable_size(tmp_path):
    source = LIBRARY / "tacit.c"
    run(need("gcc"), "-O0", "-fcallgraph-info=su", "-S", source, "-o", tmp_path / "tacit.s")
    graph = (tmp_path / "tacit.ci").read_text()
    frames = re.findall(r"\d+ bytes \(([\w,]+)\)", graph)
    assert len(frames) > len(FUNCTIONS)
    assert set(frames) <= {"static", "dynamic,bounded"}
    edges = re.findall(r'sourcename: "(.*?)" targetname: "(.*?)"', graph)
    assert len(edges) > len(FUNCTIONS)
    sorter = graphlib.TopologicalSorter()
    for caller, callee in edges:
        sorter.add(caller, callee)
    sorter.prepare()


@on_x86_linux
@pytest.mark.parametrize(
    ("command", "bound"),
    [("gcc -Os", 10_000), slow("clang -Oz", 11_000), slow("clang-19 -Oz", 11_000)],
)
def test_the_code_size_of_ml_kem_768(command, bound):
    built = object_file(f"{command} {PORTABLE} {ONE_SET} -DTACIT_MLKEM_ONLY")
    sections = re.findall(r"(?m)^\.(?:text|rodata)\S* +(\d+)", run("size", "-A", built).decode())
    print(command, sum(map(int, sections)))
    assert warnings_of(built) == ""
    assert 4000 < sum(map(int, sections)) <= bound


def test_the_header_defines_only_its_own_macros():
    macros = re.findall(r"#\s*define (\w+)", TEXT)
    assert macros
    assert all(macro.startswith("TACIT_") for macro in macros)


@pytest.mark.parametrize("command", matrix(["-O2"]))
def test_an_ignored_status_is_a_warning(tmp_path, command):
    source = tmp_path / "careless.c"
    source.write_text('#include "tacit.h"\nvoid f(uint8_t *p) { tacit_mlkem768_dec(p, p, p); }\n')
    assert "unused-result" in warnings_of(compiled(f"{command} -c", source))
    assert not re.search(r"(?m)^int\s+tacit_", TEXT)


@on_x86_linux
@pytest.mark.parametrize("command", [DEFAULT, JASMIN])
def test_the_stack_is_not_executable(command):
    headers = run(need("readelf"), "--program-headers", "--wide", server_program(command)).decode()
    assert re.findall(r"GNU_STACK.* (RWE?) ", headers) == ["RW"]
