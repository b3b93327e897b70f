"""The outcomes of a run, and what they add up to."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from tacit.claims import Claim, Model
from tacit.engines.base import DECISIVE, Outcome, Verdict

CACHED = "unchanged since it was checked"


class Status(Enum):
    PASSED = "as expected"
    FAILED = "failed"
    UNCHECKED = "unchecked"


@dataclass
class Row:
    """One claim. An engine that is still at work on it has None."""

    model: Model
    claim: Claim
    outcomes: dict[str, Outcome | None] = field(default_factory=dict)

    def finished(self) -> dict[str, Outcome]:
        return {engine: outcome for engine, outcome in self.outcomes.items() if outcome}

    def status(self) -> Status:
        outcomes = self.finished().values()
        verdicts = {outcome.verdict for outcome in outcomes}
        listed = self.model.claims is not None
        if verdicts & set(DECISIVE) - {self.claim.expected}:
            return Status.FAILED
        if listed and (Verdict.UNDECIDED in verdicts or any(o.warnings for o in outcomes)):
            return Status.FAILED
        if self.claim.expected in verdicts:
            return Status.PASSED
        return Status.UNCHECKED if listed else Status.FAILED

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {
                "model": self.model.name,
                "lemma": self.claim.lemma,
                "engine": engine,
                "verdict": outcome.verdict,
                "expected": self.claim.expected,
                "reason": outcome.reason or (CACHED if outcome.cached else ""),
                "warnings": list(outcome.warnings),
                "seconds": round(outcome.seconds, 3),
            }
            for engine, outcome in self.finished().items()
        ]
