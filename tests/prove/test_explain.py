"""`tacit explain` draws a checked trace in the model's own names."""

import os
import re
import shlex
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from tacit.files import MODELS

ROOT = MODELS.parent
LEAK = """
    builtins: symmetric-encryption
    rule Tell: let box = senc(~m, 'key') in [ Fr(~m) ] --[ Secret(~m) ]-> [ Out(box) ]
    // Nobody learns what is told.
    lemma secret: "All m #i. Secret(m) @ i ==> not(Ex #j. K(m) @ j)"
    lemma never: exists-trace "Ex #i. Secret('constant') @ i"
"""


def in_order(text, *parts):
    text = " ".join(re.sub("[│─═╭╮╰╯┬]", " ", text).split())
    for part in parts:
        assert part in text
        text = text.partition(part)[2]


def test_the_attack_on_early_data_and_the_readmes_chart(tacit, tmp_path):
    done = tacit("explain", "kemtls", "stage5_fs_early", "--svg", tmp_path / "attack.svg")
    assert done.returncode == 0
    in_order(
        done.stdout,
        "Client: stage 5 is fs before ServerFinished",
        "\"FsOnAcceptance('5')\"",
        "FsOnAcceptance(stage) <=>",
        "Falsified",
        "Client Attacker Server (absent)",
        "forged: SH = ",
        "accepts stage 5: CATS",
        "Corrupt($S) learns ~sk_S",
        "opens ct_S with ~sk_S to get ~ss_S",
        "knows CATS",
        "after step 6: Corrupt($S)",
        "There is no Reveal(_, _)",
    )
    for needless in ("Server_", "extract(", "CAHTS", "stage 1", "Offer"):
        assert needless not in done.stdout
    assert (tmp_path / "attack.svg").read_text() == (ROOT / "docs/attack.svg").read_text(), (
        "run `tacit explain kemtls stage5_fs_early --svg docs/attack.svg`"
    )


def test_the_honest_handshake_has_its_schedule_and_guarantees(tacit):
    done = tacit("explain", "kemtls")
    assert done.returncode == 0
    assert "Attacker" not in done.stdout
    in_order(
        done.stdout,
        "CH = <'ClientHello'",
        "SH = <'ServerHello'",
        "derives ~ss_S = decaps(ct_S, ~sk_S)",
        "Client_finishes accepts stage 6: SATS",
        "Key schedule HS = handshake_secret(~ss_e) CHTS = client_handshake(HS, CH_SH) [stage 1]",
    )
    rows = {line.split(":")[0]: line for line in done.stdout.splitlines()}
    assert "verified   . . + + + ." in rows["client_wfs2"]
    assert "verified   > > > > > +" in rows["client_fs"]
    assert "falsified  . . . . x ." in rows["stage5_fs_early"]
    assert rows["server_wfs1"].index("+ + + + + +") > rows["client_fs"].index("+")


def test_prove_prints_the_command_that_shows_an_attack(theory, tacit, tmp_path):
    path = theory(LEAK, "it's mine.spthy")
    proved = tacit("prove", path, "--engine", "coq", "--lemma", "secret", "--timeout", "200")
    (command,) = re.findall(r"^See why secret fails: (.*)", proved.stdout, re.MULTILINE)
    assert "--timeout 200" in command
    shown = subprocess.run(command, shell=True, capture_output=True, text=True)
    in_order(shown.stdout, "Nobody learns what is told.", "opens box to get ~m", "knows ~m")
    assert Path(shlex.split(command)[0]).name == "tacit"


def test_an_expected_attack_needs_no_command(tacit):
    done = tacit("prove", "kemtls", "--engine", "coq", "--lemma", "stage5_fs_early")
    assert (done.returncode, "explain" in done.stdout) == (0, False)


def test_a_users_text_stays_text(theory, tacit, tmp_path):
    hostile = "[bold]\x1b[2J\u202e</text><script>]]>&密钥"
    path = theory(LEAK.replace("'key'", f"'{hostile}'").replace("Nobody", hostile))
    done = tacit("explain", path, "secret", "--svg", tmp_path / "out.svg")
    shown = "[bold]?[2J?</text><script>]]>&密钥"
    in_order(done.stdout, f"{shown} learns", f"box = senc(~m, '{shown}')")
    assert "\x1b" not in done.stdout
    picture = ET.parse(tmp_path / "out.svg").getroot()
    assert shown in "".join(picture.itertext())
    assert not any(node.tag.endswith("script") for node in picture.iter())
    in_ascii = tacit("explain", path, "secret", env={"PYTHONIOENCODING": "ascii"})
    assert (in_ascii.returncode, "-->|" in in_ascii.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "status", "answer"),
    [
        (["kemtls", "certified_key"], 0, "Verified. Coq proved that there is no attack"),
        (["kemtls-deniability", "offline_deniability"], 1, "no chart, as charts come from Coq"),
        (["kemtls-deniability"], 1, "offline_deniability: A judge"),
        (["kemtls", "stage5_fs"], 2, "Did you mean `stage5_fs_early`?"),
        (["kemtsl"], 2, "neither a model (kemtls,"),
        (["kemtls", "honest_run", "--svg", os.devnull + "/a.svg"], 2, "cannot write"),
    ],
)
def test_without_a_chart_there_is_a_clear_answer(tacit, arguments, status, answer):
    done = tacit("explain", *arguments)
    assert (done.returncode, answer in done.stdout + done.stderr) == (status, True)


def test_no_run_and_no_verdict_write_no_picture(theory, tacit, tmp_path):
    picture = tmp_path / "out.svg"
    done = tacit("explain", theory(LEAK), "never", "--svg", picture)
    in_order(done.stdout, "Falsified", "no such run", "was not written")
    assert done.returncode == 1
    done = tacit(
        "explain", "--timeout", "0.001", theory(LEAK.replace("@ j", "@ j & j < i")), "secret"
    )
    in_order(done.stdout, "Undecided", "time limit")
    assert (done.returncode, picture.exists()) == (1, False)
