"""Seeded theories that nobody tuned the search for."""

import random
from collections import Counter

import pytest

from tests.prove.generator import PRELUDE, generate

DECIDED = ("verified", "falsified")


def write(theory, seeds, arrange=list, prefix=""):
    return [
        theory("\n".join([PRELUDE, *arrange(generate(seed))]), f"{prefix}{seed}.spthy")
        for seed in seeds
    ]


def test_verdicts_do_not_depend_on_the_order_of_items(theory, prove):
    def shuffled(items):
        return random.Random(0).sample(items, len(items))

    def verdicts(files):
        results = prove(*files, "--engine", "coq").results
        order = {str(file): number for number, file in enumerate(files)}
        return {(order[r["model"]], r["lemma"]): r["verdict"] for r in results}

    plain = verdicts(write(theory, range(3)))
    assert plain == verdicts(write(theory, range(3), shuffled, "shuffled"))
    assert set(plain.values()) == set(DECIDED)


@pytest.mark.slow
@pytest.mark.needs("tamarin-prover")
def test_coq_never_contradicts_tamarin(theory, prove):
    results = prove(*write(theory, range(60)), "--timeout", 5).results
    coq, tamarin = (
        {(r["model"], r["lemma"]): r["verdict"] for r in results if r["engine"] == engine}
        for engine in ("coq", "tamarin")
    )
    pairs = Counter((coq[key], tamarin[key]) for key in coq)
    assert [key for key in coq if {coq[key], tamarin[key]} == set(DECIDED)] == []
    assert len(coq) == 240
    assert sum(verdict in DECIDED for verdict in coq.values()) >= 0.9 * len(coq), pairs
    for verdict in DECIDED:
        assert pairs[verdict, verdict] >= len(coq) / 4, pairs
