"""Compiles proofs/Code/ with the IR beside it, and has coqchk check the result again."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from extraction import ir
from extraction.coq.composition import composition_files
from extraction.coq.contracts import print_annotations
from extraction.coq.gallina import print_functions
from extraction.coq.hints import HINTED, print_hints
from extraction.coq.link import link_files
from extraction.coq.modules import file_name, print_module, print_shipped
from extraction.coq.specification import specification_files


class Rejected(Exception):
    """Coq or coqchk did not accept a file."""


def written_files(root: Path) -> dict[str, str]:
    """Each hand-written file's path below the logical root `Tacit`, and its text."""
    proofs = root / "proofs"
    return {
        path.relative_to(proofs).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted((proofs / "Code").rglob("*.v"))
    }


def sources(root: Path, modules: list[ir.Module]) -> dict[str, str]:
    """The hand-written files, and those that are generated from the modules."""
    files = written_files(root)
    for module in modules:
        files[f"Generated/{file_name(module)}.v"] = print_module(module)
        if module.name == HINTED:
            files[f"Generated/{file_name(module)}Hints.v"] = print_hints(module)
        files[f"Generated/{file_name(module)}Contracts.v"] = print_annotations(module)
        files[f"Generated/{file_name(module)}Gallina.v"] = print_functions(module)
    files |= specification_files(root, modules) | link_files(modules)
    files |= composition_files(root, modules)
    return files | {"Generated/Shipped.v": print_shipped(modules)}


def _run(folder: Path, *command: str) -> None:
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    if done.returncode:
        raise Rejected(re.sub(r"(?m)^(COQ|ROCQ).*\n", "", done.stdout)[:2000].rstrip())


def _make(folder: Path, *arguments: str) -> None:
    _run(folder, "make", "--silent", f"--jobs={os.cpu_count()}", *arguments)


def compile_files(folder: Path, files: Mapping[str, str], *targets: str) -> None:
    """Only a file that changed is written, so make builds only what depends on one."""
    for stale in folder.rglob("*.v"):
        if stale.relative_to(folder).as_posix() not in files:
            for product in stale.parent.glob(f"{stale.stem}.*"):
                product.unlink()
    # An older Coq has only what a newer one deprecates, and the warnings would hide an error.
    project = "\n".join(["-Q . Tacit", "-arg -w -arg -deprecated", *files])
    for name, text in {**files, "_CoqProject": project}.items():
        path = folder / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    _run(folder, "coq_makefile", "-f", "_CoqProject", "-o", "Makefile")
    _make(folder, *targets)


def recheck(folder: Path, files: Mapping[str, str]) -> None:
    _make(
        folder, "--file", str(Path(__file__).with_name("recheck.mk")), f"SOURCES={' '.join(files)}"
    )
