"""Checking an answer that is a theory: first that it is fair, and then its claims."""

import asyncio
import shlex
from dataclasses import replace
from pathlib import Path

from tacit.course.frame import check_frame
from tacit.course.lessons import Finding, Lesson, Mark
from tacit.course.protocol import Setting, check_protocol
from tacit.engines.base import Outcome, Verdict
from tacit.engines.coq import Coq
from tacit.files import read_text
from tacit.process import Pool
from tacit.spthy import syntax as s
from tacit.spthy.reader import read_theory
from tacit.text import program

_NO_RUN = (
    "There is no such run. Each side must spell a message as the other sends it,",
    "pass its own checks, and derive the other's key.",
)
_SLOW = (
    "If a role sends on a value that it decrypted, the search may never end: send its hash.",
    "Otherwise allow more time with --timeout.",
)


def check_fairness(lesson: Lesson, path: Path) -> s.Theory:
    """Raises a `Foul`, or gives the lesson's own theory."""
    setting, theory = Setting.of(lesson, read_theory(lesson.original)), read_theory(path)
    check_frame(theory, setting.theory, setting.world, path)
    check_protocol(theory, setting)
    return setting.theory


def _finding(lemma: s.Lemma, outcome: Outcome, path: Path) -> Finding:
    if outcome.verdict is Verdict.VERIFIED:
        return Finding(lemma.name, Mark.HOLDS)
    claim = read_text(lemma.at.path).splitlines()[lemma.at.line - 2].strip("/* ")
    if outcome.verdict is not Verdict.FALSIFIED:
        return Finding(lemma.name, Mark.OPEN, (claim, f"Undecided: {outcome.reason}.", *_SLOW))
    if lemma.exists_trace:
        return Finding(lemma.name, Mark.FAILS, (claim, *_NO_RUN))
    command = shlex.join([program(), "explain", str(path), lemma.name])
    return Finding(lemma.name, Mark.FAILS, (claim, f"See the attack: {command}"))


async def check_theory(lesson: Lesson, path: Path, pool: Pool) -> list[Finding]:
    """The pool's time limit is for all of the claims together."""
    lemmas = check_fairness(lesson, path).lemmas
    # Coq's two searches take turns, and on a busy machine a short turn goes on starting Coq.
    patient = replace(pool, timeout=3 * pool.timeout)
    coq = Coq(path, patient, await Coq.installed_version(pool), {})
    await coq.load()
    tasks = {name: asyncio.ensure_future(coq.decide(name)) for name in lemmas}
    done, _ = await asyncio.wait(tasks.values(), timeout=pool.timeout)
    late = Outcome(Verdict.UNDECIDED, pool.over_time())
    outcomes = {name: task.result() if task in done else late for name, task in tasks.items()}
    return [_finding(lemmas[name], outcome, path) for name, outcome in outcomes.items()]
