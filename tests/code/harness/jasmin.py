"""Builds a Jasmin program into a shared object, through the extractor or through jasminc."""

import ctypes
import shutil
from functools import cache

import pytest

from extraction import ir
from extraction.jasmin.program import translate_file
from extraction.pipeline import to_c
from tests.code.harness.backends import Native
from tests.code.harness.build import LIBRARY, ROOT, need, run, shared_library

SOURCES = ROOT / "jasmin"
MLKEM768 = SOURCES / "mlkem768.jazz"


@cache
def _has_avx2():
    return Native(shared_library()).path == "avx2"


def need_avx2():
    if not _has_avx2():
        pytest.skip("this machine does not run AVX2 code")


def extract(path):
    return to_c(translate_file(path, path.parent))


def edited(folder, file, old, new):
    """The main file of a copy of ML-KEM-768, with one change."""
    copy = shutil.copytree(SOURCES, folder / "jasmin")
    text = (copy / file).read_text()
    assert text.count(old) == 1
    (copy / file).write_text(text.replace(old, new))
    return copy / MLKEM768.name


def assembly(path, folder):
    output = folder / f"{path.stem}.s"
    run(need("jasminc"), "-o", output, path)
    return output


def through_jasminc(path, folder):
    need_avx2()
    run("cc", "-shared", assembly(path, folder), "-o", folder / "jasminc.so")
    return folder / "jasminc.so"


def through_c(path, folder):
    """Each export, whose parameters must be arrays, keeps its name. Its result is dropped."""
    need_avx2()
    module = translate_file(path, path.parent)
    lines = ['#include "compiler.h"', '#include "primitives.inc"', to_c(module)]
    for function in module.functions:
        if function.linkage is ir.Linkage.EXPORT:
            names = [f"p{i}" for i in range(len(function.parameters))]
            declared = ", ".join(f"void *{name}" for name in names)
            call = f"{module.prefix}{function.name}({', '.join(names)})"
            lines.append(f"void {function.name}({declared}) {{ {call}; }}")
    source = folder / "extracted.c"
    source.write_text("\n".join(lines))
    run("cc", "-O2", "-fPIC", "-shared", f"-I{LIBRARY}", source, "-o", folder / "extracted.so")
    return folder / "extracted.so"


def transformer(name, size, body):
    """An export that makes `size` bytes of `output` from `size` bytes of `input`."""
    return f"""
#[ct = "public * public -> public"]
export fn {name}(reg ptr u8[{size}] output input) -> reg ptr u8[{size}] {{
{body}
  return output;
}}
"""


def transform(library, name, data):
    """Calls a `transformer`."""
    output = ctypes.create_string_buffer(len(data))
    ctypes.CDLL(str(library))[name](output, data)
    return output.raw
