"""Compiling proofs/, and files that build on it."""

import asyncio
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tacit.cache import Entry, cache_path, digest, remembered
from tacit.errors import TacitError
from tacit.files import PROOFS
from tacit.process import Command, Finished, Pool

BUILD_SECONDS = 600
THEOREMS = [
    f"{kind}_{v}" for kind in ("all_traces", "exists_trace") for v in ("verified", "falsified")
]
ALLOWED_AXIOMS = {"Classical_Prop.classic"}

# Coq's default heap is slow to set up, and most of these runs are short.
_ENVIRONMENT = {"OCAMLRUNPARAM": "s=256k,o=400"}
_END = "end_of_request"
_REQUIRE = re.compile(r"^From Tacit Require (?:Export |Import )?(.*)\.$", re.MULTILINE)


@dataclass(frozen=True)
class Library:
    directory: Path
    pool: Pool
    axioms: Sequence[str] = ()

    def _prepare(self, file: Path, text: str) -> list[str | Path]:
        """Writes a file, and gives the options that it needs. Files that lie side by side can
        require each other, as `From Checked`."""
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        options: list[str | Path] = ["-q", "-w", "-all", "-Q", self.directory, "Tacit"]
        if not file.is_relative_to(self.directory):
            options += ["-Q", file.parent, "Checked"]
        return options

    async def compile(self, file: Path, text: str, timeout: float | None = None) -> Finished:
        command = ["coqc", "-noglob", *self._prepare(file, text), file]
        return await self.pool.run(
            command, timeout=timeout, environment=_ENVIRONMENT, directory=file.parent
        )

    async def check(
        self, file: Path, text: str, first: str, theorem: str, timeout: float
    ) -> Finished:
        """Like `compile`, for a file that no other requires. Starting Coq takes longer than
        most lemmas do, so one Coq reads many files. It forgets each from its `first` name on."""
        command = Command(["coqtop", *self._prepare(file, text)], _ENVIRONMENT, file.parent)
        request = f"{text}Check {theorem}.\nReset {first}.\nLocate {_END}.\n"
        run = await self.pool.ask(command, request, _END, timeout)
        error = re.search(r"^Error:.*?(?=^\w+ < |\Z)", run.output, re.MULTILINE | re.DOTALL)
        if run.status or (not error and re.search(rf"\b{theorem}\s+: ", run.output)):
            return run
        return replace(run, status=1, output=error[0] if error else run.output)

    async def must_compile(self, file: Path, text: str) -> Finished:
        run = await self.compile(file, text, BUILD_SECONDS)
        if run.status:
            raise TacitError(f"Coq did not accept this file: {run.failure()}", file)
        return run


def axioms_in(output: str) -> set[str]:
    """What `Print Assumptions` listed. Each item starts a line, and goes on indented."""
    names = {line.split()[0] for line in output.splitlines() if line[:1].strip()}
    return names - {"Axioms:", "Closed"}


async def _build(library: Library, sources: dict[str, str]) -> Entry:
    print("Compiling the Coq library, once.", file=sys.stderr)

    async def build(module: str) -> None:
        for line in _REQUIRE.findall(sources[module]):
            await asyncio.gather(*(tasks[needed] for needed in line.split()))
        file = library.directory.joinpath(*module.split(".")).with_suffix(".v")
        await library.must_compile(file, sources[module])

    tasks = {module: asyncio.create_task(build(module)) for module in sources}
    await asyncio.gather(*tasks.values())
    audit = f"From Tacit Require Import Verdict.\nDefinition all := ({', '.join(THEOREMS)}).\n"
    run = await library.must_compile(
        library.directory / "Audit.v", audit + "Print Assumptions all."
    )
    axioms = axioms_in(run.output)
    if extra := axioms - ALLOWED_AXIOMS:
        raise TacitError(f"the proofs rest on {', '.join(sorted(extra))}, which is not allowed")
    return {"axioms": sorted(axioms)}


@cache
def _sources(root: Path) -> dict[str, str]:
    """The protocol checker. Code/ is about the C, and only `make verify` builds it."""
    return {
        ".".join(file.relative_to(root).with_suffix("").parts): file.read_text(encoding="utf-8")
        for file in sorted(root.rglob("*.v"))
        if not file.is_relative_to(root / "Code")
    }


async def built_library(pool: Pool, version: str, root: Path = PROOFS) -> Library:
    sources = _sources(root)
    marker = cache_path("coq", digest(version, *sources, *sources.values()), "built.json")
    library = Library(marker.parent / "library", pool)
    entry, _ = await remembered(marker, lambda: _build(library, sources), lambda _: True)
    return replace(library, axioms=entry["axioms"])
