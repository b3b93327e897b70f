"""`tacit exercise`: hands out a lesson's flawed file, and checks the student's repair."""

import argparse
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from tacit.course.lessons import LESSONS, Finding, Foul, Mark
from tacit.course.theories import check_theory
from tacit.errors import TacitError
from tacit.process import Pool
from tacit.text import plain

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]

SECONDS = 7  # which leaves three for reading the file and starting Coq
_STYLES = {Mark.HOLDS: "green", Mark.FAILS: "bold red", Mark.OPEN: "yellow"}


def register(commands: "Commands", common: argparse.ArgumentParser) -> None:
    parser = commands.add_parser("exercise", help="hand out or check an exercise of the course")
    parser.set_defaults(command=_exercise, memory=common.get_default("memory"), jobs=None)
    add = parser.add_argument
    add("lesson", nargs="?", type=int, choices=LESSONS, metavar="LESSON", help="1 to 8 (list them)")
    add("file", nargs="?", type=Path, metavar="FILE", help="your answer (lessonN.spthy or .rs)")
    add("--timeout", type=int, default=SECONDS, metavar="S", help=f"for all claims ({SECONDS})")


def _check_code(path: Path) -> tuple[list[Finding], str]:
    """The findings, and the C of an answer that passes."""
    try:
        from tacit.course import functions
    except ModuleNotFoundError as error:
        problem = f"this lesson needs the extractor, and {error.name} is missing"
        raise TacitError(f"{problem}; run `make prove` in a checkout of Tacit") from None
    findings = functions.check_functions(path)
    solved = all(finding.mark is Mark.HOLDS for finding in findings)
    return findings, functions.as_c(path) if solved else ""


async def _exercise(args: argparse.Namespace, pool: Pool, console: Console) -> int:
    def say(text: str, style: str = "") -> None:
        console.print(plain(text, style), soft_wrap=True)

    if args.lesson is None:
        for number, each in LESSONS.items():
            say(f"{number}  {each.title}")
        return 0
    if args.timeout <= 0:
        raise TacitError("--timeout must be a positive number")
    lesson = LESSONS[args.lesson]
    path = args.file or Path(lesson.file)
    if path.resolve() == lesson.original.resolve():
        advice = f"run `tacit exercise {args.lesson}` in a folder of your own to get a copy"
        raise TacitError(
            f"answers are compared with this file, so leave it as it is; {advice}", path
        )
    if path.suffix.lower() != lesson.original.suffix:
        raise TacitError(f"lesson {args.lesson} takes a {lesson.original.suffix} file", path)
    say(f"Lesson {args.lesson}: {lesson.title}", "bold")
    if not args.file and not path.exists():
        shutil.copyfile(lesson.original, path)
        say(f"Wrote {path}, for you to repair.")
    try:
        if lesson.original.suffix == ".rs":
            findings, c = _check_code(path)
        else:
            findings, c = await check_theory(lesson, path, pool), ""
    except Foul as foul:
        say(str(foul))
        say("Not solved: this breaks a rule of the exercise.", "bold red")
        return 1
    for finding in findings:
        mark = plain(f"  {finding.mark:5}", _STYLES[finding.mark])
        console.print(mark, plain(f" {finding.name}"), soft_wrap=True)
        for remark in finding.remarks:
            say(f"{'':9}{remark}")
    if left := sum(finding.mark is not Mark.HOLDS for finding in findings):
        say(f"Not solved: {left} of {len(findings)} to go.", "bold red")
        return 1
    if c:
        say(f"\n{c}\n")
    say("Solved.", "bold green")
    return 0
