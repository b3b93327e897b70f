"""Asking Coq for the trace behind a verdict."""

from tacit.cache import Entry, digest, remembered
from tacit.coq.script import Line, parse_script
from tacit.coq.statement import HEADER
from tacit.engines.coq import Coq
from tacit.errors import TacitError
from tacit.spthy import syntax as s

# The rounds of `witness` in proofs/Verdict.v, which returns only what `confirms` accepts. The
# first find a shortest trace if it is small. The rest are those that gave the verdict.
_SHORT = "map (pair true) (seq 1 5)"
_ANY = "(false, 4 + first_limit T) :: map (pair true) [4; 8; 12; 24; max_steps]"
_SHORT_SHARE = 1 / 4  # of the time limit


def sought(lemma: s.Lemma) -> s.Formula:
    """What an attack on the lemma satisfies, or a run for it."""
    return lemma.formula if lemma.exists_trace else s.Not(lemma.formula)


async def checked_script(coq: Coq, lemma: s.Lemma) -> list[Line]:
    formula, numbers = coq.translation.formula(sought(lemma))
    file = coq.directory / f"Trace_{digest(formula, _SHORT, _ANY)}.v"

    async def search() -> Entry:
        for rounds, share in ((f"{_SHORT} ++ {_ANY}", _SHORT_SHARE), (_ANY, 1)):
            text = (
                f"{HEADER}Set Printing Depth 10000000.\nSet Printing Width 1000000.\n"
                "Eval vm_compute in option_map (fun s => lines (proj1_sig s))\n"
                f"  (witness T ({formula}) ({rounds})).\n"
            )
            run = await coq.library.compile(file, text, coq.pool.timeout * share)
            if not run.status and "= None" not in run.output:
                return {"printed": run.output}
        raise TacitError(f"Coq did not print the trace: {run.failure()}")

    entry, _ = await remembered(file.with_suffix(".json"), search, lambda _: True)
    return parse_script(entry["printed"], coq.translation, numbers)
