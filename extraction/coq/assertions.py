"""The contracts and invariants of proofs/Code/Symbolic/, with variables by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from extraction.coq.functions import number


@dataclass(frozen=True)
class Cell:
    variable: str
    index: int
    on_entry: bool


@dataclass(frozen=True)
class Length:
    variable: str


@dataclass(frozen=True)
class Amount:
    """A sum of multiples, and a constant."""

    terms: tuple[tuple[int, Cell | Length], ...] = ()
    constant: int = 0

    def __add__(self, other: Amount | int) -> Amount:
        other = _amount(other)
        return Amount(self.terms + other.terms, self.constant + other.constant)

    def __mul__(self, k: int) -> Amount:
        return Amount(tuple((k * factor, what) for factor, what in self.terms), k * self.constant)

    def __sub__(self, other: Amount | int) -> Amount:
        return self + other * -1


def _amount(value: Amount | int) -> Amount:
    return Amount(constant=value) if isinstance(value, int) else value


def now(variable: str, index: int = 0) -> Amount:
    return Amount(((1, Cell(variable, index, on_entry=False)),))


def was(variable: str, index: int = 0) -> Amount:
    """On entry to the function, or in an invariant to the loop."""
    return Amount(((1, Cell(variable, index, on_entry=True)),))


def length(variable: str) -> Amount:
    return Amount(((1, Length(variable)),))


@dataclass(frozen=True)
class Ordered:
    """Each is at most the next."""

    amounts: tuple[Amount | int, ...]


@dataclass(frozen=True)
class Written:
    variable: str
    start: Amount | int
    stop: Amount | int
    unless_negative: Amount | int = 0


@dataclass(frozen=True)
class Multiple:
    """It comes before other claims about its cell. Any cell but the first needs one."""

    variable: str
    factor: int
    index: int = 0


@dataclass(frozen=True)
class Sized:
    variable: str
    cells: int


Claim = Ordered | Written | Multiple | Sized
Cases = Sequence[Sequence[Claim]]
"""All the claims of one case hold."""


@dataclass(frozen=True)
class Contract:
    """Beyond this, arguments have the sizes of their types and come in filled."""

    requires: Sequence[Claim] = ()
    promises: Cases = ((),)
    outputs: Sequence[str] = ()
    """These may come in blank, and go out filled."""
    partial: Sequence[str] = ()
    """These are only as far filled as is required and promised."""


@dataclass(frozen=True)
class Annotations:
    """By the name of the function. An invariant is for each of its `while` loops."""

    contracts: Mapping[str, Contract]
    invariants: Mapping[str, Cases]

    def __or__(self, other: Annotations) -> Annotations:
        return Annotations(
            {**self.contracts, **other.contracts}, {**self.invariants, **other.invariants}
        )


def ordered(*amounts: Amount | int) -> Claim:
    return Ordered(amounts)


def equal(a: Amount | int, b: Amount | int) -> Claim:
    return Ordered((a, b, a))


def filled(variable: str) -> Claim:
    return Written(variable, 0, length(variable))


def _list(items: Iterable[str]) -> str:
    return f"[{'; '.join(items)}]"


@dataclass(frozen=True)
class AssertionPrinter:
    variables: Mapping[str, int]

    def quantity(self, quantity: Cell | Length) -> str:
        match quantity:
            case Cell(name, index, on_entry):
                return f"{'Was' if on_entry else 'Now'} {self.variables[name]} {index}"
            case Length(name):
                return f"LengthOf {self.variables[name]}"

    def amount(self, value: Amount | int) -> str:
        amount = _amount(value)
        terms = (f"({number(factor)}, {self.quantity(what)})" for factor, what in amount.terms)
        return _list([f"({number(amount.constant)}, One)", *terms])

    def claim(self, claim: Claim) -> list[str]:
        match claim:
            case Ordered(amounts):
                return [f"Ordered {a} {b}" for a, b in pairwise(map(self.amount, amounts))]
            case Written(name, start, stop, guard):
                bounds = " ".join(map(self.amount, (guard, start, stop)))
                return [f"Written {self.variables[name]} {bounds}"]
            case Multiple(name, factor, index):
                return [f"Multiple {self.variables[name]} {index} {factor}"]
            case Sized(name, cells):
                return [f"Sized {self.variables[name]} {cells}"]

    def claims(self, claims: Iterable[Claim]) -> str:
        return _list(text for claim in claims for text in self.claim(claim))

    def cases(self, cases: Cases) -> str:
        return _list(map(self.claims, cases))
