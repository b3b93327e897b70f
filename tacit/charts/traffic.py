"""How each input of a trace reaches its step: straight from a peer, or by way of the attacker."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tacit.charts.attacker import Output, Work
from tacit.charts.chart import Lane
from tacit.charts.names import Names
from tacit.charts.parties import Parties
from tacit.charts.trace import Event, Step, Trace, is_pair
from tacit.spthy import syntax as s


@dataclass(frozen=True)
class Delivery:
    step: Step
    message: s.Term
    source: Output | None  # None if the attacker made it


class Traffic:
    def __init__(
        self, trace: Trace, parties: Parties, names: Names, decisive: Iterable[Event]
    ) -> None:
        self.names, self.work = names, Work(trace)
        self.deliveries = [
            Delivery(step, message, self.work.source(message, step.time))
            for step in trace.steps
            for message in step.inputs
        ]
        self.direct: dict[Output, Delivery] = {}
        self.changed: dict[s.Term, tuple[Output, dict[s.Term, s.Term]]] = {}
        self._follow(parties)
        self.work.explain(decisive)

    def _follow(self, parties: Parties) -> None:
        """A message goes straight across if it is the first use of an output, and nothing that
        is drawn later reached its receiver before it."""
        latest: dict[Lane, int] = {}
        for delivery in self.deliveries:
            source, lane = delivery.source, parties.lane[delivery.step]
            sender = parties.lane.get(source.step) if source else None
            if (
                source
                and sender
                and sender.side != lane.side
                and source.message == delivery.message
                and source not in self.direct
                and latest.get(lane, -1) <= source.step.time
            ):
                self.direct[source], latest[lane] = delivery, source.step.time
                continue
            latest[lane] = delivery.step.time
            self.work.need(delivery.message, delivery.step.time)
            for message in self.made(delivery.message, delivery.step.time):
                if found := self.work.original(message, delivery.step.time, self.names):
                    self.changed[message] = found
                    self.work.heard.add(found[0])

    def made(self, message: s.Term, time: int) -> Iterator[s.Term]:
        """A message of the attacker's making, after the named tuples that it made to go in it."""

        def inside(term: s.Term) -> Iterator[s.Term]:
            for arg in self.names.call(term)[1] if isinstance(term, s.App) else ():
                if is_pair(arg) and arg in self.work.derived and not self.work.source(arg, time):
                    yield from [arg] if arg in self.names.of else inside(arg)

        if not (self.work.source(message, time) or self.work.is_joined(message, time)):
            yield from (*inside(message), message)
