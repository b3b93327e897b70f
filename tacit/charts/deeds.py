"""The lines in the boxes: what a party computes and logs, and what the attacker derives."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from tacit.charts.chart import Deed
from tacit.charts.evidence import Missing, Reason
from tacit.charts.parties import Kind
from tacit.charts.stages import stage_of
from tacit.charts.trace import Event, Step, Trace, is_pair
from tacit.charts.traffic import Traffic
from tacit.coq.script import Derive, Recipe
from tacit.spthy import syntax as s
from tacit.spthy.rewriting import normal_form


class Deeds:
    def __init__(
        self, trace: Trace, traffic: Traffic, reasons: Sequence[Reason], *, is_attack: bool
    ) -> None:
        self.trace, self.traffic, self.names = trace, traffic, traffic.names
        self.reasons, self.is_attack = reasons, is_attack
        self.opened = {
            call.args[index]
            for call in self._calls()
            if (index := self._container(call)) is not None
        }
        self._told: set[s.App] = set()

    @cached_property
    def _spoken_of(self) -> set[s.Symbol]:
        terms = (t for each in self.trace.theory.lemmas.values() for t in s.terms_of(each.formula))
        return {term.symbol for term in terms if isinstance(term, s.App)}

    def _calls(self) -> Iterator[s.App]:
        """The calls by which the attacker takes something apart, or in a run, a party."""
        for message in self.traffic.work.derived:
            line = self.trace.derivations[message][1]
            if isinstance(line.call, s.App) and line.recipe is Recipe.COMPUTED:
                yield line.call
        for step in [] if self.is_attack else self.trace.steps:
            yield from (call for _, call in self._destructions(step))

    def _destructions(self, step: Step) -> Iterator[tuple[s.Term, s.App]]:
        equations = self.trace.theory.equations
        for name, term in step.rule.lets:
            if name in step.lets and isinstance(term, s.App):
                args = (normal_form(s.substitute(arg, step.values), equations) for arg in term.args)
                if (call := s.App(term.symbol, tuple(args))) != step.lets[name]:
                    yield step.lets[name], call

    def _container(self, call: s.App) -> int | None:
        """Which argument of a call holds its result."""
        result = normal_form(call, self.trace.theory.equations)
        holding = (n for n, arg in enumerate(call.args) if result in s.subterms(arg))
        return next(holding, None)

    def derivation(self, line: Derive) -> Iterator[Deed]:
        message, call, names = line.message, line.call, self.names
        match line.recipe, call:
            case Recipe.CHOSEN, _ if isinstance(message, s.Var):
                if not names.short(message).startswith(s.Sort.PUBLIC.value):
                    yield Deed("picks", names.short(message))
            case Recipe.COMPUTED, s.App() as call:
                if call not in self._told:
                    self._told.add(call)
                    yield self._opening(call)
            case Recipe.RAISED, s.App(_, (base, exponent)):
                power = names.power(base, exponent)
                if message in names.of:
                    yield Deed("derives", names.definition(message, power))
                elif not isinstance(base, s.Constant):
                    result = names.short(message)
                    yield Deed(
                        "derives", power if result == power else f"{power}, which is {result}"
                    )
            case Recipe.BUILT, _ if message in names.of and not self._is_delivered(message):
                if not is_pair(message):
                    yield Deed("derives", names.definition(message))

    def _is_delivered(self, message: s.Term) -> bool:
        return any(delivery.message == message for delivery in self.traffic.deliveries)

    def _opening(self, call: s.App) -> Deed:
        names, index = self.names, self._container(call)
        result = normal_form(call, self.trace.theory.equations)
        if index is None:
            return Deed("derives", f"{names.short(result)} = {names.spelled(call)}")
        others = [arg for n, arg in enumerate(call.args) if n != index]
        keys = dict.fromkeys(key for arg in others for key in self._keys(arg)) or others
        using = ", ".join(map(names.short, keys)) or call.symbol.name
        opened = names.short(call.args[index])
        return Deed("opens", f"{opened} with {using} to get {names.defined(result)}")

    def _keys(self, term: s.Term) -> Iterator[s.Term]:
        """The named values that a key is made of, but for public names."""
        if term in self.names.of or isinstance(term, s.Var):
            if not self.names.short(term).startswith(s.Sort.PUBLIC.value):
                yield term
        elif isinstance(term, s.App):
            is_whole = term.symbol == s.POWER or not term.args or term.symbol.private
            yield from [term] if is_whole else (k for arg in term.args for k in self._keys(arg))

    def logged(self, step: Step, kind: Kind) -> Iterator[Deed]:
        """The actions that the lemma turns on, those that just miss what it asks for, and those
        that say what a set-up step does with the work of another."""
        wanted = [fact for r in self.reasons if isinstance(r, Missing) for fact in r.facts]
        is_service = kind is Kind.SET_UP and bool(step.sources)
        for fact in dict.fromkeys(step.actions):
            decisive = Event(fact, step.time) in self.reasons
            stage = stage_of(fact)
            near = self.is_attack and any(_resembles(other, fact) for other in wanted)
            strong = decisive and self.is_attack
            if stage and (decisive or near or not self.is_attack):
                key = self.names.short(fact.args[-1])
                yield Deed("accepts", f"stage {stage.name}: {key}", strong)
            elif decisive or near or (is_service and fact.symbol in self._spoken_of):
                yield Deed("logs", self.names.spelled(fact), strong)

    def computed(self, step: Step) -> Iterator[Deed]:
        """What the step wraps up that is opened later. In a run, also what it opens."""
        for value, call in [] if self.is_attack else self._destructions(step):
            spelled = self.names.power(*call.args) if call.symbol == s.POWER else None
            yield Deed(
                "derives", f"{self.names.short(value)} = {spelled or self.names.spelled(call)}"
            )
        received = {term for message in step.inputs for term in s.subterms(message)}
        for value in step.lets.values():
            is_own = value not in received and value not in step.outputs
            if value in self.opened and is_own and self.names.is_new(value):
                yield Deed("makes", self.names.defined(value))


def _resembles(wanted: s.App, fact: s.App) -> bool:
    """Whether two actions differ in no constant."""
    return wanted.symbol == fact.symbol and all(
        mine == theirs or not isinstance(mine, s.Constant)
        for mine, theirs in zip(wanted.args, fact.args, strict=True)
    )
