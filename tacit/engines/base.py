"""What every engine provides."""

import asyncio
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import ClassVar

from tacit.cache import Entry, cache_path, digest, remembered
from tacit.errors import TacitError
from tacit.process import Pool

SET_UP_SECONDS = 600  # for work that no lemma's time limit covers


class Verdict(StrEnum):
    VERIFIED = "verified"
    FALSIFIED = "falsified"
    UNDECIDED = "undecided"
    NOT_RUN = "not-run"
    NOT_APPLICABLE = "not-applicable"

    @staticmethod
    def without_trace(*, exists_trace: bool) -> "Verdict":
        """A lemma's verdict when no trace is an attack on it, or a witness for it."""
        return Verdict.FALSIFIED if exists_trace else Verdict.VERIFIED


DECISIVE = (Verdict.VERIFIED, Verdict.FALSIFIED)


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str = ""
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0
    cached: bool = False


async def cached_outcome(
    path: Path, compute: Callable[[], Awaitable[Outcome]], *, with_warnings: bool = True
) -> Outcome:
    """Only a decision is kept: another try, or a higher limit, may settle the rest."""

    async def entry() -> Entry:
        return asdict(await compute())

    def keep(got: Entry) -> bool:
        return got["verdict"] in DECISIVE and (with_warnings or not got["warnings"])

    got, cached = await remembered(path, entry, keep)
    verdict, warnings = Verdict(got["verdict"]), tuple(got["warnings"])
    return Outcome(verdict, got["reason"], warnings, got["seconds"], cached or got["cached"])


class Engine(ABC):
    """One prover at work on one file."""

    name: ClassVar[str]
    title: ClassVar[str]
    suffix: ClassVar[str]
    program: ClassVar[str]
    install_page: ClassVar[str]
    version_option: ClassVar[str]
    oldest_version: ClassVar[tuple[int, int]]

    def __init__(self, path: Path, pool: Pool, version: str, expected: Mapping[str, Verdict]):
        self.path, self.pool, self.version, self.expected = path, pool, version, expected
        self._decisions: dict[str, asyncio.Task[Outcome]] = {}

    @classmethod
    async def installed_version(cls, pool: Pool) -> str:
        """Raises a `TacitError` that points to the makers' page if the prover cannot be used."""
        found = shutil.which(cls.program)
        if not found:
            raise TacitError(f"{cls.program} is not on PATH; see {cls.install_page}")
        run = await pool.run([found, cls.version_option], timeout=SET_UP_SECONDS)
        version = re.search(rf"(?i)(?:{cls.program}|version) (\d+(?:\.\d+)+)", run.output)
        if not version:
            raise TacitError(f"{found} does not start: {run.failure()}; see {cls.install_page}")
        if tuple(map(int, version[1].split("."))) < cls.oldest_version:
            raise TacitError(f"{cls.title} {version[1]} is too old; see {cls.install_page}")
        return version[1]

    @abstractmethod
    async def load(self) -> Sequence[str]:
        """Reads the file and gives the names of its lemmas, or raises a `TacitError`."""

    @abstractmethod
    async def _decide(self, lemma: str) -> Outcome: ...

    def decide(self, lemma: str) -> Awaitable[Outcome]:
        """Each lemma is worked on once, however many others reuse it."""
        if lemma not in self._decisions:
            self._decisions[lemma] = asyncio.create_task(self._decide(lemma))
        return self._decisions[lemma]

    def cache_file(self, *content: str) -> Path:
        return cache_path(self.name, digest(self.version, *content) + ".json")

    async def report(self, lemma: str) -> Outcome:
        """The decision, with any checks on it that lemmas which reuse it need not wait for."""
        return await self.decide(lemma)
