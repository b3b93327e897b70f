"""A trace as a story, told with the names that the model itself uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tacit.coq.script import Derive, Line, Recipe, Run, Send
from tacit.spthy import syntax as s
from tacit.spthy.rewriting import match, normal_form

ATTACKER = "Attacker"


@dataclass(frozen=True)
class Scene:
    actor: str  # a rule, or the attacker
    deeds: tuple[tuple[str, str], ...]  # each a verb and its object


class _Names:
    """A value takes its name from the first `let`, or else variable, that holds it."""

    def __init__(self, theory: s.Theory, runs: Sequence[Run]) -> None:
        self.theory = theory
        self.names: dict[s.Term, str] = {}
        self.macros = sorted(
            ((name, m) for name, m in theory.macros.items() if isinstance(m.body, s.App)),
            key=lambda item: len(item[1].parameters) - len(list(s.subterms(item[1].body))),
        )
        for run in runs:
            for fact in run.rule.premises:
                if fact.symbol == s.FR:
                    self.give(str(fact.args[0]), self.value(fact.args[0], run))
        for run in runs:
            for name, term in run.rule.lets:
                if set(s.variables(term)) <= run.values.keys():
                    self.give(name, self.value(term, run))
            for var, value in run.values.items():
                if not var.binder and isinstance(value, s.Var):
                    self.give(str(var), value)

    def value(self, term: s.Term, run: Run) -> s.Term:
        return normal_form(s.substitute(term, run.values), self.theory.equations)

    def give(self, name: str, value: s.Term) -> None:
        if value not in self.names and not isinstance(value, s.Constant):
            taken = set(self.names.values())
            while name in taken:
                name += "'"
            self.names[value] = name

    def short(self, term: s.Term) -> str:
        if isinstance(term, s.Var):
            self.give(str(term), term)
        return self.names.get(term) or self.spelled(term)

    def spelled(self, term: s.Term) -> str:
        """The top layer of a term, even if it has a name."""
        if isinstance(term, s.Constant):
            return f"'{term.text}'"
        if isinstance(term, s.Var):
            return self.short(term)
        if term.symbol == s.PAIR:
            parts, rest = [term.args[0]], term.args[1]
            while isinstance(rest, s.App) and rest.symbol == s.PAIR and rest not in self.names:
                parts, rest = [*parts, rest.args[0]], rest.args[1]
            return f"<{', '.join(map(self.short, [*parts, rest]))}>"
        if term.symbol == s.POWER:
            return "^".join(map(self.short, term.args))
        name, args = term.symbol.name, term.args
        for macro_name, macro in self.macros:
            values: dict[s.Var, s.Term] = {}
            if match(macro.body, term, values) and len(values) == len(macro.parameters):
                name, args = macro_name, tuple(values[var] for var in macro.parameters)
                break
        return (
            f"{name}({', '.join(map(self.short, args))})" if args or term.symbol.is_fact else name
        )

    def defined(self, term: s.Term) -> str:
        short, spelled = self.short(term), self.spelled(term)
        return short if short == spelled else f"{short} = {spelled}"


def _carried(run: Run, symbol: s.Symbol, names: _Names) -> list[s.Term]:
    """The messages of a run's In or Out facts."""
    facts = (*run.rule.premises, *run.rule.conclusions)
    return [names.value(fact.args[0], run) for fact in facts if fact.symbol == symbol]


def _halves(term: s.Term) -> Iterator[s.Term]:
    yield term
    if isinstance(term, s.App) and term.symbol == s.PAIR:
        for half in term.args:
            yield from _halves(half)


def story(theory: s.Theory, lemma: s.Lemma, lines: Sequence[Line]) -> list[Scene]:
    """Of a rule's actions, it tells those that the lemma speaks of. Of the attacker's work,
    it tells what it opens, what it forges, and what it makes that has a name."""
    runs = [line for line in lines if isinstance(line, Run)]
    names = _Names(theory, runs)
    logged = {term.symbol for term in s.terms_of(lemma.formula) if isinstance(term, s.App)}
    received = {message for run in runs for message in _carried(run, s.IN, names)}
    told: set[s.Term] = set()
    scenes: list[Scene] = []
    for line in lines:
        actor, deeds = ATTACKER, []
        match line:
            case Run(rule):
                actor, sent = rule.name, _carried(line, s.OUT, names)
                events = [names.value(fact, line) for fact in rule.actions if fact.symbol in logged]
                deeds += [("receives", names.short(m)) for m in _carried(line, s.IN, names)]
                deeds += [("logs", names.spelled(event)) for event in events]
                deeds += [("sends", names.defined(message)) for message in sent]
                told.update(half for message in sent for half in _halves(message))
            case Derive(message, Recipe.COMPUTED, call) if call:
                deeds.append(("opens", f"{names.short(message)} by {names.spelled(call)}"))
            case Derive(message, Recipe.RAISED, call) if call:
                short, spelled = names.names.get(message), names.spelled(call)
                deeds.append(("raises", f"{short} = {spelled}" if short else spelled))
            case Derive(message, Recipe.BUILT) if message in names.names and message not in told:
                deeds.append(("builds", names.defined(message)))
            case Send(message) if message not in received:
                deeds.append(("knows", names.short(message)))
            case Send(message) if message not in told:
                deeds.append(("forges", names.short(message)))
        if deeds and actor == ATTACKER and scenes and scenes[-1].actor == ATTACKER:
            deeds = [*scenes.pop().deeds, *deeds]
        if deeds:
            scenes.append(Scene(actor, tuple(deeds)))
    return scenes
