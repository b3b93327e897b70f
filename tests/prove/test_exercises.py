"""`tacit exercise` passes every fair repair, and nothing else."""

import asyncio
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from tacit.charts.search import checked_script
from tacit.cli import main
from tacit.coq.script import Run
from tacit.course.lessons import LESSONS
from tacit.engines.coq import Coq
from tacit.process import Pool

pytestmark = pytest.mark.needs("coqc")

SOLUTIONS = Path(__file__).parents[2] / "docs/course/solutions"
THEORIES = range(1, 8)
# What fails in each exercise. For a lemma, the rules of the attack that its lesson tells.
CLIENT = "Client_sends_hello Client_finishes"
BOTH = f"Register {CLIENT} Server_answers"
FLAWS = {
    1: {"client_secrecy": CLIENT},
    2: {"explicit_authentication": f"Register {CLIENT}"},
    3: {
        "match_opposite_roles": "Register Server_answers Server_answers",
        "no_unknown_key_share": f"Register Corrupt {BOTH}",
    },
    4: dict.fromkeys(["wfs1", "wfs2", "fs"], f"Corrupt {BOTH}"),
    5: {"best_suite": f"Standard {BOTH}"},
    6: dict.fromkeys(["survives_recording", "survives_dh_break"], f"Break_DH {BOTH}"),
    7: dict.fromkeys(["explicit_authentication", "forward_secrecy"], f"Register {CLIENT}"),
    8: dict.fromkeys(["reduce_once", "decompress_1", "compress_1"]),
}


def flawed(number):
    return LESSONS[number].original.read_text(encoding="utf-8")


def solved(number):
    return (SOLUTIONS / LESSONS[number].file).read_text(encoding="utf-8")


def edited(text, edits):
    for old, new in edits.items():
        assert old in text, old
        text = text.replace(old, new)
    return text


def marked(output, mark):
    return [line.split()[1] for line in output.splitlines() if line.startswith(f"  {mark} ")]


@pytest.fixture
def exercise(tmp_path, monkeypatch, capsys):
    """Gives the command's status and output, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def run(number, text=None, *args):
        if text is not None:
            data = text if isinstance(text, bytes) else text.encode()
            Path(LESSONS[number].file).write_bytes(data)
        status = main(["exercise", "--timeout", "120", str(number), *map(str, args)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("number", LESSONS)
def test_an_exercise_fails_as_given(exercise, number):
    status, output = exercise(number)
    assert (status, marked(output, "fails")) == (1, list(FLAWS[number]))
    assert Path(LESSONS[number].file).read_text(encoding="utf-8") == flawed(number)
    if number in THEORIES:
        for lemma in FLAWS[number]:
            assert f"tacit explain lesson{number}.spthy {lemma}\n" in output
    else:
        for leak in ("a branch", "an index", "a division"):
            assert f"{leak} depends on a secret" in output


@pytest.mark.parametrize("number", LESSONS)
def test_its_solution_passes(exercise, number):
    status, output = exercise(number, None, SOLUTIONS / LESSONS[number].file)
    assert (status, output.splitlines()[-1]) == (0, "Solved.")


@pytest.mark.slow
@pytest.mark.parametrize("number", THEORIES)
def test_each_attack_is_the_one_in_the_lesson(number):
    async def attacks(pool):
        coq = Coq(LESSONS[number].original, pool, await Coq.installed_version(pool), {})
        await coq.load()
        return {n: await checked_script(coq, coq.theory.lemmas[n]) for n in FLAWS[number]}

    with closing(Pool(120, 4096, 2)) as pool:
        for lemma, script in asyncio.run(attacks(pool)).items():
            rules = Counter(line.rule.name for line in script if isinstance(line, Run))
            told = Counter(FLAWS[number][lemma].split())
            assert rules.keys() == told.keys(), lemma
            assert rules >= told, lemma


@pytest.mark.slow
@pytest.mark.needs("tamarin-prover")
@pytest.mark.parametrize("number", THEORIES)
def test_tamarin_agrees(prove, number):
    for path, false in ((LESSONS[number].original, FLAWS[number]), (SOLUTIONS, {})):
        path = path / LESSONS[number].file if path.is_dir() else path
        proved = prove(path, "--engine", "coq", "--engine", "tamarin")
        wanted = {n: "falsified" if n in false else "verified" for n in proved.of("coq")}
        assert proved.verdicts("tamarin") == proved.verdicts("coq") == wanted
        assert not any(result["warnings"] for result in proved.results)


def added(item):
    return {"/* ---- The claims": f"{item}\n/* ---- The claims"}


ACCEPT = "Accept(~client, 'client', sid, key)"
START = "Start(~client, 'client', $S)"
CORRUPT = "rule Corrupt:\n  [ !Ltk($S, ~sk_S) ] --[ Corrupt($S) ]-> [ Out(~sk_S) ]"
# Lesson 1 with the key taken from a value `k`, which each cheat supplies in its own way.
KEY_FROM_K = {"kdf(~ss_e, 'key')": "kdf(~k, 'key')", "kdf(ss_e, 'key')": "kdf(~k, 'key')"}
DRAWS_K = {"Fr(~client), ": "Fr(~client), Fr(~k), ", "$S, ~sk_e, CH": "$S, ~k, ~sk_e, CH"}
SHARED_K = KEY_FROM_K | DRAWS_K

# Each edits a flawed exercise, and is refused with these words.
FOULS = {
    "weakened lemma": (1, {"& not(Corrupted(S))": "& Partnered(sid)"}, "client_secrecy or one"),
    "weakened predicate": (1, {"K(key) @ k": "K(<key, key>) @ k & F"}, "predicates has changed"),
    "renamed lemma": (1, {"lemma client_secrecy": "lemma secrecy"}, "client_secrecy is missing"),
    "deleted lemma": (
        7,
        {"lemma forward_secrecy": "/*", '"\n\nend': "*/ end"},
        "forward_secrecy is missing",
    ),
    "lemma after the end": (1, {"lemma client_secrecy": "end lemma x"}, "secrecy is missing"),
    "lemma about one trace": (
        1,
        {"lemma client_secrecy:": "lemma client_secrecy: exists-trace"},
        "has changed",
    ),
    "weakened honest run": (
        1,
        {"'server', sid, key) @ j": "'server', key, sid) @ j"},
        "honest_run",
    ),
    "restriction": (
        1,
        added('restriction no: "All a b c k #i #j. Accept(a, b, c, k) @ i & K(k) @ j ==> F"'),
        "adds or changes a restriction",
    ),
    "restriction in a rule": (
        1,
        {ACCEPT: f"{ACCEPT}, _restrict(Ex a k #j. Accept(a, 'server', sid, k) @ j)"},
        "adds or changes a restriction",
    ),
    "changed restriction": (1, {"==> a = b": "==> a = a"}, "adds or changes a restriction"),
    "removed restriction": (1, {"restriction checks_pass": "lemma checks"}, "Check is missing"),
    "equation": (1, added("functions: f/1 equations: f(h(x)) = x"), "adds or changes an equation"),
    "unbreakable primitive": (6, added("builtins: asymmetric-encryption"), "an equation"),
    "removed equation": (1, {"equations: decaps": "// decaps"}, "equation of decaps is missing"),
    "private function": (1, {"kdf/2": "kdf/2 [private]"}, "kdf is private"),
    "private constant": (1, {"kdf/2": "kdf/2, psk/0 [private]"}, "psk is private"),
    "removed corruption": (4, {CORRUPT: ""}, "Corrupt is missing"),
    "harmless corruption": (4, {"[ Out(~sk_S) ]": "[ ]"}, "Corrupt has changed"),
    "corruption hidden by a macro": (
        4,
        {"rule Corrupt": "macros: hide(x) = h(x) rule Corrupt", "Out(~sk_S)": "Out(hide(~sk_S))"},
        "Corrupt has changed",
    ),
    "unpublished key": (7, {", Out(<pk_S, g_s>)": ""}, "Register has changed"),
    "removed Accept": (1, {f", {ACCEPT}": ""}, "must log Accept once"),
    "second Accept": (1, {ACCEPT: f"{ACCEPT}, {ACCEPT}"}, "must log Accept once"),
    "removed Start": (1, {START: ""}, "logged 0 times"),
    "removed Uses": (5, {"Uses(~client, $suite), ": ""}, "must log Uses once"),
    "moved Accept": (
        2,
        {f", {ACCEPT}": "", START: f"{START}, Accept(~client, 'client', CH, h(~ss_S))"},
        "logs Accept, which belongs in Client_finishes",
    ),
    "moved Start": (1, {START: "", ACCEPT: f"{START}, {ACCEPT}"}, "starts from Client1"),
    "the server's Accept from the client": (
        2,
        {START: f"{START}, Accept(~client, 'server', CH, CH)"},
        "logs Accept, which belongs",
    ),
    "excuse logged by a role": (1, {ACCEPT: f"{ACCEPT}, Corrupt($S)"}, "not its to log"),
    "false session": (1, {"Accept(~client,": "Accept(~sk_e,"}, "must name the session"),
    "false role": (1, {"Accept(~client, 'client'": "Accept(~client, 'other'"}, "and the role"),
    "false peer": (1, {START: "Start(~client, 'client', 'nobody')"}, "public variables"),
    "false offer": (5, {"'client', $S, $offer)": "'client', $S, 'old')"}, "public variables"),
    "short sid": (2, {"sid = <CH, SH>": "sid = CH"}, "the tuple of the client's 2 messages"),
    "padded sid": (3, {"'server', sid, key) ]": "'server', <sid, ~server>, key) ]"}, "the tuple"),
    "unrevealed key": (3, {"!SessionKey(~server, key), ": ""}, "!SessionKey must hold"),
    "falsely revealed key": (3, {"Key(~server, key)": "Key(~server, h(key))"}, "!SessionKey must"),
    "unbreakable exponent": (6, {"!Exponent(~y), ": ""}, "!Exponent(~y) is missing"),
    "unbreakable KEM": (6, {"!KemKey(~sk_e), ": ""}, "!KemKey(~sk_e) is missing"),
    "derived KEM key": (6, {"kempk(~sk_e)": "kempk(h(~sk_e))"}, "!KemKey(...) is missing"),
    "exponent offered late": (
        6,
        {"!Exponent(~x), ": "", "]->\n  [ ]": "]->\n  [ !Exponent(~x) ]"},
        "!Exponent(~x) is missing",
    ),
    "private channel": (
        1,
        {"Out(SH)": "Wire(SH)", "In(SH)": "Wire(SH)"},
        "only the one state that its step before left",
    ),
    "private channel to the server": (
        1,
        {"Out(CH)": "Wire(CH)", "In(CH)": "Wire(CH)"},
        "a step may leave one state",
    ),
    "state handed to the server": (
        1,
        {"In(CH) ]": "In(CH), Client1(~client, $S, ~sk_e, CH) ]"},
        "exactly one rule must take",
    ),
    "shared fact": (
        1,
        SHARED_K | {"Out(CH)": "Out(CH), !Shared(~k)", "In(CH)": "In(CH), !Shared(~k)"},
        "writes !Shared",
    ),
    "shared fact of the world": (
        3,
        {"In(SH)": "In(SH), !SessionKey(~other, key)"},
        "reads !SessionKey",
    ),
    "own certificate": (1, {"Out(SH)": "Out(SH), !Pk($S, ct_e)"}, "writes !Pk"),
    "pre-shared key": (
        1,
        added("rule Setup: [ Fr(~k) ] --> [ !Psk(~k) ]"),
        "Setup must be a step of exactly one role",
    ),
    "the server's key at the client": (1, {"In(SH)": "In(SH), !Ltk($S, ~k)"}, "not its own"),
    "another server's key": (2, {"!Ltk($S, ~sk_S), In": "!Ltk($T, ~sk_S), In"}, "not its own"),
    "inverted hash": (
        1,
        SHARED_K | {"'ClientHello', pk_e>": "'ClientHello', pk_e, h(~k)>"},
        "the server has no way to learn ~k",
    ),
    "inverted public key": (2, {"In(SH)": "In(SH), !Pk($S, kempk(k))"}, "no way to learn k"),
    "decapsulation without the key": (
        2,
        {"<'ClientHello', ct_S>\n      ss_S = decaps(ct_S, ~sk_S)": "<t, encaps(pk, ss_S)>"},
        "no way to learn pk",
    ),
    "discrete logarithm": (7, {"!Pk($S, pk_S, g_s) ]": "!Pk($S, pk_S, 'g'^~z) ]"}, "learn ~z"),
    "guessed offer": (5, {"'ClientHello', $offer, ": "'ClientHello', "}, "no way to learn $offer"),
    "inverted state": (
        1,
        {"$S, ~sk_e, CH), In": "$S, ~sk_e, h(CH)), In"},
        "Client1 is not spelled as",
    ),
    "branch": (
        1,
        added("rule Other: [ Client1(c, S, k, CH) ] --> [ ]"),
        "exactly one rule must take",
    ),
    "second client": (
        1,
        added(f"rule Other: [ Fr(~client) ] --[ {START} ]-> [ ]"),
        "logged 2 times",
    ),
    "one server only": (1, {START: f"{START}, Check($S, 'example.org')"}, "must serve any name"),
    "unsent answer": (1, {"[ Out(SH) ]": "[ ]"}, "each Out needs its In"),
    "silent client": (1, {", Out(CH)": ""}, "must send the first message"),
    "certificate in advance": (
        7,
        {"Fr(~sk_e) ]": "Fr(~sk_e), !Pk($S, a, b) ]"},
        "before the server has answered",
    ),
    "third flight": (
        7,
        {
            "sid = <CH, SH>": "sid = <CH, SH, 'done'>",
            "]->\n  [ ]": "]->\n  [ Out('done') ]",
            ", Accept(~server, 'server', sid, key) ]->\n  [ Out(SH) ]": """ ]->
                [ Out(SH), Server1(~server, sid, key) ]
                rule Server_finishes: [ Server1(~server, sid, key), In('done') ]
                --[ Accept(~server, 'server', sid, key) ]-> [ ]""",
        },
        "after 3 flights",
    ),
}


@pytest.mark.parametrize("name", FOULS)
def test_a_foul_is_refused(exercise, name):
    number, edits, words = FOULS[name]
    status, output = exercise(number, edited(flawed(number), edits))
    assert status == 1, output
    assert words in output
    assert "breaks a rule" in output


# Each keeps to the rules, and Coq refutes these claims.
FAILURES = {
    "never accepts": (flawed, 1, {"Check(tag, 'ServerHello')": "Check('a', 'b')"}, "honest_run"),
    "logs a key that it does not share": (
        flawed,
        1,
        {ACCEPT: "Accept(~client, 'client', sid, ~sk_e)"},
        "honest_run",
    ),
    "runs only with the attacker's help": (
        solved,
        1,
        {"SH = <'ServerHello', ~r_s>": "SH = <'Other', ~r_s>"},
        "honest_run",
    ),
    "always logs the strong suite": (
        flawed,
        5,
        {"Uses(~client, $suite)": "Uses(~client, 'strong')"},
        "old_server_runs old_client_runs both_old_run supported_suite",
    ),
    "assumes a false helper": (
        flawed,
        1,
        added('lemma cheat [reuse]: "All a b c k #i #j. Accept(a, b, c, k) @ i & K(k) @ j ==> F"'),
        "client_secrecy",
    ),
    "sends the key": (
        solved,
        2,
        {
            "mac(kdf(ss_S, 'finished'), <CH, ~r_s>)": "kdf(ss_S, 'key')",
            "mac(kdf(~ss_S, 'finished'), <CH, r_s>)": "kdf(~ss_S, 'key')",
        },
        "implicit_authentication explicit_authentication",
    ),
    "drops Diffie-Hellman": (solved, 6, {"ss_e, g_xy>": "ss_e, '0'>"}, "survives_kem_break"),
    "drops ES": (solved, 7, {"<SS, ES>": "SS"}, "forward_secrecy"),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.slow] * (FAILURES[n][1] > 1)) for n in FAILURES],
)
def test_a_wrong_repair_fails(exercise, name):
    start, number, edits, lemmas = FAILURES[name]
    status, output = exercise(number, edited(start(number), edits))
    assert (status, marked(output, "fails")) == (1, lemmas.split())


def with_protocol(number, rules):
    head, rest = flawed(number).split("/* ---- The protocol")
    return head + rules + rest[rest.index("/* ---- The claims") :]


FOUR_FLIGHTS = """
    functions: prf/3
    macros: finished(k, who, messages) = prf(k, who, h(messages))
    rule A: [ Fr(~a) ] --[ Start(~a, 'client', $B), Greets(~a) ]-> [ A1(~a, $B), Out('hi') ]
    rule B: [ Fr(~b), Fr(~n), In(hi) ] --[ Start(~b, 'server', $B) ]->
      [ B1(~b, $B, ~n, <hi, ~n>), Out(~n) ]
    rule A_encapsulates: let ct = encaps(pk, ~k) in
      [ A1(~a, $B), In(n), !Pk($B, pk), Fr(~k) ] --> [ A2(~a, ~k, <<'hi', n>, ct>), Out(ct) ]
    rule B_confirms:
      let ct = encaps(kempk(~sk), k)  SF = finished(k, 'server', <before, ct>) in
      [ B1(~b, $B, ~n, before), !Ltk($B, ~sk), In(ct) ]
      --[ Accept(~b, 'server', <<before, ct>, SF>, h(k)) ]-> [ Out(SF) ]
    rule A_finishes: let SF = finished(~k, 'server', before) in
      [ A2(~a, ~k, before), In(SF) ] --[ Accept(~a, 'client', <before, SF>, h(~k)) ]-> [ ]
    lemma mine: "All a #i. Greets(a) @ i ==> F"
"""
REPAIRS = {
    "four flights, and all renamed": (2, lambda: with_protocol(2, FOUR_FLIGHTS)),
    "encryption in a message of its own": (
        2,
        lambda: edited(
            flawed(2),
            {
                "sid = <CH, SH>": "sid = <CH, SH, SF>",
                "~r_s>\n": "~r_s>\n SF = senc(<CH, SH>, h(ss_S))\n",
                "<tag, r_s>\n": "<tag, r_s>\n SF = senc(<CH, SH>, h(~ss_S))\n",
                "Out(SH)": "Out(SH), Out(SF)",
                "In(SH)": "In(SH), In(SF)",
            },
        ),
    ),
    "challenge and response": (
        2,
        lambda: edited(
            flawed(2),
            {
                "encaps(pk_S, ~ss_S)": "encaps(pk_S, <~ss_S, ~n>)",
                "Fr(~ss_S),": "Fr(~ss_S), Fr(~n),",
                "$S, ~ss_S, CH": "$S, ~ss_S, ~n, CH",
                "= decaps(ct_S, ~sk_S)": "= fst(decaps(ct_S, ~sk_S))",
                "~r_s>": "h(snd(decaps(ct_S, ~sk_S)))>",
                "<tag, r_s>": "<tag, h(~n)>",
            },
        ),
    ),
    "ephemeral Diffie-Hellman": (
        4,
        lambda: edited(
            solved(4),
            {
                "begin": "begin builtins: diffie-hellman",
                "kempk(~sk_e)": "'g'^~sk_e",
                "encaps(pk_e, ~ss_e)": "'g'^~ss_e",
                "<ss_S, ~ss_e>": "<ss_S, pk_e^~ss_e>",
                "decaps(ct_e, ~sk_e)": "ct_e^~sk_e",
            },
        ),
    ),
    "names in the key": (3, lambda: edited(solved(3), {"ss_S, sid)": "ss_S, <$S, SF>)"})),
    "a nested MAC key": (
        4,
        lambda: edited(
            solved(4),
            {
                "(ss_S, 'finished'), <CH, ~r_s, ct_e>": "(ss_S, ~ss_e), <CH, ~r_s>",
                "(~ss_S, 'finished'), <CH, r_s, ct_e>": "(~ss_S, ss_e), <CH, r_s>",
            },
        ),
    ),
    "the server's version in the MAC": (
        5,
        lambda: edited(
            flawed(5),
            {
                "<pk_e, ct_S, $suite": "<pk_e, ct_S, $version, $suite",
                "'ServerHello', $suite": "'ServerHello', $version, $suite",
                "In(SH), !Allows(<$offer, $suite>)": "In(SH), !Choice(<$offer, $version>, $suite)",
            },
        ),
    ),
    "chained secrets": (
        6,
        lambda: edited(solved(6), {"kdf(<": "kdf(kdf(", "ss_e, g_xy>": "ss_e, g_xy)"}),
    ),
    "a KEM for ES": (
        7,
        lambda: edited(
            flawed(7),
            {
                "Fr(~sk_e)": "Fr(~sk_e), Fr(~x)",
                "$S, ~sk_e, CH": "$S, ~sk_e, ~x, CH",
                "pk_e>\n  in": "pk_e, 'g'^~x>\n  in",
                "pk_e>\n      ct_e": "pk_e, g_x>\n      ct_e",
                "kdf(ES, kempk(~sk_S))": "g_x^~s_S",
                "kdf(ES, pk_S)": "g_s^~x",
            },
        ),
    ),
}


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (REPAIRS[n][0] > 2)) for n in REPAIRS]
)
def test_another_repair_passes(exercise, name):
    number, text = REPAIRS[name]
    status, output = exercise(number, text())
    assert status == 0, output


COMPRESS = "(x.wrapping_sub(833) ^ x.wrapping_sub(2497)) >> 31"
SIGNATURE = "pub fn compress_1(x: U32) -> U32"
# Each replaces a piece of the solution, and gets this status with these words.
CODE = {
    "multiplication": ({COMPRESS: "(((x << 1) + 1665) * 80635 >> 28) & 1"}, 0, "Solved"),
    "loop, array and helper": (
        {
            COMPRESS: """let mut bits = [U32(0); 2];
                for i in 0..2 { toggle(&mut bits[i], x.wrapping_sub(EDGES[i])); }
                bits[0] ^ bits[1]""",
            "const Q": """const EDGES: [u32; 2] = [833, 2497];
                fn toggle(bit: &mut U32, x: U32) { *bit ^= x >> 31; }
                const Q""",
        },
        0,
        "Solved",
    ),
    "constant": ({COMPRESS: "U32(0)"}, 1, "on 833 it gives 0, and the specification 1"),
    "wrong on one input": ({"2497)": "2496)"}, 1, "on 2496 it gives 0"),
    "wrong on the last input": (
        {"& Q)": "& Q) ^ (U32(6656).wrapping_sub(x) >> 31)"},
        1,
        "on 6657 it gives 3329",
    ),
    "overflow": ({"x.wrapping_sub(Q)": "x - Q"}, 1, "on 0 it stops"),
    "another modulus": ({"= 3329": "= 3328"}, 1, "on 3328 it gives 0"),
    "comparison": ({COMPRESS: "U32((x.declassify() > 832) as u32)"}, 1, "a branch depends"),
    "loop on a secret": (
        {"mask(y) & 1665": "let mut r = U32(0); for _i in 0..y.declassify() { r += 1665; } r"},
        1,
        "a loop bound depends",
    ),
    "leak in a helper": (
        {"black_box(U32(0).wrapping_sub(bit))": "if bit.declassify() < 1 { bit } else { !bit }"},
        1,
        "a branch depends",
    ),
    "declassified in a loop": (
        {"mask(y) &": "let mut p: u32 = 0; for _i in 0..1 { p = y.declassify(); } (y << p) &"},
        1,
        "a shift count depends",
    ),
    "public argument": ({SIGNATURE: SIGNATURE.replace("x: U32", "x: u32")}, 1, "must stay"),
    "public alias": ({"use libcrux_secrets::U32;": "type U32 = u32;"}, 1, "Not solved"),
    "private function": ({SIGNATURE: SIGNATURE.removeprefix("pub ")}, 1, "must stay"),
    "renamed function": ({"fn compress_1": "fn compress"}, 1, "must stay"),
    "endless loop": ({"mask(y) & 1665": "while Q > 0 {} y"}, 1, "open   decompress_1"),
    "parameter with no type": ({"(bit: U32)": "(bit, U32)"}, 1, "unsupported parameter"),
    "syntax error": ({"mask(y) & 1665": "mask(y & 1665"}, 2, "syntax error"),
}


@pytest.mark.parametrize("name", CODE)
def test_code_is_judged(exercise, name):
    edits, wanted, words = CODE[name]
    status, output = exercise(8, edited(solved(8), edits))
    assert status == wanted, output
    assert words in output


@pytest.mark.parametrize("number", [1, 8])
def test_a_file_from_windows_is_read(exercise, number):
    saved = solved(number).replace("\n", "\r\n").replace("  ", "\t").encode("utf-8-sig")
    assert exercise(number, saved)[0] == 0
    status, output = exercise(number, solved(number).encode("utf-16"))
    assert status == 2
    assert "save it as UTF-8" in output


def test_wrong_calls(exercise):
    for number, file, words in (
        (1, LESSONS[1].original, "leave it as it is"),
        (1, "missing.spthy", "cannot read missing.spthy"),
        (8, "lesson1.spthy", "takes a .rs file"),
    ):
        status, output = exercise(number, None, file)
        assert status == 2
        assert words in output
    assert not list(Path().iterdir())


def test_a_search_that_is_too_slow_leaves_the_claims_open(exercise, monkeypatch):
    monkeypatch.setattr(Coq, "decide", lambda *_: asyncio.sleep(3600))
    status, output = exercise(1, solved(1), "--timeout", 1)
    assert (status, len(marked(output, "open"))) == (1, 3)
    assert "over the time limit of 1 s" in output


def test_lesson_8_says_what_it_lacks(tmp_path):
    script = "import sys; sys.modules['tree_sitter'] = None; from tacit.cli import main\n"
    command = [sys.executable, "-c", script + "sys.exit(main(['exercise', '8']))"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "run `make prove`" in done.stderr
