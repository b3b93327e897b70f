"""`make verify` claims no more than Coq proved, and only of the C that is committed."""

import re

import pytest

from extraction.coq.__main__ import BUILD, PROPERTIES, totals, verify
from extraction.pipeline import ROOT
from tests.code.harness.build import need
from tests.verify.harness.native import exports

pytestmark = pytest.mark.slow

THEOREMS, REPORT = "proofs/Code/Theorems.v", "proofs/Code/Report.v"


def refusal(tree):
    done = tree.verify()
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("theorem", "proof", "assumed"),
    [
        ("takes_constant_time", "Admitted.", "takes_constant_time"),
        ("is_safe", "Proof. destruct cheat. Qed.", "cheat"),
    ],
    ids=["admitted", "axiom"],
)
def test_an_assumption_is_refused(tree, theorem, proof, assumed):
    pattern = rf"(?s)(Theorem {theorem}\b.*?)Proof\..*?Qed\."
    text, found = re.subn(pattern, rf"Axiom cheat : False.\n\1{proof}", tree.read(THEOREMS))
    assert found == 1
    tree.write(THEOREMS, text)
    expected = rf"error: the proofs rest on [\w.]*{assumed}, which is not allowed"
    assert re.fullmatch(expected, refusal(tree))


def test_c_that_is_not_what_was_proved_is_refused(tree):
    tree.replace("extraction/c/groups.inc", "UNCOMPRESSED = 4", "UNCOMPRESSED = 5")
    assert refusal(tree).startswith("error: groups.inc is not the code that was proved")


# Lists the table again without one entry.
WITH_A_GAP = """
Redirect "table" Eval vm_compute in filter (fun '(title, file, name) => negb (
  (title =? "constant time") && (file =? "sha256_shani.inc") && (name =? "%s"))%%string) table.
"""


def test_a_gap_is_shown_and_fails_the_command(tree):
    gap = ("sha256_shani.inc", "hash_digest")
    tree.write(REPORT, tree.read(REPORT) + WITH_A_GAP % gap[1])
    done = tree.verify()
    assert done.returncode == 1
    assert done.stderr.endswith('"constant time" has a gap: hash_digest in sha256_shani.inc\n')
    lines = [line.split() for line in done.stdout.splitlines() if ".inc" in line]
    rows = {(file, name): marks for file, name, *marks in lines if not name.isdigit()}
    sums = {file: list(map(int, counts)) for file, *counts in lines if counts[0].isdigit()}

    assert list(rows) == [(f"{m.name}.inc", name) for m in tree.modules() for name in exports(m)]
    assert [export for export, marks in rows.items() if marks[0] != "proved"] == [gap]
    strings = tree.read("build/verify/table.out").split('"')[1::2]
    listed = set(zip(strings[::3], strings[1::3], strings[2::3], strict=True))
    for export, marks in rows.items():
        assert marks == ["proved" if (p, *export) in listed else "gap" for p in PROPERTIES]
    assert sums == {
        file: [
            sum(entry[:2] == (title, file) for entry in listed) for title in ("export", *PROPERTIES)
        ]
        for file, _ in rows
    }


def test_the_docs_claim_exactly_that_table():
    need("coqc")
    page = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(\w+\.inc)` \|(.*)\|$", page)
    claimed = {file: [int(count) for count in counts.split("|")] for file, counts in rows}
    assert claimed == totals(verify(BUILD))
    assert all(len(set(counts)) == 1 for counts in claimed.values())
