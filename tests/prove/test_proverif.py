"""ProVerif's search files cannot change what is true, and its equivalences can fail."""

import shutil

import pytest

from tacit.files import MODELS

pytestmark = pytest.mark.needs("proverif")

MODEL = """
free c: channel. free early, late: bitstring [private].
(* lemma early *)
query attacker(early).
(* lemma late *)
query attacker(late).
process out(c, early); event leak; out(c, late)
"""


@pytest.fixture
def model(tmp_path):
    def write(*searches):
        (tmp_path / "events.pvl").write_text("event leak.")
        (tmp_path / "plain.pvl").write_text("set selFun = Term.")
        (tmp_path / "narrow.pvl").write_text("restriction event(leak) ==> false.")
        comments = ["(* library: events.pvl *)", *(f"(* search: {text} *)" for text in searches)]
        (tmp_path / "m.pv").write_text("\n".join([*comments, MODEL]))
        return tmp_path / "m.pv"

    return write


@pytest.mark.parametrize(
    ("searches", "late"),
    [
        (["narrow.pvl"], "undecided"),
        (["narrow.pvl for\n  early late"], "undecided"),
        (["narrow.pvl for early"], "falsified"),
        (["narrow.pvl", "plain.pvl for late"], "falsified"),
    ],
)
def test_a_narrowed_search_counts_only_for_a_trace(prove, model, searches, late):
    verdicts = prove(model(*searches)).verdicts("proverif")
    assert verdicts == {"early": "falsified", "late": late}


@pytest.mark.parametrize(
    ("search", "message"),
    [
        ("plain.pvl for never", "there is no lemma never"),
        ("missing.pvl", "missing.pvl"),
    ],
)
def test_a_bad_search_comment_is_refused(tacit, model, search, message):
    done = tacit("prove", model(search))
    assert done.returncode != 0
    assert message in done.stdout + done.stderr


@pytest.mark.parametrize(
    "declaration",
    [
        "set attacker = passive.",
        "set ignoreTypes = false.",
        "axiom event(leak) ==> false.",
        "query event(leak).",
        "const a, b: bitstring. equation a = b.",
    ],
)
def test_a_search_file_cannot_change_the_model(tacit, model, tmp_path, declaration):
    (tmp_path / "bad.pvl").write_text(f"set selFun = Term. (* A hint. *)\n{declaration}")
    done = tacit("prove", model("bad.pvl"))
    assert done.returncode != 0
    assert "bad.pvl:2" in done.stderr
    assert "holds only hints" in done.stderr


def test_a_false_lemma_in_a_search_file_proves_nothing(prove, model, tmp_path):
    (tmp_path / "false.pvl").write_text("lemma event(leak) ==> false.")
    assert prove(model("false.pvl")).verdicts("proverif")["late"] != "verified"


@pytest.mark.parametrize(("encapsulated", "verdict"), [("ss_S", "verified"), ("ss_e", "undecided")])
def test_only_a_correct_forger_shows_deniability(prove, tmp_path, encapsulated, verdict):
    path = shutil.copytree(MODELS / "proverif", tmp_path / "proverif") / "kemtls_deniability.pv"
    text, correct = path.read_text(), "encaps(pk_S, ss_S, r_S)"
    assert text.count(correct) == 1
    path.write_text(text.replace(correct, f"encaps(pk_S, {encapsulated}, r_S)"))
    assert prove(path).verdicts("proverif") == {"offline_deniability": verdict}
