"""Checks the claims, draws their charts and writes the site."""

from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from tacit.runner import Run
from tacit.site.content import gather
from tacit.site.folder import check_replaceable, replacing
from tacit.site.pages import write_pages


async def write_report(run: Run, folder: Path, console: Console) -> None:
    check_replaceable(folder)
    await run.prepare()
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        jobs = sum(outcome is None for row in run.rows for outcome in row.outcomes.values())
        proving = bar.add_task("Verdicts", total=jobs)
        await run.prove(lambda: bar.advance(proving))
        drawing = bar.add_task("Models drawn", total=len(run.by_model()))
        site = await gather(run, lambda: bar.advance(drawing))
    with replacing(folder) as fresh:
        write_pages(site, fresh)
