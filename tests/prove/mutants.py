"""Each way to take one check or one secret out of a model, as an edit of its Tamarin files."""

import shutil
from dataclasses import dataclass, field
from functools import cache

from tacit.claims import BUNDLED, read_claims, with_parts
from tacit.files import MODELS
from tacit.spthy import syntax as s
from tacit.spthy.expressions import Expressions, subtrees, words
from tacit.spthy.parser import parse_theory
from tacit.spthy.reader import read_theory
from tacit.spthy.source import read_source

CHECKS = {"Check", "Differ"}
LOOKUPS = {"Among", "Ranks"}
MACS = {"hmac", "prf"}
SESSIONS = {"client", "server"}  # fresh names that only tell sessions apart
# The arguments of each function of a key schedule that carry secrets.
SECRET_ARGUMENTS = {"extract": 2, "shake": 2, "pair": 2, "expand": 1, "prf": 1, "hmac": 1}
MIXERS = {"extract", "shake", "pair"}


@dataclass
class Mutant:
    file: str
    edits: list  # start, end and new text
    models: list = field(default_factory=list)  # those of the family that include the edit

    def write(self, folder):
        """Gives the main file of each of its models."""
        shutil.copytree(MODELS / "tamarin", folder / "tamarin")
        text = (folder / self.file).read_text()
        for start, end, new in sorted(self.edits, reverse=True):
            text = text[:start] + new + text[end:]
        (folder / self.file).write_text(text)
        return {m.name: folder / m.files[".spthy"].relative_to(MODELS) for m in self.models}


def _readable(term, *, decrypt):
    """The parts of a message that its receiver looks at."""
    yield term
    if isinstance(term, s.App) and term.symbol == s.PAIR:
        for half in term.args:
            yield from _readable(half, decrypt=decrypt)
    elif decrypt and isinstance(term, s.App) and term.symbol.name == "senc":
        yield from _readable(term.args[0], decrypt=True)


def _mixed(term, *, inside=False):
    """The variables that a key schedule mixes into `term`."""
    if isinstance(term, s.App):
        for arg in term.args[: SECRET_ARGUMENTS.get(term.symbol.name, 0)]:
            yield from _mixed(arg, inside=inside or term.symbol.name in MIXERS)
    elif inside and isinstance(term, s.Var):
        yield term


def _messages(facts, symbol, *, decrypt):
    carried = [fact.args[0] for fact in facts if fact.symbol == symbol]
    return {part for message in carried for part in _readable(message, decrypt=decrypt)}


class _Mutator(Expressions):
    """Its methods yield a description, and the new text for some nodes of the parse tree."""

    def text(self, node):
        return " ".join(self.source.text[node.meta.start_pos : node.meta.end_pos].split())

    def offset(self, line, column):
        origin = self.source.position(line)
        lines = self.source.files[origin.path].split("\n")
        margin = lines[origin.line - 1].index(self.source.text.split("\n")[line - 1])
        return sum(len(before) + 1 for before in lines[: origin.line - 1]) + margin + column - 1

    def edit(self, node, new):
        meta = node.meta
        return self.offset(meta.line, meta.column), self.offset(meta.end_line, meta.end_column), new

    def occurrences(self, node, name):
        return [each for each in node.find_data("variable") if self.text(each) == name]

    def checks(self, node, rule):
        _, lets, premises, actions, _ = subtrees(node)
        # A rule that first reads the certificate that it sends only steers the provers.
        sent = _messages(rule.conclusions, s.OUT, decrypt=True)
        inputs = [fact for fact in rule.premises if sent.isdisjoint(fact.args[:1])]
        received = _messages(inputs, s.IN, decrypt=True)
        for action in subtrees(actions):
            if action.data == "restrict" or words(subtrees(action)[0])[0] in CHECKS:
                yield f"skips {self.text(action)}", [(action, "Skipped()")]
        for premise in subtrees(premises):
            (call,) = subtrees(premise)
            if words(call)[0] in LOOKUPS:
                chosen = [text for text in map(self.text, subtrees(call)) if text[0] != "~"]
                yield f"skips {self.text(call)}", [(premise, f"In(<{', '.join(chosen)}>)")]
            elif words(call)[0] != "In":  # to receive what the state holds is to compare
                for var in call.find_data("variable"):
                    if self.variable(var) in received:
                        yield f"takes any {self.text(var)}", [(var, f"{self.text(var)}_expected")]
        scope = {s.Var(name): term for name, term in rule.lets}
        for call in [*lets.find_data("call"), *premises.find_data("call")]:
            if words(call)[0] in self.theory.macros | self.theory.functions:
                term = self.term(call, scope)
                if term in received and isinstance(term, s.App) and term.symbol.name in MACS:
                    yield f"takes any {words(call)[0]}", [(call, "unchecked")]

    def secrets(self, node, rule):
        conclusions = subtrees(node)[-1]
        public = _messages(rule.conclusions, s.OUT, decrypt=False)
        drawn = [fact.args[0] for fact in rule.premises if fact.symbol == s.FR]
        names = [str(var) for var in drawn if var not in public and var.name not in SESSIONS]
        if rule.name == "Register":
            names += [f.name for f in self.theory.functions.values() if f.private and not f.arity]
        for name in names:
            first = subtrees(conclusions)[0]
            yield f"leaks {name}", [(first, f"Out({name}), {self.text(first)}")]

    def schedule(self, node):
        macro, body = self.theory.macros[words(node)[0]], subtrees(node)[1]
        if isinstance(macro.body, s.App) and macro.body.symbol.name == "senc":
            yield "does not encrypt", [(body, str(macro.body.args[0]))]
        elif self.at(node).path.parent.name == "schedules":
            for var in dict.fromkeys(_mixed(macro.body)):
                yield f"drops {var}", [(each, "'0'") for each in self.occurrences(body, str(var))]

    def mutants(self):
        tree = parse_theory(self.source)
        rules = {rule.name: rule for rule in self.theory.rules}
        called = {words(c)[0] for rule in tree.find_data("rule") for c in rule.find_data("call")}
        for node in tree.iter_subtrees_topdown():
            if node.data == "rule":
                rule = rules[words(node)[0]]
                changes = [*self.checks(node, rule), *self.secrets(node, rule)]
            elif node.data == "macro" and words(node)[0] in called:
                changes = self.schedule(node)
            else:
                continue
            file = self.at(node).path.resolve().relative_to(MODELS.resolve())
            place = f"{file.relative_to('tamarin').with_suffix('')}: {words(node)[0]}"
            for what, texts in changes:
                edits = [self.edit(part, new) for part, new in texts]
                yield f"{place} {what}", Mutant(str(file), edits)


MODEL_LIST = read_claims(BUNDLED)
FAMILIES = [name for name, model in MODEL_LIST.items() if not model.part_of]


@cache
def mutants_of(family):
    """By name, for a model together with its parts."""
    found = {}
    for model in with_parts([family], MODEL_LIST):
        if path := model.files.get(".spthy"):
            for name, mutant in _Mutator(read_source(path), read_theory(path)).mutants():
                if found.setdefault(name, mutant).edits == mutant.edits:
                    found[name].models.append(model)
                else:  # two branches of an #ifdef
                    found.setdefault(f"{name}, in {model.name}", mutant).models.append(model)
    return found
