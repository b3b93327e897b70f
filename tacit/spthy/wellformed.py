"""The conditions under which the Coq semantics of a theory is also Tamarin's."""

from collections.abc import Iterator

from tacit.errors import Position, TacitError
from tacit.spthy import syntax as s
from tacit.spthy.parser import unsupported
from tacit.spthy.rewriting import conflict

MAX_EQUATIONS = 100
MAX_EQUATION_SIZE = 100

_SPECIAL = {s.IN, s.OUT, s.FR, s.K, s.KU}


def check_theory(theory: s.Theory) -> None:
    reducible = theory.reducible()
    _check_equations(theory.equations, reducible)
    for rule in theory.rules:
        _check_rule(rule, reducible)
    lemmas = [(lemma.formula, lemma.at) for lemma in theory.lemmas.values()]
    for formula, at in theory.restrictions + lemmas:
        _check_formula(formula, reducible, at)


def _symbols(term: s.Term) -> set[s.Symbol]:
    return {t.symbol for t in s.subterms(term) if isinstance(t, s.App)}


def _check_equations(equations: list[s.Equation], reducible: set[s.Symbol]) -> None:
    if len(equations) > MAX_EQUATIONS:
        raise TacitError(f"more than {MAX_EQUATIONS} equations", equations[MAX_EQUATIONS].at)
    for equation in equations:
        left, right, at = equation.left, equation.right, equation.at
        if left.size > MAX_EQUATION_SIZE:
            raise TacitError(f"this equation has more than {MAX_EQUATION_SIZE} symbols", at)
        if left.symbol == s.PAIR:
            raise TacitError("an equation cannot rewrite a pair", at)
        if s.POWER in _symbols(left) | _symbols(right):
            raise TacitError("an equation cannot use `^`", at)
        for var in s.variables(left, right):
            if var.sort is not s.Sort.MESSAGE:
                raise TacitError(f"an equation cannot use the sorted variable {var}", at)
            if var not in s.variables(left):
                raise TacitError(f"{var} stands only on the right of this equation", at)
        if (right == left or right not in s.subterms(left)) and _symbols(right) & reducible:
            raise TacitError(
                "the right side must be part of the left, or use no function that is rewritten", at
            )
    if pair := conflict(equations):
        message = f"this equation and the one at {pair[1].at} give one term two normal forms"
        raise TacitError(message, pair[0].at)


def _matched(term: s.Term, reducible: set[s.Symbol]) -> Iterator[s.Var]:
    """The variables that get their value when a message is matched against `term`."""
    if isinstance(term, s.Var):
        yield term
    elif isinstance(term, s.App) and (term.symbol not in reducible or s.is_share(term)):
        for arg in term.args:
            yield from _matched(arg, reducible)


def _check_rule(rule: s.Rule, reducible: set[s.Symbol]) -> None:
    def refuse(problem: str) -> TacitError:
        return TacitError(f"in rule {rule.name}, {problem}", rule.at)

    for facts, place, allowed in (
        (rule.premises, "a premise", {s.IN, s.FR}),
        (rule.actions, "an action", set()),
        (rule.conclusions, "a conclusion", {s.OUT}),
    ):
        for fact in facts:
            if fact.symbol in _SPECIAL - allowed:
                raise refuse(f"{fact.symbol.name} cannot be {place}")
            match fact.args:
                case [s.Var(sort=s.Sort.FRESH | s.Sort.MESSAGE)]:
                    pass
                case _ if fact.symbol == s.FR:
                    raise refuse("Fr takes a fresh variable")
    facts = (*rule.premises, *rule.actions, *rule.conclusions)
    for term in (term for fact in facts for term in s.subterms(fact)):
        match term:
            case s.App(s.POWER, (_, s.Var(sort=s.Sort.FRESH))):
                pass
            case s.App(s.POWER):
                raise refuse(unsupported("an exponent that is not a fresh variable, such as ~x"))
    bound = {var for fact in rule.premises for var in _matched(fact, reducible)}
    seen: dict[str, s.Var] = {}
    for var in s.variables(*facts):
        if seen.setdefault(var.name, var) != var:
            raise refuse(f"{seen[var.name]} and {var} differ only in their sorts")
        if var not in bound and var.sort is not s.Sort.PUBLIC:
            raise refuse(f"no premise gives {var} a value")


def _check_formula(formula: s.Formula, reducible: set[s.Symbol], at: Position) -> None:
    for term in s.terms_of(formula):
        for symbol in _symbols(term) & (reducible | {s.IN, s.OUT, s.FR}):
            raise TacitError(f"{symbol.name} can stand in a rule, but not in a formula", at)
        for var in s.variables(term):
            if not var.binder:
                raise TacitError(f"no quantifier binds {var}", at)
    for part in s.subformulas(formula):
        match part:
            case s.Exists(bound, guard) | s.Forall(bound, s.Implies(guard, _)):
                for var in _unguarded(bound, guard):
                    raise TacitError(f"{var} is not guarded by an action or an equality", at)
            case s.Forall():
                raise TacitError("`All` must be followed by an implication", at)


def _unguarded(bound: tuple[s.Var, ...], guard: s.Formula) -> list[s.Var]:
    atoms = [part for part in s.conjuncts(guard) if isinstance(part, s.Atom)]
    loose = set(bound)
    for atom in atoms:
        if atom.relation is s.Relation.ACTION:
            loose -= set(s.variables(atom.left, atom.right))
    for atom in atoms:
        sides = [set(s.variables(side)) for side in (atom.left, atom.right)]
        if atom.relation is s.Relation.EQUAL and not all(side & loose for side in sides):
            loose -= sides[0] | sides[1]
    return [var for var in bound if var in loose]
