"""The contracts and invariants of proofs/Code/Symbolic/Assertions.v, with variables by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from extraction.coq.functions import number


@dataclass(frozen=True)
class Amount:
    """A constant and a sum of quantities, each a constructor of Coq's and a variable."""

    quantities: tuple[tuple[str, str], ...] = ()
    constant: int = 0
    factors: tuple[int, ...] = ()

    def __add__(self, other: Amount | int) -> Amount:
        other = _amount(other)
        return Amount(
            self.quantities + other.quantities,
            self.constant + other.constant,
            self.factors + other.factors,
        )

    def __mul__(self, k: int) -> Amount:
        return Amount(self.quantities, k * self.constant, tuple(k * f for f in self.factors))

    def __sub__(self, other: Amount | int) -> Amount:
        return self + other * -1


def _amount(value: Amount | int) -> Amount:
    return Amount(constant=value) if isinstance(value, int) else value


def now(variable: str) -> Amount:
    return Amount((("Now", variable),), 0, (1,))


def was(variable: str) -> Amount:
    """On entry to the function, or in an invariant to the loop."""
    return Amount((("Was", variable),), 0, (1,))


def length(variable: str) -> Amount:
    return Amount((("LengthOf", variable),), 0, (1,))


@dataclass(frozen=True)
class Ordered:
    """Each is at most the next."""

    amounts: tuple[Amount | int, ...]


@dataclass(frozen=True)
class Written:
    variable: str
    start: Amount | int
    stop: Amount | int


@dataclass(frozen=True)
class Sized:
    variable: str
    cells: int


@dataclass(frozen=True)
class Bytes:
    variable: str


Claim = Ordered | Written | Sized | Bytes
Cases = Sequence[Sequence[Claim]]
"""All the claims of one case hold."""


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

    def amount(self, value: Amount | int) -> str:
        amount = _amount(value)
        terms = (
            f"({number(factor)}, {kind} {self.variables[name]})"
            for factor, (kind, name) in zip(amount.factors, amount.quantities, strict=True)
        )
        return _list([f"({number(amount.constant)}, One)", *terms])

    def claim(self, claim: Claim) -> list[str]:
        match claim:
            case Ordered(amounts):
                pairs = zip(amounts, amounts[1:], strict=False)
                return [f"Ordered {self.amount(a)} {self.amount(b)}" for a, b in pairs]
            case Written(name, start, stop):
                return [f"Written {self.variables[name]} {self.amount(start)} {self.amount(stop)}"]
            case Sized(name, cells):
                return [f"Sized {self.variables[name]} {cells}"]
            case Bytes(name):
                return [f"Ranged {self.variables[name]} (Between 0 255)"]

    def claims(self, claims: Iterable[Claim]) -> str:
        return _list(text for claim in claims for text in self.claim(claim))

    def cases(self, cases: Cases) -> str:
        return _list(map(self.claims, cases))
