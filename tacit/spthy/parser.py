"""From text to a parse tree, or to a refusal that names what stood in the way."""

import re
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from tacit.errors import TacitError
from tacit.spthy.source import Source

Node = Tree[Token]

# What Tamarin has and the Coq engine lacks, by the text at which parsing stops.
_UNSUPPORTED = {
    r"\*": "products of exponents",
    r"⊕|XOR\b": "XOR",
    r"%|:\s*nat\b": "natural numbers",
    r"\+": "multisets",
    r"<<|⊏": "the subterm relation",
    r"(process|let)\b": "SAPIC+ processes",
    r"(diffLemma|equivLemma|diffEquivLemma|\[?left|\[?right)\b": "observational equivalence",
    r"(test|accounts?)\b": "accountability lemmas",
    r"(options|export)\b": "translation options",
    r"(simplify|induction|solve|by|SOLVED)\b": "stored proofs",
    r"variants\b|\(\s*modulo\s+AC": "rules modulo AC",
}


@cache
def _grammar() -> Lark:
    return Lark.open(
        "grammar.lark",
        rel_to=__file__,
        parser="lalr",
        start=["theory", "items"],
        propagate_positions=True,
    )


def unsupported(construct: str) -> str:
    return f"the Coq engine does not support {construct}"


def parse_items(text: str) -> Node:
    return _grammar().parse(text, start="items")


def parse_theory(source: Source) -> Node:
    try:
        return _grammar().parse(source.text, start="theory")
    except UnexpectedInput as error:
        raise _refusal(source, error) from None


def _refusal(source: Source, error: UnexpectedInput) -> TacitError:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return TacitError("the theory stops before its `end`", source.origins[-1])
    rest = source.text[error.pos_in_stream :]
    word = rest.split(maxsplit=1)[0][:30]
    at = source.position(error.line)
    for pattern, construct in _UNSUPPORTED.items():
        if re.match(pattern, rest):
            return TacitError(f"{unsupported(construct)} (at `{word}`)", at)
    return TacitError(f"unexpected `{word}`", at)
