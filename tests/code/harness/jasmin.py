"""Builds a Jasmin program into a shared object, through the extractor or through jasminc."""

import ctypes
import shutil

from extraction import ir
from extraction.jasmin.program import symbols, translate_file
from extraction.jasmin.targets import AVX2, SHANI, target_of
from extraction.pipeline import to_c
from tests.code.harness.build import LIBRARY, ROOT, need, run
from tests.code.harness.platforms import need_path

SOURCES = ROOT / "jasmin"
MLKEM = SOURCES / "mlkem.jazz"
SHA256 = SOURCES / "sha256.jazz"

# The library's path that needs what a target does. jasminc encodes 128-bit instructions with AVX.
_PATHS = {AVX2.name: "avx2", SHANI.name: "sha-ni"}


def need_target(target):
    need_path(_PATHS[target.name])


def extract(path):
    return to_c(translate_file(path, path.parent))


def edited(folder, file, old, new, main=MLKEM):
    """The main file of a copy of the sources, with one change."""
    copy = shutil.copytree(SOURCES, folder / "jasmin")
    text = (copy / file).read_text()
    assert text.count(old) == 1
    (copy / file).write_text(text.replace(old, new))
    return copy / main.name


def assembly(path, folder):
    output = folder / f"{path.stem}.s"
    run(need("jasminc"), "-o", output, path)
    return output


def through_jasminc(path, folder):
    need_target(target_of(path))
    run("cc", "-shared", assembly(path, folder), "-o", folder / "jasminc.so")
    return folder / "jasminc.so"


def through_c(path, folder):
    """Each export has the symbol and the arguments that jasminc gives it."""
    need_target(target_of(path))
    module, names = translate_file(path, path.parent), symbols(path, path.parent)
    lines = ['#include "compiler.h"', '#include "primitives.inc"', to_c(module)]
    for function in module.functions:
        if function.linkage is ir.Linkage.EXPORT:
            name = module.prefix + function.name
            lines.append(f'extern __typeof__({name}) {names[name]}_ __asm__("{names[name]}")')
            lines.append(f'    __attribute__((alias("{name}")));')
    source = folder / "extracted.c"
    source.write_text("\n".join([*lines, ""]))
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
