"""A finished run, for programs and for documents."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from tacit.display import WORDS
from tacit.engines import ENGINES
from tacit.engines.base import Verdict
from tacit.results import Row, Status
from tacit.runner import Run

_INTRODUCTION = """\
# Claims

`tacit prove --markdown` wrote this page from a run of {provers}.
{summary}.

A limit is a claim that is expected to be `falsified`. Its attack shows where the guarantees
end, and `tacit explain MODEL LEMMA` prints it."""


def as_json(run: Run) -> str:
    return json.dumps({"results": [r for row in run.rows for r in row.as_json()]}, indent=2)


def _text(text: str) -> str:
    """Text from a claims file stays text."""
    return re.sub(r"[\\`*\[\]<>|&#~]|(?<![^\W_])_", r"\\\g<0>", " ".join(text.split()))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def _cells(row: Row, engines: Sequence[str]) -> list[str]:
    limit = "**Limit.** " * (row.claim.expected is Verdict.FALSIFIED)
    verdicts = {name: outcome.verdict for name, outcome in row.finished().items()}
    words = [WORDS.get(verdicts[name], verdicts[name]) for name in engines]
    failed = " **(failed)**" * (row.status() is Status.FAILED)
    sentence = limit + _text(row.claim.sentence) + failed
    return [_text(row.claim.lemma), sentence, _text(row.claim.source), *words]


def _section(rows: Sequence[Row]) -> Iterator[str]:
    model, engines = rows[0].model, list(rows[0].outcomes)
    yield f"{'###' if model.part_of else '##'} {_text(model.name)}"
    yield _text(f"{model.title}. {model.assumes}")
    header = ["Lemma", "Claim", "Source", *(ENGINES[name].title for name in engines)]
    limits_last = sorted(rows, key=lambda row: row.claim.expected is Verdict.FALSIFIED)
    yield _table(header, (_cells(row, engines) for row in limits_last))
    excuses = [
        f"- {_text(row.claim.lemma)} in {ENGINES[name].title}: {_text(reason)}"
        for row in rows
        for name, reason in row.claim.not_applicable.items()
    ]
    if excuses:
        yield "\n".join(["Not applicable:", "", *excuses])


def as_markdown(run: Run) -> str:
    used = [name for name in ENGINES if name in run.versions]
    provers = ", ".join(f"{ENGINES[name].title} {run.versions[name]}" for name in used)
    introduction = _INTRODUCTION.format(provers=provers, summary=run.summary())
    return "\n\n".join(
        [introduction, *(part for rows in run.by_model() for part in _section(rows))]
    )
