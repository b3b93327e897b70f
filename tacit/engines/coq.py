"""The Coq engine: each verdict is a theorem about the translated theory."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tacit.cache import Entry, digest, remembered
from tacit.coq.library import built_library
from tacit.coq.script import Line, parse_script
from tacit.coq.translate import Translation, coq_list
from tacit.engines.base import DECISIVE, Engine, Outcome, Verdict, cached_outcome
from tacit.errors import TacitError
from tacit.spthy.premise import premise_of
from tacit.spthy.reader import read_theory
from tacit.spthy.syntax import Formula, Lemma, Not

_HEADER = "From Tacit Require Import Verdict.\nFrom Checked Require Import Theory.\n"

# How Coq says that the search returned `false`.
_SEARCH_FAILED = 'has type "true = true"'
_NOT_FOUND = "the search found neither a proof nor a trace within its bound"


@dataclass(frozen=True)
class _Statement:
    kind: str  # all_traces or exists_trace
    formula: str

    @property
    def module(self) -> str:
        return "Lemma_" + digest(self.kind, self.formula)

    def needs_refutation(self, verdict: Verdict) -> bool:
        return verdict is Verdict.without_trace(exists_trace=self.kind == "exists_trace")

    def theorem(self, verdict: Verdict, helpers: Sequence["_Statement"]) -> str:
        modules = [helper.module for helper in helpers]
        given = ""
        if self.needs_refutation(verdict):
            proofs = "Forall_nil _"
            for module in reversed(modules):
                proofs = f"Forall_cons _ {module}.verdict ({proofs})"
            given = f" {coq_list(f'{module}.claim' for module in modules)} ({proofs})"
        return (
            _HEADER
            + "".join(f"From Checked Require {module}.\n" for module in modules)
            + f"\nDefinition claim : formula :=\n  {self.formula}.\n\n"
            f"Theorem verdict : {'~ ' * (verdict is Verdict.FALSIFIED)}{self.kind} T claim.\n"
            f"Proof.\n  refine ({self.kind}_{verdict} T claim{given} _).\n"
            "  vm_cast_no_check (eq_refl true).\nQed.\n"
        )


class Coq(Engine):
    name = "coq"
    title = "Coq"
    suffix = ".spthy"
    program = "coqc"
    install_page = "https://rocq-prover.org/install"
    version_option = "--version"
    oldest_version = (8, 16)

    async def load(self) -> Sequence[str]:
        self.theory = read_theory(self.path)
        self.translation = Translation(self.theory)
        self.library = await built_library(self.pool, self.version)
        self.directory = self.library.directory.parent / digest(self.translation.text)
        self.directory.mkdir(exist_ok=True)

        async def compile_theory() -> Entry:
            await self.library.must_compile(self.directory / "Theory.v", self.translation.text)
            return {}

        await remembered(self.directory / "Theory.json", compile_theory, lambda _: True)
        return list(self.theory.lemmas)

    def _statement(self, formula: Formula, *, exists: bool) -> _Statement:
        kind = "exists_trace" if exists else "all_traces"
        return _Statement(kind, self.translation.formula(formula)[0])

    async def _helpers(self, lemma: Lemma) -> list[_Statement]:
        """The earlier `reuse` lemmas that turn out to be theorems."""
        earlier = [self.theory.lemmas[name] for name in lemma.helpers]
        outcomes = await asyncio.gather(*(self.decide(other.name) for other in earlier))
        return [
            self._statement(other.formula, exists=False)
            for other, outcome in zip(earlier, outcomes, strict=True)
            if outcome.verdict is Verdict.VERIFIED
        ]

    async def _attempt(
        self, statement: _Statement, verdict: Verdict, helpers: Sequence[_Statement], timeout: float
    ) -> Outcome:
        file = self.directory / f"{statement.module}.v"

        async def check() -> Outcome:
            run = await self.library.compile(file, statement.theorem(verdict, helpers), timeout)
            if run.status == 0:
                return Outcome(verdict, seconds=run.seconds)
            failed = _SEARCH_FAILED in " ".join(run.output.split())
            reason = _NOT_FOUND if failed else run.failure()
            return Outcome(Verdict.UNDECIDED, reason, seconds=run.seconds)

        # A theorem stays true whichever helpers led to it, so they are no part of its key.
        return await cached_outcome(file.with_suffix(".json"), check)

    async def _prove(self, statement: _Statement, likely: Verdict, lemma: Lemma | None) -> Outcome:
        """Tries for the likely verdict, and then for the other, within one time limit."""
        spent = 0.0
        for verdict in sorted(DECISIVE, key=lambda verdict: verdict is not likely):
            refutes = statement.needs_refutation(verdict)
            helpers = await self._helpers(lemma) if lemma and refutes else []
            outcome = await self._attempt(statement, verdict, helpers, self.pool.timeout - spent)
            spent += outcome.seconds
            if outcome.reason != _NOT_FOUND:
                break
        return replace(outcome, seconds=spent)

    async def _decide(self, lemma: str) -> Outcome:
        item = self.theory.lemmas[lemma]
        statement = self._statement(item.formula, exists=item.exists_trace)
        return await self._prove(statement, self.expected.get(lemma, Verdict.VERIFIED), item)

    async def report(self, lemma: str) -> Outcome:
        """Also looks for a trace that satisfies the premise of a verified lemma."""
        outcome, item = await self.decide(lemma), self.theory.lemmas[lemma]
        premise = premise_of(item.formula)
        if outcome.verdict is not Verdict.VERIFIED or item.exists_trace or premise is None:
            return outcome
        witness = await self._prove(self._statement(premise, exists=True), Verdict.VERIFIED, None)
        warnings = {
            Verdict.FALSIFIED: ("its premise never holds, so it says nothing",),
            Verdict.UNDECIDED: (f"its premise has no witness: {witness.reason}",),
        }
        return replace(
            outcome,
            warnings=warnings.get(witness.verdict, ()),
            seconds=outcome.seconds + witness.seconds,
        )

    async def script(self, lemma: str) -> list[Line]:
        """A short attack on an all-traces lemma, or a short run for an exists-trace lemma."""
        item = self.theory.lemmas[lemma]
        formula, numbers = self.translation.formula(
            item.formula if item.exists_trace else Not(item.formula)
        )
        file = self.directory / f"Script_{digest(formula)}.v"

        async def search() -> Entry:
            text = (
                f"{_HEADER}Set Printing Depth 10000000.\nSet Printing Width 1000000.\n"
                f"Eval vm_compute in short_script T ({formula}).\n"
            )
            run = await self.library.compile(file, text)
            if run.status or "= None" in run.output:
                raise TacitError(f"no short trace for {lemma}: {run.failure()}")
            return {"printed": run.output}

        entry, _ = await remembered(file.with_suffix(".json"), search, lambda _: True)
        return parse_script(entry["printed"], self.translation, numbers)
