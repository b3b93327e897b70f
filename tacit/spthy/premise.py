"""The premise of a lemma, as a formula that some trace should satisfy."""

from functools import reduce

from tacit.spthy import syntax as s


def _is_knowledge(formula: s.Formula) -> bool:
    match formula:
        case s.Atom(s.Relation.ACTION, s.App(symbol)):
            return symbol in (s.K, s.KU)
        case _:
            return False


def premise_of(formula: s.Formula) -> s.Formula | None:
    """What must happen for an all-traces lemma to say anything.

    `A & K(x) ==> F` is a way to write `A ==> not K(x)`, so its premise is `A`. A lemma that
    only says that something never happens has no premise.
    """
    match formula:
        case s.Forall(bound, s.Implies(guard, s.Falsum())) | s.Not(s.Exists(bound, guard)):
            parts = s.conjuncts(guard)
            rest = [part for part in parts if not _is_knowledge(part)]
            if rest == parts:
                return None
            return _guarded_part(bound, rest)
        case s.Forall(bound, s.Implies(guard, _)):
            return s.Exists(bound, guard)
        case s.Implies(guard, _):
            return guard
        case _:
            return None


def _guarded_part(bound: tuple[s.Var, ...], parts: list[s.Formula]) -> s.Formula | None:
    """Leaves out the parts whose variables have lost their guard."""
    actions = [p for p in parts if isinstance(p, s.Atom) and p.relation is s.Relation.ACTION]
    guarded = s.variables(*(term for action in actions for term in s.terms_of(action)))
    loose = set(bound) - set(guarded)
    kept = [part for part in parts if loose.isdisjoint(s.variables(*s.terms_of(part)))]
    return s.Exists(tuple(guarded), reduce(s.And, kept)) if actions else None
