"""What the built library is like: its warnings, symbols, instructions and choice of code path."""

import platform
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.code.harness.backends import Native, prototypes
from tests.code.harness.build import (
    LEVELS,
    LIBRARY,
    PROBES,
    ROOT,
    compiled,
    matrix,
    need,
    object_file,
    run,
    shared_library,
)
from tests.code.harness.kem import Kem
from tests.code.harness.probes import check_against_spec

STRICT = "-std=c99 -pedantic -Wall -Wextra -Werror"
RUN = PROBES / "run.c"

on_x86_linux = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="needs x86-64 Linux"
)


def divisions(path, objdump="objdump"):
    """Divide instructions, and calls of the compiler's helpers for division."""
    listing = run(need(objdump), "-dr", "--no-show-raw-insn", path).decode()
    return re.findall(r"\t[a-z]?d(?:iv|[ls]g?r?\t|sgf)\w*|__\w*(?:div|mod)\w*", listing)


def symbols(*flags):
    return set(run("nm", "--format=just-symbols", *flags, object_file("cc -O2")).decode().split())


@pytest.mark.parametrize("command", matrix(LEVELS[:-1]))
def test_no_warning_and_no_division(command):
    assert divisions(object_file(f"{command} {STRICT}")) == []


def test_a_division_is_found(tmp_path):
    (tmp_path / "divide.c").write_text("unsigned divide(unsigned a, unsigned b) { return a / b; }")
    assert divisions(compiled("cc -O2 -c", tmp_path / "divide.c"))


def test_it_exports_the_header_and_nothing_else():
    declared = {f"tacit_{name}" for name in (*prototypes(), "mlkem_path")}
    assert len(declared) == 40
    assert symbols("--extern-only", "--defined-only") == declared


def test_it_needs_no_heap_and_no_library_beyond_memcpy_and_memset():
    assert symbols("--undefined-only") <= {
        "memcpy",
        "memset",
        "_GLOBAL_OFFSET_TABLE_",
        "__stack_chk_fail",
    }


def test_the_header_defines_only_its_own_macros():
    macros = re.findall(r"#\s*define (\w+)", (LIBRARY / "tacit.h").read_text())
    assert macros
    assert all(macro.startswith("TACIT_") for macro in macros)


def test_an_ignored_status_is_a_warning(tmp_path):
    source = tmp_path / "careless.c"
    source.write_text('#include "tacit.h"\nvoid f(uint8_t *p) { tacit_mlkem768_dec(p, p, p); }\n')
    with pytest.raises(AssertionError, match=r"unused.result"):
        compiled("cc -O2 -Werror -c", source)


def test_the_example_in_the_manual(tmp_path):
    manual = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    [example] = re.findall(r"(?s)```c\n(.*?)```", manual)
    (tmp_path / "example.c").write_text(example)
    program = compiled("cc -Wall -Werror", tmp_path / "example.c", object_file("cc -O2"))
    assert run(program) == b"agreed\n"


def test_it_links_from_c_plus_plus(tmp_path):
    source = tmp_path / "user.cpp"
    source.write_text(
        '#include "tacit.h"\nint main() { uint8_t d[32]; return tacit_sha256(d, 0, 0); }'
    )
    run(
        need("c++"),
        "-Wall",
        "-Werror",
        f"-I{LIBRARY}",
        source,
        object_file("cc -O2"),
        "-o",
        tmp_path / "user",
    )
    run(tmp_path / "user")


@on_x86_linux
def test_the_stack_is_not_executable():
    headers = run("readelf", "-lW", shared_library()).decode()
    assert re.search(r"GNU_STACK.* RW +0x", headers)


@on_x86_linux
def test_it_takes_the_path_that_the_system_offers():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    offered = "avx2" if {"avx2", "bmi1", "bmi2", "popcnt"} <= flags else "portable"
    assert check_against_spec(compiled("cc -O2", RUN)) == offered


def test_threads_may_race_to_make_the_first_call(tmp_path):
    coins = [random.Random(seed).randbytes(64) for seed in range(200)]
    fresh = Kem(Native(shutil.copy(shared_library(), tmp_path / "fresh.so")))
    with ThreadPoolExecutor(8) as pool:
        keys = list(pool.map(fresh.keypair, coins))
    assert keys == [fresh.keypair(c) for c in coins]


@pytest.mark.parametrize("flag", ["-DTACIT_FORCE_PORTABLE", "-DTACIT_STANDARD_C"])
def test_a_portable_build(flag):
    assert check_against_spec(compiled(f"cc -O2 {STRICT} {flag}", RUN)) == "portable"


@pytest.mark.parametrize("backend", ["avx2"], indirect=True)
def test_a_build_fixed_to_avx2(backend):
    assert check_against_spec(compiled(f"cc -O2 {STRICT} -DTACIT_FORCE_AVX2", RUN)) == backend.path


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["", "-DTACIT_FORCE_PORTABLE"])
def test_sanitisers_find_nothing(flag):
    check_against_spec(
        compiled(f"gcc -O1 -fsanitize=address,undefined -fno-sanitize-recover=all {flag}", RUN)
    )


@pytest.mark.slow
@on_x86_linux
@pytest.mark.parametrize(
    ("cpu", "path"),
    [
        ("Haswell", "avx2"),
        ("Haswell,-xsave", "portable"),
        ("Haswell,-avx2", "portable"),
        ("Haswell,-bmi2", "portable"),
        ("qemu64", "portable"),
    ],
)
def test_other_processors(cpu, path):
    assert check_against_spec(need("qemu-x86_64"), "-cpu", cpu, compiled("cc -O2", RUN)) == path


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
@pytest.mark.parametrize(
    ("target", "emulator"), [("s390x-linux-gnu", "qemu-s390x"), ("arm-linux-gnueabihf", "qemu-arm")]
)
def test_big_endian_and_32_bit_targets(target, emulator, level):
    command = f"{target}-gcc {level} {STRICT}"
    assert divisions(object_file(command), f"{target}-objdump") == []
    assert check_against_spec(need(emulator), compiled(f"{command} -static", RUN)) == "portable"
