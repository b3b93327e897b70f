"""The part of the attacker's work that a trace depends on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tacit.charts.names import Names
from tacit.charts.trace import KNOWLEDGE, Event, Step, Trace, is_pair, parts
from tacit.coq.script import Derive, Recipe
from tacit.spthy import syntax as s

MOST_CHANGES = 3  # with more, a message counts as forged


@dataclass(frozen=True)
class Output:
    step: Step
    message: s.Term


def ingredients(line: Derive) -> Sequence[s.Term]:
    """What the attacker must know for one derivation."""
    match line.recipe, line.call or line.message:
        case Recipe.RAISED, s.App(_, (base, exponent)):
            return base, *s.variables(exponent)  # it raises to inv(x) without deducing that
        case ((Recipe.BUILT | Recipe.COMPUTED), s.App(_, args)):
            return args
        case _:
            return ()


class Work:
    """Follows the attacker's derivations backwards from what it needs."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.outputs = [Output(step, message) for step in trace.steps for message in step.outputs]
        self.derived: set[s.Term] = set()
        self.heard: set[Output] = set()
        self._first = {part: out for out in reversed(self.outputs) for part in parts(out.message)}

    def source(self, message: s.Term, time: int) -> Output | None:
        """The output before `time` that is the message, or else that shows it in the clear."""
        whole = [out for out in self.outputs if out.message == message and out.step.time < time]
        if whole:
            return whole[-1]
        first, derived = self._first.get(message), self.trace.derivations.get(message)
        is_own = derived and derived[1].recipe is Recipe.CHOSEN
        return first if first and first.step.time < time and not is_own else None

    def need(self, message: s.Term, time: int) -> None:
        if output := self.source(message, time):
            self.heard.add(output)
        elif message not in self.derived:
            self.derived.add(message)
            time, line = self.trace.derivations[message]
            for ingredient in ingredients(line):
                self.need(ingredient, time)

    def explain(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.fact.symbol in KNOWLEDGE:
                self.need(event.fact.args[0], event.time)

    def is_joined(self, message: s.Term, time: int) -> bool:
        """Whether a message only strings together what was sent before."""
        return (
            isinstance(message, s.App)
            and is_pair(message)
            and all(self.source(half, time) or self.is_joined(half, time) for half in message.args)
        )

    def original(
        self, message: s.Term, time: int, names: Names
    ) -> tuple[Output, dict[s.Term, s.Term]] | None:
        """An earlier output that differs from the message in few places, and those places."""
        found = []
        for output in self.outputs:
            kept: set[s.Term] = set()
            changes: dict[s.Term, s.Term] = {}
            if output.step.time < time and _same_shape(output.message, message, names):
                _compare(output.message, message, names, kept, changes)
                most = min(MOST_CHANGES, len(kept) * (MOST_CHANGES if _tag(message) else 1))
                if _tag(output.message) == _tag(message) and 0 < len(changes) <= most:
                    found.append((output, changes))
        return min(reversed(found), key=lambda pair: len(pair[1]), default=None)


def _tag(message: s.Term) -> s.Term | None:
    match message:
        case s.App(s.PAIR, (s.Constant() as tag, _)):
            return tag
        case _:
            return None


def _same_shape(old: s.Term, new: s.Term, names: Names) -> bool:
    if not (isinstance(old, s.App) and isinstance(new, s.App)):
        return False
    (f, olds), (g, news) = names.call(old), names.call(new)
    return f == g and len(olds) == len(news)


def _compare(
    old: s.Term, new: s.Term, names: Names, kept: set[s.Term], changes: dict[s.Term, s.Term]
) -> None:
    """Looks into two terms of one shape, and into the unnamed tuples among their arguments."""
    assert isinstance(old, s.App)
    assert isinstance(new, s.App)
    for before, after in zip(names.call(old)[1], names.call(new)[1], strict=True):
        if before == after:
            if any(var.sort is s.Sort.FRESH for var in s.variables(before)):
                kept.add(before)
        elif is_pair(before) and before not in names.of and _same_shape(before, after, names):
            _compare(before, after, names, kept, changes)
        else:
            changes[before] = after
