"""Every check and every secret matters: without it, Coq finds an attack on some claim.

mutants.toml names a claim that falls to each mutant, or says why none does. For a mutant that
it lacks, `python -m tests.prove.test_mutants [MODEL]...` looks for one.
"""

import asyncio
import json
import random
import sys
import tomllib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tacit.engines.base import Verdict
from tacit.engines.coq import Coq
from tacit.engines.tamarin import Tamarin
from tacit.process import Pool
from tests.prove.mutants import FAMILIES, mutants_of

LISTED = tomllib.loads(Path(__file__).with_name("mutants.toml").read_text())


def listed(kind):
    return [(family, name) for family in LISTED for name in LISTED[family].get(kind, {})]


async def loaded(kind, path, pool, expected):
    engine = kind(path, pool, await kind.installed_version(pool), expected)
    await engine.load()
    return engine


async def verdict_on_listed_claim(kind, family, name, folder, timeout):
    model, lemma = LISTED[family]["falls"][name].split()
    mutant = mutants_of(family)[name]
    assert {m.name: m for m in mutant.models}[model].expected()[lemma] is Verdict.VERIFIED
    with closing(Pool(timeout, 4096, 2)) as pool:
        engine = await loaded(kind, mutant.write(folder)[model], pool, {lemma: Verdict.FALSIFIED})
        return (await engine.decide(lemma)).verdict


async def verdicts(mutant, folder, pool):
    """On each guarantee of the mutant's models. Match comes last: it is slow, and seldom falls."""
    files = mutant.write(folder)
    for about_match in (False, True):
        for model in mutant.models:
            coq = await loaded(Coq, files[model.name], pool, {})
            for name, lemma in coq.theory.lemmas.items():
                promised = model.expected()[name] is Verdict.VERIFIED and not lemma.exists_trace
                if promised and name.startswith("match_") == about_match:
                    yield f"{model.name} {name}", (await coq.decide(name)).verdict


@pytest.mark.parametrize("family", FAMILIES)
def test_every_mutant_is_listed_once(family):
    names = [name for kind in ("falls", "survives") for name in LISTED[family].get(kind, {})]
    assert sorted(names) == sorted(mutants_of(family))


@pytest.mark.slow
@pytest.mark.parametrize(("family", "name"), listed("falls"))
def test_a_claim_falls(family, name, tmp_path):
    verdict = asyncio.run(verdict_on_listed_claim(Coq, family, name, tmp_path, 240))
    assert verdict is Verdict.FALSIFIED


@pytest.mark.slow
@pytest.mark.parametrize(("family", "name"), listed("survives"))
def test_a_survivor_keeps_every_guarantee(family, name, tmp_path):
    async def collect():
        with closing(Pool(240, 4096, 2)) as pool:
            mutant = mutants_of(family)[name]
            return {claim: verdict async for claim, verdict in verdicts(mutant, tmp_path, pool)}

    found = asyncio.run(collect())
    assert LISTED[family]["survives"][name]
    assert found
    assert [claim for claim in found if found[claim] is not Verdict.VERIFIED] == []


@pytest.mark.slow
@pytest.mark.needs("tamarin-prover")
def test_tamarin_never_proves_what_coq_attacks(tmp_path):
    sample = random.Random(0).sample(listed("falls"), 24)
    found = {
        key: asyncio.run(verdict_on_listed_claim(Tamarin, *key, tmp_path / str(number), 20))
        for number, key in enumerate(sample)
    }
    print(found)
    assert [key for key in found if found[key] is Verdict.VERIFIED] == []
    assert list(found.values()).count(Verdict.FALSIFIED) >= len(sample) / 3


async def suggest(family, pool):
    known = {name for kind in LISTED.get(family, {}).values() for name in kind}
    for name, mutant in mutants_of(family).items():
        if name not in known:
            with TemporaryDirectory() as folder:
                finding = ""
                async for claim, verdict in verdicts(mutant, Path(folder), pool):
                    if verdict is Verdict.FALSIFIED:
                        finding = claim
                        break
                    if verdict is Verdict.UNDECIDED:
                        print(f"# undecided: {claim}")
            kind = "falls" if finding else "survives"
            print(f'{family}.{kind}.{json.dumps(name)} = "{finding}"', flush=True)


if __name__ == "__main__":
    for family in sys.argv[1:] or FAMILIES:
        with closing(Pool(30, 4096, 1)) as pool:
            asyncio.run(suggest(family, pool))
