"""Unification and rewriting, enough to tell whether a set of equations is confluent."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from tacit.spthy.syntax import POWER, App, Equation, Symbol, Term, Var, substitute, variables

INVERSE = Symbol("inv", 1)  # only the attacker uses it


def match(pattern: Term, term: Term, values: dict[Var, Term]) -> bool:
    """Whether `term` is an instance of `pattern`. The instance is added to `values`."""
    match pattern, term:
        case Var() as var, _:
            return values.setdefault(var, term) == term
        case App(f, patterns), App(g, terms) if f == g:
            return all(match(p, t, values) for p, t in zip(patterns, terms, strict=True))
        case _:
            return pattern == term


def raised(base: Term, exponent: Term) -> Term:
    """The normal form of `base ^ exponent`, where `base` is one."""
    exponents = [exponent]
    while isinstance(base, App) and base.symbol == POWER:
        base, other = base.args
        if App(INVERSE, (other,)) in exponents:
            exponents.remove(App(INVERSE, (other,)))
        elif isinstance(other, App) and other.args[0] in exponents:
            exponents.remove(other.args[0])
        else:
            exponents.append(other)
    for factor in sorted(exponents, key=repr):
        base = App(POWER, (base, factor))
    return base


def normal_form(term: Term, equations: Sequence[Equation]) -> Term:
    if not isinstance(term, App):
        return term
    call = App(term.symbol, tuple(normal_form(arg, equations) for arg in term.args))
    if call.symbol == POWER:
        return raised(*call.args)
    for equation in equations:
        values: dict[Var, Term] = {}
        if match(equation.left, call, values):
            return substitute(equation.right, values)
    return call


def _unify(first: Term, second: Term) -> Mapping[Var, Term] | None:
    values: dict[Var, Term] = {}
    pending = [(first, second)]
    while pending:
        match [substitute(side, values) for side in pending.pop()]:
            case [left, right] if left == right:
                pass
            case [Var() as var, term] | [term, Var() as var] if var not in variables(term):
                values = {v: substitute(t, {var: term}) for v, t in values.items()} | {var: term}
            case [App(f, lefts), App(g, rights)] if f == g:
                pending += zip(lefts, rights, strict=True)
            case _:
                return None
    return values


def _overlaps(term: Term, left: Term, right: Term) -> Iterator[tuple[Mapping[Var, Term], Term]]:
    """Each way in which `left` unifies with a call inside `term`, and `term` with that call
    replaced by `right`."""
    if not isinstance(term, App):
        return
    if (values := _unify(term, left)) is not None:
        yield values, right
    for index, arg in enumerate(term.args):
        for values, rewritten in _overlaps(arg, left, right):
            yield values, App(term.symbol, (*term.args[:index], rewritten, *term.args[index + 1 :]))


def conflict(equations: Sequence[Equation]) -> tuple[Equation, Equation] | None:
    """Two equations that give one term two normal forms, if there are any."""
    for outer, inner in product(equations, repeat=2):
        apart = {var: Var(var.name, var.sort, binder=1) for var in variables(inner.left)}
        left, right = substitute(inner.left, apart), substitute(inner.right, apart)
        for values, rewritten in _overlaps(outer.left, left, right):
            results = {
                normal_form(substitute(t, values), equations) for t in (outer.right, rewritten)
            }
            if len(results) > 1:
                return outer, inner
    return None
