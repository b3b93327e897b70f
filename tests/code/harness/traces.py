"""Records each instruction that a call runs, and what decides its addresses. See probes/tracer.c.

An address is a constant of the instruction plus multiples of at most two registers. So a step holds
the instruction's own address, the stack pointer, those registers, and the mask of a masked access.
"""

import bisect
import itertools
import mmap
import re
import struct

from tests.code.harness.backends import Action, Server
from tests.code.harness.build import need, run

# In the order of `gregs`.
_GENERAL = (
    *(f"r{number}" for number in range(8, 16)),
    *("rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"),
)
_REGISTERS = {name: 1 + index for index, name in enumerate(_GENERAL)} | {
    f"{size}mm{n}": 32 * (1 + index) + n for index, size in enumerate("xyz") for n in range(32)
}
_HEAD, _OPERANDS, _STEP = struct.Struct("<Q32s32s"), struct.Struct("4B"), struct.Struct("<5Q")
_STEPS = _HEAD.size + (_OPERANDS.size << 23)
_SIZE = _STEPS + (_STEP.size << 20)

_MEMORY = re.compile(r"\((?:%(\w+))?(?:,%(\w+),\d)?\)")
# The time of a division depends on its operands, and the others' addresses on more than a step has.
_REFUSED = re.compile(r"div|maskmov|gather(?!.*%k)|\bbt\w* +%.*\(")


def operands_of(text):
    """An instruction's entry in the tracer's table, or None if a step would show too little."""
    accesses = [] if re.search(r"\b(lea|nop)", text) else _MEMORY.findall(text)
    names = [name for access in accesses for name in access if name not in ("", "rip")]
    if _REFUSED.search(text) or not set(names) <= set(_REGISTERS):
        return None
    first, second = [_REGISTERS[name] for name in names] + [0] * (2 - len(names))
    mask = re.search(r"\{%k(\d)\}", text) if accesses else None
    return bool(re.search(r"\bretq?\b", text)), first, second, int(mask[1]) if mask else 0


class Tracer(Server):
    """A server whose buffers stay in place. `traces` gets the name and the steps of each call."""

    def __init__(self, folder, command, variables="", **options):
        with (folder / "trace").open("w+b") as file:
            file.truncate(_SIZE)
            self.shared = mmap.mmap(file.fileno(), _SIZE)
        under = f"env TRACE_FILE={file.name} {variables}"
        super().__init__(command, under=under, traced=True, **options)
        self._disassemble(self.process.args[-1])
        self.shifts, self.traces, self.visited = itertools.repeat(1), [], set()
        assert self.paths[0] == "avx512"  # The first call also asks what the processor has.
        self.action = Action.CALL_AND_TRACE

    def _disassemble(self, program):
        listing = run(need("objdump"), "-d", "--no-show-raw-insn", program).decode()
        symbols = re.findall(r"(?m)^(\w+) <([^.>]*).*>:$", listing)
        self.symbols = [(int(address, 16), name) for address, name in symbols]
        lines = re.findall(r"(?m)^ +(\w+):\t([^#<\n]*)", listing)
        self.code = {int(address, 16): text for address, text in lines}
        self.operands = {text: operands_of(text) for text in set(self.code.values())}
        for address, text in self.code.items():
            if entry := self.operands[text]:
                _OPERANDS.pack_into(self.shared, _HEAD.size + _OPERANDS.size * address, *entry)

    def function_at(self, address):
        return self.symbols[bisect.bisect(self.symbols, address, key=lambda s: s[0]) - 1][1]

    def substitute(self, sought, substitute):
        """In the next call, once a function returns with these 32 bytes on the stack."""
        _HEAD.pack_into(self.shared, 0, True, sought, substitute)

    def answer(self, call):
        answer = super().answer(call)
        if self.action is Action.CALL_AND_TRACE:
            assert not self.shared[0], f"nothing to substitute in {call.name}"
            steps = self.shared[_STEPS : _STEPS + _STEP.size * self.report]
            self.traces.append((call.name, steps))
            for address in set(memoryview(steps).cast("Q")[:: _STEP.size // 8]) - self.visited:
                assert self.operands[self.code[address]], f"cannot trace {self.code[address]}"
                self.visited.add(address)
        return answer

    def take(self):
        traces, self.traces = self.traces, []
        return traces

    def difference(self, one, other):
        """What first tells two lists of traces apart, and where. None if nothing does."""
        for (name, steps), (_, others) in zip(one, other, strict=True):
            if steps != others:
                pairs = zip(_STEP.iter_unpack(steps), _STEP.iter_unpack(others), strict=False)
                a, b = next(pair for pair in pairs if pair[0] != pair[1])
                what = "a branch" if a[0] != b[0] else "an address" if a[:4] != b[:4] else "a mask"
                return f"{what} in {self.function_at(a[0])}, for {name}: {self.code[a[0]]}"
        return None
