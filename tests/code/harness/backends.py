"""One way to call every implementation: by the C function's name, without `tacit_`."""

import ctypes
import itertools
import re
import subprocess

from tests.code.harness.build import LIBRARY, runner

OK, ERROR_PUBLIC_KEY, ERROR_SECRET_KEY, ERROR_LENGTH = range(4)

_GUARD = b"\xa5" * 64


def prototypes():
    """For each function of tacit.h that returns a status, whether each buffer has a length."""
    header = (LIBRARY / "tacit.h").read_text()
    return {
        name: ["size_t" in rest for rest in parameters.split("*")[1:]]
        for name, parameters in re.findall(r"TACIT_STATUS\s+tacit_(\w+)\(([^)]*)\)", header)
    }


class Backend:
    def call(self, name, lengths, *inputs):
        """The status, then each output. `lengths` has the length of each output."""
        raise NotImplementedError

    def value(self, name, *inputs, length=32):
        """The one output of a call that must succeed."""
        status, output = self.call(name, [length], *inputs)
        assert status == OK
        return output


class Native(Backend):
    """A shared object. Its buffers come at every alignment in turn, between guard bytes."""

    def __init__(self, path, prefix="tacit_", without_status=()):
        self.library = ctypes.CDLL(str(path))
        self.prefix = prefix
        self.without_status = without_status
        self.prototypes = prototypes()
        self.offsets = itertools.cycle(range(37))

    @property
    def path(self):
        self.library.tacit_mlkem_path.restype = ctypes.c_char_p
        return self.library.tacit_mlkem_path().decode()

    def call(self, name, lengths, *inputs):
        contents = [_GUARD[:1] * length for length in lengths] + list(inputs)
        buffers, arguments = [], []
        for content, has_length in zip(contents, self.prototypes[name], strict=True):
            before = _GUARD + _GUARD[: next(self.offsets)]
            buffer = ctypes.create_string_buffer(before + content + _GUARD)
            buffers.append((buffer, len(before), buffer.raw))
            arguments.append(ctypes.byref(buffer, len(before)) if content else None)
            arguments += [ctypes.c_size_t(len(content))] if has_length else []
        status = self.library[self.prefix + name](*arguments)

        outputs = []
        for (buffer, start, original), length in itertools.zip_longest(buffers, lengths):
            now, stop = buffer.raw, start + (length or 0)
            assert (now[:start], now[stop:]) == (original[:start], original[stop:]), "a stray write"
            outputs.append(now[start:stop])
        return OK if name in self.without_status else status, *outputs[: len(lengths)]


class Hacspec(Backend):
    """The crate `spec` or `impl`, through hacspec/runner. Use it in a `with` statement."""

    def __init__(self, crate):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([runner(), crate], stdin=pipe, stdout=pipe, text=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.communicate()

    def call(self, name, lengths, *inputs):
        request = f"{name} {','.join(map(str, lengths))} {','.join(i.hex() for i in inputs)}"
        print(request, file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        assert reply, f"the runner stopped at {name}"
        status, outputs = reply.rstrip("\n").split(" ")
        return int(status), *map(bytes.fromhex, outputs.split(","))
