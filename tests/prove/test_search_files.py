"""A ProVerif search file serves only its own lemmas, and a narrowed search proves nothing."""

import pytest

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
        (tmp_path / "query.pvl").write_text("query event(leak).")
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
        ("query.pvl", "cannot have a query"),
        ("missing.pvl", "missing.pvl"),
    ],
)
def test_a_bad_search_comment_is_refused(tacit, model, search, message):
    done = tacit("prove", model(search))
    assert done.returncode != 0
    assert message in done.stdout + done.stderr
