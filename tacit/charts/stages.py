"""The stages of a multi-stage handshake: its keys, and which lemmas speak of each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

from tacit.charts.evidence import witnesses
from tacit.charts.names import Names
from tacit.charts.trace import Trace, is_pair, parts
from tacit.spthy import syntax as s
from tacit.spthy.premise import premise_of

ACCEPT = s.Symbol("Accept", 5, is_fact=True)  # session, role, stage, sid, key


@dataclass(frozen=True, order=True)
class Stage:
    role: str
    name: str


class Cover(Enum):
    NOW = "holds when the stage is accepted"
    LATER = "holds once a later stage is accepted"
    BROKEN = "has an attack at this stage"


def stage_of(fact: s.Term) -> Stage | None:
    match fact:
        case s.App(symbol, (_, s.Constant(role), s.Constant(name), _, _)) if symbol == ACCEPT:
            return Stage(role, name)
        case _:
            return None


def stage_keys(trace: Trace) -> dict[Stage, s.Term]:
    keys = {stage_of(event.fact): event.fact.args[-1] for event in trace.events[ACCEPT]}
    return {stage: keys[stage] for stage in sorted(filter(None, keys), key=_natural)}


def _natural(stage: Stage) -> tuple[str, int, str]:
    return stage.role, len(stage.name), stage.name


def _premise(lemma: s.Lemma) -> s.Exists | None:
    """Without what the attacker knows, which is nothing secret in an honest run."""
    match lemma.formula:
        case s.Forall(bound, s.Implies(guard, _)):
            premise = premise_of(s.Forall(bound, s.Implies(guard, s.Falsum())))
            return premise if isinstance(premise, s.Exists) else s.Exists(bound, guard)
        case _:
            return None


def covered(trace: Trace, lemma: s.Lemma) -> dict[Stage, Cover]:
    """The stages of an honest run that meet the premise of a verified lemma."""
    covers: dict[Stage, Cover] = {}
    premise = _premise(lemma)
    for events in witnesses(trace, premise) if premise else []:
        accepted = [(stage, e.time) for e in events if (stage := stage_of(e.fact))]
        for stage, time in accepted:
            waits = any(other.role == stage.role and time < then for other, then in accepted)
            if covers.get(stage) is not Cover.NOW:
                covers[stage] = Cover.LATER if waits else Cover.NOW
    return covers


def broken(lemma: s.Lemma) -> dict[Stage, Cover]:
    """For each role, the first stage that the premise of a falsified lemma spells out."""
    premise = _premise(lemma)
    guards = s.conjuncts(premise.body) if premise else []
    named = filter(None, (stage_of(guard.left) for guard in guards if isinstance(guard, s.Atom)))
    first = {stage.role: stage for stage in sorted(named, key=_natural, reverse=True)}
    return dict.fromkeys(first.values(), Cover.BROKEN)


def key_schedule(trace: Trace, names: Names) -> Iterator[str]:
    """Each key, after the keys that it comes from. Where there are no stages, the keys are the
    named values that are logged and never sent."""
    stages = stage_keys(trace)
    sent = {term for step in trace.steps for out in step.outputs for term in parts(out)}
    logged = (arg for step in trace.steps for fact in step.actions for arg in fact.args)
    keys: dict[s.Term, None] = {}
    seen: set[s.Term] = set()

    def visit(terms: Iterable[s.Term]) -> None:
        for term in terms:
            is_transcript = is_pair(term) and term in names.of
            if isinstance(term, s.App) and not (term in seen or term in sent or is_transcript):
                seen.add(term)
                visit(term.args)
                if term in names.of or term in stages.values():
                    keys[term] = None

    visit(stages.values() or logged)
    for key in keys:
        at = ", ".join(dict.fromkeys(stage.name for stage in stages if stages[stage] == key))
        definition = names.definition(key) if key in names.of else names.spelled(key)
        yield definition + (at and f" [stage {at}]")
