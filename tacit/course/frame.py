"""The parts of an exercise that a student may not change: primitives, world and claims.

They are compared as the prover sees them, so layout and comments are free, and a change that
comes by way of a macro or a predicate is seen.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tacit.course.lessons import Foul
from tacit.spthy import syntax as s


def _canonical(formula: s.Formula, outer: Mapping[s.Var, s.Term], depth: int = 1) -> s.Formula:
    """With each bound variable named by its place."""
    match formula:
        case s.Exists(bound, body) | s.Forall(bound, body):
            places = {var: s.Var(str(n), var.sort, depth) for n, var in enumerate(bound)}
            body = _canonical(body, {**outer, **places}, depth + 1)
            return replace(formula, bound=tuple(places.values()), body=body)
        case s.Not(body):
            return s.Not(_canonical(body, outer, depth))
        case s.And(left, right) | s.Or(left, right) | s.Implies(left, right):
            left, right = _canonical(left, outer, depth), _canonical(right, outer, depth)
            return replace(formula, left=left, right=right)
        case _:
            return s.map_terms(formula, lambda term: s.substitute(term, outer))


def _claim(lemma: s.Lemma) -> object:
    return lemma.exists_trace, _canonical(lemma.formula, {})


def _behaviour(rule: s.Rule) -> object:
    return rule.premises, rule.actions, rule.conclusions


def check_frame(theory: s.Theory, original: s.Theory, world: Sequence[s.Rule], path: Path) -> None:
    """Lemmas, macros and public functions may be added: none of them restrains the attacker."""
    _check_primitives(theory, original, path)
    rules = {rule.name: rule for rule in theory.rules}
    for rule in world:
        if rule.name not in rules:
            raise Foul(f"the rule {rule.name} is missing, and the world is fixed", path)
        if _behaviour(rules[rule.name]) != _behaviour(rule):
            message = f"the rule {rule.name} has changed, and the world is fixed"
            raise Foul(message, rules[rule.name].at)
    for name, lemma in original.lemmas.items():
        if name not in theory.lemmas:
            raise Foul(f"the lemma {name} is missing, and the claims are fixed", path)
        if _claim(theory.lemmas[name]) != _claim(lemma):
            message = f"the lemma {name} or one of its predicates has changed"
            raise Foul(f"{message}, and the claims are fixed", theory.lemmas[name].at)


def _check_primitives(theory: s.Theory, original: s.Theory, path: Path) -> None:
    for function in theory.functions.values():
        if function.private:
            raise Foul(f"{function.name} is private, but the attacker knows every function", path)
    given, found = ({(e.left, e.right): e for e in t.equations} for t in (original, theory))
    for sides, equation in found.items():
        if sides not in given:
            raise Foul(
                "this adds or changes an equation, and the primitives are fixed", equation.at
            )
    for left, _ in given.keys() - found.keys():
        message = f"the equation of {left.symbol.name} is missing, and the primitives are fixed"
        raise Foul(message, path)
    allowed = {_canonical(formula, {}) for formula, _ in original.restrictions}
    for formula, at in theory.restrictions:
        if _canonical(formula, {}) not in allowed:
            message = "this adds or changes a restriction, which rules attacks out by decree"
            raise Foul(f"{message}; a role compares two values with Check(a, b)", at)
    if allowed - {_canonical(formula, {}) for formula, _ in theory.restrictions}:
        raise Foul("the restriction on Check is missing, and the primitives are fixed", path)
