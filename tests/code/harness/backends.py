"""One way to call every implementation: by the C function's name, without `tacit_`.

A call gives the length of each output, and then the numbers, the inputs and the bytes of the random
source, in the order of the prototype. A backend keeps one struct of each type, and passes it.
"""

import itertools
import re
import struct
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

from tests.code.harness.build import LIBRARY, need, runner
from tests.code.harness.header import FUNCTIONS, STRUCTS, Kind, Status
from tests.code.harness.programs import ENTRIES, is_built, server_program

PAINT = b"\xa5"
_GUARD = 64


@dataclass(frozen=True)
class Call:
    name: str
    lengths: tuple[int, ...] = ()
    inputs: tuple[bytes | int, ...] = ()
    null: str | None = (
        None  # the parameter whose pointer is null; that of an empty buffer always is
    )
    overlap: tuple[str, str, int] | None = None  # an output that starts so far into an input

    @property
    def function(self):
        return FUNCTIONS[self.name]

    @property
    def values(self):
        """By parameter, the length of each output and the value of each input."""
        function = self.function
        parameters, values = function.outputs + function.inputs, self.lengths + self.inputs
        return {parameter.name: v for parameter, v in zip(parameters, values, strict=True)}

    def changed(self, **changes):
        values, count = tuple((self.values | changes).values()), len(self.lengths)
        return replace(self, lengths=values[:count], inputs=values[count:])

    def refusal(self, status):
        """The answer when it fails."""
        return status, *map(bytes, self.lengths)


class Backend:
    checks_lengths = False

    def has(self, name):
        return name in FUNCTIONS

    def answer(self, call):
        """The status, then each output."""
        raise NotImplementedError

    def call(self, name, lengths, *inputs):
        return self.answer(Call(name, tuple(lengths), inputs))

    def outputs(self, name, lengths, *inputs):
        """The outputs of a call that must succeed."""
        status, *outputs = self.call(name, lengths, *inputs)
        assert status == Status.OK, name
        return outputs

    def value(self, name, length, *inputs):
        return self.outputs(name, [length], *inputs)[0]

    def do(self, name, *inputs):
        self.outputs(name, [], *inputs)


class Process(Backend):
    """A backend behind two pipes. Use it in a `with` statement."""

    def __init__(self, *command):
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self.errors)

    def __enter__(self):
        return self

    def __exit__(self, exception, *_):
        with self.errors:
            report = self.stop()
        assert exception or self.process.returncode == 0, report

    def stop(self):
        """Ends the process, and gives what it had to say."""
        if self.process.returncode is None:
            self.process.communicate()
        self.errors.seek(0)
        return f"exit {self.process.returncode}: {self.errors.read(4000).decode(errors='replace')}"

    def send(self, request):
        with suppress(BrokenPipeError):
            self.process.stdin.write(request)
            self.process.stdin.flush()


class Hacspec(Process):
    """The crate `spec` or `impl`, through hacspec/runner. Only the C checks its arguments.

    `models` is `impl` with its ML-KEM for AVX-512, on the models of the instructions.
    """

    def __init__(self, crate):
        super().__init__(runner(), crate)
        forms = "keypair_derand|enc_derand|dec"
        if crate != "spec":
            forms += "|dec_seed|expand_.*|keypair_expanded|enc_expanded_derand|dec_expanded"
        self.kems = re.compile(rf"(mlkem|kyber)\d+_({forms})")

    def has(self, name):
        return super().has(name) and (FUNCTIONS[name].is_of_a_hash or self.kems.fullmatch(name))

    def answer(self, call):
        inputs = (i.to_bytes(2) if isinstance(i, int) else i for i in call.inputs)
        fields = "".join(f"{n}," for n in call.lengths), "".join(f"{i.hex()}," for i in inputs)
        self.send(f"{call.name} {fields[0]} {fields[1]}\n".encode())
        reply = self.process.stdout.readline().decode()
        assert reply, f"{call.name}: {self.stop()}"
        status, outputs = reply.rstrip("\n").split(" ")
        return int(status), *map(bytes.fromhex, outputs.split(",")[: len(call.lengths)])


class Action(IntEnum):
    """As in probes/server.c."""

    COPY, CALL, CALL_AND_WATCH_REGISTERS, CALL_ON_OWN_STACK, CALL_AND_TRACE, FORK, EXIT = range(7)


# The server's memory holds a stack, the structs, and the buffers of one call.
STACK = 1 << 17
_SLOT = 1 << 14
_BUFFERS = STACK + _SLOT * len(STRUCTS)
_REQUEST, _REPLY = struct.Struct("<29q"), struct.Struct("<3q")
_NUMBERS = {entry: number for number, entry in enumerate(ENTRIES)}


class Server(Process):
    """A build of the C. Its buffers come at every alignment in turn, between guard bytes."""

    checks_lengths = True

    def __init__(self, command, under="", taints=False, fault=None, library=LIBRARY, traced=False):
        launcher = under.split()
        super().__init__(
            *map(need, launcher[:1]), *launcher[1:], server_program(command, fault, library, traced)
        )
        self.command, self.taints = command, taints
        self.action, self.report = Action.CALL, None
        self.shifts = itertools.cycle(range(37))
        self.measure = cache(lambda entry: self._exchange(Action.CALL, entry)[0])
        self.places = {}

    def has(self, name):
        return super().has(name) and is_built(name, self.command)

    def text(self, name, *inputs):
        return self.value(name, 128, *inputs).rstrip(b"\0").decode()

    @property
    def paths(self):
        return self.text("mlkem_path"), self.text("sha256_path")

    def _exchange(self, action, entry=None, window=0, sent=b"", returned=0, arguments=()):
        numbers = [number for argument in arguments for number in argument]
        numbers += [0] * (24 - len(numbers))
        head = action, _NUMBERS.get(entry, 0), window, len(sent), returned
        self.send(_REQUEST.pack(*head, *numbers) + sent)
        reply = self.process.stdout.read(_REPLY.size + returned)
        assert len(reply) == _REPLY.size + returned, f"{entry}: {self.stop()}"
        return *_REPLY.unpack_from(reply), reply[_REPLY.size :]

    def read(self, offset, size):
        return self._exchange(Action.COPY, window=offset, returned=size)[-1]

    def write(self, offset, content):
        self._exchange(Action.COPY, window=offset, sent=content)

    def size(self, name):
        return self.measure(f"size {name}")

    def load(self, name, content):
        """Overwrites a struct, and moves it to the next address that its type allows."""
        assert len(content) == self.size(name) <= _SLOT - 7 * _GUARD
        start = (
            STACK + _SLOT * STRUCTS.index(name) + self.measure(f"align {name}") * next(self.shifts)
        )
        self.write(start, PAINT * _GUARD + content + PAINT * _GUARD)
        self.places[name] = start + _GUARD

    def fill(self, name, byte):
        self.load(name, byte * self.size(name))

    def _place(self, name):
        if name not in self.places:
            self.fill(name, PAINT)
        return self.places[name]

    def dump(self, name):
        content = self.read(self._place(name) - _GUARD, self.size(name) + 2 * _GUARD)
        assert content[:_GUARD] == content[-_GUARD:] == PAINT * _GUARD, "a stray write"
        return content[_GUARD:-_GUARD]

    @contextmanager
    def forked(self):
        """Whatever happens within, happens in a child of the server."""
        places, self.shifts = dict(self.places), itertools.cycle(range(37))
        self._exchange(Action.FORK)
        yield
        self._exchange(Action.EXIT)
        self.places = places

    def _lay_out(self, call):
        """The memory of a call's buffers, and where each lies in it."""
        values, memory, spans = call.values, bytearray(), {}
        output, target, shift = call.overlap or (None, None, 0)
        for parameter in call.function.of_kind(Kind.INPUT, Kind.OUTPUT, Kind.RANDOM):
            value = values[parameter.name]
            content = PAINT * value if parameter.kind is Kind.OUTPUT else value
            memory += PAINT * (_GUARD + next(self.shifts))
            spans[parameter.name] = len(memory), len(content)
            memory += content + PAINT * (values[output] if parameter.name == target else 0)
        if output:
            spans[output] = spans[target][0] + shift, values[output]
        return memory + PAINT * _GUARD, spans

    def _argument(self, call, parameter, spans):
        is_null = parameter.name == call.null
        if parameter.kind is Kind.NUMBER:
            return 0, call.values[parameter.name], 0
        if parameter.kind is Kind.STRUCT:
            return 0 if is_null else self._place(parameter.struct), self.size(parameter.struct), 0
        start, size = spans[parameter.name]
        is_null |= size == 0 and parameter.kind is not Kind.RANDOM
        is_secret = self.taints and parameter.is_secret and parameter.kind is not Kind.OUTPUT
        return 0 if is_null else _BUFFERS + start, size, is_secret

    def answer(self, call):
        """An output whose pointer is null comes back as zeros."""
        function = call.function
        memory, spans = self._lay_out(call)
        arguments = [self._argument(call, parameter, spans) for parameter in function.parameters]
        status, self.report, tainted, after = self._exchange(
            self.action, call.name, _BUFFERS, memory, len(memory), arguments
        )
        self.tainted = {p.name for i, p in enumerate(function.parameters) if tainted >> i & 1}
        outputs = []
        for parameter in function.outputs:
            start, size = spans[parameter.name]
            if parameter.name == call.null:
                outputs.append(bytes(size))
            else:
                assert self.taints or parameter.name not in self.tainted, "an uninitialised output"
                outputs.append(after[start : start + size])
                memory[start : start + size] = outputs[-1]
        untouched = memory == after
        assert untouched, f"a stray write in {call.name}"
        return status, *outputs
