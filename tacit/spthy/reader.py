"""The items of a theory, read in order: each may use what those before it declare."""

from pathlib import Path

from tacit.errors import Position, TacitError
from tacit.spthy import syntax as s
from tacit.spthy.expressions import Expressions, Scope, subtrees, words
from tacit.spthy.parser import Node, parse_items, parse_theory, unsupported
from tacit.spthy.source import Source, read_source
from tacit.spthy.wellformed import check_theory

MAX_THEORY_SIZE = 500_000

_PAIRS = "functions: fst/1, snd/1 equations: fst(<a, b>) = a, snd(<a, b>) = b"
_BUILTINS = {
    "diffie-hellman": "",
    "hashing": "functions: h/1",
    "symmetric-encryption": "functions: senc/2, sdec/2 equations: sdec(senc(m, k), k) = m",
    "asymmetric-encryption": """functions: aenc/2, adec/2, pk/1
        equations: adec(aenc(m, pk(k)), k) = m""",
    "signing": """functions: sign/2, verify/3, pk/1, true/0
        equations: verify(sign(m, k), m, pk(k)) = true""",
    "revealing-signing": """functions: revealSign/2, revealVerify/3, getMessage/1, pk/1, true/0
        equations: revealVerify(revealSign(m, k), m, pk(k)) = true,
                   getMessage(revealSign(m, k)) = m""",
}
_LEMMA_ATTRIBUTES = {
    *("reuse", "sources", "typing", "use_induction", "hide_lemma", "heuristic", "output"),
}
_RULE_ATTRIBUTES = {"color", "colour", "role", "no_derivcheck", "derivchecks"}
_NOW = s.Var("NOW", s.Sort.TIME)


class _Reader(Expressions):
    size = 0
    reusable: tuple[tuple[str, bool], ...] = ()  # each lemma, and whether it cannot be hidden

    def read(self, items: Node) -> None:
        for item in subtrees(items):
            try:
                self.item(item)
            except RecursionError:
                raise TacitError(f"this {item.data} is nested too deeply", self.at(item)) from None

    def read_builtin(self, text: str, at: Position) -> None:
        _Reader(Source(text, (at,)), self.theory).read(parse_items(text))

    def item(self, node: Node) -> None:
        match node.data:
            case "builtins":
                for name in words(node):
                    if name not in _BUILTINS:
                        raise TacitError(unsupported(f"the builtin {name}"), self.at(node))
                    self.read_builtin(_BUILTINS[name], self.at(node))
                    self.theory.diffie_hellman |= name == "diffie-hellman"
            case "functions" | "equations" | "macros" | "predicates":
                self.read(node)
            case "function":
                self.function(node)
            case "equation":
                left, right = (self.term(side, {}) for side in subtrees(node))
                if not isinstance(left, s.App):
                    raise TacitError("an equation's left side must be a call", self.at(node))
                if all((e.left, e.right) != (left, right) for e in self.theory.equations):
                    self.theory.equations.append(s.Equation(left, right, self.at(node)))
            case "macro":
                self.macro(node)
            case "predicate":
                self.define_predicate(node)
            case "restriction":
                formula = self.small(self.formula(subtrees(node)[0], {}), node)
                self.spend(s.terms_of(formula), node)
                self.theory.restrictions.append((formula, self.at(node)))
            case "rule":
                self.rule(node)
            case "lemma":
                self.lemma(node)

    def spend(self, terms: list[s.Term], node: Node) -> None:
        self.size += sum(term.size for term in terms if isinstance(term, s.App))
        if self.size > MAX_THEORY_SIZE:
            message = f"the theory expands to more than {MAX_THEORY_SIZE:,} symbols"
            raise TacitError(message, self.at(node))

    def function(self, node: Node) -> None:
        name, arity, *attributes = words(node)
        if not (arity.isascii() and arity.isdigit() and len(arity) <= 2):
            raise TacitError(f"the arity of {name} must be a number below 100", self.at(node))
        for attribute in set(attributes) - {"private"}:
            raise TacitError(unsupported(f"the function attribute {attribute}"), self.at(node))
        symbol = s.Symbol(name, int(arity), private=bool(attributes))
        if self.theory.functions.setdefault(name, symbol) != symbol or name in self.theory.macros:
            raise TacitError(f"{name} is already declared in another way", self.at(node))

    def parameters(self, node: Node) -> dict[s.Var, s.Var]:
        """Each under a number of its own, so that no other variable is taken for it."""
        written = [self.variable(child) for child in subtrees(node)]
        if len(set(written)) < len(written):
            raise TacitError("two parameters have one name", self.at(node))
        return {var: s.Var(var.name, var.sort, next(self.binders)) for var in written}

    def macro(self, node: Node) -> None:
        """As in Tamarin, any other variable of the body is that of the rule that uses it."""
        (name,), (written, inside) = words(node), subtrees(node)
        if name in self.theory.macros or name in self.theory.functions:
            raise TacitError(f"{name} is already defined", self.at(node))
        scope = self.parameters(written)
        body = self.term(inside, scope)
        self.spend([body], node)
        self.theory.macros[name] = s.Macro(tuple(scope.values()), body)

    def define_predicate(self, node: Node) -> None:
        (name,), (written, inside) = words(node), subtrees(node)
        scope = self.parameters(written)
        if (name, len(scope)) in self.predicates:
            raise TacitError(f"{name} is already defined", self.at(node))
        body = self.small(self.formula(inside, scope), node)
        self.spend(s.terms_of(body), node)
        for var in s.variables(*s.terms_of(body)):
            if not var.binder:
                raise TacitError(f"{var} is not a parameter of {name}", self.at(node))
        self.predicates[name, len(scope)] = (tuple(scope.values()), body)

    def attributes(self, node: Node, known: set[str]) -> set[str]:
        names = {word.split("=")[0].strip() for word in words(node)}
        for name in names - known:
            raise TacitError(unsupported(f"the attribute {name}"), self.at(node))
        return names

    def rule(self, node: Node) -> None:
        (name,) = words(node)
        attributes, lets, left, middle, right = subtrees(node)
        self.attributes(attributes, _RULE_ATTRIBUTES)
        if any(rule.name == name for rule in self.theory.rules):
            raise TacitError(f"there is already a rule {name}", self.at(node))
        scope: dict[s.Var, s.Term] = {}
        for let in subtrees(lets):
            written, value = subtrees(let)
            if (var := self.variable(written)).sort is not s.Sort.MESSAGE:
                raise TacitError(f"`let` cannot define the sorted variable {var}", self.at(let))
            scope[var] = self.term(value, scope)
            self.spend([scope[var]], let)
        premises, actions, conclusions = (
            tuple(
                self.restrict(child, scope) if child.data == "restrict" else self.fact(child, scope)
                for child in subtrees(part)
            )
            for part in (left, middle, right)
        )
        self.spend([*premises, *actions, *conclusions], node)
        names = tuple((var.name, term) for var, term in scope.items())
        self.theory.rules.append(s.Rule(name, premises, actions, conclusions, names, self.at(node)))

    def restrict(self, node: Node, scope: Scope) -> s.App:
        """Turns `_restrict(f)` into an action that logs the rule's own terms in `f`, and a
        restriction that says `f` of each such action."""
        logged: dict[s.Term, s.Var] = {}
        now = s.Var(_NOW.name, _NOW.sort, next(self.binders))

        def abstract(term: s.Term) -> s.Term:
            inside = s.variables(term)
            if isinstance(term, s.App) and (term.symbol.is_fact or any(v.binder for v in inside)):
                return s.App(term.symbol, tuple(map(abstract, term.args)))
            if any(var.binder or var.sort is s.Sort.TIME for var in inside):
                return term
            return logged.setdefault(term, s.Var("_", binder=next(self.binders)))

        formula = self.small(self.formula(subtrees(node)[0], {**scope, _NOW: now}), node)
        body = s.map_terms(formula, abstract)
        symbol = s.Symbol(f"_restrict{len(self.theory.restrictions)}", len(logged), is_fact=True)
        guard = s.Atom(s.Relation.ACTION, s.App(symbol, tuple(logged.values())), now)
        restriction = s.Forall((*logged.values(), now), s.Implies(guard, body))
        self.theory.restrictions.append((restriction, self.at(node)))
        return s.App(symbol, tuple(logged))

    def lemma(self, node: Node) -> None:
        name, *quantifier = words(node)
        attributes, inside = subtrees(node)
        if name in self.theory.lemmas:
            raise TacitError(f"there is already a lemma {name}", self.at(node))
        exists = quantifier == ["exists-trace"]
        marks = self.attributes(attributes, _LEMMA_ATTRIBUTES)
        formula = self.small(self.formula(inside, {}), node)
        self.spend(s.terms_of(formula), node)
        settings = [[part.strip() for part in word.split("=")] for word in words(attributes)]
        hidden = {setting[-1] for setting in settings if setting[0] == "hide_lemma"}
        helpers = tuple(
            other for other, always in self.reusable if always or hidden.isdisjoint({other, "ALL"})
        )
        self.theory.lemmas[name] = s.Lemma(name, exists, formula, helpers, self.at(node))
        if not (exists or marks.isdisjoint({"reuse", "sources", "typing"})):
            self.reusable += ((name, "reuse" not in marks),)


def read_theory(path: Path) -> s.Theory:
    """Reads and checks a theory, or raises a `TacitError` with a file and a line."""
    source = read_source(path)
    reader = _Reader(source)
    reader.read_builtin(_PAIRS, source.position(1))
    reader.read(parse_theory(source))
    check_theory(reader.theory)
    return reader.theory
