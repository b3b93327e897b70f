"""Putting every selected claim to every engine that can take it."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from tacit.claims import Claim, Model
from tacit.engines import ENGINES
from tacit.engines.base import Engine, Outcome, Verdict
from tacit.errors import TacitError
from tacit.process import Pool
from tacit.results import Row, Status


@dataclass(frozen=True)
class _Ready:
    engine: Engine
    lemmas: Sequence[str]


@dataclass
class Run:
    pool: Pool
    models: Sequence[Model]
    named_engines: Sequence[str]  # none means all that are installed
    named_lemmas: Sequence[str]
    versions: dict[str, str] = field(default_factory=dict)
    absent: dict[str, str] = field(default_factory=dict)  # why, by engine
    rows: list[Row] = field(default_factory=list)
    engines: dict[tuple[str, str], Engine] = field(default_factory=dict)  # by model and name
    _jobs: dict[Engine, list[Row]] = field(default_factory=dict)

    def selects(self, engine: str) -> bool:
        return engine in (self.named_engines or ENGINES)

    def _engines(self, model: Model) -> list[str]:
        """The selected engines that read the model, or that it says why they cannot."""
        excused = {name for c in (model.claims or {}).values() for name in c.not_applicable}
        return [
            name
            for name, engine in ENGINES.items()
            if (engine.suffix in model.files or name in excused) and self.selects(name)
        ]

    async def _find(self, name: str) -> None:
        try:
            self.versions[name] = await ENGINES[name].installed_version(self.pool)
        except TacitError as error:
            if name in self.named_engines:
                raise
            self.absent[name] = str(error)

    async def _load(self, model: Model, name: str) -> _Ready | Outcome:
        """The engine, ready to start, or else the outcome that it gives to every claim."""
        if name in self.absent:
            return Outcome(Verdict.NOT_RUN, self.absent[name])
        kind = ENGINES[name]
        if kind.suffix not in model.files:
            return Outcome(Verdict.NOT_APPLICABLE, f"{model.name} has no {kind.suffix} file")
        engine = kind(model.files[kind.suffix], self.pool, self.versions[name], model.expected())
        try:
            return _Ready(engine, await engine.load())
        except TacitError as error:
            listed = model.claims is not None
            return Outcome(Verdict.UNDECIDED if listed else Verdict.NOT_APPLICABLE, str(error))

    async def _plan(self, model: Model) -> list[Row]:
        if not (names := self._engines(model)) and model.claims is not None:
            return []
        loads = await asyncio.gather(*(self._load(model, name) for name in names))
        ready = [load for load in loads if isinstance(load, _Ready)]
        self.engines |= {(model.name, load.engine.name): load.engine for load in ready}
        refusals = [load for load in loads if isinstance(load, Outcome)]
        broken = any(refusal.verdict is Verdict.UNDECIDED for refusal in refusals)
        if not ready and (broken or model.claims is None):
            reasons = dict.fromkeys(refusal.reason for refusal in refusals)
            raise TacitError("\n".join(reasons) or f"no selected engine reads {model.name}")
        claims = dict(model.claims or {})
        for lemma in (lemma for load in ready for lemma in load.lemmas):
            claims.setdefault(lemma, Claim(lemma, lemma))
        if not claims:
            raise TacitError(f"{model.name} has no lemma to check")
        rows = []
        for claim in claims.values():
            if claim.lemma in (self.named_lemmas or claims):
                rows.append(row := Row(model, claim))
                for name, load in zip(names, loads, strict=True):
                    row.outcomes[name] = outcome = _foregone(row, name, load)
                    if outcome is None and isinstance(load, _Ready):
                        self._jobs.setdefault(load.engine, []).append(row)
        return rows

    async def prepare(self) -> None:
        wanted = {name for model in self.models for name in self._engines(model)}
        await asyncio.gather(*map(self._find, wanted | set(self.named_engines)))
        for rows in await asyncio.gather(*map(self._plan, self.models)):
            self.rows += rows
        for lemma in set(self.named_lemmas) - {row.claim.lemma for row in self.rows}:
            raise TacitError(f"there is no lemma `{lemma}`")
        verdicts = {o.verdict for row in self.rows for o in row.finished().values()}
        if not self._jobs and Verdict.UNDECIDED not in verdicts:
            problem = "no selected engine that is installed can express these claims"
            raise TacitError("\n".join([problem, *self.absent.values()]))

    def by_model(self) -> list[list[Row]]:
        return [list(rows) for _, rows in groupby(self.rows, lambda row: row.model.name)]

    def failed(self) -> bool:
        return any(row.status() is Status.FAILED for row in self.rows)

    def summary(self) -> str:
        counts = Counter(row.status() for row in self.rows)
        parts = [f"{counts[status]} {status.value}" for status in Status if counts[status]]
        return f"{len(self.rows)} claim{'s' * (len(self.rows) != 1)}: {', '.join(parts)}"

    async def prove(self, on_change: Callable[[], None]) -> None:
        async def work(row: Row, engine: Engine) -> None:
            row.outcomes[engine.name] = await engine.report(row.claim.lemma)
            on_change()

        # A few files at a time: enough to keep every core busy, and they finish in order.
        window = asyncio.Semaphore(self.pool.jobs + 1)

        async def work_through(engine: Engine) -> None:
            async with window:
                await asyncio.gather(*(work(row, engine) for row in self._jobs[engine]))

        place = {model.name: number for number, model in enumerate(self.models)}
        engines = sorted(self._jobs, key=lambda engine: place[self._jobs[engine][0].model.name])
        await asyncio.gather(*map(work_through, engines))


def _foregone(row: Row, engine: str, load: _Ready | Outcome) -> Outcome | None:
    """The outcome, if it is known without running the prover."""
    lemma, claims = row.claim.lemma, row.model.claims
    stated = isinstance(load, _Ready) and lemma in load.lemmas
    if engine in row.claim.not_applicable:
        return Outcome(Verdict.NOT_APPLICABLE, row.claim.not_applicable[engine])
    if isinstance(load, Outcome):
        return load
    if claims is not None and lemma not in claims:
        return Outcome(Verdict.UNDECIDED, "the claims file does not list this lemma")
    if not stated:
        return Outcome(Verdict.UNDECIDED, f"{load.engine.path} has no such lemma")
    return None
