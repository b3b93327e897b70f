"""Tamarin's `DH_neutral`, which every exponent leaves as it is. This module is trusted.

Coq's semantics has no such element. So where a rule raises a value that the attacker may have
chosen, a variable takes the place of the power. A restriction makes it `DH_neutral` if that value
is, and the power otherwise.
"""

from dataclasses import replace

from tacit.spthy import syntax as s

NEUTRAL = s.App(s.Symbol("DH_neutral", 0), ())
_RAISED = s.Symbol("raised to", 3, is_fact=True)  # a theory cannot spell this name


def _restriction() -> s.Formula:
    def equal(left: s.Term, right: s.Term) -> s.Formula:
        return s.Atom(s.Relation.EQUAL, left, right)

    base, power, result = (s.Var(name, binder=1) for name in ("base", "power", "result"))
    time = s.Var("time", s.Sort.TIME, binder=1)
    logged = s.Atom(s.Relation.ACTION, s.App(_RAISED, (base, power, result)), time)
    stays = s.And(equal(base, NEUTRAL), equal(result, NEUTRAL))
    grows = s.And(s.Not(equal(base, NEUTRAL)), equal(result, power))
    return s.Forall((base, power, result, time), s.Implies(logged, s.Or(grows, stays)))


def _may_be_neutral(term: s.Term, reducible: set[s.Symbol]) -> bool:
    match term:
        case s.App(s.POWER):
            return False  # or it would have become a variable
        case s.App(symbol):
            return symbol in reducible
        case _:
            return isinstance(term, s.Var) and term.sort is s.Sort.MESSAGE


def _rewritten(rule: s.Rule, reducible: set[s.Symbol]) -> s.Rule:
    results: dict[s.App, s.Var] = {}

    def named(call: s.App) -> s.Term:
        if call.symbol != s.POWER or not _may_be_neutral(call.args[0], reducible):
            return call
        return results.setdefault(call, s.Var("a power", binder=len(results) + 1))

    premises, actions, conclusions = (
        tuple(s.map_arguments(fact, named) for fact in facts)
        for facts in (rule.premises, rule.actions, rule.conclusions)
    )
    actions += tuple(s.App(_RAISED, (p.args[0], p, result)) for p, result in results.items())
    lets = tuple((name, s.map_calls(value, named)) for name, value in rule.lets)
    return s.Rule(rule.name, premises, actions, conclusions, lets, rule.at)


def with_neutral(theory: s.Theory) -> s.Theory:
    if not theory.diffie_hellman:
        return theory
    rules = [_rewritten(rule, theory.reducible()) for rule in theory.rules]
    return replace(
        theory,
        functions=theory.functions | {NEUTRAL.symbol.name: NEUTRAL.symbol},
        rules=rules,
        restrictions=[*theory.restrictions, *((_restriction(), rule.at) for rule in rules[:1])],
    )
