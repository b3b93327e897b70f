"""The Coq file that states and proves one verdict. The statement is trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

from tacit.cache import digest
from tacit.coq.translate import coq_list

HEADER = "From Tacit Require Import Verdict.\nFrom Checked Require Import Theory.\n"


@dataclass(frozen=True)
class Statement:
    formula: str
    exists_trace: bool
    reused: bool = False  # so its file must be compiled, for others to require

    @property
    def key(self) -> str:
        return digest(repr(self))

    @property
    def module(self) -> str:
        return f"Lemma_{self.key}"

    @property
    def claim(self) -> str:
        return f"claim_{self.key}"

    def theorem_name(self, *, holds: bool) -> str:
        return f"{'verified' if holds else 'falsified'}_{self.key}"

    def needs_refutation(self, *, holds: bool) -> bool:
        """Whether the verdict says that there is no trace of some kind."""
        return holds != self.exists_trace

    def theorem(self, helpers: Sequence["Statement"], *, holds: bool) -> str:
        kind = "exists_trace" if self.exists_trace else "all_traces"
        claim, given = self.claim, ""
        if self.needs_refutation(holds=holds):
            proofs = "Forall_nil _"
            for helper in reversed(helpers):
                proofs = f"Forall_cons _ {helper.theorem_name(holds=True)} ({proofs})"
            given = f" {coq_list(helper.claim for helper in helpers)} ({proofs})"
        return (
            HEADER
            + "".join(f"From Checked Require Import {helper.module}.\n" for helper in helpers)
            + f"\nDefinition {claim} : formula :=\n  {self.formula}.\n\n"
            f"Theorem {self.theorem_name(holds=holds)} :\n"
            f"  {'' if holds else '~ '}{kind} T {claim}.\nProof.\n"
            f"  refine ({kind}_{'verified' if holds else 'falsified'} T {claim}{given} _).\n"
            "  vm_cast_no_check (eq_refl true).\nQed.\n"
        )
