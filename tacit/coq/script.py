"""Reading the scripts of proofs/Checker/Replay.v as Coq prints them."""

from dataclasses import dataclass
from enum import Enum
from functools import reduce
from typing import Any

from lark import Lark, Token, Transformer

from tacit.coq.translate import Numbering, Translation
from tacit.spthy import syntax as s
from tacit.spthy.rewriting import INVERSE, raised

_GRAMMAR = r"""
start: "=" value ":" /.+/
?value: WORD atom+ -> applied | atom
?atom: WORD -> applied | NUMBER | "(" value ")" | "(" value "," value ")" -> items
     | "[" (value (";" value)*)? "]" -> items
WORD: /[A-Z]\w*/
NUMBER: /\d+/
%ignore /\s+|%\w+/
"""


class Recipe(Enum):
    CHOSEN = "Chosen"
    HEARD = "Heard"
    BUILT = "Built"
    COMPUTED = "Computed"
    RAISED = "Raised"


@dataclass(frozen=True)
class Run:
    """A rule of the theory fires. Names stand as variables: see `_Reader.term`."""

    rule: s.Rule
    values: dict[s.Var, s.Term]


@dataclass(frozen=True)
class Derive:
    message: s.Term
    recipe: Recipe
    call: s.Term | None  # for a computed or raised message, the call that gave it


@dataclass(frozen=True)
class Send:
    message: s.Term


Line = Run | Derive | Send


class _Plain(Transformer[Token, Any]):
    """To nested lists: a constructor and then its arguments."""

    def applied(self, children: list[Any]) -> list[Any]:
        return [str(children[0]), *children[1:]]

    def items(self, children: list[Any]) -> list[Any]:
        return children

    def start(self, children: list[Any]) -> Any:
        return children[0]


class _Reader:
    def __init__(self, translation: Translation, numbers: Numbering) -> None:
        self.translation = translation
        self.symbols = {number: symbol for symbol, number in numbers.symbols.items()}
        self.constants = {number: constant for constant, number in numbers.constants.items()}

    def term(self, value: list[Any]) -> s.Term:
        head, tag, rest = value
        if head == "App" and self.symbols[int(tag)] == s.POWER:
            base, (_, _, ups), (_, _, downs) = rest
            exponents = [*map(self.term, ups), *(s.App(INVERSE, (self.term(x),)) for x in downs)]
            return reduce(raised, exponents, self.term(base))
        if head == "App":
            return s.App(self.symbols[int(tag)], tuple(map(self.term, rest)))
        if tag == ["Public"]:
            return self.constants.get(int(rest), s.Var("name", s.Sort.PUBLIC, int(rest)))
        return s.Var(tag[0].lower(), s.Sort.FRESH, int(rest))

    def line(self, value: list[Any]) -> Line:
        if value[:2] == ["Run", "0"]:
            return Send(self.term(value[2][0]))
        if value[0] == "Run":
            flat = self.translation.rules[int(value[1]) - 1]
            return Run(flat.rule, dict(zip(flat.variables, map(self.term, value[2]), strict=True)))
        return Derive(self.term(value[1]), Recipe(value[2][0]), self.call(value[2]))

    def call(self, recipe: list[Any]) -> s.Term | None:
        match recipe:
            case ["Computed", [number, values]]:
                left = self.translation.theory.equations[int(number)].left
                filled = zip(s.variables(left), map(self.term, values), strict=True)
                return s.substitute(left, dict(filled))
            case ["Raised", *terms]:
                base, name, result = map(self.term, terms)
                exponent = name if raised(base, name) == result else s.App(INVERSE, (name,))
                return s.App(s.POWER, (base, exponent))
            case _:
                return None


def parse_script(printed: str, translation: Translation, numbers: Numbering) -> list[Line]:
    parsed: Any = Lark(_GRAMMAR, parser="lalr", transformer=_Plain()).parse(printed)
    reader = _Reader(translation, numbers)
    return [reader.line(value) for value in parsed[1]]
