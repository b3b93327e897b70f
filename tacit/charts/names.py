"""Writing the values of a trace in the names that the model itself uses."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tacit.charts.trace import Step, Trace, carried, is_pair
from tacit.spthy import syntax as s
from tacit.spthy.rewriting import match, raised

LONGEST_UNNAMED = 100  # characters; a longer argument is given a name
MOST_PRIMES = 2


class Names:
    """A value takes the name of the first `Fr` that draws it, or else of the first `let` or
    variable that holds it. It remembers which names were written, and which were defined."""

    def __init__(self, trace: Trace, steps: Sequence[Step]) -> None:
        """The earlier of `steps` have the first say."""
        self.of: dict[s.Term, str] = {}
        self._counts: Counter[str] = Counter()
        self._used: dict[s.Term, None] = {}
        self._defined: set[s.Term] = set()
        self._macros = _telling_macros(trace.theory)
        for step in trace.steps:
            for var in s.variables(*carried(step.rule.premises, s.FR)):
                self._give(str(var), step.values[var])
        for step in steps:
            for name, value in step.lets.items():
                self._give(name, value)
        for step in steps:
            received = s.variables(*carried(step.rule.premises, s.IN))
            for var, value in step.values.items():
                if isinstance(value, s.Var) or (var in received and not is_pair(value)):
                    self._give_as(var, value)
        self._name_by_analogy(trace.theory)

    def _name_by_analogy(self, theory: s.Theory) -> None:
        """If the attacker's `pk_e` fits some rule's `pk_e = kempk(~sk_e)`, it has an `sk_e`."""
        for value, name in list(self.of.items()):
            for written, pattern in (let for rule in theory.rules for let in rule.lets):
                values: dict[s.Var, s.Term] = {}
                if written == name.rstrip("'") and match(pattern, value, values):
                    for var, part in values.items():
                        if isinstance(part, s.Var):
                            self._give_as(s.Var(var.name, binder=var.binder), part)

    def _give_as(self, var: s.Var, value: s.Term) -> None:
        if not var.binder:
            self._give(str(var), value)

    def _give(self, name: str, value: s.Term) -> None:
        is_fixed = isinstance(value, s.Constant) or (isinstance(value, s.App) and not value.args)
        if value not in self.of and not is_fixed:
            earlier = self._counts[name]
            self._counts[name] += 1
            self.of[value] = name + ("'" * earlier if earlier <= MOST_PRIMES else f"#{earlier + 1}")

    def short(self, term: s.Term) -> str:
        if isinstance(term, s.Var):
            self._give("x", term)
        if term not in self.of:
            return self.spelled(term)
        self._used[term] = None
        return self.of[term]

    def _argument(self, term: s.Term) -> str:
        if len(text := self.short(term)) > LONGEST_UNNAMED:
            self._give("term", term)
            return self.short(term)
        return text

    def _listed(self, terms: Sequence[s.Term]) -> str:
        return ", ".join(map(self._argument, terms))

    def call(self, term: s.App) -> tuple[str, Sequence[s.Term]]:
        """The head and the arguments of a term, as the largest macro that fits has them."""
        if is_pair(term):
            items, rest = [term.args[0]], term.args[1]
            while isinstance(rest, s.App) and is_pair(rest) and rest not in self.of:
                items, rest = [*items, rest.args[0]], rest.args[1]
            return s.PAIR.name, [*items, rest]
        for name, macro in self._macros:
            values: dict[s.Var, s.Term] = {}
            if match(macro.body, term, values) and values.keys() == set(macro.parameters):
                return name, [values[var] for var in macro.parameters]
        return term.symbol.name, term.args

    def spelled(self, term: s.Term) -> str:
        """The top layer of a term, even if it has a name."""
        match term:
            case s.Constant(text):
                return f"'{text}'"
            case s.Var():
                return self.short(term)
            case s.App(s.POWER):
                splits = list(_splits(term))
                return self.power(*next((two for two in splits if two[0] in self.of), splits[0]))
        name, args = self.call(term)
        if is_pair(term):
            return f"<{self._listed(args)}>"
        return f"{name}({self._listed(args)})" if args or term.symbol.is_fact else name

    def power(self, base: s.Term, exponent: s.Term) -> str:
        return f"{self._argument(base)}^{self._argument(exponent)}"

    def is_new(self, term: s.Term) -> bool:
        """Whether it has a name that still needs a definition."""
        return isinstance(term, s.App) and term in self.of and term not in self._defined

    def definition(self, term: s.Term, body: str = "") -> str:
        self._defined.add(term)
        return f"{self.of[term]} = {body or self.spelled(term)}"

    def defined(self, term: s.Term) -> str:
        """`name = body` the first time, and the name alone from then on."""
        return self.definition(term) if self.is_new(term) else self.short(term)

    def legend(self) -> Iterator[str]:
        """Defines each name that was written without a definition."""
        while pending := [term for term in self._used if self.is_new(term)]:
            yield from map(self.defined, pending)


def _telling_macros(theory: s.Theory) -> list[tuple[str, s.Macro]]:
    """The most specific first, and none that only renames a function."""

    def fixed_symbols(macro: s.Macro) -> int:
        return sum(term not in macro.parameters for term in s.subterms(macro.body))

    telling = [(name, macro) for name, macro in theory.macros.items() if fixed_symbols(macro) > 1]
    return sorted(telling, key=lambda item: -fixed_symbols(item[1]))


def _splits(power: s.App) -> Iterator[tuple[s.Term, s.Term]]:
    """Each way to write a power as a base and one exponent."""
    base, exponent = power.args
    yield base, exponent
    if isinstance(base, s.App) and base.symbol == s.POWER:
        for inner, other in _splits(base):
            yield raised(inner, exponent), other
