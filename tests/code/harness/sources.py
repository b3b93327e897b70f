"""Reads test vectors, as one dictionary of bytes and numbers for each case."""

import json
import os
import re
from functools import cache
from pathlib import Path

import cryptography_vectors
import pytest

from tests.code.harness.build import wycheproof_folder

_NUMBERS = ("count", "Len", "L", "Outputlen")


def external(path):
    """A file of the published vectors that no package ships."""
    folder = os.environ.get("TACIT_VECTORS")
    if not folder:
        pytest.skip("TACIT_VECTORS is not set")
    return Path(folder) / path


def parse_fields(text):
    """Lines of `name = value`, as NIST writes them. A case ends where its first name recurs."""
    cases = []
    for name, value in re.findall(r"^(\w+) *= *([0-9a-fA-F]*)\s*$", text, re.MULTILINE):
        name = "count" if name == "COUNT" else name
        if not cases or name == next(iter(cases[0])):
            cases.append({})
        cases[-1][name] = int(value) if name in _NUMBERS else bytes.fromhex(value)
    for case in cases:
        if case.get("Len") == 0:
            case["Msg"] = b""
    return cases


@cache
def packaged(path):
    with cryptography_vectors.open_vector_file(path, "r") as file:
        return parse_fields(file.read())


@cache
def _groups(path):
    """The layout that Wycheproof and ACVP share. A case has its group's fields too."""

    def decoded(value):
        is_hex = isinstance(value, str) and re.fullmatch(r"(?:[0-9a-fA-F]{2})*", value)
        return bytes.fromhex(value) if is_hex else value

    return [
        {name: decoded(value) for name, value in (group | test).items() if name != "tests"}
        for group in json.loads(path.read_bytes())["testGroups"]
        for test in group["tests"]
    ]


def wycheproof(name):
    return _groups(wycheproof_folder() / f"{name}_test.json")


def acvp(name, **wanted):
    cases = _groups(external(f"nist-acvp/{name}.json"))
    return [case for case in cases if wanted.items() <= case.items()]
