"""Runs a module's C on the rows of cells that its Coq semantics takes, and compares the two."""

import ctypes
import random

from extraction import ir
from extraction.coq.layout import RESULT, slots, stride
from extraction.hacspec.instructions import FEATURES
from extraction.jasmin.targets import AVX2, SHANI
from extraction.printer.names import Names, scalar_type
from tests.code.harness.build import compiled
from tests.code.harness.platforms import need_path
from tests.verify.harness.semantics import FAULT, UNFINISHED, in_coq

_ALIGNMENT = 64
_PATHS = {(): "portable", AVX2.features: "avx2", SHANI.features: "sha-ni", FEATURES: "avx512"}


def exports(module):
    return {f.name: f for f in module.functions if f.linkage is ir.Linkage.EXPORT}


def cell_type(type_):
    return cell_type(type_.element) if isinstance(type_, ir.Array) else type_


def _shim(function, names):
    """`run_NAME(rows, cells)` takes each slot by its address, with the number of its cells."""
    index = {slot.name: i for i, slot in enumerate(slots(function))}
    before, arguments, after = [], [], []
    for parameter in function.parameters:
        name, type_ = parameter.variable.name, parameter.variable.type
        if isinstance(type_, ir.Record):
            before.append(f"{names.declaration(type_, f'the_{name}')};")
            for leaf in (leaf for leaf in index if leaf.startswith(f"{name}.")):
                before.append(f"memcpy(&the_{leaf}, rows[{index[leaf]}], sizeof the_{leaf});")
                after.append(f"memcpy(rows[{index[leaf]}], &the_{leaf}, sizeof the_{leaf});")
            arguments.append(f"&the_{name}")
        elif isinstance(type_, ir.Scalar) and parameter.mode is ir.Mode.IN:
            arguments.append(f"*({scalar_type(type_)} *)rows[{index[name]}]")
        else:
            arguments.append(f"rows[{index[name]}]")
            if isinstance(type_, ir.Array) and type_.length is None:
                arguments.append(f"cells[{index[name]}] / {stride(type_)}")
    call = f"{names.function(function.name)}({', '.join(arguments)});"
    if function.result:
        call = f"*({scalar_type(function.result)} *)rows[{index[RESULT]}] = {call}"
    heading = f"void run_{function.name}(void **rows, size_t *cells) {{"
    return "\n".join([heading, *before, call, *after, "}"])


def _library(folder, module, c, compiler):
    shims = (_shim(function, Names(module)) for function in exports(module).values())
    source = folder / "shim.c"
    lines = ['#include "compiler.h"', '#include "primitives.inc"', c, *shims, ""]
    source.write_text("\n".join(lines), encoding="utf-8")
    # `compiled` remembers its answer by path.
    return ctypes.CDLL(str(compiled.__wrapped__(f"{compiler} -fPIC -shared", source)))


class _Buffer:
    """A row in memory. Noise stands for its blank cells."""

    def __init__(self, slot, row):
        type_ = cell_type(slot.type)
        sizes = {ir.BOOL: 1, ir.SIZE: ctypes.sizeof(ctypes.c_size_t)}
        self.each = sizes.get(type_) or type_.bits // 8
        self.signed = isinstance(type_, ir.Int) and type_.signed
        self.size = self.each * len(row)
        self.memory = ctypes.create_string_buffer(self.size + _ALIGNMENT)
        self.address = -(-ctypes.addressof(self.memory) // _ALIGNMENT) * _ALIGNMENT
        noise = random.Random(slot.name)
        data = b"".join(
            noise.randbytes(self.each)
            if cell is None
            else cell.to_bytes(self.each, "little", signed=self.signed)
            for cell in row
        )
        ctypes.memmove(self.address, data, self.size)
        self.at_first = self.numbers()

    def numbers(self):
        data = ctypes.string_at(self.address, self.size)
        return [
            int.from_bytes(data[i : i + self.each], "little", signed=self.signed)
            for i in range(0, self.size, self.each)
        ]


class Native:
    """The compiled exports of a module, given its C. The test is skipped if they cannot run."""

    def __init__(self, folder, module, c, compiler="cc -O1"):
        need_path(_PATHS[module.features])
        self.functions = exports(module)
        self.library = _library(folder, module, c, compiler)

    def _run(self, call):
        given = zip(slots(self.functions[call.name]), call.rows, strict=True)
        buffers = [_Buffer(slot, row) for slot, row in given]
        self.library[f"run_{call.name}"](
            (ctypes.c_void_p * len(buffers))(*(buffer.address for buffer in buffers)),
            (ctypes.c_size_t * len(buffers))(*map(len, call.rows)),
        )
        return buffers

    def rows_after(self, call):
        return [buffer.numbers() for buffer in self._run(call)]

    def check(self, call, ending):
        """The C gives each cell that Coq does, and leaves alone those that stay blank there."""
        assert ending not in (FAULT, UNFINISHED), call
        for i, (buffer, row) in enumerate(zip(self._run(call), ending, strict=True)):
            pairs = zip(row, buffer.at_first, strict=True)
            expected = [noise if cell is None else cell for cell, noise in pairs]
            assert buffer.numbers() == expected, f"argument {i} of {call.name}"


def compare(folder, module, native, calls):
    """Each call finishes in Coq, with what the C gives. Returns the rows at the end of each."""
    endings = in_coq(folder, module, calls)
    for call, ending in zip(calls, endings, strict=True):
        native.check(call, ending)
    return endings
