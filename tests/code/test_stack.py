"""How much stack the C uses, and that it leaves nothing there. `pytest -s` shows the figures."""

import os
import re
import shutil
from collections import defaultdict

import pytest

from tests.code.harness.backends import PAINT, STACK, Action, Server
from tests.code.harness.build import (
    LIBRARY,
    NO_AVX512,
    ONE_SET,
    PORTABLE,
    matrix,
    on_x86_linux,
    slow,
)
from tests.code.harness.platforms import JASMIN, need_path
from tests.code.harness.script import check, only, script

pytestmark = on_x86_linux


def first_call(fresh, keeper, call, expected):
    """The stack after the first call of a process, from the bottom up to the caller's frame.

    `keeper` has made the earlier calls, so it has the struct that this one needs.
    """
    with fresh.forked():
        if parameter := call.function.struct:
            fresh.load(parameter.struct, keeper.dump(parameter.struct))
        fresh.action = Action.CALL_ON_OWN_STACK
        check(fresh, call, expected)
        stack = fresh.read(0, fresh.report)
    check(keeper, call, expected)
    return stack.lstrip(PAINT)


def handles_secrets(function):
    secret_struct = function.struct and not function.struct.struct.endswith(("public_key", "sizes"))
    return secret_struct or any(parameter.is_secret for parameter in function.parameters)


def measure(command, wanted=lambda call: True, library=LIBRARY):
    """For each function, the bytes used and the bytes left behind that depend on the inputs."""
    used, left_behind = defaultdict(int), defaultdict(int)
    with Server(command, library=library) as fresh, Server(command, library=library) as keeper:
        # CPUID gives the number of the core, which would then differ between the stacks.
        os.sched_setaffinity(fresh.process.pid, {max(os.sched_getaffinity(0))})
        fresh.write(0, PAINT * STACK)
        first, second = (
            [first_call(fresh, keeper, *line) for line in only(wanted, script(seed, shape=0))]
            for seed in (0, 1)
        )
    for (call, _), one, other in zip(only(wanted), first, second, strict=True):
        used[call.name] = max(used[call.name], len(one), len(other))
        if one != other and handles_secrets(call.function):
            pairs = zip(one.rjust(STACK, PAINT), other.rjust(STACK, PAINT), strict=True)
            left_behind[call.name] += sum(a != b for a, b in pairs)
    return used, left_behind


def check_stack(command, bound):
    used, left_behind = measure(command)
    for part in ("512", "768", "1024", "group", "^(?!mlkem|kyber|group)"):
        name = max((name for name in used if re.search(part, name)), key=used.get)
        print(f"{command}: {used[name]} bytes in {name}")
    assert max(used.values()) > 2048
    assert {name: size for name, size in used.items() if size > bound} == {}
    assert dict(left_behind) == {}


@pytest.mark.parametrize("command", matrix())
def test_the_portable_path_fits_in_8_kib_and_wipes(command):
    check_stack(f"{command} {PORTABLE}", 8192)


in_each_build = pytest.mark.parametrize("command", [*matrix(), slow("gcc -O2 -no-pie -fno-pie")])


@in_each_build
def test_the_paths_short_of_avx512_wipe(command):
    check_stack(f"{command} {NO_AVX512}", 1024 * (35 if command.endswith(("-O0", "-Os")) else 32))


@in_each_build
def test_the_avx512_path_wipes(command):
    need_path("avx512")
    check_stack(command, 1024 * {"-O0": 54, "-Os": 37}.get(command[-3:], 33))


def test_the_assembly_wipes():
    need_path("avx2")
    check_stack(JASMIN, 1024 * 32)


def test_a_missing_wipe_is_found(tmp_path):
    library = shutil.copytree(LIBRARY, tmp_path / "c")
    text, wipe = (library / "wipe.h").read_text(), "tacit_memset(stack, 0, sizeof stack);"
    assert text.count(wipe) == 1
    (library / "wipe.h").write_text(text.replace(wipe, "(void)stack;"))
    names = {"mlkem768_keypair_derand", "mlkem768_enc_derand", "mlkem768_dec", "hmac"}
    command = f"gcc -O0 {PORTABLE} {ONE_SET}"
    _, left_behind = measure(command, lambda call: call.name in names, library)
    assert {name for name, size in left_behind.items() if size >= 32} == names
