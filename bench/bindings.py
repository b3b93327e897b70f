"""Times each call through tacit.crypto beside the same call from C, in turns."""

import ctypes
import os
import shlex
import subprocess
from pathlib import Path
from timeit import Timer

from bench.calls import C_DECLARATIONS, C_SETUP, CALLS, PYTHON_SETUP, Call
from tacit import crypto

_BATCH = 32

_C_START = f"""
#include <time.h>
#include "tacit.h"
int status;
static union {{ tacit_schedule schedule; tacit_transcript transcript; }} subjects[{_BATCH}];
#define EACH for (void *s = subjects; s != subjects + {_BATCH}; s = (char *)s + sizeof *subjects)
{C_DECLARATIONS}
static double since(struct timespec start) {{
  struct timespec end;
  clock_gettime(CLOCK_MONOTONIC, &end);
  return (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9;
}}
void set_up(void) {{ {C_SETUP} }}
"""


def _c_timer(number: int, call: Call) -> str:
    before = "".join(f"status |= tacit_{earlier.c};" for earlier in call.before)
    wipe = f"tacit_wipe(&{call.makes}, sizeof({call.makes}));" if call.makes else ""
    return f"""
double time_{number}(void) {{
  struct timespec start;
  EACH {{ {before} }}
  clock_gettime(CLOCK_MONOTONIC, &start);
  EACH {{ status |= tacit_{call.c}; {wipe} }}
  return since(start);
}}
"""


def _python_timer(call: Call, names: dict[str, object]) -> Timer:
    make, *steps = [earlier.python for earlier in call.before] or ["None"]
    setup = [f"subjects = [{make} for _ in range({_BATCH})]"]
    setup += [f"for s in subjects: {step}" for step in steps]
    return Timer(f"for s in subjects: {call.python}", "\n".join(setup), globals=names)


def measure(rounds: int, headers: Path, build: Path) -> dict[str, tuple[float, float]]:
    """The least microseconds of each call, through Python and from C with that build."""
    source, library = build / "calls.c", build / "calls.so"
    source.write_text(_C_START + "".join(_c_timer(*numbered) for numbered in enumerate(CALLS)))
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-O2", "-fPIC", "-shared", f"-I{headers}"]
    subprocess.run([*compiler, source, build / "libtacit.a", "-o", library], check=True)
    c = ctypes.CDLL(str(library))
    c.set_up()
    names = dict(vars(crypto))
    exec(PYTHON_SETUP, names)

    timers = [(_python_timer(call, names), c[f"time_{i}"]) for i, call in enumerate(CALLS)]
    times: list[list[tuple[float, float]]] = [[] for _ in CALLS]
    for _ in range(rounds):
        for (in_python, in_c), found in zip(timers, times, strict=True):
            in_c.restype = ctypes.c_double
            found += [(in_python.timeit(1), in_c()) for _ in range(10)]
    if ctypes.c_int.in_dll(c, "status"):
        raise RuntimeError("a call from C failed")
    scale = 1e6 / _BATCH
    return {
        call.name: (scale * min(t for t, _ in found), scale * min(t for _, t in found))
        for call, found in zip(CALLS, times, strict=True)
    }
