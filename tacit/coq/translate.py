"""A theory in the definitions of proofs/Semantics. This translation is trusted.

Every name becomes a number, so no text of the theory reaches Coq.
"""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass

from tacit.spthy import syntax as s

_SORTS = {s.Sort.MESSAGE: "Any", s.Sort.FRESH: "Fresh", s.Sort.PUBLIC: "Only Public"}


def coq_list(items: Iterable[str]) -> str:
    return f"[{'; '.join(items)}]"


@dataclass(frozen=True)
class FlatRule:
    """A rule in which a variable names each call that may not be a normal form."""

    rule: s.Rule
    premises: tuple[s.App, ...]
    actions: tuple[s.App, ...]
    conclusions: tuple[s.App, ...]
    calls: dict[s.App, s.Var]
    variables: list[s.Var]


def _flatten(rule: s.Rule, reducible: set[s.Symbol]) -> FlatRule:
    calls: dict[s.App, s.Var] = {}

    def named(call: s.App) -> s.Term:
        if call.symbol not in reducible or s.is_share(call):
            return call
        return calls.setdefault(call, s.Var(call.symbol.name, binder=len(calls) + 1))

    premises, actions, conclusions = (
        tuple(s.map_arguments(fact, named) for fact in facts)
        for facts in (rule.premises, rule.actions, rule.conclusions)
    )
    variables = s.variables(*premises, *actions, *conclusions, *calls)
    return FlatRule(rule, premises, actions, conclusions, calls, variables)


class Numbering:
    """Symbols 1 to 4 are fixed by the semantics."""

    def __init__(self) -> None:
        self.symbols = {s.PAIR: 1, s.IN: 2, s.K: 3, s.POWER: 4}
        self.constants: dict[s.Constant, int] = {}

    def symbol(self, symbol: s.Symbol) -> int:
        return self.symbols.setdefault(symbol, len(self.symbols) + 1)

    def constant(self, constant: s.Constant) -> int:
        return self.constants.setdefault(constant, len(self.constants) + 1)

    def fork(self) -> "Numbering":
        other = copy(self)
        other.symbols, other.constants = dict(self.symbols), dict(self.constants)
        return other


class _Terms:
    """Prints terms over one set of variables. Each application gets a `let`, so that a
    term that occurs many times is written once."""

    def __init__(self, numbers: Numbering, variables: Mapping[s.Var, str], kind: str) -> None:
        self.numbers, self.kind = numbers, kind
        self.printed: dict[s.Term, str] = {v: f"@Var {kind} {at}" for v, at in variables.items()}
        self.lets: list[str] = []

    def __call__(self, term: s.Term) -> str:
        match term:
            case s.Constant():
                return f"@Name {self.kind} Public {self.numbers.constant(term)}"
            case s.App(symbol, args) if term not in self.printed:
                value = (
                    f"power ({self(args[0])}) {self.all(args[1:])} []"
                    if symbol == s.POWER
                    else f"@App {self.kind} {self.numbers.symbol(symbol)}%positive {self.all(args)}"
                )
                self.printed[term] = f"t{len(self.lets)}"
                self.lets.append(f"let {self.printed[term]} := {value} in\n  ")
        return self.printed[term]

    def all(self, terms: Iterable[s.Term]) -> str:
        return coq_list(map(self, terms))

    def around(self, body: str) -> str:
        return "".join(self.lets) + body


class Translation:
    def __init__(self, theory: s.Theory) -> None:
        self.theory = theory
        self.numbers = Numbering()
        self.rules = [_flatten(rule, theory.reducible()) for rule in theory.rules]
        public = (f for f in theory.functions.values() if not f.private and f != s.PAIR)
        functions = coq_list(f"({self.numbers.symbol(f)}%positive, {f.arity})" for f in public)
        equations = coq_list(map(self._equation, theory.equations))
        rules = "".join(
            f"Definition rule_{n} : rule :=\n  {self._rule(rule)}.\n\n"
            for n, rule in enumerate(self.rules, 1)
        )
        restrictions = coq_list(_formula(f, [], self.numbers) for f, _ in theory.restrictions)
        self.text = (
            f"From Tacit Require Export Semantics.Formula.\n\n{rules}"
            "Definition T : theory := {|\n"
            f"  protocol_of := {{|\n  public_functions := {functions};\n"
            f"  equations := {equations};\n"
            f"  diffie_hellman := {str(theory.diffie_hellman).lower()};\n"
            f"  own_rules := {coq_list(f'rule_{n + 1}' for n in range(len(self.rules)))} |}};\n"
            f"  restrictions := {restrictions} |}}.\n"
        )

    def formula(self, formula: s.Formula) -> tuple[str, Numbering]:
        """A lemma numbers its own new names, so editing it changes no other lemma's text."""
        numbers = self.numbers.fork()
        return _formula(formula, [], numbers), numbers

    def _patterns(self, variables: list[s.Var]) -> _Terms:
        return _Terms(self.numbers, {var: str(n) for n, var in enumerate(variables)}, "nat")

    def _equation(self, equation: s.Equation) -> str:
        variables = s.variables(equation.left)
        term = self._patterns(variables)
        left, right = term(equation.left), term(equation.right)
        return term.around(f"{{| width := {len(variables)}; lhs := {left}; rhs := {right} |}}")

    def _rule(self, flat: FlatRule) -> str:
        term = self._patterns(flat.variables)
        drawn = [fact.args[0] for fact in flat.premises if fact.symbol == s.FR]
        premises = [fact for fact in flat.premises if fact.symbol != s.FR]
        fields = {
            "sorts": coq_list(
                "Only Nonce" if var in drawn else _SORTS[var.sort] for var in flat.variables
            ),
            "draws": term.all(drawn),
            "needs": "[]",
            "consumes": term.all(fact for fact in premises if not fact.symbol.persistent),
            "reads": term.all(fact for fact in premises if fact.symbol.persistent),
            "bindings": coq_list(
                f"{{| result := {term(var)}; call := {term(call)} |}}"
                for call, var in flat.calls.items()
                if call.symbol != s.POWER
            ),
            "raisings": coq_list(
                f"Build_raising ({term(var)}) ({term(call.args[0])}) ({term(call.args[1])})"
                for call, var in flat.calls.items()
                if call.symbol == s.POWER
            ),
            "actions": term.all(flat.actions),
            "conclusions": term.all(fact for fact in flat.conclusions if fact.symbol != s.OUT),
            "outputs": term.all(fact.args[0] for fact in flat.conclusions if fact.symbol == s.OUT),
        }
        record = ";\n     ".join(f"{name} := {value}" for name, value in fields.items())
        return term.around(f"{{| {record} |}}")


def _formula(formula: s.Formula, blocks: list[tuple[s.Var, ...]], numbers: Numbering) -> str:
    def part(inner: s.Formula) -> str:
        return f"({_formula(inner, blocks, numbers)})"

    match formula:
        case s.Falsum():
            return "Falsum"
        case s.Not(body):
            return f"Not {part(body)}"
        case s.And(left, right) | s.Or(left, right) | s.Implies(left, right):
            return f"{type(formula).__name__} {part(left)} {part(right)}"
        case s.Exists(bound, body) | s.Forall(bound, body):
            exists = isinstance(formula, s.Exists)
            text = _formula(body, [bound, *blocks], numbers)
            for index, var in enumerate(bound):
                if var.sort in (s.Sort.FRESH, s.Sort.PUBLIC):
                    sorted_ = f"Sorted ({_SORTS[var.sort]}) (Var (0, {index}))"
                    text = f"{'And' if exists else 'Implies'} ({sorted_}) ({text})"
            return f"{'Exist' if exists else 'All'} {len(bound)} ({text})"
        case s.Atom(relation, left, right):
            places = {
                var: f"({depth}, {index})"
                for depth, block in reversed(list(enumerate(blocks)))
                for index, var in enumerate(block)
            }
            term = _Terms(numbers, places, "(nat * nat)")
            head = relation.name.title()
            if isinstance(left, s.App) and left.symbol == s.KU:
                head, left = "Deduced", left.args[0]
            return term.around(f"{head} ({term(left)}) ({term(right)})")
