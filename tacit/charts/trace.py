"""A script with its rules filled in. A time is the index of a line of the script."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tacit.coq.script import Derive, Line, Run, Send
from tacit.spthy import syntax as s
from tacit.spthy.rewriting import normal_form


@dataclass(frozen=True)
class Event:
    fact: s.App
    time: int


@dataclass(frozen=True, eq=False)
class Step:
    """One firing of a rule."""

    time: int
    rule: s.Rule
    values: dict[s.Var, s.Term]
    lets: dict[str, s.Term]
    inputs: tuple[s.Term, ...]
    actions: tuple[s.App, ...]
    outputs: tuple[s.Term, ...]
    sources: tuple[tuple[s.App, "Step"], ...]  # each fact that it takes, and who left it


def carried(facts: Sequence[s.App], symbol: s.Symbol) -> tuple[s.Term, ...]:
    return tuple(fact.args[0] for fact in facts if fact.symbol == symbol)


def state(facts: Sequence[s.App]) -> list[s.App]:
    return [fact for fact in facts if fact.symbol not in (s.IN, s.OUT, s.FR)]


def is_pair(term: s.Term) -> bool:
    return isinstance(term, s.App) and term.symbol == s.PAIR


def parts(term: s.Term) -> Iterator[s.Term]:
    """A term, and all that taking its pairs apart yields."""
    yield term
    if isinstance(term, s.App) and term.symbol == s.PAIR:
        for half in term.args:
            yield from parts(half)


class Trace:
    def __init__(self, theory: s.Theory, lines: Sequence[Line]) -> None:
        self.theory, self.lines = theory, lines
        self.steps: list[Step] = []
        self.events: dict[s.Symbol, list[Event]] = defaultdict(list)
        self.derivations: dict[s.Term, tuple[int, Derive]] = {}
        self._left: dict[s.App, list[Step]] = defaultdict(list)
        for time, line in enumerate(lines):
            match line:
                case Run():
                    self.steps.append(self._step(time, line))
                    facts = self.steps[-1].actions
                case Send(message):
                    facts = (s.App(s.K, (message,)),)
                case Derive(message):
                    self.derivations[message] = (time, line)
                    facts = (s.App(s.KU, (message,)),)
            for fact in facts:
                self.events[fact.symbol].append(Event(fact, time))

    def _step(self, time: int, run: Run) -> Step:
        known: dict[s.Term, s.Term] = dict(run.values.items())

        def value(term: s.Term) -> s.Term:
            if isinstance(term, s.App) and term not in known:
                known[term] = call = s.App(term.symbol, tuple(map(value, term.args)))
                if term.symbol in reducible:
                    known[term] = normal_form(call, self.theory.equations)
            return known.get(term, term)

        def filled(facts: Sequence[s.App]) -> tuple[s.App, ...]:
            return tuple(s.App(fact.symbol, tuple(map(value, fact.args))) for fact in facts)

        rule, reducible = run.rule, self.theory.reducible()
        premises, conclusions = filled(rule.premises), filled(rule.conclusions)
        step = Step(
            time,
            rule,
            run.values,
            {name: value(t) for name, t in rule.lets if set(s.variables(t)) <= run.values.keys()},
            carried(premises, s.IN),
            filled(rule.actions),
            carried(conclusions, s.OUT),
            tuple(
                (fact, self._left[fact][0] if fact.symbol.persistent else self._left[fact].pop(0))
                for fact in state(premises)
            ),
        )
        for fact in state(conclusions):
            self._left[fact].append(step)
        return step
