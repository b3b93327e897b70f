"""The Coq library: its assumptions are checked, and its checker cannot be made to lie."""

import asyncio
import re
import shutil

import pytest

from tacit.coq.library import built_library
from tacit.engines.coq import Coq
from tacit.errors import TacitError
from tacit.files import PROOFS
from tacit.process import Pool


def build(root=PROOFS):
    async def run():
        pool = Pool(timeout=600, memory_mb=4096, jobs=2)
        return await built_library(pool, await Coq.installed_version(pool), root)

    return asyncio.run(run())


def test_the_only_axiom_is_excluded_middle():
    assert build().axioms == ["Classical_Prop.classic"]


def test_the_trusted_definitions_stand_alone():
    text = "".join(file.read_text() for file in (PROOFS / "Semantics").glob("*.v"))
    required = re.findall(r"(?:From (\w+)\s+)?Require\s+(?:Import|Export)?([\w.\s]*?)\.\s", text)
    ours = [name for library, names in required if library != "Coq" for name in names.split()]
    assert ours and [name for name in ours if not name.startswith("Semantics.")] == []
    assert "Proof." not in text


FAULTS = {
    "an admitted lemma": (
        "Verdict.v",
        "Proof. apply no_trace_sound. Qed.",
        "Admitted.",
        "rest on .*exists_trace_falsified",
    ),
    "a forgotten case": (
        "Checker/Laws.v",
        "output_law; built_law; result_law]",
        "output_law; Never; result_law]",
        "did not accept",
    ),
    "a bound taken for a proof": (
        "Checker/Tableau.v",
        "| 0 => Abandoned",
        "| 0 => Closed",
        "did not accept",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_refused(fault, tmp_path, monkeypatch):
    name, old, new, refusal = FAULTS[fault]
    monkeypatch.setenv("TACIT_CACHE", str(tmp_path / "cache"))
    file = shutil.copytree(PROOFS, tmp_path / "proofs") / name
    assert file.read_text().count(old) == 1
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(TacitError, match=refusal):
        build(tmp_path / "proofs")
