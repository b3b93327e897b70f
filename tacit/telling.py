"""`tacit explain`, in the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import groupby
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tacit.charts.chart import Chart
from tacit.charts.layout import wrap
from tacit.charts.stages import Cover, Stage
from tacit.charts.terminal import draw
from tacit.claims import Claim, Model
from tacit.engines.base import DECISIVE, Verdict
from tacit.engines.coq import Coq
from tacit.errors import TacitError
from tacit.excerpts import Excerpt, Listing, read_listing
from tacit.explain import NO_HONEST_RUN, Explainer, Explanation, Overview, in_words
from tacit.process import Pool
from tacit.text import plain, shortest

_MARKS = {Cover.NOW: ("+", "green"), Cover.LATER: (">", "green"), Cover.BROKEN: ("x", "red")}


@dataclass
class Teller:
    model: Model
    console: Console
    command: str  # that explains this model, for hints
    svg: Path | None

    async def tell(self, pool: Pool, lemma: str | None) -> int:
        """The exit status: 1 if Coq has no answer, or no chart where one was asked for."""
        files, listed = self.model.files, self.model.claims or {}
        listings = {suffix: await read_listing(path, suffix) for suffix, path in files.items()}
        coq, lemmas = None, [name for listing in listings.values() for name in listing.lemmas]
        if Coq.suffix in files:
            version = await Coq.installed_version(pool)
            coq = Coq(files[Coq.suffix], pool, version, self.model.expected())
            lemmas += await coq.load()
        claims = {name: listed.get(name, Claim(name, "")) for name in (*listed, *lemmas)}
        if lemma is not None and lemma not in claims:
            close = get_close_matches(lemma, claims, 1)
            guess = f" Did you mean `{close[0]}`?" if close else ""
            known = ", ".join(claims) or "none"
            raise TacitError(f"{self.model.name} has no lemma `{lemma}`.{guess} It has: {known}")
        explainer = Explainer(self.model, coq) if coq else None
        listing = listings.get(Coq.suffix) or next(iter(listings.values()), Listing({}, {}))
        if lemma is None:
            return await self._tell_model(claims, listing, explainer)
        listing = next(
            (each for each in (listing, *listings.values()) if lemma in each.lemmas), listing
        )
        return await self._tell_lemma(claims[lemma], listing, explainer)

    def _say(self, text: str = "", style: str = "", indent: int = 0) -> None:
        """Later lines of an indented text hang."""
        for number, line in enumerate(wrap(text, max(self.console.width - 2 * indent, 8))):
            self.console.print(Text(" " * indent * (2 if number else 1) + line, style))

    def _list(self, title: str, items: Iterable[str]) -> None:
        self._say()
        self._say(title, "bold")
        for item in items:
            self._say(item, indent=2)

    def _quote(self, excerpt: Excerpt) -> None:
        place = f"{shortest(excerpt.at.path)}:{excerpt.at.line}"
        self.console.print(plain(f"\n{place}", "dim"), soft_wrap=True)
        self.console.print(plain("  " + excerpt.text.replace("\n", "\n  ")), soft_wrap=True)

    def _draw(self, chart: Chart) -> None:
        self._say()
        for line in draw(chart, self.console.width, ascii_only=self.console.options.ascii_only):
            self.console.print(line, soft_wrap=True)
        for note in chart.notes:
            self._list(note.title, note.items)

    def _save(self, explanation: Explanation | None) -> int:
        if self.svg is None:
            return 0
        if not (explanation and explanation.chart):
            self._say(f"{self.svg} was not written, as there is no chart.", "yellow")
            return 1
        from tacit.charts.svg import as_svg  # slow to import, and seldom needed

        try:
            self.svg.write_text(as_svg(explanation.chart, explanation.caption), encoding="utf-8")
        except OSError as error:
            raise TacitError(f"cannot write {self.svg}: {error.strerror}") from None
        self.console.print(plain(f"\nWrote {self.svg}"), soft_wrap=True)
        return 0

    def _not_for_coq(self, reason: str) -> int:
        self._say()
        self._say(f"There is no chart, as charts come from Coq: {reason.rstrip('.')}.")
        self._say("`tacit prove` gives the other provers' verdicts.")
        self._save(None)
        return 1

    async def _tell_lemma(self, claim: Claim, listing: Listing, explainer: Explainer | None) -> int:
        stated = listing.lemmas.get(claim.lemma)
        words = in_words(self.model, claim, stated)
        self._say((words or claim.lemma) + (claim.source and f" ({claim.source})"), "bold")
        for remark in (stated.comment if stated else "", self.model.assumes):
            if remark and remark != words:
                self._say(remark)
        for excerpt in (stated.lemma, *stated.predicates) if stated else ():
            self._quote(excerpt)
        if not explainer or claim.lemma not in await explainer.lemmas():
            reason = claim.not_applicable.get(Coq.name, "no .spthy file states this lemma")
            return self._not_for_coq(reason)
        explanation = await explainer.explain(claim.lemma)
        verdict = explanation.outcome.verdict
        limit = ", as expected of this limit" * (claim.expected is verdict is Verdict.FALSIFIED)
        self._say()
        self._say(f"{verdict.title()}{limit}. {explanation.finding}", "bold")
        for warning in explanation.outcome.warnings:
            self._say(f"Warning: {warning}.", "yellow")
        if explanation.chart:
            self._draw(explanation.chart)
        return self._save(explanation) or int(verdict not in DECISIVE or explanation.lost)

    async def _tell_model(
        self, claims: Mapping[str, Claim], listing: Listing, explainer: Explainer | None
    ) -> int:
        self._say(self.model.title, "bold")
        if self.model.assumes:
            self._say(self.model.assumes)
        words = {n: in_words(self.model, c, listing.lemmas.get(n)) for n, c in claims.items()}
        if not explainer:
            self._list("Claims", (f"{name}: {words[name]}".rstrip(": ") for name in claims))
            return self._not_for_coq("this model has no .spthy file")
        overview = await explainer.overview()
        outcomes = await explainer.outcomes()
        verdicts = {name: outcome.verdict for name, outcome in outcomes.items()}
        self._say()
        self._say(f"{overview.lemma}: {overview.run.finding}" if overview else NO_HONEST_RUN)
        if overview and overview.run.chart:
            self._draw(overview.run.chart)
        self._claims(words, verdicts, overview)
        for name, outcome in outcomes.items():
            for remark in filter(None, (outcome.reason, *outcome.warnings)):
                self._say(f"{name}: {remark}.", "yellow")
        self._say()
        self.console.print(plain(f"For one claim: {self.command} LEMMA"), soft_wrap=True)
        undecided = any(verdict not in DECISIVE for verdict in verdicts.values())
        return self._save(overview.run if overview else None) or int(undecided)

    def _claims(
        self, words: Mapping[str, str], verdicts: Mapping[str, Verdict], overview: Overview | None
    ) -> None:
        """A table with a column of marks for each role, or a list if that would not fit."""
        stages, covers = (overview.stages, overview.covers) if overview else ((), {})
        roles = {role: list(own) for role, own in groupby(stages, lambda stage: stage.role)}
        table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False)
        table.add_column("Claim", overflow="fold")
        table.add_column("Coq", no_wrap=True)
        for role, own in roles.items():
            heading = f"{role.title()}\n{' '.join(stage.name.replace(' ', '') for stage in own)}"
            table.add_column(plain(heading), no_wrap=True)
        fits = self.console.width >= 36 + sum(len(s.name) + 1 for s in stages) + 2 * len(roles)
        self._list("Claims" + ", and the stages that they speak of" * bool(roles), ())
        for name, sentence in words.items():
            verdict = verdicts[name].value if name in verdicts else "n/a"
            marks = [_marks(own, covers.get(name, {})) for own in roles.values()]
            colour = {Verdict.VERIFIED.value: "green", Verdict.FALSIFIED.value: "red"}
            claim = plain(name, "bold") + plain(sentence and f": {sentence}", "not bold")
            table.add_row(claim, Text(verdict, colour.get(verdict, "yellow")), *marks)
            if not fits:
                self._say(f"{name}: {verdict}. {sentence}", indent=2)
                for role, mark in zip(roles, marks, strict=True):
                    if mark:
                        self._say(f"{role}: {mark.plain}", indent=4)
        if fits and words:
            self.console.print(table)
        if roles:
            self._say()
            for cover, (sign, _) in _MARKS.items():
                self._say(f"{sign} the claim {cover.value}", "dim", indent=2)


def _marks(stages: Sequence[Stage], covers: Mapping[Stage, Cover]) -> Text:
    if covers.keys().isdisjoint(stages):
        return Text()
    marks = ((*_MARKS[covers[s]], s) if s in covers else (".", "dim", s) for s in stages)
    return Text(" ").join(
        Text(mark.rjust(len(stage.name.replace(" ", ""))), style) for mark, style, stage in marks
    )
