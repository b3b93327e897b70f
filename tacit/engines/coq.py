"""The Coq engine: each verdict is a theorem about the translated theory."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from tacit.cache import Entry, digest, own_digest, remembered
from tacit.coq.library import built_library
from tacit.coq.statement import Statement
from tacit.coq.translate import Translation
from tacit.engines.base import DECISIVE, Engine, Outcome, Verdict, cached_outcome
from tacit.spthy.neutral import with_neutral
from tacit.spthy.premise import premise_of
from tacit.spthy.reader import read_theory
from tacit.spthy.source import read_source
from tacit.spthy.syntax import Lemma, Theory

# How Coq says that the search returned `false`.
_SEARCH_FAILED = 'has type "true = true"'
_NOT_FOUND = "the search found neither a proof nor a trace within its bound"

# Either search can run away where the other would answer at once, so they take turns. A turn
# ends when this share of the time limit is spent, unless the other search has given up.
_TURNS = (1 / 8, 1 / 4, 3 / 4, 1)


class Coq(Engine):
    name = "coq"
    title = "Coq"
    suffix = ".spthy"
    program = "coqc"
    install_page = "https://rocq-prover.org/install"
    version_option = "--version"
    oldest_version = (8, 16)

    @cached_property
    def theory(self) -> Theory:
        return with_neutral(read_theory(self.path))

    @cached_property
    def translation(self) -> Translation:
        return Translation(self.theory)

    @cached_property
    def directory(self) -> Path:
        return self.library.directory.parent / digest(self.translation.text)

    def _unchanged(self, *subject: str) -> Path:
        """Where an answer for this very text is kept, which saves even parsing it."""
        return self.cache_file(self.key, *subject)

    async def load(self) -> Sequence[str]:
        text = read_source(self.path).text
        self.library = await built_library(self.pool, self.version)
        self.key = digest(own_digest(), str(self.library.directory), text)

        async def compile_theory() -> Entry:
            await self.library.must_compile(self.directory / "Theory.v", self.translation.text)
            return {}

        async def read() -> Entry:
            self.directory.mkdir(exist_ok=True)
            await remembered(self.directory / "Theory.json", compile_theory, lambda _: True)
            return {"lemmas": list(self.theory.lemmas)}

        entry, _ = await remembered(self._unchanged(), read, lambda _: True)
        return list(entry["lemmas"])

    def _statement(self, lemma: Lemma) -> Statement:
        reused = any(lemma.name in other.helpers for other in self.theory.lemmas.values())
        return Statement(self.translation.formula(lemma.formula)[0], lemma.exists_trace, reused)

    async def _helpers(self, lemma: Lemma) -> list[Statement]:
        """Those of its helpers that turn out to be theorems."""
        outcomes = await asyncio.gather(*map(self.decide, lemma.helpers))
        return [
            self._statement(self.theory.lemmas[name])
            for name, outcome in zip(lemma.helpers, outcomes, strict=True)
            if outcome.verdict is Verdict.VERIFIED
        ]

    async def _attempt(
        self, statement: Statement, verdict: Verdict, lemma: Lemma | None, timeout: float
    ) -> Outcome:
        holds = verdict is Verdict.VERIFIED
        refutes = statement.needs_refutation(holds=holds)
        helpers = await self._helpers(lemma) if lemma and refutes else []
        file = self.directory / f"{statement.module}.v"
        text, theorem = statement.theorem(helpers, holds=holds), statement.theorem_name(holds=holds)
        run = await (
            self.library.compile(file, text, timeout)
            if statement.reused and holds
            else self.library.check(file, text, statement.claim, theorem, timeout)
        )
        if run.status == 0:
            return Outcome(verdict, seconds=run.seconds)
        failed = _SEARCH_FAILED in " ".join(run.output.split())
        return Outcome(Verdict.UNDECIDED, _NOT_FOUND if failed else run.failure(), (), run.seconds)

    async def _prove(self, statement: Statement, likely: Verdict, lemma: Lemma | None) -> Outcome:
        """Tries for the likely verdict and for the other, within one time limit."""

        async def search() -> Outcome:
            spent, reason = 0.0, _NOT_FOUND
            hopes = sorted(DECISIVE, key=lambda verdict: verdict is not likely)
            for share in _TURNS:
                verdict = hopes.pop(0)
                left = self.pool.timeout * (share if hopes else 1) - spent
                outcome = await self._attempt(statement, verdict, lemma, left)
                spent += outcome.seconds
                if outcome.verdict in DECISIVE:
                    return replace(outcome, seconds=spent)
                if outcome.reason != _NOT_FOUND:
                    reason = outcome.reason
                if outcome.reason == self.pool.over_time() and spent < self.pool.timeout:
                    hopes.append(verdict)
                if not hopes:
                    break
            return Outcome(Verdict.UNDECIDED, reason, seconds=spent)

        # A theorem stays true whichever helpers led to it, so they are no part of its key.
        return await cached_outcome(self.directory / f"{statement.module}.json", search)

    async def _decide(self, lemma: str) -> Outcome:
        item = self.theory.lemmas[lemma]
        likely = self.expected.get(lemma, Verdict.VERIFIED)
        return await self._prove(self._statement(item), likely, item)

    async def report(self, lemma: str) -> Outcome:
        compute = partial(self._with_witness, lemma)
        return await cached_outcome(self._unchanged(lemma), compute, with_warnings=False)

    async def _with_witness(self, lemma: str) -> Outcome:
        """Also looks for a trace that satisfies the premise of a verified lemma."""
        outcome, item = await self.decide(lemma), self.theory.lemmas[lemma]
        premise = premise_of(item.formula)
        if outcome.verdict is not Verdict.VERIFIED or item.exists_trace or premise is None:
            return outcome
        statement = Statement(self.translation.formula(premise)[0], exists_trace=True)
        witness = await self._prove(statement, Verdict.VERIFIED, None)
        warnings = {
            Verdict.FALSIFIED: ("its premise never holds, so it says nothing",),
            Verdict.UNDECIDED: (f"its premise has no witness: {witness.reason}",),
        }
        return replace(
            outcome,
            warnings=warnings.get(witness.verdict, ()),
            seconds=outcome.seconds + witness.seconds,
        )
