"""What a chart tells of a trace, and how it is laid out."""

import asyncio
import json
import xml.etree.ElementTree as ET

import pytest
from rich.cells import cell_len

from tacit.charts.chart import Arrow, Box, Chart, Deed, Lane, Side, Tone
from tacit.charts.evidence import judge
from tacit.charts.layout import wrap
from tacit.charts.search import checked_script, sought
from tacit.charts.svg import as_svg
from tacit.charts.terminal import draw
from tacit.charts.tidying import tidied
from tacit.charts.trace import Trace
from tacit.claims import BUNDLED, find_model, read_claims
from tacit.engines.base import Verdict
from tacit.engines.coq import Coq
from tacit.explain import Explainer
from tacit.process import Pool

MODELS = read_claims(BUNDLED)


def explaining(name, work):
    async def run():
        pool, model = Pool(120, 4096, 2), find_model(str(name), MODELS)
        try:
            version = await Coq.installed_version(pool)
            coq = Coq(model.files[".spthy"], pool, version, model.expected())
            await coq.load()
            return await work(Explainer(model, coq))
        finally:
            pool.close()

    return asyncio.run(run())


async def whole_trace(coq, lemma):
    return Trace(coq.theory, await checked_script(coq, lemma))


def chart_of(name, lemma):
    return explaining(name, lambda explainer: explainer.explain(lemma)).chart


def told(chart):
    """A line for each arrow, box, deed and item of a note."""
    lines = []
    for row in chart.rows:
        if isinstance(row, Arrow):
            lines.append(f"{row.source.name} > {row.target.name}: {row.label}")
        else:
            lines += [row.title, *(f"{deed.verb} {deed.thing}" for deed in row.deeds)]
    return lines + [item for note in chart.notes for item in note.items]


def test_lowes_attack_on_needham_schroeder(theory):
    path = theory("""
        builtins: asymmetric-encryption
        rule Keys: [ Fr(~sk) ] --[ Keys($A) ]-> [ !Ltk($A, ~sk), !Pk($A, pk(~sk)), Out(pk(~sk)) ]
        restriction once: "All A #i #j. Keys(A) @ i & Keys(A) @ j ==> #i = #j"
        rule Steal: [ !Ltk($A, ~sk) ] --[ Stolen($A) ]-> [ Out(~sk) ]
        rule Init1: let m1 = aenc(<'1', ~ni, $I>, pkR) in
          [ Fr(~ni), !Pk($R, pkR) ] --> [ Out(m1), Waiting($I, pkR, ~ni) ]
        rule Resp1: let m1 = aenc(<'1', ~ni, $I>, pk(~sk))  m2 = aenc(<'2', ~ni, ~nr>, pkI) in
          [ !Ltk($R, ~sk), In(m1), !Pk($I, pkI), Fr(~nr) ] --[ Secret($R, $I, ~nr) ]-> [ Out(m2) ]
        rule Init2: let m3 = aenc(<'3', ~nr>, pkR) in
          [ Waiting($I, pkR, ~ni), !Ltk($I, ~sk), In(aenc(<'2', ~ni, ~nr>, pk(~sk))) ]
          --> [ Out(m3) ]
        lemma secrecy: "All R I n #i #j. Secret(R, I, n) @ i & K(n) @ j
          ==> (Ex #s. Stolen(R) @ s) | (Ex #s. Stolen(I) @ s)"
    """)
    chart = chart_of(path, "secrecy")
    assert [lane.name for lane in chart.lanes] == ["Init", "Attacker", "Resp"]
    assert list(chart.remarks.values()) == ["key of $I", "key of $R'"]
    assert {
        "learns ~sk[$R]",
        "changes m1 to m1': pk(~sk[$R]) becomes pk(~sk[$R'])",
        "Resp > Init: m2 = aenc(<'2', ~ni, ~nr>, pk(~sk[$I]))",
        "opens m3 with ~sk[$R] to get <'3', ~nr>",
        "There is no Stolen($R'), and no Stolen($I).",
    } <= set(told(chart))


def test_exponents_that_the_attacker_adds_and_removes(theory):
    path = theory("""
        builtins: diffie-hellman
        rule Agree: let key = 'g'^~y^~x  X = 'g'^~x in
          [ Fr(~x), Fr(~y) ] --[ Secret(key) ]-> [ Out(<X, ~y>) ]
        rule Mask: [ Fr(~m), Fr(~r) ] --[ Masked(~m) ]-> [ Out(<~m^~r, ~r>) ]
        lemma secret: "All k #i. Secret(k) @ i ==> not(Ex #j. K(k) @ j)"
        lemma masked: "All m #i. Masked(m) @ i ==> not(Ex #j. K(m) @ j)"
    """)
    assert "derives key = X^~y" in told(chart_of(path, "secret"))
    assert "derives ~m = ~m^~r^inv(~r)" in told(chart_of(path, "masked"))


def test_a_compromise_comes_as_late_as_the_lemma_allows(theory):
    path = theory("""
        builtins: symmetric-encryption
        rule Keys: [ Fr(~k) ] --> [ !Key(~k) ]
        rule Steal: [ !Key(~k) ] --[ Stolen(~k) ]-> [ Out(~k) ]
        rule Tell: [ !Key(~k), Fr(~m) ] --[ Secret(~m, ~k) ]-> [ Out(senc(~m, ~k)) ]
        lemma early: "All m k #s #i #j. Stolen(k) @ s & Secret(m, k) @ i & K(m) @ j & s < i ==> F"
        lemma any: "All m k #s #i #j. Stolen(k) @ s & Secret(m, k) @ i & K(m) @ j ==> F"
    """)

    async def order(explainer):
        trace = await whole_trace(explainer.coq, explainer.coq.theory.lemmas["early"])
        lemmas = explainer.coq.theory.lemmas.values()
        return [[step.rule.name for step in tidied(trace, sought(x)).steps] for x in lemmas]

    assert explaining(path, order) == [["Keys", "Steal", "Tell"], ["Keys", "Tell", "Steal"]]


def test_a_replay_has_a_lane_for_each_session():
    chart = chart_of("kemtls-pdk", "stage1_no_replay")
    assert [lane.name for lane in chart.lanes] == ["Client", "Attacker", "Server 1", "Server 2"]
    assert {"Attacker > Server 2: replayed: CH", "~server is not ~server'."} <= set(told(chart))
    assert Chart.from_entry(json.loads(json.dumps(chart.as_entry()))) == chart


def test_sessions_that_nothing_needs_are_left_out():
    async def both(explainer):
        lemma = explainer.coq.theory.lemmas["honest_run"]
        return await whole_trace(explainer.coq, lemma), await explainer.explain("honest_run")

    trace, explanation = explaining("kemtls-pdk", both)
    assert [step.rule.name for step in trace.steps].count("Client_sends_hello") == 2
    assert [lane.name for lane in explanation.chart.lanes] == ["Client", "Network", "Server"]


def test_macros_and_new_names_keep_long_terms_short(theory):
    macros = ", ".join(f"m{n + 1}(x) = h(<m{n}(x), m{n}(x)>)" for n in range(3))
    long = "'" + "long " * 30 + "'"
    path = theory(f"""
        builtins: hashing
        macros: m0(x) = h(x), {macros}
        rule Tell: [ Fr(~a) ] --[ Big(h(<m3(m3(~a)), h({long}), h({long})>)) ]-> [ Out(~a) ]
        lemma big: "All x #i #j. Big(x) @ i & KU(x) @ j ==> F"
    """)
    text = "\n".join(told(chart_of(path, "big")))
    assert "knows h(<m3(m3(~a)), term, term>)" in text
    assert text.count(long) == 1


def crowded():
    left, middle = Lane("客户", Side.LEFT, "客户"), Lane("Attacker", Side.MIDDLE)
    servers = [Lane(f"Server {n}", Side.RIGHT, "Server") for n in range(1, 7)]
    rows = [
        Arrow(left, servers[0], "消息 = senc(<'你好 👋', ~n>, ~k)", Tone.HONEST, overheard=True)
    ]
    for server in servers:
        rows.append(Arrow(middle, server, "replayed: " + "f(x, " * 30, Tone.HOSTILE))
        deeds = (Deed("publishes", "鍵" * 90), Deed("logs", "Got(~n)", decisive=True))
        rows.append(Box(server, f"{server.name}: A_rule_with_a_very_long_name", deeds, Tone.HONEST))
    return Chart((left, middle, *servers), {servers[0]: "key of $S"}, tuple(rows), ())


@pytest.mark.parametrize("width", [24, 25, 40, 61, 80, 120, 300])
def test_a_crowded_chart_fits_and_loses_nothing(width):
    lines = [line.plain for line in draw(crowded(), width)]
    assert max(map(cell_len, lines)) <= width
    assert ("".join(lines).count("鍵"), "".join(lines).count("►")) == (6 * 90, 7)
    assert ("Server 6" in " ".join(lines[:2])) == (width >= 120)
    for top, line in enumerate(lines):
        if "╭" in line:
            bottom = next(below for below in lines[top:] if "╯" in below)
            assert cell_len(line.partition("╮")[0]) == cell_len(bottom.partition("╯")[0])
    picture = ET.fromstring(as_svg(crowded(), "A title", width))
    assert "".join(picture.itertext()).count("鍵") == 6 * 90


def test_lines_break_outside_brackets():
    assert wrap("forged: record(suite, key, <a, b>)", 32) == (
        "forged: record(suite, key,",
        "<a, b>)",
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", [n for n, model in MODELS.items() if ".spthy" in model.files])
def test_every_expected_attack_and_run_has_a_chart(name):
    async def check(explainer, lemma):
        trace = await whole_trace(explainer.coq, lemma)
        assert judge(trace, sought(lemma), {})[0], "the evidence must agree with Coq"
        chart = (await explainer.explain(lemma.name)).chart
        assert lemma.exists_trace or chart.notes[0].title == "Why the claim fails"
        assert not any("extract(expand(" in line for line in told(chart))
        for width in (40, 80):
            assert max(line.cell_len for line in draw(chart, width)) <= width
        ET.fromstring(as_svg(chart, lemma.name))

    async def check_all(explainer):
        expected = MODELS[name].expected()
        traced = [
            lemma
            for lemma in explainer.coq.theory.lemmas.values()
            if expected[lemma.name] is not Verdict.without_trace(exists_trace=lemma.exists_trace)
        ]
        await asyncio.gather(*(check(explainer, lemma) for lemma in traced))
        return traced

    assert explaining(name, check_all)
