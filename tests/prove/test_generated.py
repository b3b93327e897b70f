"""Seeded theories that nobody tuned the search for."""

import random
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.prove.generator import generate, prelude

DECIDED = ("verified", "falsified")
THEORIES = 500


def write(theory, seeds, arrange=list, prefix=""):
    return [
        theory("\n".join([prelude(seed), *arrange(generate(seed))]), f"{prefix}{seed}.spthy")
        for seed in seeds
    ]


def test_verdicts_do_not_depend_on_the_order_of_items(theory, prove):
    def shuffled(items):
        return random.Random(0).sample(items, len(items))

    def verdicts(files):
        results = prove(*files, "--engine", "coq").results
        order = {str(file): number for number, file in enumerate(files)}
        return {(order[r["model"]], r["lemma"]): r["verdict"] for r in results}

    plain = verdicts(write(theory, range(2, 5)))
    assert plain == verdicts(write(theory, range(2, 5), shuffled, "shuffled"))
    assert set(plain.values()) == set(DECIDED)


@pytest.fixture
def coq_verdicts(theory, prove):
    results = prove(*write(theory, range(THEORIES)), "--engine", "coq", "--timeout", 8).results
    assert len(results) == 4 * THEORIES
    return {(r["model"], r["lemma"]): r["verdict"] for r in results}


@pytest.mark.slow
def test_coq_decides_nine_in_ten(coq_verdicts):
    counts = Counter(coq_verdicts.values())
    print(counts)
    assert sum(counts[verdict] for verdict in DECIDED) >= 0.9 * len(coq_verdicts)
    assert all(counts[verdict] >= len(coq_verdicts) / 4 for verdict in DECIDED)


def tamarin_verdicts(file):
    """From Tamarin itself and not through `tacit`, so that the two sides share no code."""
    command = ["timeout", "10", "tamarin-prover", "--prove", "--derivcheck-timeout=0", file]
    printed = subprocess.run([*command, "+RTS", "-N1"], capture_output=True, text=True).stdout
    found = re.findall(r"^  (l\d) \([a-z-]+\): (verified|falsified)", printed, re.MULTILINE)
    return {(file, lemma): verdict for lemma, verdict in found}


@pytest.mark.slow
@pytest.mark.needs("tamarin-prover")
def test_coq_never_contradicts_tamarin(coq_verdicts):
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(tamarin_verdicts, dict.fromkeys(file for file, _ in coq_verdicts))
        tamarin = {key: verdict for answer in answers for key, verdict in answer.items()}
    pairs = Counter((verdict, tamarin.get(key)) for key, verdict in coq_verdicts.items())
    print(pairs)
    assert [key for key in tamarin if {coq_verdicts[key], tamarin[key]} == set(DECIDED)] == []
    assert all(pairs[verdict, verdict] >= len(coq_verdicts) / 4 for verdict in DECIDED)
