"""The `tacit` command."""

import argparse
import asyncio
import math
import os
import shlex
import signal
import sys
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from io import TextIOWrapper
from pathlib import Path

from rich.console import Console

from tacit import tlscli
from tacit.claims import BUNDLED, Model, find_model, read_claims, with_parts
from tacit.course import command as course
from tacit.display import prove_in_view, sum_up
from tacit.engines import ENGINES
from tacit.errors import TacitError
from tacit.process import Pool
from tacit.reports import as_json, as_markdown
from tacit.runner import Run
from tacit.telling import Teller
from tacit.text import plain, program

_LIMITS = {"timeout": 120, "memory": 4096}


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("--timeout", type=_positive, metavar="S", help="for each lemma (%(default)s)")
    add("--memory", type=_positive, metavar="MB", help="for each lemma (%(default)s)")
    common.set_defaults(**_LIMITS)
    add("--jobs", type=_positive, metavar="N", help="provers at once (one for each core)")
    add("--claims", type=Path, default=BUNDLED, metavar="FILE", help="another list of models")

    parser = argparse.ArgumentParser(prog="tacit", description="Check claims about protocols.")
    parser.add_argument("--version", action="version", version=version("tacit"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    selection = argparse.ArgumentParser(add_help=False, parents=[common])
    add = selection.add_argument
    add("models", nargs="*", metavar="MODEL|FILE", help="a model, .spthy or .pv (every model)")
    add("--engine", action="append", default=[], choices=list(ENGINES), help="only this prover")

    prove = commands.add_parser("prove", parents=[selection], help="check claims with each prover")
    prove.set_defaults(command=_prove)
    add = prove.add_argument
    add("--lemma", action="append", default=[], metavar="NAME", help="only this lemma")
    formats = prove.add_mutually_exclusive_group()
    for name, report in {"JSON": as_json, "Markdown": as_markdown}.items():
        flag, purpose = f"--{name.lower()}", f"print the results as {name}"
        formats.add_argument(flag, action="store_const", dest="report", const=report, help=purpose)

    explain = commands.add_parser("explain", parents=[common], help="draw a handshake or an attack")
    explain.set_defaults(command=_explain)
    explain.add_argument("model", metavar="MODEL|FILE", help="a model or a .spthy file")
    explain.add_argument("lemma", nargs="?", metavar="LEMMA", help="without it, the honest run")
    explain.add_argument("--svg", type=Path, metavar="OUT", help="also write the chart as SVG")

    site = commands.add_parser(
        "report", parents=[selection], help="write claims and charts as HTML"
    )
    site.set_defaults(command=_report)
    add = site.add_argument
    add("--out", type=Path, default="build/report", metavar="DIR", help="its folder (%(default)s)")

    course.register(commands, common)
    tlscli.register(commands, common)
    return parser


def _selected(args: argparse.Namespace) -> list[Model]:
    known = read_claims(args.claims)
    return with_parts(args.models or known, known)


async def _prove(args: argparse.Namespace, pool: Pool, console: Console) -> int:
    run = Run(pool, _selected(args), args.engine, args.lemma)
    await run.prepare()
    if args.report:
        await run.prove(lambda: None)
        print(args.report(run))
    else:
        await prove_in_view(run, console, partial(_explaining, args))
    return int(run.failed())


async def _explain(args: argparse.Namespace, pool: Pool, console: Console) -> int:
    model = find_model(args.model, read_claims(args.claims))
    return await Teller(model, console, _explaining(args, model), args.svg).tell(pool, args.lemma)


async def _report(args: argparse.Namespace, pool: Pool, console: Console) -> int:
    """A claim that fails is part of a report, and no failure of it."""
    from tacit.site.command import write_report  # slow to import, and seldom needed

    run = Run(pool, _selected(args), args.engine, [])
    await write_report(run, args.out, console)
    sum_up(run, console, partial(_explaining, args))
    console.print(f"Open {(args.out / 'index.html').resolve().as_uri()}", soft_wrap=True)
    return 0


def _explaining(args: argparse.Namespace, model: Model) -> str:
    """The command that explains a model, as it can be pasted into the caller's shell."""
    words = [program(), "explain"]
    if args.claims != BUNDLED:
        words += ["--claims", str(args.claims)]
    for option, default in _LIMITS.items():
        if getattr(args, option) > default:
            words += [f"--{option}", f"{getattr(args, option):g}"]
    return shlex.join([*words, *["--"] * model.name.startswith("-"), model.name])


async def _run(args: argparse.Namespace) -> int:
    """A signal cancels the work, and each prover is stopped as its task unwinds."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    pool = Pool(args.timeout, math.ceil(args.memory), math.ceil(args.jobs or cores))
    work: asyncio.Task[int] = asyncio.create_task(
        args.command(args, pool, Console(highlight=False))
    )
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(signum, work.cancel)
    try:
        return await work
    except asyncio.CancelledError:
        print("tacit: interrupted", file=sys.stderr)
        return 130
    finally:
        pool.close()


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a theory may hold what the terminal lacks
    try:
        return asyncio.run(_run(args))
    except (TacitError, OSError) as error:
        print(f"tacit: {plain(str(error))}", file=sys.stderr)
        return 2
