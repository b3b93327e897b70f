"""The `tacit` command."""

import argparse
import asyncio
import math
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from rich.console import Console
from rich.table import Table

from tacit.claims import BUNDLED, Claim, find_model, read_claims, with_parts
from tacit.display import plain, prove_in_view
from tacit.engines import ENGINES
from tacit.engines.base import DECISIVE, Verdict
from tacit.engines.coq import Coq
from tacit.errors import TacitError
from tacit.explain import story
from tacit.process import Pool
from tacit.reports import as_json, as_markdown
from tacit.runner import Run


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add("--timeout", type=_positive, default=120, metavar="S", help="for each lemma (120)")
    add("--memory", type=_positive, default=4096, metavar="MB", help="for each lemma (4096)")
    add("--jobs", type=_positive, metavar="N", help="provers at once (one for each core)")
    add("--claims", type=Path, default=BUNDLED, metavar="FILE", help="another list of models")

    parser = argparse.ArgumentParser(prog="tacit", description="Check claims about protocols.")
    parser.add_argument("--version", action="version", version=version("tacit"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    prove = commands.add_parser("prove", parents=[common], help="check claims with each prover")
    prove.set_defaults(command=_prove)
    add = prove.add_argument
    add("models", nargs="*", metavar="MODEL|FILE", help="a model, .spthy or .pv (every model)")
    add("--engine", action="append", default=[], choices=list(ENGINES), help="only this prover")
    add("--lemma", action="append", default=[], metavar="NAME", help="only this lemma")
    formats = prove.add_mutually_exclusive_group()
    for name, report in {"JSON": as_json, "Markdown": as_markdown}.items():
        flag, purpose = f"--{name.lower()}", f"print the results as {name}"
        formats.add_argument(flag, action="store_const", dest="report", const=report, help=purpose)

    explain = commands.add_parser("explain", parents=[common], help="show an attack step by step")
    explain.set_defaults(command=_explain)
    explain.add_argument("model", metavar="MODEL|FILE", help="a model or a .spthy file")
    explain.add_argument("lemma", nargs="?", metavar="LEMMA", help="without it, list the lemmas")
    return parser


async def _prove(args: argparse.Namespace, pool: Pool, console: Console) -> int:
    known = read_claims(args.claims)
    run = Run(pool, with_parts(args.models or known, known), args.engine, args.lemma)
    await run.prepare()
    if args.report:
        await run.prove(lambda: None)
        print(args.report(run))
    else:
        await prove_in_view(run, console)
    return int(run.failed())


async def _explain(args: argparse.Namespace, pool: Pool, console: Console) -> int:
    model = find_model(args.model, read_claims(args.claims))
    if Coq.suffix not in model.files:
        raise TacitError(f"explanations come from Coq, which needs a {Coq.suffix} file")
    claims = model.claims or {}
    coq = Coq(model.files[Coq.suffix], pool, await Coq.installed_version(pool), model.expected())
    lemmas = {name: claims.get(name, Claim(name, "")) for name in await coq.load()}
    if args.lemma is None:
        listing = Table.grid(padding=(0, 2))
        for name, claim in lemmas.items():
            limit = " (a limit)" if claim.expected is Verdict.FALSIFIED else ""
            listing.add_row(plain(name, "bold"), plain(claim.sentence + limit))
        console.print(listing)
        return 0
    if args.lemma not in lemmas:
        raise TacitError(f"there is no lemma `{args.lemma}`; there are: {', '.join(lemmas)}")
    claim, lemma = lemmas[args.lemma], coq.theory.lemmas[args.lemma]
    outcome = await coq.report(lemma.name)
    heading = f"{claim.sentence or lemma.name}" + (claim.source and f" ({claim.source})")
    console.print(plain(heading, "bold"), plain(f"\n{lemma.at}\n", "dim"), sep="", soft_wrap=True)
    if outcome.verdict not in DECISIVE:
        console.print(plain(f"Undecided: {outcome.reason}."))
        return 1
    has_trace = outcome.verdict is not Verdict.without_trace(exists_trace=lemma.exists_trace)
    finding = {
        (True, True): "Coq checked this run:",
        (True, False): "Coq checked this attack:",
        (False, True): "Coq proved that there is no such run.",
        (False, False): "Coq proved that there is no attack, with any number of sessions.",
    }[has_trace, lemma.exists_trace]
    console.print(f"{outcome.verdict.title()}. {finding}")
    for warning in outcome.warnings:
        console.print(plain(f"Warning: {warning}.", "yellow"))
    scenes = story(coq.theory, lemma, await coq.script(lemma.name)) if has_trace else []
    for number, scene in enumerate(scenes, 1):
        deeds = Table.grid("", "", "", padding=(0, 1))
        deeds.columns[2].overflow = "fold"
        for verb, thing in scene.deeds:
            deeds.add_row("   ", plain(f"{verb:8}", "dim"), plain(thing))
        console.print(plain(f"\n{number:2}. {scene.actor}", "bold"), deeds)
    return 0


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
    try:
        return asyncio.run(_run(args))
    except (TacitError, OSError) as error:
        print(f"tacit: {plain(str(error))}", file=sys.stderr)
        return 2
