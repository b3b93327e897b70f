"""Runs a module of the IR in Coq, under proofs/Code/Semantics/."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from extraction.coq.build import compile_files
from extraction.coq.modules import print_module
from tests.code.harness.build import ROOT, need, run

FAULT, UNFINISHED = "Fault", "Unfinished"

# As in Driver.v.
_BIAS, _DIGIT = 2**63, 60


@dataclass(frozen=True)
class Call:
    """A row of cells for each of `layout.slots`. A cell is a number, or None if it is blank."""

    name: str
    rows: list


def coq_files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(folder.rglob("*.v"))
    }


@cache
def _library():
    need("coqc")
    folder = ROOT / "build" / "semantics"
    files = {n: t for n, t in coq_files(ROOT / "proofs").items() if n.startswith("Code/Semantics/")}
    files["Driver.v"] = Path(__file__).with_name("Driver.v").read_text(encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        compile_files(folder, files, "Driver.vo")
    return folder


def evaluate(folder, definitions, terms):
    """What Coq computes for each term, on one line."""
    lines = [
        "From Coq Require Import PrimInt63.",
        "From Tacit Require Import Driver.",
        definitions,
        "Set Printing Depth 10000000.",
        *(f"Eval vm_compute in {term}." for term in terms),
    ]
    script = folder / "Cases.v"
    script.write_text("\n".join(lines), encoding="utf-8")
    printed = run("coqc", "-noglob", "-Q", _library(), "Tacit", script).decode()
    values = [" ".join(value.split()) for value in re.findall(r"(?ms)^ +=(.*?)^ +: ", printed)]
    assert len(values) == len(terms)
    return values


def _listed(items):
    return f"[{'; '.join(items)}]"


def _encode(cell):
    if cell is None:
        return "[]"
    biased = cell + _BIAS
    return _listed(
        str((biased >> shift) % 2**_DIGIT) for shift in range(0, biased.bit_length() + 1, _DIGIT)
    )


def _decode(digits):
    return sum(digit << _DIGIT * i for i, digit in enumerate(digits)) - _BIAS if digits else None


def _terms(runner, calls, size_bits):
    return [
        f'{runner} {size_bits} code "{call.name}" '
        f"{_listed(_listed(map(_encode, row)) for row in call.rows)}%uint63"
        for call in calls
    ]


def _ending(text):
    if text in (FAULT, UNFINISHED):
        return text
    rows = json.loads(re.sub(r"^Done|%\w+", "", text).replace(";", ","))
    return [list(map(_decode, row)) for row in rows]


def in_coq(folder, module, calls, size_bits=64):
    """For each call its rows at the end, or FAULT or UNFINISHED."""
    terms = _terms("result", calls, size_bits)
    return list(map(_ending, evaluate(folder, print_module(module), terms)))


def traces(folder, module, calls):
    """For each call the events that it leaks, as Coq prints them."""
    printed = evaluate(folder, print_module(module), _terms("leaked", calls, 64))
    events = (re.sub(r"%\w+", "", text)[1:-1] for text in printed)
    return [re.split(r"; (?=Decision|Address|Operands|Declassified)", text) for text in events]
