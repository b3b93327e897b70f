"""Each way to get one argument of a call wrong, and each overlap that the header allows."""

from collections import Counter
from dataclasses import replace

from tests.code.harness.backends import PAINT
from tests.code.harness.header import Kind, Status
from tests.code.harness.script import check, length_limits, script

_UNKNOWN = {"hash": (0, -1, 1, 32, 512, 2**16 + 256), "group": (0, 0x001D, 0x0203, 0x11EA, 0xEC11)}


def _wrong_lengths(call, parameter, length, size):
    if not call.function.is_of_a_hash:
        return {0, max(length - 1, 0), length + 1, length + 256} - {length}
    least, most = length_limits(call.function, parameter, size)
    if least == most:
        return {0, size - 1, size + 1, 32, 48, size + 256} - {size}
    # The last two would pass for short lengths in an integer of 8 or 16 bits.
    return set(range(least)) | ({most + 1, most + 256, 2**16 + 32} if most else set())


def mistakes(call, size):
    """Calls that differ in one argument from a good one, each with its status."""
    for parameter in call.function.parameters:
        name, value = parameter.name, call.values.get(parameter.name)
        if parameter.kind is Kind.NUMBER:
            yield from ((call.changed(**{name: n}), Status.UNSUPPORTED) for n in _UNKNOWN[name])
            continue
        if parameter.kind is Kind.STRUCT or value:
            yield replace(call, null=name), Status.NULL
        if parameter.kind is Kind.RANDOM:
            yield from ((call.changed(**{name: few}), Status.RANDOM) for few in (b"", value[:-1]))
        elif parameter.has_length and call.name != "system_random":
            is_output = parameter.kind is Kind.OUTPUT
            for n in _wrong_lengths(call, parameter, value if is_output else len(value), size):
                changed = call.changed(**{name: n if is_output else value[:n].ljust(n, b"\4")})
                yield changed, Status.LABEL if name == "label" else Status.LENGTH


def makes_its_struct(function):
    """Whether the struct is an output, as a key is. A schedule or a transcript is updated."""
    return not function.is_of_a_hash and not function.struct.c_type.startswith("const")


def check_refusal(server, call, status):
    """The status, outputs of zeros and no other change. The struct is then as it was before."""
    parameter = call.function.struct
    if parameter is None or call.null == parameter.name:
        assert server.answer(call) == call.refusal(status), call
        return
    before = server.dump(parameter.struct)
    is_output = makes_its_struct(call.function)
    if is_output:
        server.fill(parameter.struct, PAINT)
    assert server.answer(call) == call.refusal(status), call
    assert server.dump(parameter.struct) == (bytes(len(before)) if is_output else before), call
    if is_output:
        server.load(parameter.struct, before)


def _check_unready(server, call):
    function = call.function
    if function.struct is None or makes_its_struct(function) or "_start" in call.name:
        return 0
    name = function.struct.struct
    ready = server.dump(name)
    for byte in (b"\0", b"\xff", PAINT):
        server.fill(name, byte)
        check_refusal(server, call, Status.STATE)
    server.load(name, ready)
    return 3


def refuses_bad_input(server, lines=None):
    """Makes every mistake before each good call, which must still work. Counts the statuses."""
    counts, size = Counter(), None
    for call, expected in lines or script():
        size = call.values["hash"] // 8 if "hash" in call.values else size
        if expected and expected[0] != Status.OK:
            check_refusal(server, call, expected[0])
            counts[expected[0].name] += 1
        elif call.function.returns == "TACIT_STATUS":
            for mistake, status in mistakes(call, size):
                check_refusal(server, mistake, status)
                counts[status.name] += 1
            counts[Status.STATE.name] += _check_unready(server, call)
            check(server, call, expected)
    return counts


def works_in_place(server):
    """Lays each output over each input that it may overlap, in three ways. Counts the calls."""
    count = 0
    for call, expected in script():
        function = call.function
        if not function.is_of_a_hash:
            continue
        before = function.struct and server.dump(function.struct.struct)
        for overlap in (
            (output.name, source.name, shift)
            for output in function.outputs
            for source in function.of_kind(Kind.INPUT)
            if source.name not in ("info", "label", "context")
            for shift in (0, 1, -7)
        ):
            assert server.answer(replace(call, overlap=overlap)) == expected, (call.name, overlap)
            count += 1
            if before:
                server.load(function.struct.struct, before)
        check(server, call, expected)
    return count
