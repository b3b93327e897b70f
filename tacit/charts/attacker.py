"""The part of the attacker's work that a trace depends on."""

from collections.abc import Iterable
from dataclasses import dataclass

from tacit.charts.names import Names
from tacit.charts.trace import Step, Trace, is_pair, parts
from tacit.coq.script import Recipe
from tacit.spthy import syntax as s

MOST_CHANGES = 2  # with more, a message counts as forged


@dataclass(frozen=True)
class Output:
    step: Step
    message: s.Term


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
        _, line = self.trace.derivations[message]
        first = self._first.get(message)
        return first if first and first.step.time < time and line.recipe != Recipe.CHOSEN else None

    def need(self, message: s.Term, time: int) -> None:
        if output := self.source(message, time):
            self.heard.add(output)
        elif message not in self.derived:
            self.derived.add(message)
            time, line = self.trace.derivations[message]
            call = line.call or message
            if isinstance(call, s.App) and line.recipe is not Recipe.HEARD:
                for arg in call.args:
                    for known in self._known_parts(arg):
                        self.need(known, time)

    def _known_parts(self, term: s.Term) -> Iterable[s.Term]:
        """The attacker raises to `inv(x)` without ever deducing it."""
        if term in self.trace.derivations:
            return [term]
        return [var for var in s.variables(term) if var in self.trace.derivations]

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
                tags_differ = any(map(_is_tag, (output.message, message))) and (
                    _first(output.message) != _first(message)
                )
                if not tags_differ and len(changes) <= min(MOST_CHANGES, len(kept)):
                    found.append((output, changes))
        return min(reversed(found), key=lambda pair: len(pair[1]), default=None)


def _first(term: s.Term) -> s.Term:
    return term.args[0] if isinstance(term, s.App) and term.args else term


def _is_tag(message: s.Term) -> bool:
    return is_pair(message) and isinstance(_first(message), s.Constant)


def _same_shape(old: s.Term, new: s.Term, names: Names) -> bool:
    if not (isinstance(old, s.App) and isinstance(new, s.App)):
        return False
    (f, olds), (g, news) = names.call(old), names.call(new)
    return f == g and len(olds) == len(news)


def _compare(
    old: s.Term, new: s.Term, names: Names, kept: set[s.Term], changes: dict[s.Term, s.Term]
) -> None:
    """Looks into two terms of one shape, down to the values that have names."""
    assert isinstance(old, s.App)
    assert isinstance(new, s.App)
    for before, after in zip(names.call(old)[1], names.call(new)[1], strict=True):
        if before == after:
            if any(var.sort is s.Sort.FRESH for var in s.variables(before)):
                kept.add(before)
        elif before not in names.of and _same_shape(before, after, names):
            _compare(before, after, names, kept, changes)
        else:
            changes[before] = after
