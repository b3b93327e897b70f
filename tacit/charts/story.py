"""Telling a trace as the rows of a chart, without the steps that do not matter."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tacit.charts.attacker import Output, Work
from tacit.charts.chart import Arrow, Box, Chart, Deed, Lane, Note, Side, Tone
from tacit.charts.evidence import Missing, Ordered, judge
from tacit.charts.findings import findings
from tacit.charts.names import Names
from tacit.charts.parties import Kind, Parties
from tacit.charts.search import sought
from tacit.charts.stages import key_schedule, stage_of
from tacit.charts.trace import Event, Step, Trace, is_pair
from tacit.coq.script import Derive, Recipe
from tacit.spthy import syntax as s
from tacit.spthy.rewriting import normal_form


@dataclass(frozen=True)
class _Delivery:
    """How a step came by one of its inputs."""

    step: Step
    message: s.Term
    source: Output | None  # None if the attacker made it


class Story:
    def __init__(self, trace: Trace, lemma: s.Lemma) -> None:
        self.trace, self.is_attack = trace, not lemma.exists_trace
        self.parties = parties = Parties(trace)
        kinds = parties.kind
        self.names = Names(trace, sorted(trace.steps, key=lambda x: kinds[x] is not Kind.SESSION))
        self.reasons = list(dict.fromkeys(judge(trace, sought(lemma), {})[1]))
        self.decisive = [reason for reason in self.reasons if isinstance(reason, Event)]
        self.work = Work(trace)
        self.deliveries = [
            _Delivery(step, message, self.work.source(message, step.time))
            for step in trace.steps
            for message in step.inputs
        ]
        self.direct: dict[Output, _Delivery] = {}
        self.changed: dict[_Delivery, tuple[Output, dict[s.Term, s.Term]]] = {}
        self._follow_messages()
        hostile = self.is_attack or self.work.derived or Kind.COMPROMISE in kinds.values()
        self.middle = Lane("Attacker" if hostile else "Network", Side.MIDDLE, passive=not hostile)
        self.opened = {
            call.args[index]
            for call in self._calls()
            if (index := self._container(call)) is not None
        }
        self.rows: list[Box | Arrow] = []
        self.numbers: dict[int, int] = {}
        self._boxes = 0
        self._passed_on: set[s.Term] = set()

    def _follow_messages(self) -> None:
        """A message goes straight across if it is the first use of an output, and nothing that
        is drawn later reached its receiver before it."""
        latest: dict[Lane, int] = {}
        for delivery in self.deliveries:
            source, lane = delivery.source, self.parties.lane[delivery.step]
            sender = self.parties.lane.get(source.step) if source else None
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
            found = source or self.work.original(delivery.message, delivery.step.time, self.names)
            if isinstance(found, tuple):
                self.changed[delivery] = found
                self.work.heard.add(found[0])
        for event in self.decisive:
            if event.fact.symbol in (s.K, s.KU):
                self.work.need(event.fact.args[0], event.time)

    def _calls(self) -> Iterator[s.App]:
        """The calls by which the attacker takes something apart, or in a run, a party."""
        for message in self.work.derived:
            line = self.trace.derivations[message][1]
            if isinstance(line.call, s.App) and line.recipe is Recipe.COMPUTED:
                yield line.call
        for step in [] if self.is_attack else self.trace.steps:
            yield from (call for _, call in self._destructions(step))

    def _destructions(self, step: Step) -> Iterator[tuple[s.Term, s.App]]:
        equations = self.trace.theory.equations
        for name, term in step.rule.lets:
            if name in step.lets and isinstance(term, s.App):
                args = (normal_form(s.substitute(arg, step.values), equations) for arg in term.args)
                if (call := s.App(term.symbol, tuple(args))) != step.lets[name]:
                    yield step.lets[name], call

    def _container(self, call: s.App) -> int | None:
        """Which argument of a call holds its result."""
        result = normal_form(call, self.trace.theory.equations)
        holding = (n for n, arg in enumerate(call.args) if result in s.subterms(arg))
        return next(holding, None)

    def chart(self) -> Chart:
        early = self._preliminaries()
        for step in early:
            self._tell_step(step)
        steps = {step.time: step for step in self.trace.steps}
        for time, line in enumerate(self.trace.lines):
            if isinstance(line, Derive) and line.message in self.work.derived:
                for deed in self._derivation(line):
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
        return Chart(tuple(lanes), tuple(self.rows), tuple(n for n in self._notes() if n.items))

    def _notes(self) -> Iterator[Note]:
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
        elif deed not in last.deeds:
            deeds = (deed, *last.deeds) if deed.verb == "picks" else (*last.deeds, deed)
            self.rows[-1] = replace(last, deeds=deeds)

    def _derivation(self, line: Derive) -> Iterator[Deed]:
        message, call, names = line.message, line.call, self.names
        match line.recipe, call:
            case Recipe.CHOSEN, _ if isinstance(message, s.Var):
                if not names.short(message).startswith(s.Sort.PUBLIC.value):
                    yield Deed("picks", names.short(message))
            case Recipe.COMPUTED, s.App() as call:
                yield self._opening(call)
            case Recipe.RAISED, s.App(_, (base, exponent)):
                power = names.power(base, exponent)
                if message in names.of:
                    yield Deed("derives", names.definition(message, power))
                elif not isinstance(base, s.Constant):
                    result = names.short(message)
                    yield Deed("derives", power if result == power else f"{result} = {power}")
            case Recipe.BUILT, _ if message in names.of and not self._is_delivered(message):
                if not is_pair(message):
                    yield Deed("derives", names.definition(message))

    def _is_delivered(self, message: s.Term) -> bool:
        return any(delivery.message == message for delivery in self.deliveries)

    def _opening(self, call: s.App) -> Deed:
        names, index = self.names, self._container(call)
        result = normal_form(call, self.trace.theory.equations)
        if index is None:
            return Deed("derives", f"{names.short(result)} = {names.spelled(call)}")
        keys = [key for n, arg in enumerate(call.args) if n != index for key in self._keys(arg)]
        using = f" with {', '.join(map(names.short, dict.fromkeys(keys)))}" if keys else ""
        opened = names.short(call.args[index])
        return Deed("opens", f"{opened}{using} to get {names.defined(result)}")

    def _keys(self, term: s.Term) -> Iterator[s.Term]:
        """The named values that a key is made of, but for public names."""
        if term in self.names.of or isinstance(term, s.Var):
            if not self.names.short(term).startswith(s.Sort.PUBLIC.value):
                yield term
        elif isinstance(term, s.App):
            is_whole = term.symbol == s.POWER or not term.args or term.symbol.private
            yield from [term] if is_whole else (k for arg in term.args for k in self._keys(arg))

    def _logged(self, step: Step) -> Iterator[Deed]:
        """The actions that the lemma turns on, and those that just miss what it asks for."""
        wanted = [fact for r in self.reasons if isinstance(r, Missing) for fact in r.facts]
        for fact in dict.fromkeys(step.actions):
            decisive = Event(fact, step.time) in self.decisive
            stage = stage_of(fact)
            if not self.is_attack and stage:
                yield Deed("accepts", f"stage {stage.name}: {self.names.short(fact.args[-1])}")
            elif decisive or (self.is_attack and any(_resembles(w, fact) for w in wanted)):
                if stage:
                    key = self.names.short(fact.args[-1])
                    yield Deed("accepts", f"stage {stage.name}: {key}", decisive)
                else:
                    yield Deed("logs", self.names.spelled(fact), decisive and self.is_attack)

    def _computed(self, step: Step) -> Iterator[Deed]:
        """What the step wraps up that is opened later. In a run, also what it opens."""
        for value, call in [] if self.is_attack else self._destructions(step):
            spelled = self.names.power(*call.args) if call.symbol == s.POWER else None
            yield Deed(
                "derives", f"{self.names.short(value)} = {spelled or self.names.spelled(call)}"
            )
        received = {term for message in step.inputs for term in s.subterms(message)}
        for value in step.lets.values():
            is_own = value not in received and value not in step.outputs
            if value in self.opened and is_own and self.names.is_new(value):
                yield Deed("makes", self.names.defined(value))

    def _tell_step(self, step: Step) -> None:
        names, kind = self.names, self.parties.kind[step]
        heard = [out for out in self.work.outputs if out.step is step and out in self.work.heard]
        if kind is Kind.COMPROMISE:
            title = ", ".join(map(names.spelled, step.actions))
            deeds = [Deed("learns", names.short(message)) for message in step.outputs]
            self._add_box(self.middle, title, deeds, Tone.COMPROMISE)
        elif kind is Kind.SET_UP:
            deeds = [Deed("publishes", names.short(out.message)) for out in heard]
            if deeds or self.is_attack:
                deeds = [*self._logged(step), *self._computed(step), *deeds]
            if not deeds:
                return
            self._add_box(self.middle, step.rule.name, deeds, Tone.QUIET)
        else:
            self._tell_session_step(step, self.parties.lane[step])
        self.numbers[step.time] = self._boxes

    def _tell_session_step(self, step: Step, lane: Lane) -> None:
        for delivery in self.deliveries:
            if delivery.step is step and delivery not in self.direct.values():
                self._tell_delivery(delivery, lane)
        deeds = [*self._computed(step), *self._logged(step)]
        if deeds or step.inputs or step.outputs:
            title = step.rule.name if lane.name == lane.role else f"{lane.name}: {step.rule.name}"
            self._add_box(lane, title, deeds, Tone.HONEST)
        goes_on = any(t.time > step.time and at == lane for t, at in self.parties.lane.items())
        for message in dict.fromkeys(step.outputs):
            output = Output(step, message)
            heard = output in self.work.heard
            if output in self.direct:
                self._passed_on.add(message)
                target = self.parties.lane[self.direct[output].step]
                arrow = Arrow(lane, target, self.names.defined(message), Tone.HONEST, heard)
            elif heard or goes_on or not self.is_attack:
                tone = Tone.HONEST if heard else Tone.QUIET
                arrow = Arrow(lane, self.middle, self.names.defined(message), tone)
            else:
                continue
            self.rows.append(arrow)

    def _tell_delivery(self, delivery: _Delivery, lane: Lane) -> None:
        message, names, tone = delivery.message, self.names, Tone.HOSTILE
        if delivery in self.changed:
            output, changes = self.changed[delivery]
            swaps = (
                f"{names.short(old)} becomes {names.short(new)}" for old, new in changes.items()
            )
            self._attacker_does(
                Deed("changes", f"{names.short(output.message)}: {'; '.join(swaps)}")
            )
            verb = "changed"
        elif delivery.source is None:
            verb = "forged"
        elif message in self._passed_on:
            verb = "replayed"
        else:
            verb, tone = "passed on", Tone.HONEST
        self._passed_on.add(message)
        self.rows.append(Arrow(self.middle, lane, f"{verb}: {names.defined(message)}", tone))


def _resembles(wanted: s.App, fact: s.App) -> bool:
    """Whether two actions differ in no constant."""
    return wanted.symbol == fact.symbol and all(
        mine == theirs or not isinstance(mine, s.Constant)
        for mine, theirs in zip(wanted.args, fact.args, strict=True)
    )
