"""The reasons why a trace breaks a claim, as sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from tacit.charts.evidence import Missing, Ordered, Reason, Unequal
from tacit.charts.names import Names
from tacit.charts.trace import Event
from tacit.spthy import syntax as s


def _absent(missing: Missing, names: Names) -> str:
    """`_` is any value, and `?x` is any one value in all of its places."""
    uses = Counter(term for fact in missing.facts for term in s.subterms(fact))
    blanks = {
        var: s.App(s.Symbol(f"?{var.name}" if uses[var] > 1 else "_", 0), ())
        for var in missing.unknown
    }
    return " with ".join(names.spelled(s.substitute(fact, blanks)) for fact in missing.facts)


def findings(reasons: Sequence[Reason], numbers: Mapping[int, int], names: Names) -> Iterator[str]:
    """`numbers` has the number of the box that shows each time."""
    after: dict[int, int] = {}  # the latest box that each must follow
    for order in (reason for reason in reasons if isinstance(reason, Ordered)):
        earlier, later = numbers.get(order.earlier, 0), numbers.get(order.later, 0)
        if 0 < earlier < later:
            after[later] = max(earlier, after.get(later, 0))
    events = (reason for reason in reasons if isinstance(reason, Event))
    for event in sorted(events, key=lambda event: numbers[event.time]):
        number = numbers[event.time]
        step = f"Step {number}" + (f", after step {after[number]}" if number in after else "")
        if event.fact.symbol in (s.K, s.KU):
            yield f"{step}: the attacker knows {names.short(event.fact.args[0])}."
        else:
            yield f"{step}: {names.spelled(event.fact)}."
    for reason in reasons:
        if isinstance(reason, Unequal):
            yield f"{names.short(reason.left)} is not {names.short(reason.right)}."
    if absent := dict.fromkeys(_absent(r, names) for r in reasons if isinstance(r, Missing)):
        yield f"There is no {', and no '.join(absent)}."
