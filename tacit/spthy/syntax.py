"""A theory after its macros, `let` blocks and predicates have been expanded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

from tacit.errors import Position


class Sort(Enum):
    MESSAGE = ""
    FRESH = "~"
    PUBLIC = "$"
    TIME = "#"


@dataclass(frozen=True)
class Var:
    name: str
    sort: Sort = Sort.MESSAGE
    binder: int = 0  # tells apart the variables of different quantifiers; 0 if free

    def __str__(self) -> str:
        return self.sort.value + self.name


@dataclass(frozen=True)
class Constant:
    text: str


@dataclass(frozen=True)
class Symbol:
    """A function, or the name of a fact."""

    name: str
    arity: int
    is_fact: bool = False
    private: bool = False
    persistent: bool = False


@dataclass(frozen=True)
class App:
    symbol: Symbol
    args: tuple[Term, ...]

    # Terms share their parts, so these are computed once for each part.
    @cached_property
    def size(self) -> int:
        return 1 + sum(arg.size if isinstance(arg, App) else 1 for arg in self.args)

    @cached_property
    def depth(self) -> int:
        return 1 + max((arg.depth for arg in self.args if isinstance(arg, App)), default=0)

    @cached_property
    def _hash(self) -> int:
        return hash((self.symbol, self.args))

    def __hash__(self) -> int:
        return self._hash


Term = Var | Constant | App

PAIR, POWER = Symbol("pair", 2), Symbol("^", 2)
IN, OUT, FR, K, KU = (Symbol(name, 1, is_fact=True) for name in ("In", "Out", "Fr", "K", "KU"))


def is_share(term: Term) -> bool:
    """Whether `term` is like `'g'^~x`, which is a normal form whatever its variables become."""
    match term:
        case App(symbol, (Constant() | Var(sort=Sort.FRESH | Sort.PUBLIC), _)):
            return symbol == POWER
        case _:
            return False


def substitute(term: Term, values: Mapping[Var, Term]) -> Term:
    match term:
        case App(symbol, args):
            return App(symbol, tuple(substitute(arg, values) for arg in args))
        case Var():
            return values.get(term, term)
        case _:
            return term


def map_calls(term: Term, change: Callable[[App], Term]) -> Term:
    """Changes each application in `term`, innermost first."""
    return change(map_arguments(term, change)) if isinstance(term, App) else term


def map_arguments(app: App, change: Callable[[App], Term]) -> App:
    return App(app.symbol, tuple(map_calls(arg, change) for arg in app.args))


def subterms(term: Term) -> Iterator[Term]:
    stack = [term]
    while stack:
        yield (top := stack.pop())
        if isinstance(top, App):
            stack.extend(reversed(top.args))


def variables(*terms: Term) -> list[Var]:
    """In the order of their first occurrence."""
    return list({t: None for term in terms for t in subterms(term) if isinstance(t, Var)})


class Relation(Enum):
    ACTION = "@"  # a fact, and its time
    BEFORE = "<"
    EQUAL = "="


@dataclass(frozen=True)
class Atom:
    relation: Relation
    left: Term
    right: Term


@dataclass(frozen=True)
class Falsum:
    pass


@dataclass(frozen=True)
class Not:
    body: Formula


@dataclass(frozen=True)
class And:
    left: Formula
    right: Formula


@dataclass(frozen=True)
class Or:
    left: Formula
    right: Formula


@dataclass(frozen=True)
class Implies:
    left: Formula
    right: Formula


@dataclass(frozen=True)
class Exists:
    bound: tuple[Var, ...]
    body: Formula


@dataclass(frozen=True)
class Forall:
    bound: tuple[Var, ...]
    body: Formula


Formula = Atom | Falsum | Not | And | Or | Implies | Exists | Forall


def map_terms(formula: Formula, change: Callable[[Term], Term]) -> Formula:
    match formula:
        case Atom(relation, left, right):
            return Atom(relation, change(left), change(right))
        case Not(body) | Exists(_, body) | Forall(_, body):
            return replace(formula, body=map_terms(body, change))
        case And(left, right) | Or(left, right) | Implies(left, right):
            return replace(formula, left=map_terms(left, change), right=map_terms(right, change))
        case Falsum():
            return formula


def subformulas(formula: Formula) -> Iterator[Formula]:
    stack = [formula]
    while stack:
        yield (top := stack.pop())
        match top:
            case Not(body) | Exists(_, body) | Forall(_, body):
                stack.append(body)
            case And(left, right) | Or(left, right) | Implies(left, right):
                stack += [right, left]


def terms_of(formula: Formula) -> list[Term]:
    return [t for f in subformulas(formula) if isinstance(f, Atom) for t in (f.left, f.right)]


def conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, And):
        return conjuncts(formula.left) + conjuncts(formula.right)
    return [formula]


@dataclass(frozen=True)
class Equation:
    left: App
    right: Term
    at: Position


@dataclass(frozen=True)
class Rule:
    name: str
    premises: tuple[App, ...]
    actions: tuple[App, ...]
    conclusions: tuple[App, ...]
    lets: tuple[tuple[str, Term], ...]  # the model's own names for terms, for explanations
    at: Position


@dataclass(frozen=True)
class Lemma:
    name: str
    exists_trace: bool
    formula: Formula
    helpers: tuple[str, ...]  # the earlier lemmas that its proof may use
    at: Position


@dataclass(frozen=True)
class Macro:
    parameters: tuple[Var, ...]
    body: Term


@dataclass
class Theory:
    functions: dict[str, Symbol] = field(default_factory=lambda: {PAIR.name: PAIR})
    macros: dict[str, Macro] = field(default_factory=dict)
    equations: list[Equation] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    restrictions: list[tuple[Formula, Position]] = field(default_factory=list)
    lemmas: dict[str, Lemma] = field(default_factory=dict)
    diffie_hellman: bool = False

    def reducible(self) -> set[Symbol]:
        """The functions whose calls an equation can rewrite."""
        return {equation.left.symbol for equation in self.equations} | {POWER}
