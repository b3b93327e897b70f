"""Leaving out the steps of a trace that neither the lemma nor any other step needs."""

from tacit.charts.attacker import Work
from tacit.charts.evidence import judge
from tacit.charts.trace import Event, Step, Trace
from tacit.spthy import syntax as s


def _decisive(trace: Trace, formula: s.Formula) -> set[Event] | None:
    """None if the trace does not satisfy the formula."""
    holds, reasons = judge(trace, formula, {})
    return {reason for reason in reasons if isinstance(reason, Event)} if holds else None


def _needed(trace: Trace, events: set[Event]) -> set[Step]:
    """The steps that leave a fact or a message which is used."""
    work = Work(trace)
    work.explain(events)
    for step in trace.steps:
        for message in step.inputs:
            work.need(message, step.time)
    takers = {source for step in trace.steps for _, source in step.sources}
    return takers | {output.step for output in work.heard}


def pruned(trace: Trace, formula: s.Formula) -> Trace:
    """A step goes only if the restrictions still hold, and the formula by the same events."""
    events = _decisive(trace, formula) or set()
    needed = _needed(trace, events)
    for step in reversed(trace.steps):
        if step not in needed:
            shorter = trace.without(step)
            left = _decisive(shorter, formula)
            allowed = (judge(shorter, each, {})[0] for each, _ in trace.theory.restrictions)
            if left is not None and left <= events and all(allowed):
                trace, events, needed = shorter, left, _needed(shorter, left)
    return trace
