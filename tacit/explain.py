"""What there is to say about a lemma, and about a whole model, from Coq's verdicts."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import partial

from tacit.cache import Entry, remembered
from tacit.charts.chart import Chart
from tacit.charts.search import checked_script, sought
from tacit.charts.stages import Cover, Stage, broken, covered, stage_keys
from tacit.charts.story import Story
from tacit.charts.tidying import tidied
from tacit.charts.trace import Trace
from tacit.claims import Claim, Model
from tacit.engines.base import DECISIVE, Outcome, Verdict
from tacit.engines.coq import Coq
from tacit.errors import TacitError
from tacit.excerpts import Stated
from tacit.spthy import syntax as s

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
    """What it works out is kept under the text of the theory, which saves even parsing that."""

    model: Model
    coq: Coq
    known: Mapping[str, Outcome] = field(default_factory=dict)  # from a run that has ended
    _explanations: dict[str, asyncio.Task[Explanation]] = field(default_factory=dict)

    async def _kept(self, compute: Callable[[], Awaitable[Entry]], *subject: str) -> Entry:
        path = self.coq.cache_file(self.coq.key, "explained", *subject)
        return (await remembered(path, compute, lambda _: True))[0]

    async def lemmas(self) -> Mapping[str, bool]:
        """Whether each is an exists-trace lemma."""

        async def kinds() -> Entry:
            return {name: lemma.exists_trace for name, lemma in self.coq.theory.lemmas.items()}

        return await self._kept(kinds, "lemmas")

    async def _outcome(self, lemma: str) -> Outcome:
        return self.known.get(lemma) or await self.coq.report(lemma)

    async def outcomes(self) -> Mapping[str, Outcome]:
        names = await self.lemmas()
        self.known = dict(zip(names, await asyncio.gather(*map(self._outcome, names)), strict=True))
        return self.known

    async def _trace(self, name: str) -> Trace:
        lemma = self.coq.theory.lemmas[name]
        return tidied(Trace(self.coq.theory, await checked_script(self.coq, lemma)), sought(lemma))

    async def explain(self, lemma: str) -> Explanation:
        if lemma not in self._explanations:
            self._explanations[lemma] = asyncio.create_task(self._explain(lemma))
        return await self._explanations[lemma]

    async def _explain(self, name: str) -> Explanation:
        async def draw() -> Entry:
            return Story(await self._trace(name), self.coq.theory.lemmas[name]).chart().as_entry()

        outcome, exists_trace = await self._outcome(name), (await self.lemmas())[name]
        if outcome.verdict not in DECISIVE:
            return Explanation(outcome, f"There is no chart: {outcome.reason}.")
        finding = _FINDINGS[exists_trace, outcome.verdict]
        if outcome.verdict is Verdict.without_trace(exists_trace=exists_trace):
            return Explanation(outcome, finding)
        try:
            chart = Chart.from_entry(await self._kept(draw, "chart", name))
        except TacitError as error:
            return Explanation(outcome, f"There is no chart. {error}.", lost=True)
        claim = (self.model.claims or {}).get(name)
        subject = f'"{claim.sentence}"' if claim else name
        caption = f"A run for {subject}" if exists_trace else f"An attack on {subject}"
        return Explanation(outcome, finding, chart, caption)

    async def _stages(self, name: str) -> Entry:
        """The stages of a run, and for each verdict and lemma, its mark at each of them."""
        trace = await self._trace(name)
        stages = list(stage_keys(trace))
        lemmas = [each for each in self.coq.theory.lemmas.values() if not each.exists_trace]

        def marks(covers: Callable[[s.Lemma], Mapping[Stage, Cover]]) -> Entry:
            return {each.name: list(map(covers(each).get, stages)) for each in lemmas if stages}

        return {
            "stages": list(map(astuple, stages)),
            Verdict.VERIFIED: marks(partial(covered, trace)),
            Verdict.FALSIFIED: marks(broken),
        }

    async def overview(self) -> Overview | None:
        verdicts = {name: outcome.verdict for name, outcome in (await self.outcomes()).items()}
        lemmas = await self.lemmas()
        runs = [name for name in lemmas if lemmas[name] and verdicts[name] is Verdict.VERIFIED]
        if not runs:
            return None
        name = HONEST_RUN if HONEST_RUN in runs else runs[0]
        run = await self.explain(name)
        if not run.chart:
            return Overview(name, run)
        entry = await self._kept(partial(self._stages, name), "stages", name)
        stages = [Stage(*stage) for stage in entry["stages"]]
        covers = {
            lemma: {stage: Cover(mark) for stage, mark in zip(stages, marks, strict=True) if mark}
            for verdict in DECISIVE
            for lemma, marks in entry[verdict].items()
            if verdicts[lemma] is verdict
        }
        return Overview(name, run, stages, covers)
