"""Tamarin, with a few lemmas to a process, and one process for each that this leaves open."""

import asyncio
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tacit.cache import Entry, remembered
from tacit.engines.base import DECISIVE, SET_UP_SECONDS, Engine, Outcome, Verdict, cached_outcome
from tacit.errors import TacitError
from tacit.process import Finished
from tacit.spthy.source import read_source

# One core each, and a large nursery: Tamarin otherwise spends a third of its time collecting.
_RUNTIME = ("+RTS", "-N1", "-A128m", "-RTS")
# Each process first precomputes the theory's sources, which often takes longer than a proof.
_BATCH = 6
_LEMMA = re.compile(
    r"^lemma (\w+)\s*(?:\[(.*?)\])?:\s+(all-traces|exists-trace)", re.MULTILINE | re.DOTALL
)
_RESULT = re.compile(r"^  (\w+) \([a-z-]+\): (.*?) \(\d+ steps\)$", re.MULTILINE)
_WARNINGS = re.compile(r"^WARNING: the following wellformedness.*?^\*/", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^(\S.*?)\s*\n=+$", re.MULTILINE)

# These point at a likely slip. After any other warning, Tamarin's verdicts may be wrong.
_HARMLESS = re.compile(
    r"(Message )?Derivation Checks|Facts occur in the left|Public \w+ with mismatching"
    r"|Inexistant lemma actions|Restriction actions"
)


@dataclass(frozen=True)
class _Lemma:
    name: str
    attributes: frozenset[str]
    all_traces: bool


@dataclass(frozen=True)
class _Batch:
    lemmas: list[str]
    outcomes: asyncio.Task[dict[str, Outcome]]


class Tamarin(Engine):
    name = "tamarin"
    title = "Tamarin"
    suffix = ".spthy"
    program = "tamarin-prover"
    install_page = "https://tamarin-prover.com/install.html"
    version_option = "--version"
    oldest_version = (1, 10)

    async def _run(self, *options: str, timeout: float | None = None) -> Finished:
        """Tamarin stumbles over a byte order mark, and over CRLF in places. So it reads the
        text as decoded here, beside links to whatever else it may want, such as an oracle."""
        with TemporaryDirectory(prefix="tacit-") as root:
            copies = {Path(root + os.path.abspath(path)): path for path in self.files}  # noqa: PTH100
            for copy, path in copies.items():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(self.files[path], encoding="utf-8")
            main = next(iter(copies))
            if self.uses_oracle:
                for sibling in self.path.absolute().parent.iterdir():
                    if not (link := main.parent / sibling.name).exists():
                        link.symlink_to(sibling)
            run = await self.pool.run(
                [self.program, main, *options, *_RUNTIME],
                timeout=timeout,
                environment={"LC_ALL": "C.UTF-8"},
                directory=main.parent,
            )
        return replace(run, output=run.output.replace(root, ""))

    async def load(self) -> Sequence[str]:
        self.files = read_source(self.path).files
        self._gathering: _Batch | None = None
        self._batch_slots = asyncio.Semaphore(self.pool.jobs)
        self._batches_fail = False
        self.uses_oracle = any(
            re.search(r"heuristic\s*[:=]\s*\w{0,3}[oO]", text) for text in self.files.values()
        )

        async def inspect() -> Entry:
            run = await self._run(f"--derivcheck-timeout={SET_UP_SECONDS}", timeout=SET_UP_SECONDS)
            if run.status or "summary of summaries" not in run.output:
                raise TacitError(f"Tamarin cannot read this theory: {run.failure()}", self.path)
            return {"printed": run.output}

        entry, _ = await remembered(self.cache_file(*self.files.values()), inspect, lambda _: True)
        printed = entry["printed"]
        self.warnings = _warnings(printed)
        for warning in self.warnings:
            if not _HARMLESS.match(warning):
                raise TacitError(f"Tamarin finds this theory ill-formed: {warning}", self.path)
        self.lemmas = {
            name: _Lemma(name, frozenset(re.split(r",\s*", attributes)), kind == "all-traces")
            for name, attributes, kind in _LEMMA.findall(printed)
        }
        return list(self.lemmas)

    def _assumed(self, lemma: _Lemma) -> list[str]:
        """The lemmas that Tamarin takes on trust while it works on this one."""
        lemmas = list(self.lemmas.values())
        reused = [
            other
            for other in lemmas[: lemmas.index(lemma)]
            if "reuse" in other.attributes
            and other.all_traces
            and lemma.attributes.isdisjoint({f"hide_lemma={other.name}", "hide_lemma=ALL"})
        ]
        if "sources" in lemma.attributes:
            return [other.name for other in reused if "sources" in other.attributes]
        return [other.name for other in lemmas if other in reused or "sources" in other.attributes]

    async def _prove_together(self, lemmas: Sequence[str], timeout: float) -> dict[str, Outcome]:
        """Each lemma shows an equal share of the time."""
        options = [*(f"--prove={lemma}" for lemma in lemmas), "--derivcheck-timeout=0"]
        run = await self._run(*options, timeout=timeout)
        summary = run.output.rpartition("summary of summaries:")[2]
        results = dict(_RESULT.findall(summary)) if run.status == 0 else {}

        def outcome(result: str | None) -> Outcome:
            seconds = run.seconds / len(lemmas)
            for verdict in DECISIVE:
                if result and result.startswith(verdict):
                    return Outcome(verdict, seconds=seconds)
            return Outcome(Verdict.UNDECIDED, result or run.failure(), seconds=seconds)

        return {lemma: outcome(results.get(lemma)) for lemma in lemmas}

    async def _try_batch(self, lemmas: Sequence[str]) -> dict[str, Outcome]:
        """Those that half of one time limit decides. A theory gets no batch after a failed one."""
        self._gathering = None
        async with self._batch_slots:
            if self._batches_fail or len(lemmas) == 1:
                return {}
            outcomes = await self._prove_together(lemmas, self.pool.timeout / 2)
            decided = {name: each for name, each in outcomes.items() if each.verdict in DECISIVE}
            self._batches_fail |= not decided
            return decided

    async def _prove(self, lemma: str) -> Outcome:
        """Joins the lemmas that are asked for before the event loop starts their batch."""
        if not self._gathering or len(self._gathering.lemmas) == _BATCH:
            lemmas: list[str] = []
            self._gathering = _Batch(lemmas, asyncio.create_task(self._try_batch(lemmas)))
        self._gathering.lemmas.append(lemma)
        outcome = (await self._gathering.outcomes).get(lemma)
        return outcome or (await self._prove_together([lemma], self.pool.timeout))[lemma]

    async def _decide(self, lemma: str) -> Outcome:
        prove = partial(self._prove, lemma)
        item = self.lemmas[lemma]
        outcome = await cached_outcome(self.cache_file(*self.files.values(), lemma), prove)
        outcome = replace(outcome, warnings=self.warnings)
        if outcome.verdict is Verdict.without_trace(exists_trace=not item.all_traces):
            assumed = self._assumed(item)
            helpers = await asyncio.gather(*map(self.decide, assumed))
            for name, helper in zip(assumed, helpers, strict=True):
                if helper.verdict is not Verdict.VERIFIED:
                    reason = f"it rests on the lemma {name}, which is {helper.verdict}"
                    return replace(outcome, verdict=Verdict.UNDECIDED, reason=reason)
        return outcome


def _warnings(printed: str) -> tuple[str, ...]:
    block = _WARNINGS.search(printed)
    if not block:
        return ()
    _, *parts = _HEADING.split(block[0].removesuffix("*/"))
    sections = zip(parts[::2], parts[1::2], strict=True)
    found = tuple(f"{heading}: {' '.join(text.split())[:400]}" for heading, text in sections)
    return found or (" ".join(block[0].split())[:400],)
