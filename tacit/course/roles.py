"""A client and a server, each as the sequence of steps that one machine could take.

A rule can do what no machine can: read another party's memory, or invert a hash by matching on it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tacit.course.lessons import Foul
from tacit.errors import Position
from tacit.spthy import syntax as s
from tacit.spthy.rewriting import match


@dataclass(frozen=True)
class Role:
    """In its steps, one variable is one value: a state's pattern is filled in from the step
    before, and the other variables are renamed apart."""

    name: str
    start: s.App  # Start(session, role, server, further settings)
    steps: Sequence[s.Rule]

    def traffic(self) -> list[s.App]:
        """Its In and Out facts, in order."""
        facts = (fact for step in self.steps for fact in (*step.premises, *step.conclusions))
        return [fact for fact in facts if fact.symbol in (s.IN, s.OUT)]


def foul(rule: s.Rule, problem: str) -> Foul:
    return Foul(f"in rule {rule.name}, {problem}", rule.at)


def facts_of(rule: s.Rule) -> tuple[s.App, ...]:
    return (*rule.premises, *rule.actions, *rule.conclusions)


def named(name: str, facts: Sequence[s.App]) -> list[s.App]:
    return [fact for fact in facts if fact.symbol.name == name]


def _states(facts: Sequence[s.App]) -> list[s.App]:
    return [f for f in facts if not f.symbol.persistent and f.symbol not in (s.IN, s.OUT, s.FR)]


def _filled(rule: s.Rule, values: dict[s.Var, s.Term]) -> s.Rule:
    premises, actions, conclusions = (
        tuple(s.App(f.symbol, tuple(s.substitute(a, values) for a in f.args)) for f in facts)
        for facts in (rule.premises, rule.actions, rule.conclusions)
    )
    return replace(rule, premises=premises, actions=actions, conclusions=conclusions)


def _apart(rule: s.Rule, number: int) -> s.Rule:
    return _filled(rule, {v: replace(v, binder=number) for v in s.variables(*facts_of(rule))})


def _next_step(name: str, steps: Sequence[s.Rule], rules: Sequence[s.Rule]) -> s.Rule | None:
    last = steps[-1]
    left = _states(last.conclusions)
    takers = [r for r in rules if {f.symbol for f in left} & {f.symbol for f in r.premises}]
    if not left or (not takers and named("Accept", last.actions)):
        return None
    state, *others = left
    if others:
        raise foul(last, f"the {name} leaves {len(left)} facts, and a step may leave one state")
    if len(takers) != 1:
        written = f"{state.symbol.name} with {len(state.args)} arguments"
        raise foul(last, f"the {name} leaves {written}, which exactly one rule must take")
    step = _apart(takers[0], len(steps) + 1)
    if named("Start", step.actions):
        raise foul(step, f"a session starts from {state.symbol.name}, which the {name} left")
    if len(_states(step.premises)) > 1 or any(step.name == each.name for each in steps):
        raise foul(step, f"the {name} may take only the one state that its step before left")
    values: dict[s.Var, s.Term] = {}
    if not match(_states(step.premises)[0], state, values):
        raise foul(step, f"{state.symbol.name} is not spelled as {last.name} left it")
    return _filled(step, values)


def find_role(name: str, rules: Sequence[s.Rule], at: Position) -> Role:
    """The rule that logs the role's Start, and those that its states lead to."""
    starts = [
        (step, fact)
        for step in (_apart(rule, 1) for rule in rules)
        for fact in named("Start", step.actions)
        if fact.args[1:2] == (s.Constant(name),)
    ]
    if len(starts) != 1:
        message = f"Start must be logged once for '{name}', and is logged {len(starts)} times"
        raise Foul(message, starts[-1][0].at if starts else at.path)
    ((first, start),) = starts
    for state in _states(first.premises):
        raise foul(first, f"the {name} starts from {state.symbol.name}, and not from the network")
    steps = [first]
    while step := _next_step(name, steps, rules):
        steps.append(step)
    return Role(name, start, steps)


def _openings(term: s.Term, equations: Sequence[s.Equation]) -> Iterator[tuple[s.Term, s.Term]]:
    """Each part that a destructor gets out of `term`, after the key that it needs."""
    for equation in equations:
        sealed, *keys = equation.left.args
        values: dict[s.Var, s.Term] = {}
        if isinstance(equation.right, s.Var) and match(sealed, term, values):
            key = s.App(s.PAIR, tuple(s.substitute(each, values) for each in keys))
            yield key, values[equation.right]


def check_knowledge(role: Role, equations: Sequence[s.Equation]) -> None:
    """Each value is one of the role's settings, or it draws it, looks it up by a name that it
    knows, or gets it out of a message with keys that it has. The rest of a pattern is a test."""
    known = set(s.variables(role.start))
    for step in role.steps:
        locked = [
            (fact.args[0] if fact.symbol.persistent else s.Constant(""), term)
            for fact in step.premises
            if fact.symbol.persistent or fact.symbol in (s.IN, s.FR)
            for term in fact.args
        ]
        while opened := [pair for pair in locked if known.issuperset(s.variables(pair[0]))]:
            locked = [pair for pair in locked if pair not in opened]
            for _, term in opened:
                if isinstance(term, s.Var):
                    known.add(term)
                locked += _openings(term, equations)
        for var in s.variables(*facts_of(step)):
            if var not in known:
                problem = f"the {role.name} has no way to learn {var}"
                raise foul(step, f"{problem}: it can neither guess nor invert a function")
