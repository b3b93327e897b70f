"""What makes a student's rules a protocol, and their actions the truth about it.

The claims read only actions. They say something about the protocol if the roles meet nowhere but
on the network, log what they really do, and hold nothing back from the world's attacker.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby

from tacit.course.lessons import Foul, Lesson
from tacit.course.roles import Role, check_knowledge, facts_of, find_role, foul, named
from tacit.spthy import syntax as s

ROLES = ("client", "server")
# The argument of each function that a broken primitive gives away, and the fact that offers it.
_BREAKABLE = {"^": (1, "Exponent"), "kempk": (0, "KemKey"), "decaps": (1, "KemKey")}


def _parts(terms: Iterable[s.Term]) -> list[s.Term]:
    return [part for term in terms for part in s.subterms(term)]


@dataclass(frozen=True)
class Setting:
    """An exercise as it is handed out."""

    lesson: Lesson
    theory: s.Theory
    roles: Sequence[Role]
    world: Sequence[s.Rule]

    @staticmethod
    def of(lesson: Lesson, theory: s.Theory) -> "Setting":
        roles = [find_role(name, theory.rules, theory.rules[0].at) for name in ROLES]
        steps = {step.name for role in roles for step in role.steps}
        return Setting(lesson, theory, roles, [r for r in theory.rules if r.name not in steps])

    def tables(self) -> set[s.Symbol]:
        """What the world gives the roles."""
        return {f.symbol for r in self.world for f in r.conclusions if f.symbol.persistent}

    def offers(self) -> dict[str, s.Symbol]:
        """What the roles must give the world."""
        read = {f.symbol for r in self.world for f in r.premises if f.symbol.persistent}
        return {symbol.name: symbol for symbol in read - self.tables()}

    def claimed(self) -> list[s.Term]:
        return _parts(t for lemma in self.theory.lemmas.values() for t in s.terms_of(lemma.formula))


def check_protocol(theory: s.Theory, setting: Setting) -> None:
    at = next(iter(theory.lemmas.values())).at
    rules = [r for r in theory.rules if all(r.name != fixed.name for fixed in setting.world)]
    client, server = roles = [find_role(name, rules, at) for name in ROLES]
    steps = [step.name for role in roles for step in role.steps]
    for rule in rules:
        if steps.count(rule.name) != 1:
            raise Foul(f"the rule {rule.name} must be a step of exactly one role", rule.at)
    for role, original in zip(roles, setting.roles, strict=True):
        _check_isolation(role, setting)
        _check_actions(role, original, setting)
        check_knowledge(role, theory.equations)
        _check_offers(role, setting)
    _check_conversation(client, server)
    if setting.lesson.one_round_trip:
        _check_one_round_trip(client)


def _check_isolation(role: Role, setting: Setting) -> None:
    for step in role.steps:
        for verb, facts, allowed in (
            ("reads", step.premises, setting.tables()),
            ("writes", step.conclusions, set(setting.offers().values())),
        ):
            for fact in facts:
                if fact.symbol.persistent and fact.symbol not in allowed:
                    written = f"!{fact.symbol.name} with {len(fact.args)} arguments"
                    problem = f"the {role.name} {verb} {written}, which the world does not allow"
                    raise foul(step, f"{problem}; the roles share only the network")
        for fact in named("Ltk", step.premises):
            if role.name != "server" or fact.args[:1] != role.start.args[2:3]:
                raise foul(step, f"the {role.name} reads a long-term key that is not its own")


def _check_actions(role: Role, original: Role, setting: Setting) -> None:
    """Start stands in the first step, and the other actions that the claims read in the last."""
    first, last, claimed = role.steps[0], role.steps[-1], setting.claimed()
    read = {t.symbol.name for t in claimed if isinstance(t, s.App) and t.symbol.is_fact}
    due = {f.symbol.name: f.symbol for step in original.steps for f in step.actions}
    for name in sorted(read):
        home = None if name not in due else first if name == "Start" else last
        for step in role.steps:
            logged = named(name, step.actions)
            if step is not home and logged:
                place = f"belongs in {home.name}" if home else "is not its to log"
                raise foul(step, f"the {role.name} logs {name}, which {place}")
            if step is home and [fact.symbol for fact in logged] != [due[name]]:
                count = f"once, with {due[name].arity} arguments"
                raise foul(step, f"the {role.name} must log {name} {count}")
    session, _, *settings = role.start.args
    public = {var for var in settings if isinstance(var, s.Var) and var.sort is s.Sort.PUBLIC}
    if s.App(s.FR, (session,)) not in first.premises or len(public) != len(settings):
        raise foul(first, "Start takes a fresh session, the role, and public variables such as $S")
    for fact in last.actions:
        head = role.start.args[: 2 if fact.symbol.name == "Accept" else 1]
        if fact.symbol.name in read and fact.args[: len(head)] != head:
            raise foul(last, f"{fact.symbol.name} must name the session and the role of its Start")
    # A name that no rule mentions is like any other, so an honest run with it is one with all.
    given = _parts(fact for rule in setting.theory.rules for fact in facts_of(rule))
    samples = {term for term in claimed if isinstance(term, s.Constant)} - set(given)
    for step in role.steps:
        for sample in samples.intersection(_parts(facts_of(step))):
            raise foul(step, f"'{sample.text}' is named, but the protocol must serve any name")


def _accepted(role: Role) -> s.App:
    """Accept(session, role, sid, key)."""
    return named("Accept", role.steps[-1].actions)[0]


def _check_offers(role: Role, setting: Setting) -> None:
    offers, offered = setting.offers(), set[s.App]()
    session, _, _, key = _accepted(role).args
    for step in role.steps:
        offered |= set(step.conclusions)
        for term in _parts(facts_of(step)):
            if not isinstance(term, s.App) or term.symbol.name not in _BREAKABLE:
                continue
            place, name = _BREAKABLE[term.symbol.name]
            if name in offers and s.App(offers[name], (term.args[place],)) not in offered:
                what = var if isinstance(var := term.args[place], s.Var) else "..."
                raise foul(step, f"!{name}({what}) is missing, so a break would spare that key")
    if "SessionKey" in offers and s.App(offers["SessionKey"], (session, key)) not in offered:
        raise foul(role.steps[-1], "!SessionKey must hold the session and the key of Accept")


def _nestings(role: Role) -> set[str]:
    """The ways, if any, in which the role's sid is the tuple of its messages."""
    messages = [fact.args[0] for fact in role.traffic()]
    tuples = {
        "left": reduce(lambda rest, last: s.App(s.PAIR, (rest, last)), messages),
        "right": reduce(lambda rest, first: s.App(s.PAIR, (first, rest)), reversed(messages)),
    }
    return {nesting for nesting, term in tuples.items() if term == _accepted(role).args[2]}


def _check_conversation(client: Role, server: Role) -> None:
    """Then equal sids mean that each message arrived as it was sent."""
    sends = [fact.symbol == s.OUT for fact in client.traffic()]
    if sends[:1] != [True]:
        raise foul(client.steps[0], "the client must send the first message")
    if sends != [fact.symbol == s.IN for fact in server.traffic()]:
        ours, theirs = (", ".join(f.symbol.name for f in r.traffic()) for r in (client, server))
        message = f"each Out needs its In, but the client has [{ours}] and the server [{theirs}]"
        raise Foul(message, server.steps[0].at)
    shared = {"left", "right"}
    for role in (client, server):
        if not (shared := shared & _nestings(role)):
            problem = f"the sid in Accept must be the tuple of the {role.name}'s"
            raise foul(role.steps[-1], f"{problem} {len(sends)} messages, in order")


def _check_one_round_trip(client: Role) -> None:
    flights = len(list(groupby(fact.symbol for fact in client.traffic())))
    if flights > 2:
        raise foul(client.steps[-1], f"the handshake ends after {flights} flights, and may take 2")
    for step in client.steps:
        if named("In", step.premises):
            return
        if named("Pk", step.premises):
            raise foul(step, "the client reads the certificate before the server has answered")
