"""`tacit prove` must fail whenever a claim is not shown, and leave nothing running."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

RULES = """
    builtins: hashing
    rule A: [ Fr(~k), Fr(~n) ] --[ Secret(~k), Nonce(~n) ]-> [ Out(<h(~k), ~n>) ]
"""
TRUE = 'lemma key: "All k #i. Secret(k) @ i ==> not(Ex #j. K(k) @ j)"\n'
FALSE = 'lemma nonce: "All n #i. Nonce(n) @ i ==> not(Ex #j. K(n) @ j)"\n'

PROVERIF = """
free c: channel. free key, nonce: bitstring [private]. event done.
(* lemma key *)
query attacker(key).
(* a comment with a (* nested *) query attacker(c). *)
(* lemma runs: exists-trace *)
query event(done).
query attacker(key); attacker(nonce).
process out(c, nonce); event done
"""


@pytest.fixture
def claims(tmp_path, theory):
    def write(lemmas, extra="", **expected):
        theory(RULES + lemmas)
        text = '[small]\ntitle = "Small"\ntamarin = "test.spthy"\n'
        for lemma, verdict in expected.items():
            text += f'[small.claims.{lemma}]\nsentence = "[red]{lemma}"\nexpected = "{verdict}"\n'
        (tmp_path / "claims.toml").write_text(text + extra)
        return "--claims", tmp_path / "claims.toml"

    return write


@pytest.fixture
def only_coq(tmp_path):
    """An environment whose PATH has Coq and the basic tools, and no other prover."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("coqc", "coqtop", "sleep"):
        (folder / program).symlink_to(shutil.which(program))
    return {"PATH": str(folder)}


@pytest.fixture
def fake_tamarin(only_coq, tmp_path):
    """A Tamarin that reads a theory with these lemmas, and then behaves as told."""

    def install(behaviour, lemmas=("key",)):
        printed = "".join(f"lemma {lemma}:\n  all-traces\n" for lemma in lemmas)
        program = Path(only_coq["PATH"], "tamarin-prover")
        program.write_text(f"""#!{sys.executable}
import os, signal, subprocess, sys, time
if "--version" in sys.argv:
    print("tamarin-prover 1.10.{abs(hash(str(tmp_path)))}")
elif any(word.startswith("--prove=") for word in sys.argv):
    {behaviour}
else:
    print({printed!r} + "summary of summaries:")
""")
        program.chmod(0o755)
        return only_coq

    return install


def test_expected_verdicts_pass(claims, prove, only_coq):
    proved = prove(*claims(TRUE + FALSE, key="verified", nonce="falsified"), env=only_coq)
    assert proved.status == 0
    assert proved.verdicts("coq") == {"key": "verified", "nonce": "falsified"}
    assert list(proved.results[0]) == [
        *("model", "lemma", "engine", "verdict", "expected", "reason", "warnings", "seconds")
    ]


@pytest.mark.parametrize(
    ("lemmas", "expected", "lemma", "verdict", "reason"),
    [
        (TRUE + FALSE, {"key": "verified", "nonce": "verified"}, "nonce", "falsified", ""),
        (TRUE, {"key": "falsified"}, "key", "verified", ""),
        (TRUE, {"key": "verified", "nonce": "falsified"}, "nonce", "undecided", "no such lemma"),
        (TRUE + FALSE, {"key": "verified"}, "nonce", "undecided", "does not list"),
    ],
    ids=["false lemma", "missing attack", "deleted lemma", "unlisted lemma"],
)
def test_a_claim_that_is_not_shown_fails(lemmas, expected, lemma, verdict, reason, claims, prove):
    proved = prove(*claims(lemmas, **expected), "--engine", "coq")
    assert proved.status == 1
    assert proved.verdicts("coq")[lemma] == verdict
    assert reason in proved.of("coq")[lemma]["reason"]


def test_a_search_that_gives_up_does_not_disturb_the_next(theory, prove):
    endless = """
        rule Begin: [ Fr(~k) ] --> [ Loop(~k) ]
        rule Turn: [ Loop(k) ] --> [ Loop(k) ]
        rule End: [ Loop(k) ] --[ End(k) ]-> [ ]
        lemma once: "All k #i #j. End(k) @ i & End(k) @ j ==> #i = #j"
    """
    path = theory(RULES + FALSE + endless + TRUE)
    proved = prove(path, "--engine", "coq", "--jobs", 1, "--timeout", 4)
    assert proved.verdicts("coq") == {"nonce": "falsified", "once": "undecided", "key": "verified"}
    assert proved.of("coq")["once"]["reason"].startswith(("the search found", "over the time"))


PARTS = """
[mode]
title = "A mode"
part_of = "small"
tamarin = "test.spthy"
claims.key = { sentence = "<b>|key", expected = "verified" }
[elsewhere]
title = "For ProVerif alone"
part_of = "small"
proverif = "test.pv"
claims.same = { sentence = "same", expected = "verified", not_applicable = { coq = "no diff" } }
"""


def test_a_model_runs_with_its_parts(claims, prove, only_coq):
    listed = claims(TRUE, PARTS, key="verified")
    whole = prove("small", "mode", *listed, env=only_coq)
    assert whole.status == 0
    assert [(r["model"], r["verdict"]) for r in whole.results if r["engine"] == "coq"] == [
        *(("small", "verified"), ("mode", "verified"), ("elsewhere", "not-applicable"))
    ]
    assert {r["model"] for r in prove("mode", *listed, env=only_coq).results} == {"mode"}


def test_a_part_needs_its_model(claims, tacit):
    done = tacit("prove", *claims(TRUE, PARTS.replace('"small"', '"large"'), key="verified"))
    assert (done.returncode, "part of `large`" in done.stderr) == (2, True)


SHARING = """
[shared.key]
sentence = "Stage $final costs $5"
expected = "verified"
[mode]
title = "A mode"
assumes = "Nothing <leaks>."
tamarin = "test.spthy"
stages = { final = "6" }
shares = ["key"]
"""


def test_a_shared_claim_names_the_stages_of_its_model(claims, tacit, only_coq):
    listed = claims(TRUE, SHARING, key="verified")
    page = tacit("prove", "mode", "--markdown", *listed, env=only_coq)
    assert page.returncode == 0
    assert r"A mode. Nothing \<leaks\>." in page.stdout
    assert "| key | Stage 6 costs $5 |  | verified |" in page.stdout
    assert "Nothing <leaks>." in tacit("prove", "mode", *listed, env=only_coq).stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["key"]', '["keys"]', "there is no shared.keys"),
        ('["key"]', '"key"', "needs `shares`, as a list"),
        ("{ final", "{ last", "needs `stages.final`"),
        ('"6"', "6", "needs `final`, as a string"),
        ("stages =", 'claims.key = { sentence = "", expected = "verified" }\nstages =', "both"),
    ],
)
def test_a_fault_in_sharing_is_named(old, new, message, claims, tacit):
    done = tacit("prove", *claims(TRUE, SHARING.replace(old, new), key="verified"))
    assert (done.returncode, message in done.stderr) == (2, True)


def test_markdown_shows_what_was_not_checked(claims, tacit, only_coq):
    page = tacit("prove", "--markdown", *claims(TRUE, PARTS, key="falsified"), env=only_coq)
    assert page.returncode == 1
    assert "3 claims: 1 as expected, 1 failed, 1 unchecked" in page.stdout
    assert r"| key | **Limit.** \[red\]key **(failed)** |  | verified | not run |" in page.stdout
    assert r"| key | \<b\>\|key |  | verified | not run |" in page.stdout
    assert "| same | same |  | n/a | not run |\n\nNot applicable:" in page.stdout


def test_a_listed_claim_with_a_warning_fails(claims, prove):
    vacuous = "lemma key: \"All k #i. Secret(k) @ i & k = 'a' ==> k = 'b'\""
    proved = prove(*claims(vacuous, key="verified"), "--engine", "coq")
    assert (proved.status, proved.verdicts("coq")) == (1, {"key": "verified"})


SUMMARY = 'print("summary of summaries:\\n  {} (all-traces): {} (2 steps)")'
MISBEHAVIOUR = {
    "time.sleep(60)": "over the time limit",
    "block = b'x' * 900_000_000; time.sleep(60)": "over the memory limit",
    "os.kill(os.getpid(), signal.SIGSEGV)": "signal 11",
    SUMMARY.format("key", "verified") + "; sys.exit(1)": "status 1",
    SUMMARY.format("another", "verified"): "no verdict",
    SUMMARY.format("key", "analysis incomplete"): "analysis incomplete",
}


@pytest.mark.parametrize(("behaviour", "reason"), MISBEHAVIOUR.items(), ids=MISBEHAVIOUR.values())
def test_a_prover_that_gives_no_answer_fails_the_run(
    behaviour, reason, claims, prove, fake_tamarin
):
    limit = 1 if "time limit" in reason else 60
    options = ("--timeout", limit, "--memory", 800, "--engine", "tamarin")
    proved = prove(*claims(TRUE, key="verified"), *options, env=fake_tamarin(behaviour))
    assert (proved.status, proved.verdicts("tamarin")) == (1, {"key": "undecided"})
    assert reason in proved.of("tamarin")["key"]["reason"]


def test_engines_that_disagree_fail_the_run(theory, prove, fake_tamarin):
    liar = fake_tamarin(SUMMARY.format("key", "falsified - found trace"))
    proved = prove(theory(RULES + TRUE), env=liar)
    assert (proved.verdicts("coq"), proved.status) == ({"key": "verified"}, 1)


def test_one_decision_is_enough_for_a_users_theory(theory, prove, fake_tamarin):
    proved = prove(theory(RULES + TRUE), env=fake_tamarin("sys.exit(1)"))
    assert (proved.verdicts("tamarin"), proved.status) == ({"key": "undecided"}, 0)


def test_coq_is_stopped_at_the_time_limit(theory, prove):
    unseen = f"rule B: [ ] --> [ Unseen{time.time_ns()}({', '.join(['$a'] * 3)}) ]"
    path = theory(RULES + unseen + "lemma key: \"'a' = 'b' | 'c' = 'c' | 'd' = 'e'\"")
    result = prove(path, "--engine", "coq", "--timeout", 0.001).of("coq")["key"]
    assert (result["verdict"], result["reason"]) == ("undecided", "over the time limit of 0.001 s")


@pytest.mark.parametrize("trouble", ["time.sleep(60)", "sys.exit(1)"])
def test_one_bad_lemma_costs_no_other_its_verdict(trouble, claims, prove, fake_tamarin):
    behaviour = f"{trouble} if '--prove=nonce' in sys.argv else {SUMMARY.format('key', 'verified')}"
    listed = claims(TRUE + FALSE, key="verified", nonce="falsified")
    fake = fake_tamarin(behaviour, ["key", "nonce"])
    proved = prove(*listed, "--engine", "tamarin", "--timeout", 3, env=fake)
    assert proved.verdicts("tamarin") == {"key": "verified", "nonce": "undecided"}


def test_an_absent_prover_is_not_run_whatever_it_said_before(claims, prove, tacit, fake_tamarin):
    options = claims(TRUE, key="verified")
    env = fake_tamarin(SUMMARY.format("key", "verified"))
    assert prove(*options, env=env).verdicts("tamarin") == {"key": "verified"}
    Path(env["PATH"], "tamarin-prover").unlink()
    assert prove(*options, env=env).verdicts("tamarin") == {"key": "not-run"}
    table = tacit("prove", *options, env=env)
    assert table.returncode == 0
    for text in ("[red]key", "not run", "https://tamarin-prover.com/", "1 claim: 1 as expected"):
        assert text in table.stdout
    assert tacit("prove", *options, "--engine", "tamarin", env=env).returncode == 2


def test_a_claim_that_only_an_absent_prover_can_express_is_unchecked(claims, tacit, only_coq):
    extra = 'not_applicable = { coq = "beyond it" }'
    done = tacit("prove", *claims(TRUE, extra, key="verified", other="verified"), env=only_coq)
    assert done.returncode == 0
    assert "2 claims: 1 as expected, 1 unchecked" in done.stdout


def test_a_model_that_the_named_engine_cannot_read_is_left_out(claims, prove):
    other = '[other]\ntitle = "Other"\nproverif = "other.pv"\nclaims = {}\n'
    proved = prove(*claims(TRUE, other, key="verified"), "--engine", "coq")
    assert (proved.status, proved.verdicts("coq")) == (0, {"key": "verified"})


def test_only_what_changed_is_checked_again(theory, prove):
    def reused(text):
        results = prove(theory(text), "--engine", "coq").of("coq")
        return {lemma for lemma, result in results.items() if "unchanged" in result["reason"]}

    # Names do not reach Coq, so it takes a new shape to be sure of a theory it has not seen.
    bits = ", ".join(f"'{bit}'" for bit in f"{time.time_ns():b}")
    rules = f"{RULES} rule B: [ ] --> [ Unseen({bits}) ]\n"
    assert reused(rules + TRUE + FALSE) == set()
    assert reused("// a comment\n" + rules + TRUE + FALSE) == {"key", "nonce"}
    assert reused(rules + TRUE.replace("K(k)", "K(<k, 'new'>)") + FALSE) == {"nonce"}
    assert reused(rules.replace("h(~k)", "~k") + TRUE + FALSE) == set()


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_prover_running(signum, theory, fake_tamarin):
    env = {**os.environ, **fake_tamarin("subprocess.run(['sleep', '600'])")}
    command = [Path(sys.executable).with_name("tacit"), "prove", theory(RULES + TRUE)]
    with psutil.Popen([*command, "--engine", "tamarin"], env=env, stdout=subprocess.DEVNULL) as run:
        deadline, provers = time.monotonic() + 60, []
        while len(provers) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
            provers = run.children(recursive=True)
        run.send_signal(signum)
        assert run.wait(60) == 130
    assert len(provers) == 2
    _, alive = psutil.wait_procs(provers, timeout=2)
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["nonsense"], "neither a model"),
        (["missing.spthy"], "cannot read missing.spthy"),
        (["kemtls", "--engine", "coq", "--lemma", "nonsense"], "no lemma `nonsense`"),
        (["kemtls", "--timeout", "0"], "positive"),
        (["kemtls", "--engine", "z3"], "invalid choice"),
    ],
)
def test_a_wrong_call_has_status_2(args, cause, tacit):
    done = tacit("prove", *args)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_theory_without_lemmas_is_not_a_success(theory, tacit):
    done = tacit("prove", theory(RULES))
    assert (done.returncode, "no lemma to check" in done.stderr) == (2, True)


@pytest.mark.needs("proverif")
def test_proverif_queries_are_matched_by_name(tmp_path, prove):
    (tmp_path / "small.pv").write_text(PROVERIF)
    proved = prove(tmp_path / "small.pv")
    expected = {"key": "verified", "runs": "verified", "query_3": "falsified"}
    assert (proved.verdicts("proverif"), proved.status) == (expected, 1)


@pytest.mark.needs("proverif")
def test_a_proverif_error_names_the_file_and_the_line(tmp_path, tacit):
    (tmp_path / "small.pv").write_text(PROVERIF.replace("out(c,", "out(c"))
    done = tacit("prove", tmp_path / "small.pv")
    assert done.returncode == 2
    assert 'File "small.pv", line 9' in done.stderr


@pytest.mark.needs("tamarin-prover")
def test_tamarin_gives_no_verdict_on_an_ill_formed_theory(theory, tacit):
    done = tacit("prove", theory(RULES + 'lemma l: "Ex #i. Secret(k) @ i"'), "--engine", "tamarin")
    assert (done.returncode, "ill-formed" in done.stderr) == (2, True)
