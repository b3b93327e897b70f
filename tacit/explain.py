"""What there is to say about a lemma, and about a whole model, from Coq's verdicts."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tacit.charts.chart import Chart
from tacit.charts.search import checked_script
from tacit.charts.stages import Cover, Stage, broken, covered, stage_keys
from tacit.charts.story import Story
from tacit.charts.trace import Trace
from tacit.claims import Claim, Model
from tacit.engines.base import DECISIVE, Outcome, Verdict
from tacit.engines.coq import Coq
from tacit.errors import TacitError
from tacit.excerpts import Stated

HONEST_RUN = "honest_run"
NO_HONEST_RUN = "There is no run to draw: Coq has verified no exists-trace lemma of this model."

# By whether the lemma is exists-trace, and its verdict.
_FINDINGS = {
    (False, Verdict.VERIFIED): (
        "Coq proved that there is no attack, with any number of sessions, so there is no chart."
    ),
    (False, Verdict.FALSIFIED): "Coq checked this attack.",
    (True, Verdict.VERIFIED): "Coq checked this run.",
    (True, Verdict.FALSIFIED): (
        "Coq proved that there is no such run, so there is no chart. Look for a rule that can"
        " never fire, or for a check that can never pass."
    ),
}


@dataclass(frozen=True)
class Explanation:
    outcome: Outcome
    finding: str
    chart: Chart | None = None
    caption: str = ""
    trace: Trace | None = None
    lost: bool = False  # there is a trace, and Coq could not print it


@dataclass(frozen=True)
class Overview:
    """The honest run of a model, and what it shows of the claims."""

    lemma: str
    run: Explanation
    stages: Sequence[Stage] = ()
    covers: Mapping[str, Mapping[Stage, Cover]] = field(default_factory=dict)  # by lemma


def in_words(model: Model, claim: Claim, stated: Stated | None) -> str:
    """The sentence of a listed claim, or else the comment above the lemma."""
    listed = claim.lemma in (model.claims or {})
    return claim.sentence if listed else stated.comment if stated else ""


@dataclass
class Explainer:
    model: Model
    coq: Coq
    _explanations: dict[str, asyncio.Task[Explanation]] = field(default_factory=dict)

    async def explain(self, lemma: str) -> Explanation:
        if lemma not in self._explanations:
            self._explanations[lemma] = asyncio.create_task(self._explain(lemma))
        return await self._explanations[lemma]

    async def _explain(self, name: str) -> Explanation:
        outcome, lemma = await self.coq.report(name), self.coq.theory.lemmas[name]
        if outcome.verdict not in DECISIVE:
            return Explanation(outcome, f"There is no chart: {outcome.reason}.")
        finding = _FINDINGS[lemma.exists_trace, outcome.verdict]
        if outcome.verdict is Verdict.without_trace(exists_trace=lemma.exists_trace):
            return Explanation(outcome, finding)
        try:
            trace = Trace(self.coq.theory, await checked_script(self.coq, lemma))
        except TacitError as error:
            return Explanation(outcome, f"There is no chart. {error}.", lost=True)
        claim = (self.model.claims or {}).get(name)
        subject = f'"{claim.sentence}"' if claim else name
        caption = f"A run for {subject}" if lemma.exists_trace else f"An attack on {subject}"
        return Explanation(outcome, finding, Story(trace, lemma).chart(), caption, trace)

    async def overview(self) -> Overview | None:
        lemmas = self.coq.theory.lemmas
        outcomes = await asyncio.gather(*map(self.coq.decide, lemmas))
        verdicts = {name: outcome.verdict for name, outcome in zip(lemmas, outcomes, strict=True)}
        runs = [n for n in lemmas if lemmas[n].exists_trace and verdicts[n] is Verdict.VERIFIED]
        if not runs:
            return None
        name = HONEST_RUN if HONEST_RUN in runs else runs[0]
        run = await self.explain(name)
        if not (trace := run.trace):
            return Overview(name, run)
        covers = {
            other: covered(trace, lemma) if verdicts[other] is Verdict.VERIFIED else broken(lemma)
            for other, lemma in lemmas.items()
            if verdicts[other] in DECISIVE and not lemma.exists_trace
        }
        return Overview(name, run, list(stage_keys(trace)), covers)
