"""Making a trace easier to follow: no needless step, and no compromise before its time."""

from tacit.charts.attacker import Work, ingredients
from tacit.charts.evidence import judge
from tacit.charts.parties import leaks
from tacit.charts.trace import Event, Step, Trace, parts
from tacit.coq.script import Derive, Recipe, Run, Send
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


def _is_allowed(trace: Trace) -> bool:
    return all(judge(trace, restriction, {})[0] for restriction, _ in trace.theory.restrictions)


def _pruned(trace: Trace, formula: s.Formula) -> Trace:
    events = _decisive(trace, formula) or set()
    needed = _needed(trace, events)
    for step in reversed(trace.steps):
        if step not in needed:
            shorter = trace.without(step)
            left = _decisive(shorter, formula)
            if left is not None and left <= events and _is_allowed(shorter):
                trace, events, needed = shorter, left, _needed(shorter, left)
    return trace


def _put_off(trace: Trace, leak: Step) -> Trace:
    """Moves a compromise, and all that the attacker makes of it, past the steps that receive
    none of that. Nothing that it passes depends on it."""
    steps = {step.time: step for step in trace.steps}
    given = {part for message in leak.outputs for part in parts(message)}
    gained: set[s.Term] = set()
    moved, last = {leak.time}, leak.time
    for time, line in list(enumerate(trace.lines))[leak.time + 1 :]:
        match line:
            case Run() if time in steps:
                if not gained.isdisjoint(steps[time].inputs):
                    break
                last = last if leaks(line.rule) else time
            case Send(message) if message in gained:
                moved.add(time)
            case Derive(message, recipe):
                is_given = recipe is Recipe.HEARD and message in given
                if is_given or not gained.isdisjoint(ingredients(line)):
                    gained.add(message)
                    moved.add(time)
    times = [t for t, line in enumerate(trace.lines) if t in steps or not isinstance(line, Run)]
    times.sort(key=lambda time: (max(time, last), True) if time in moved else (time, False))
    return Trace(trace.theory, [trace.lines[time] for time in times])


def tidied(trace: Trace, formula: s.Formula) -> Trace:
    """A change stands only if the restrictions still hold, and the formula by the same events."""
    trace = _pruned(trace, formula)
    facts = {event.fact for event in _decisive(trace, formula) or ()}
    for run in [trace.lines[step.time] for step in trace.steps if leaks(step.rule)]:
        later = _put_off(trace, next(step for step in trace.steps if trace.lines[step.time] is run))
        events = _decisive(later, formula)
        if events is not None and {event.fact for event in events} <= facts and _is_allowed(later):
            trace = later
    return trace
