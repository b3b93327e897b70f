"""Who takes each step. A theory does not say, so this reads it from the shape of the rules."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum

from tacit.charts.chart import Lane, Side
from tacit.charts.trace import Step, Trace, carried, state
from tacit.spthy import syntax as s


class Kind(Enum):
    SESSION = "a step of a party"
    SET_UP = "makes keys or settings"
    COMPROMISE = "hands stored secrets to the attacker"


def _words(rule: s.Rule) -> list[str]:
    """`Client_sends_hello`, `ClientHello` and `client2` all start with `Client`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", rule.name)
    return [w[0].upper() + w[1:] for w in re.findall(r"[^\W\d_]+", spaced)] or [rule.name]


def _roles(rules: Sequence[s.Rule]) -> dict[str, str]:
    """By rule: the word of its name that starts the most names, so `Hybrid_server` is a Server."""
    starts = Counter(_words(rule)[0] for rule in rules if _talks(rule))
    return {rule.name: max(_words(rule), key=lambda word: starts[word]) for rule in rules}


def _talks(rule: s.Rule) -> bool:
    return bool(carried(rule.premises, s.IN)) or _is_linear((*rule.premises, *rule.conclusions))


def _is_linear(facts: Sequence[s.App]) -> bool:
    return any(not fact.symbol.persistent for fact in state(facts))


def _leaks(rule: s.Rule) -> bool:
    stored, outputs = state(rule.premises), carried(rule.conclusions, s.OUT)
    held = {arg for fact in stored for arg in fact.args}

    def is_held(term: s.Term) -> bool:
        if isinstance(term, s.App) and (term.symbol == s.PAIR or not term.args):
            return term in held or all(map(is_held, term.args))
        return term in held

    only_gives = not (_talks(rule) or state(rule.conclusions) or carried(rule.premises, s.FR))
    return only_gives and bool(rule.actions and outputs) and all(map(is_held, outputs))


class Parties:
    def __init__(self, trace: Trace) -> None:
        rules = trace.theory.rules
        self._role = _roles(rules)
        self._talking = Counter(self._role[rule.name] for rule in rules if _talks(rule))
        self._read = {fact.symbol for r in rules if not _leaks(r) for fact in state(r.premises)}
        self.kind = {step: self._kind(step, trace.steps) for step in trace.steps}
        sessions = self._sessions([step for step in trace.steps if self.kind[step] is Kind.SESSION])
        self.lane: dict[Step, Lane] = {}
        self.lanes = self._lanes(sessions)

    def _kind(self, step: Step, steps: Sequence[Step]) -> Kind:
        rule = step.rule
        if _leaks(rule):
            return Kind.COMPROMISE
        if step.inputs or _is_linear(rule.premises):
            return Kind.SESSION
        if _is_linear(rule.conclusions):
            heirs = {
                self._role[later.rule.name]
                for later in steps
                for fact, source in later.sources
                if source is step and not fact.symbol.persistent
            }
            return Kind.SET_UP if len(heirs) > 1 else Kind.SESSION
        if self._talking[self._role[rule.name]] and step.outputs:
            return Kind.SESSION
        provides = any(fact.symbol in self._read for fact in rule.conclusions)
        return Kind.SESSION if carried(rule.premises, s.FR) and not provides else Kind.SET_UP

    def _sessions(self, steps: Sequence[Step]) -> list[list[Step]]:
        """A step goes on from each step whose linear fact it takes. It also goes on from one of
        its own role that left only persistent facts, if it is the first to read them."""
        sessions = {step: [step] for step in steps}
        for step in steps:
            for fact, source in step.sources:
                if source not in sessions or sessions[source] is sessions[step]:
                    continue
                if not fact.symbol.persistent or (
                    sessions[source][-1] is source
                    and not _is_linear(source.rule.conclusions)
                    and self._role[source.rule.name] == self._role[step.rule.name]
                ):
                    joined = sorted(sessions[source] + sessions[step], key=lambda each: each.time)
                    sessions |= dict.fromkeys(joined, joined)
        return [session for step, session in sessions.items() if session[0] is step]

    def _lanes(self, sessions: Sequence[Sequence[Step]]) -> list[Lane]:
        """From left to right. The role that can open a conversation stands on the left."""
        roles = [
            max((self._role[step.rule.name] for step in session), key=self._talking.__getitem__)
            for session in sessions
        ]
        cast = list(dict.fromkeys(roles))
        openers = [role for role, session in zip(roles, sessions, strict=True) if _opens(session)]
        absent = [role for role, _ in self._talking.most_common() if role not in cast]
        left = openers[:1] or (absent[:1] if len(cast) == 1 else []) or cast[:1]
        lanes = []
        for index, (role, session) in enumerate(zip(roles, sessions, strict=True)):
            number = roles[: index + 1].count(role)
            on_left = role in left if len(cast) > 1 or absent else number % 2
            name = f"{role} {number}" if roles.count(role) > 1 else role
            lanes.append(Lane(name, Side.LEFT if on_left else Side.RIGHT, role))
            self.lane |= dict.fromkeys(session, lanes[-1])
        if absent and len(sides := {lane.side for lane in lanes}) == 1:
            side = Side.RIGHT if Side.LEFT in sides else Side.LEFT
            lanes.append(Lane(absent[0], side, absent[0], absent=True))
        return lanes


def _opens(session: Sequence[Step]) -> bool:
    """Whether it speaks before it has heard anything in the same step."""
    return any(step.outputs and not step.inputs for step in session[: _first_reply(session)])


def _first_reply(session: Sequence[Step]) -> int:
    replies = (n for n, step in enumerate(session) if step.inputs and step.outputs)
    return next(replies, len(session))
