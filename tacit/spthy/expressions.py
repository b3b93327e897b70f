"""Terms, facts and formulas: from parse trees to syntax, with every name resolved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from lark import Token, Tree

from tacit.errors import Position, TacitError
from tacit.spthy import syntax as s
from tacit.spthy.parser import Node, unsupported
from tacit.spthy.source import Source

MAX_TERM_DEPTH = 150
MAX_TERM_SIZE = 20_000
MAX_FORMULA_SIZE = 2_000

Scope = Mapping[s.Var, s.Term]

# The rest of Tamarin's Diffie-Hellman signature.
_GROUP_OPERATIONS = {"1", "one", "inv", "exp", "mult", "DH_neutral"}

_SUFFIXES = {"msg": "", "fresh": "~", "pub": "$", "node": "#"}
_RESERVED_FACTS = {symbol.name.upper(): symbol for symbol in (s.IN, s.OUT, s.FR, s.KU)}


def subtrees(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree)]


def words(node: Node) -> list[str]:
    return [str(child) for child in node.children if isinstance(child, Token)]


@dataclass
class Expressions:
    source: Source
    theory: s.Theory = field(default_factory=s.Theory)
    predicates: dict[tuple[str, int], tuple[tuple[s.Var, ...], s.Formula]] = field(
        default_factory=dict
    )
    binders: "count[int]" = field(default_factory=lambda: count(1))

    def at(self, node: Node) -> Position:
        return self.source.position(node.meta.line)

    def variable(self, node: Node) -> s.Var:
        sigil, name, index, suffix = (str(child or "") for child in node.children)
        if sigil and suffix:
            raise TacitError(f"{sigil}{name} is given a sort twice", self.at(node))
        number = index.lstrip(".0")
        sort = s.Sort(_SUFFIXES[suffix.lstrip(":").strip()] if suffix else sigil)
        return s.Var(f"{name}.{number}" if number else name, sort)

    def time(self, node: Node, scope: Scope) -> s.Term:
        """Where only a time point can stand, its `#` may be left out."""
        written = self.variable(node) if node.data == "variable" else None
        if written is None or written.sort not in (s.Sort.MESSAGE, s.Sort.TIME):
            raise TacitError("a time point is expected here", self.at(node))
        time = s.Var(written.name, s.Sort.TIME)
        return scope.get(time, time)

    def is_time(self, node: Node) -> bool:
        return node.data == "variable" and self.variable(node).sort is s.Sort.TIME

    def bounded(self, term: s.Term, node: Node) -> s.Term:
        if isinstance(term, s.App) and (term.depth > MAX_TERM_DEPTH or term.size > MAX_TERM_SIZE):
            raise TacitError(
                f"this term expands to more than {MAX_TERM_SIZE:,} symbols"
                f" or {MAX_TERM_DEPTH} levels",
                self.at(node),
            )
        return term

    def tuple_of(self, parts: Sequence[s.Term], node: Node) -> s.Term:
        term = parts[-1]
        for part in reversed(parts[:-1]):
            term = self.bounded(s.App(s.PAIR, (part, term)), node)
        return term

    def refuse_group_operation(self, name: str, node: Node) -> None:
        if name == "1" or (self.theory.diffie_hellman and name in _GROUP_OPERATIONS):
            raise TacitError(unsupported(f"the Diffie-Hellman symbol {name}"), self.at(node))

    def apply(self, name: str, args: Sequence[s.Term], node: Node) -> s.Term:
        self.refuse_group_operation(name, node)
        macro, symbol = self.theory.macros.get(name), self.theory.functions.get(name)
        if macro:
            arity = len(macro.parameters)
        elif symbol:
            arity = symbol.arity
        elif name == "diff":
            raise TacitError(unsupported("diff terms"), self.at(node))
        else:
            raise TacitError(f"the function {name} is not declared", self.at(node))
        if arity == 1 and args:
            args = [self.tuple_of(args, node)]  # h(a, b) is h(<a, b>)
        if len(args) != arity:
            raise TacitError(f"{name} takes {arity} arguments, not {len(args)}", self.at(node))
        if macro:
            values = dict(zip(macro.parameters, args, strict=True))
            return self.bounded(s.substitute(macro.body, values), node)
        return self.bounded(s.App(self.theory.functions[name], tuple(args)), node)

    def term(self, node: Node, scope: Scope) -> s.Term:
        args = [self.term(child, scope) for child in subtrees(node)]
        match node.data:
            case "constant":
                return s.Constant(words(node)[0][1:-1])
            case "tuple":
                return self.tuple_of(args, node)
            case "call":
                return self.apply(words(node)[0], args, node)
            case "power":
                if not self.theory.diffie_hellman:
                    raise TacitError("`^` needs `builtins: diffie-hellman`", self.at(node))
                return self.bounded(s.App(s.POWER, tuple(args)), node)
            case "braces":
                if (symbol := self.theory.functions.get(words(node)[0])) and symbol.arity != 2:
                    raise TacitError("f{m}k needs a function of two arguments", self.at(node))
                return self.apply(words(node)[0], [self.tuple_of(args[:-1], node), args[-1]], node)
        var = self.variable(node)
        if var.sort is s.Sort.TIME:
            raise TacitError(f"the time point {var} is used as a message", self.at(node))
        self.refuse_group_operation(var.name, node)
        symbol, macro = self.theory.functions.get(str(var)), self.theory.macros.get(str(var))
        if (symbol and symbol.arity == 0) or (macro and not macro.parameters):
            return self.apply(var.name, [], node)
        return scope.get(var, var)

    def fact(self, node: Node, scope: Scope) -> s.App:
        (call,) = subtrees(node)
        (name,) = words(call)
        args = tuple(self.term(child, scope) for child in subtrees(call))
        if not name[0].isupper():
            raise TacitError(f"the fact {name} must start with a capital letter", self.at(node))
        if name.upper() in ("KD", "DED"):
            raise TacitError(unsupported(f"the fact {name}"), self.at(node))
        persistent = node.data == "persistent_fact"
        symbol = s.Symbol(name, len(args), is_fact=True, persistent=persistent)
        if reserved := _RESERVED_FACTS.get(name.upper(), s.K if name == "K" else None):
            if len(args) != 1 or (persistent and reserved != s.KU):
                raise TacitError(f"{name} takes one argument and no `!`", self.at(node))
            symbol = reserved
        return s.App(symbol, args)

    def formula(self, node: Node, scope: Scope) -> s.Formula:
        parts = subtrees(node)
        inner = partial(self.formula, scope=scope)
        match node.data:
            case "and_":
                return s.And(*map(inner, parts))
            case "or_":
                return s.Or(*map(inner, parts))
            case "implies":
                return s.Implies(*map(inner, parts))
            case "iff":
                left, right = map(inner, parts)
                return self.small(s.And(s.Implies(left, right), s.Implies(right, left)), node)
            case "not_":
                return s.Not(inner(parts[0]))
            case "forall" | "exists":
                return self.quantified(node, scope)
            case "action":
                fact, time = self.fact(parts[0], scope), self.time(parts[1], scope)
                return s.Atom(s.Relation.ACTION, fact, time)
            case "before":
                return s.Atom(s.Relation.BEFORE, *(self.time(part, scope) for part in parts))
            case "equal":
                side = self.time if any(map(self.is_time, parts)) else self.term
                return s.Atom(s.Relation.EQUAL, *(side(part, scope) for part in parts))
            case "use":
                return self.predicate(parts[0], scope)
        word = str(self.variable(parts[0])) if parts else "T" if node.data == "verum" else "F"
        if word not in ("T", "F"):
            raise TacitError(f"{word} is not a formula", self.at(node))
        return s.Falsum() if word == "F" else s.Not(s.Falsum())

    def small(self, formula: s.Formula, node: Node) -> s.Formula:
        for size, _ in enumerate(s.subformulas(formula)):
            if size > MAX_FORMULA_SIZE:
                message = f"this formula expands to more than {MAX_FORMULA_SIZE:,} parts"
                raise TacitError(message, self.at(node))
        return formula

    def quantified(self, node: Node, scope: Scope) -> s.Formula:
        binders, inside = subtrees(node)
        written = [self.variable(child) for child in subtrees(binders)]
        bound = tuple(s.Var(var.name, var.sort, next(self.binders)) for var in written)
        body = self.formula(inside, {**scope, **dict(zip(written, bound, strict=True))})
        quantifier = s.Forall if node.data == "forall" else s.Exists
        if isinstance(body, quantifier):  # `All x. All y.` is one block, and is guarded as one
            return quantifier(bound + body.bound, body.body)
        return quantifier(bound, body)

    def predicate(self, call: Node, scope: Scope) -> s.Formula:
        (name,), written = words(call), subtrees(call)
        if name == "last":
            raise TacitError(unsupported("last()"), self.at(call))
        if (name, len(written)) not in self.predicates:
            message = f"{name}/{len(written)} is not a predicate; an action needs `@ #i`"
            raise TacitError(message, self.at(call))
        parameters, body = self.predicates[name, len(written)]
        values = {
            parameter: (self.time if parameter.sort is s.Sort.TIME else self.term)(arg, scope)
            for parameter, arg in zip(parameters, written, strict=True)
        }
        return s.map_terms(body, lambda term: self.bounded(s.substitute(term, values), call))
