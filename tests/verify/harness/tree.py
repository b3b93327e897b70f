"""A copy of the tree to plant a fault in, which starts from what `make verify` has built."""

import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache

from extraction import pipeline
from extraction.coq.__main__ import BUILD, verify
from extraction.coq.build import compile_files, sources
from extraction.coq.gallina import print_functions
from extraction.coq.modules import file_name
from extraction.pipeline import FRONT_ENDS, ROOT
from extraction.walk import callees
from tests.code.harness.build import need


@cache
def _verified():
    """The control for every fault: the tree as it stands passes."""
    need("coqc")
    verify(BUILD)
    return BUILD


@cache
def _unchanged():
    """The modules and the Coq files of the tree as it stands."""
    modules = pipeline.modules()
    return modules, sources(ROOT, modules)


def cut_down(module, export):
    """To the export and what it calls, if it has that."""
    needed, kept = {export}, []
    for function in reversed(module.functions):
        if function.name in needed:
            needed.update(callees(function))
            kept.insert(0, function)
    return replace(module, functions=tuple(kept)) if kept else module


class Tree:
    def __init__(self, root):
        self.root, self.build = root, root / BUILD.relative_to(ROOT)
        shutil.copytree(_verified(), self.build)
        for folder in ("extraction", "hacspec", "jasmin", "models", "proofs", "tests"):
            shutil.copytree(ROOT / folder, root / folder)

    def read(self, file):
        return (self.root / file).read_text(encoding="utf-8")

    def write(self, file, text):
        (self.root / file).write_text(text, encoding="utf-8")

    def replace(self, file, old, new):
        assert self.read(file).count(old) == 1, f"{file} has changed"
        self.write(file, self.read(file).replace(old, new))

    def modules(self):
        """As the front ends give them. The extractor's own secrecy checker does not see them."""
        return [module for translate in FRONT_ENDS for module in translate(self.root)]

    def compile(self, modules, *targets):
        compile_files(self.build, sources(self.root, modules), *targets)

    def compile_gallina(self, modules, *targets):
        """For proofs on the Gallina alone: prints only that, of the modules that have changed."""
        unchanged, files = _unchanged()
        printed = {
            f"Generated/{file_name(module)}Gallina.v": print_functions(module)
            for module in modules
            if module not in unchanged
        }
        compile_files(self.build, files | printed, *targets)

    def verify(self):
        command = [sys.executable, "-m", "extraction.coq"]
        return subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8")
