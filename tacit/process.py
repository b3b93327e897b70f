"""Running provers: a few at a time, each within its limits, and none left behind."""

import asyncio
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

import psutil

MEMORY_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Finished:
    status: int
    output: str  # standard output, then standard error
    seconds: float
    exceeded: str | None  # the limit at which the process was stopped

    def failure(self) -> str:
        """Why there is no answer, for a run that gave none."""
        if self.exceeded:
            return self.exceeded
        how = f"signal {-self.status}" if self.status < 0 else f"status {self.status}"
        last_words = " ".join(self.output.strip().splitlines()[-3:]).strip()[:300]
        return f"the prover ended with {how} and no verdict" + (last_words and f": {last_words}")


def _resident_bytes(pid: int) -> int:
    try:
        root = psutil.Process(pid)
        return sum(p.memory_info().rss for p in (root, *root.children(recursive=True)))
    except psutil.Error:
        return 0


@dataclass
class Pool:
    timeout: float
    memory_mb: int
    jobs: int
    _slots: asyncio.Semaphore = field(init=False)
    _waiters: ThreadPoolExecutor = field(init=False)

    def __post_init__(self) -> None:
        self._slots = asyncio.Semaphore(self.jobs)
        self._waiters = ThreadPoolExecutor(self.jobs)

    async def run(
        self,
        command: Sequence[str | Path],
        *,
        timeout: float | None = None,
        environment: Mapping[str, str] | None = None,
        directory: Path | None = None,
    ) -> Finished:
        # Not asyncio's own subprocesses: one that is cancelled while it starts can hang for good.
        async with self._slots:
            with TemporaryFile() as out, TemporaryFile() as errors:
                started = time.monotonic()
                deadline = started + (self.timeout if timeout is None else timeout)
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=errors,
                    env={**os.environ, **(environment or {})},
                    cwd=directory,
                    start_new_session=True,  # so that its children can be stopped with it
                )
                try:
                    exceeded = await self._watch(process, deadline)
                finally:
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)
                    status = process.wait()
                seconds = time.monotonic() - started
                out.seek(0)
                errors.seek(0)
                output = (out.read() + errors.read()).decode(errors="replace")
                return Finished(status, output, seconds, exceeded)

    async def _watch(self, process: subprocess.Popen[bytes], deadline: float) -> str | None:
        ended = asyncio.get_running_loop().run_in_executor(self._waiters, process.wait)
        while (left := deadline - time.monotonic()) > 0:
            if (await asyncio.wait([ended], timeout=min(left, MEMORY_POLL_SECONDS)))[0]:
                return None
            if _resident_bytes(process.pid) > self.memory_mb * 2**20:
                return f"over the memory limit of {self.memory_mb} MB"
        return f"over the time limit of {self.timeout:g} s"
