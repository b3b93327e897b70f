"""Breaking KEMTLS must turn the right claims into attacks, and leave the others alone."""

import shutil
from dataclasses import dataclass

import pytest

from tacit.files import MODELS


@dataclass
class Break:
    edits: dict  # file: (old text, new text)
    falls: list
    stands: list
    false_helper: str = ""  # Tamarin assumes it in the others, so there it is what falls


BREAKS = {
    "dropping ss_S": Break(
        {
            "tamarin/schedules/kemtls.spthy": ("advance(HS, ss_S)", "advance(HS, '0')"),
            "proverif/schedules/kemtls.pvl": ("advance(HS, ss_S)", "advance(HS, zero)"),
        },
        falls=["client_wfs2", "explicit_authentication", "client_fs"],
        stands=["client_wfs1"],
        false_helper="bound_secrets",
    ),
    "skipping the Finished check": Break(
        {
            "tamarin/kemtls/finished.spthy": (
                "In(record($suite, SAHTS, SF))",
                "In(record($suite, SAHTS, unchecked))",
            ),
            "proverif/kemtls/finished.pvl": (
                "if SF = Finished(finished(MS, s_finished, CH_CF)) then",
                "",
            ),
        },
        falls=["explicit_authentication", "client_fs"],
        stands=["client_wfs2"],
    ),
    "leaving negotiation out of the transcript": Break(
        {
            "tamarin/kemtls/hello.spthy": ("CH_SH = <CH, SH>", "CH_SH = <fst(snd(CH)), SH>"),
            "proverif/kemtls/hello.pvl": (
                "let CH_SH = (CH, SH) in",
                "let CH_SH = (r_c, r_s, ct_e) in",
            ),
        },
        falls=["client_best_suite"],
        stands=["client_supported_suite", "explicit_authentication"],
    ),
}


@pytest.fixture
def broken(tmp_path, prove):
    def run(name, engine, lemmas):
        models = shutil.copytree(MODELS, tmp_path / "models")
        for file, (old, new) in BREAKS[name].edits.items():
            text = (models / file).read_text()
            assert old in text
            (models / file).write_text(text.replace(old, new))
        selected = [word for lemma in lemmas for word in ("--lemma", lemma)]
        proved = prove("kemtls", "--claims", models / "claims.toml", "--engine", engine, *selected)
        assert proved.status == 1
        return proved.verdicts(engine)

    return run


@pytest.mark.parametrize("name", BREAKS)
def test_coq_finds_the_attacks(name, broken):
    change = BREAKS[name]
    expected = dict.fromkeys(change.falls, "falsified") | dict.fromkeys(change.stands, "verified")
    assert broken(name, "coq", expected) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", BREAKS)
@pytest.mark.parametrize(
    "engine",
    [
        pytest.param("tamarin", marks=pytest.mark.needs("tamarin-prover")),
        pytest.param("proverif", marks=pytest.mark.needs("proverif")),
    ],
)
def test_the_other_provers_find_the_first_attack(name, engine, broken):
    change = BREAKS[name]
    lemma = (engine == "tamarin" and change.false_helper) or change.falls[0]
    assert broken(name, engine, [lemma]) == {lemma: "falsified"}
