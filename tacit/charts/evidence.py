"""Why a formula holds on a trace. Coq has decided that it does: this only picks what to show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tacit.charts.trace import Event, Trace
from tacit.spthy import syntax as s
from tacit.spthy.rewriting import match

Values = Mapping[s.Var, s.Term]


@dataclass(frozen=True)
class Missing:
    """No values of `unknown` make all of these actions happen."""

    facts: tuple[s.App, ...]
    unknown: tuple[s.Var, ...]


@dataclass(frozen=True)
class Ordered:
    earlier: int
    later: int


@dataclass(frozen=True)
class Unequal:
    left: s.Term
    right: s.Term


Reason = Event | Missing | Ordered | Unequal


def _instant(time: int) -> s.Var:
    return s.Var("", s.Sort.TIME, time)


def _required(formula: s.Formula, truth: bool) -> Iterator[s.Atom]:
    """The atoms that must hold for a formula to have this truth value."""
    match formula, truth:
        case s.Atom() as atom, True:
            yield atom
        case s.Not(body), _:
            yield from _required(body, not truth)
        case (s.And(left, right), True) | (s.Or(left, right), False):
            yield from _required(left, truth)
            yield from _required(right, truth)
        case s.Implies(left, right), False:
            yield from _required(left, True)
            yield from _required(right, False)


def _well_sorted(var: s.Var, value: s.Term) -> bool:
    sort = s.Sort.PUBLIC if isinstance(value, s.Constant) else getattr(value, "sort", None)
    return var.sort in (s.Sort.MESSAGE, sort)


def _solutions(trace: Trace, guards: Sequence[s.Atom], values: Values) -> Iterator[Values]:
    """The extensions of `values` under which all guards hold. Actions come before equations."""
    if not guards:
        yield values
        return
    guard, *rest = guards
    options: list[list[tuple[s.Term, s.Term]]]
    if isinstance(guard.left, s.App) and guard.relation is s.Relation.ACTION:
        events = trace.events[guard.left.symbol]
        options = [[(guard.left, e.fact), (guard.right, _instant(e.time))] for e in events]
    elif set(s.variables(guard.left)) <= values.keys():
        options = [[(guard.right, s.substitute(guard.left, values))]]
    else:
        options = [[(guard.left, s.substitute(guard.right, values))]]
    for option in options:
        extended = dict(values)
        if all(match(pattern, term, extended) for pattern, term in option):
            yield from _solutions(trace, rest, extended)


def _candidates(
    trace: Trace, formula: s.Exists | s.Forall, values: Values
) -> tuple[list[Values], Missing]:
    """The values that could witness an `Ex` or refute an `All`, and what to say if none can."""
    outer = {var: value for var, value in values.items() if var not in formula.bound}
    atoms = list(_required(formula.body, isinstance(formula, s.Exists)))
    actions = [atom for atom in atoms if atom.relation is s.Relation.ACTION]
    loose = set(formula.bound) - set(s.variables(*(t for a in actions for t in s.terms_of(a))))
    equations = [
        atom
        for atom in atoms
        if atom.relation is s.Relation.EQUAL and loose & set(s.variables(atom.left, atom.right))
    ]
    found = [
        solution
        for solution in _solutions(trace, [*actions, *equations], outer)
        if all(_well_sorted(var, solution[var]) for var in formula.bound)
    ]
    facts = (s.substitute(action.left, outer) for action in actions)
    return found, Missing(tuple(f for f in facts if isinstance(f, s.App)), formula.bound)


def _judge_atom(trace: Trace, atom: s.Atom, values: Values) -> tuple[bool, list[Reason]]:
    left, right = s.substitute(atom.left, values), s.substitute(atom.right, values)
    match atom.relation, left, right:
        case s.Relation.ACTION, s.App() as fact, s.Var(binder=time):
            logged = Event(fact, time) in trace.events[fact.symbol]
            return logged, [Event(fact, time)] * logged
        case relation, s.Var(sort=s.Sort.TIME, binder=first), s.Var(binder=second):
            holds = first < second if relation is s.Relation.BEFORE else first == second
            return holds, [Ordered(*sorted((first, second)))] * (first != second)
        case _:
            return left == right, [Unequal(left, right)] * (left != right)


def _telling(reason: Reason) -> bool:
    """Of a premise, what did not happen and which constants differ only set the scene."""
    match reason:
        case Missing() | Unequal(s.Constant(), s.Constant()):
            return False
        case _:
            return True


def judge(trace: Trace, formula: s.Formula, values: Values) -> tuple[bool, list[Reason]]:
    """The truth of a formula, and the reasons that settle it."""
    match formula:
        case s.Falsum():
            return False, []
        case s.Atom():
            return _judge_atom(trace, formula, values)
        case s.Not(body):
            holds, reasons = judge(trace, body, values)
            return not holds, reasons
        case s.And(left, right) | s.Or(left, right) | s.Implies(left, right):
            settling = not isinstance(formula, s.And)
            holds, reasons = judge(trace, left, values)
            if isinstance(formula, s.Implies):
                holds, reasons = not holds, list(filter(_telling, reasons)) if holds else reasons
            if holds == settling:
                return holds, reasons
            holds, more = judge(trace, right, values)
            return holds, more if holds == settling else reasons + more
        case s.Exists(_, body) | s.Forall(_, body):
            settling = isinstance(formula, s.Exists)
            candidates, missing = _candidates(trace, formula, values)
            reasons = [missing] if missing.facts and not candidates else []
            for candidate in candidates:
                holds, more = judge(trace, body, candidate)
                if holds == settling:
                    return holds, more
                for atom in _required(body, settling):
                    if atom.relation is s.Relation.ACTION:
                        reasons += _judge_atom(trace, atom, candidate)[1]
                reasons += more
            return not settling, reasons


def witnesses(trace: Trace, formula: s.Exists) -> list[list[Event]]:
    """For each way in which the trace satisfies an `Ex`, the events that guard it."""
    guards = [a for a in _required(formula.body, True) if a.relation is s.Relation.ACTION]
    return [
        [e for guard in guards for e in _judge_atom(trace, guard, found)[1] if isinstance(e, Event)]
        for found in _candidates(trace, formula, {})[0]
        if judge(trace, formula.body, found)[0]
    ]
