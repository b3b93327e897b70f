"""Telling a trace as the rows of a chart, without the steps that do not matter."""

from collections.abc import Iterator
from dataclasses import replace

from tacit.charts.attacker import Output
from tacit.charts.chart import Arrow, Box, Chart, Deed, Lane, Note, Side, Tone
from tacit.charts.deeds import Deeds
from tacit.charts.evidence import Ordered, judge
from tacit.charts.findings import findings
from tacit.charts.names import Names
from tacit.charts.parties import Kind, Parties
from tacit.charts.search import sought
from tacit.charts.stages import key_schedule
from tacit.charts.trace import Event, Step, Trace
from tacit.charts.traffic import Delivery, Traffic
from tacit.coq.script import Derive
from tacit.spthy import syntax as s


class Story:
    def __init__(self, trace: Trace, lemma: s.Lemma) -> None:
        self.trace, self.is_attack = trace, not lemma.exists_trace
        self.parties = parties = Parties(trace)
        kinds = parties.kind
        self.names = Names(trace, parties.by_prominence())
        self.reasons = list(dict.fromkeys(judge(trace, sought(lemma), {})[1]))
        self.decisive = [reason for reason in self.reasons if isinstance(reason, Event)]
        self.traffic = Traffic(trace, parties, self.names, self.decisive)
        self.work = self.traffic.work
        self.deeds = Deeds(trace, self.traffic, self.reasons, is_attack=self.is_attack)
        works = not all(self.work.is_joined(each, len(trace.lines)) for each in self.work.derived)
        hostile = self.is_attack or works or Kind.COMPROMISE in kinds.values()
        self.middle = Lane("Attacker" if hostile else "Network", Side.MIDDLE, passive=not hostile)
        self.rows: list[Box | Arrow] = []
        self.numbers: dict[int, int] = {}
        self._boxes = 0
        self._passed_on: set[s.Term] = set()

    def chart(self) -> Chart:
        early = self._preliminaries()
        for step in early:
            self._tell_step(step)
        steps = {step.time: step for step in self.trace.steps}
        for time, line in enumerate(self.trace.lines):
            if isinstance(line, Derive) and line.message in self.work.derived:
                for deed in self.deeds.derivation(line):
                    self._attacker_does(deed)
            if time not in steps:
                for event in (event for event in self.decisive if event.time == time):
                    self._attacker_does(Deed("knows", self.names.short(event.fact.args[0]), True))
                    self.numbers[time] = self._boxes
            elif steps[time] not in early:
                self._tell_step(steps[time])
        lanes = [lane for lane in self.parties.lanes if self.is_attack or not lane.absent]
        if not self.middle.passive or not lanes or any(map(self._uses_middle, self.rows)):
            lanes.append(self.middle)
        lanes.sort(key=lambda lane: (lane.side, lane.role))
        remarks = {lane: f"key of {self.names.short(o)}" for lane, o in self.parties.owner.items()}
        remarks |= {lane: "(absent)" for lane in lanes if lane.absent}
        notes = tuple(note for note in self._notes() if note.items)
        return Chart(tuple(lanes), remarks, tuple(self.rows), notes)

    def _notes(self) -> Iterator[Note]:
        if not self.rows:
            yield Note("No steps", ("The trace in which nothing happens is enough.",), Tone.QUIET)
        if self.is_attack:
            found = dict.fromkeys(findings(self.reasons, self.numbers, self.names))
            yield Note("Why the claim fails", tuple(found), Tone.HOSTILE)
        else:
            yield Note("Key schedule", tuple(key_schedule(self.trace, self.names)), Tone.HONEST)
        tapped = any(isinstance(row, Arrow) and row.overheard for row in self.rows)
        dot = ["A dot on an arrow: the attacker reads the message in passing."] * tapped
        yield Note("Where", (*self.names.legend(), *dot), Tone.QUIET)

    def _uses_middle(self, row: Box | Arrow) -> bool:
        return self.middle in ((row.lane,) if isinstance(row, Box) else (row.source, row.target))

    def _preliminaries(self) -> list[Step]:
        """The set-up that can be told first, since no lemma looks at its time."""
        ordered = {t for r in self.reasons if isinstance(r, Ordered) for t in (r.earlier, r.later)}
        early: list[Step] = []
        for step in self.trace.steps:
            independent = all(source in early for _, source in step.sources)
            if self.parties.kind[step] is Kind.SET_UP and independent and step.time not in ordered:
                early.append(step)
        return early

    def _add_box(self, lane: Lane, title: str, deeds: list[Deed], tone: Tone) -> None:
        self._boxes += 1
        self.rows.append(Box(lane, f"{self._boxes}. {title}", tuple(deeds), tone))

    def _attacker_does(self, deed: Deed) -> None:
        last = self.rows[-1] if self.rows else None
        if not (isinstance(last, Box) and last.tone is Tone.HOSTILE):
            self._add_box(self.middle, self.middle.name, [deed], Tone.HOSTILE)
        elif deed.verb == "picks" and last.deeds[0].verb == deed.verb:
            picks = replace(deed, thing=f"{last.deeds[0].thing}, {deed.thing}")
            self.rows[-1] = replace(last, deeds=(picks, *last.deeds[1:]))
        else:
            deeds = (deed, *last.deeds) if deed.verb == "picks" else (*last.deeds, deed)
            self.rows[-1] = replace(last, deeds=deeds)

    def _tell_step(self, step: Step) -> None:
        names, kind = self.names, self.parties.kind[step]
        heard = [out for out in self.work.outputs if out.step is step and out in self.work.heard]
        if kind is Kind.COMPROMISE:
            title = ", ".join(map(names.spelled, step.actions))
            deeds = [Deed("learns", names.short(message)) for message in step.outputs]
            self._add_box(self.middle, title, deeds, Tone.COMPROMISE)
        elif kind is Kind.SET_UP:
            deeds = [Deed("publishes", names.defined(out.message)) for out in heard]
            if deeds or self.is_attack:
                deeds = [*self.deeds.logged(step, kind), *self.deeds.computed(step), *deeds]
            if not deeds:
                return
            self._add_box(self.middle, step.rule.name, deeds, Tone.QUIET)
        else:
            self._tell_session_step(step, self.parties.lane[step])
        self.numbers[step.time] = self._boxes

    def _tell_session_step(self, step: Step, lane: Lane) -> None:
        for delivery in self.traffic.deliveries:
            if delivery.step is step and delivery not in self.traffic.direct.values():
                self._tell_delivery(delivery, lane)
        deeds = [*self.deeds.computed(step), *self.deeds.logged(step, Kind.SESSION)]
        if deeds or step.inputs or step.outputs:
            title = step.rule.name if lane.name == lane.role else f"{lane.name}: {step.rule.name}"
            self._add_box(lane, title, deeds, Tone.HONEST)
        goes_on = any(t.time > step.time and at == lane for t, at in self.parties.lane.items())
        for message in dict.fromkeys(step.outputs):
            output = Output(step, message)
            heard = output in self.work.heard
            if output in self.traffic.direct:
                self._passed_on.add(message)
                target = self.parties.lane[self.traffic.direct[output].step]
                arrow = Arrow(lane, target, self.names.defined(message), Tone.HONEST, heard)
            elif heard or goes_on or not self.is_attack:
                tone = Tone.HONEST if heard else Tone.QUIET
                arrow = Arrow(lane, self.middle, self.names.defined(message), tone)
            else:
                continue
            self.rows.append(arrow)

    def _tell_delivery(self, delivery: Delivery, lane: Lane) -> None:
        message, names, tone = delivery.message, self.names, Tone.HOSTILE
        for made in self.traffic.made(message, delivery.step.time):
            if made in self.traffic.changed and made not in self._passed_on:
                output, changes = self.traffic.changed[made]
                swaps = (f"{names.short(a)} becomes {names.short(b)}" for a, b in changes.items())
                into = f" to {names.short(made)}" if made in names.of else ""
                change = f"{names.short(output.message)}{into}: {'; '.join(swaps)}"
                self._attacker_does(Deed("changes", change))
            elif made != message and names.is_new(made):
                self._attacker_does(Deed("builds", names.definition(made)))
        if delivery.source is None and self.work.is_joined(message, delivery.step.time):
            verb, tone = "joined", tone if self.is_attack else Tone.HONEST
        elif delivery.source is None and message in self.traffic.changed:
            verb = "changed"
        elif delivery.source is None:
            verb = "forged"
        elif message in self._passed_on and delivery.source.step in self.parties.lane:
            verb = "replayed"
        else:
            verb, tone = "passed on", Tone.HONEST
        self._passed_on.add(message)
        self.rows.append(Arrow(self.middle, lane, f"{verb}: {names.defined(message)}", tone))
