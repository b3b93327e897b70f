import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

TACIT = Path(sys.executable).with_name("tacit")


@dataclass
class Proved:
    status: int
    results: list

    def of(self, engine):
        return {r["lemma"]: r for r in self.results if r["engine"] == engine}

    def verdicts(self, engine):
        return {lemma: result["verdict"] for lemma, result in self.of(engine).items()}


@pytest.fixture
def tacit():
    """Runs the installed command."""

    def run(*args, env=None):
        environment = {**os.environ, "COLUMNS": "200", **(env or {})}
        command = [TACIT, *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    return run


@pytest.fixture
def prove(tacit):
    def run(*args, env=None):
        done = tacit("prove", "--json", *args, env=env)
        assert done.returncode in (0, 1), done.stderr
        return Proved(done.returncode, json.loads(done.stdout)["results"])

    return run


@pytest.fixture
def theory(tmp_path):
    """Writes a theory with the given items. Its first item is on line 2."""

    def write(body, name="test.spthy"):
        path = tmp_path / name
        path.write_text(f"theory test begin\n{body}\nend\n", encoding="utf-8")
        return path

    return write
