"""Running provers: a few at a time, each within its limits, and none left behind."""

import asyncio
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import psutil

MEMORY_POLL_SECONDS = 0.25

Process = subprocess.Popen[bytes]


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


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    environment: Mapping[str, str]
    directory: Path | None

    def start(self, stdin: int, stdout: IO[bytes] | int, stderr: IO[bytes] | int) -> Process:
        # Not asyncio's own subprocesses: one that is cancelled while it starts can hang for good.
        return subprocess.Popen(
            self.words,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env={**os.environ, **self.environment},
            cwd=self.directory,
            start_new_session=True,  # so that its children can be stopped with it
        )


def _stop(process: Process) -> int:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    return process.wait()


def _exchange(process: Process, request: str, last_word: str, lines: list[str]) -> None:
    assert process.stdin is not None
    assert process.stdout is not None
    with suppress(BrokenPipeError):
        os.write(process.stdin.fileno(), request.encode())
    for line in process.stdout:
        lines.append(line.decode(errors="replace"))
        if last_word in lines[-1]:
            return


@dataclass
class Pool:
    timeout: float
    memory_mb: int
    jobs: int
    _slots: asyncio.Semaphore = field(init=False)
    _waiters: ThreadPoolExecutor = field(init=False)
    _idle: list[tuple[Command, Process]] = field(default_factory=list)  # the oldest first

    def __post_init__(self) -> None:
        self._slots = asyncio.Semaphore(self.jobs)
        self._waiters = ThreadPoolExecutor(self.jobs)

    def close(self) -> None:
        while self._idle:
            _stop(self._idle.pop()[1])

    async def run(
        self,
        command: Sequence[str | Path],
        *,
        timeout: float | None = None,
        environment: Mapping[str, str] | None = None,
        directory: Path | None = None,
    ) -> Finished:
        async with self._slots:
            with TemporaryFile() as out, TemporaryFile() as errors:
                launch = Command(command, environment or {}, directory)
                process = launch.start(subprocess.DEVNULL, out, errors)
                try:
                    seconds, exceeded = await self._watch(process, process.wait, timeout)
                finally:
                    status = _stop(process)
                out.seek(0)
                errors.seek(0)
                output = (out.read() + errors.read()).decode(errors="replace")
                return Finished(status, output, seconds, exceeded)

    async def ask(self, command: Command, request: str, last_word: str, timeout: float) -> Finished:
        """Gives a request to an interactive prover, and reads up to a line with `last_word`.
        The prover then stays for the next request, which saves its start-up."""
        async with self._slots:
            if waiting := next((pair for pair in self._idle if pair[0] == command), None):
                self._idle.remove(waiting)
                process = waiting[1]
            else:
                process = command.start(subprocess.PIPE, subprocess.PIPE, subprocess.STDOUT)
            lines: list[str] = []
            exchange = partial(_exchange, process, request, last_word, lines)
            answered = False
            try:
                seconds, exceeded = await self._watch(process, exchange, timeout)
                answered = not exceeded and last_word in "".join(lines[-1:])
            finally:
                status = 0 if answered else _stop(process)
            if answered:
                self._idle.append((command, process))
                if len(self._idle) > self.jobs + 1:
                    _stop(self._idle.pop(0)[1])
            return Finished(status, "".join(lines), seconds, exceeded)

    async def _watch(
        self, process: Process, wait: Callable[[], object], timeout: float | None
    ) -> tuple[float, str | None]:
        """The time that `wait` took, and the limit that cut it short."""
        started = time.monotonic()
        deadline = started + (self.timeout if timeout is None else timeout)
        ended = asyncio.get_running_loop().run_in_executor(self._waiters, wait)
        exceeded: str | None = self.over_time()
        while (left := deadline - time.monotonic()) > 0:
            if (await asyncio.wait([ended], timeout=min(left, MEMORY_POLL_SECONDS)))[0]:
                exceeded = None
                break
            if _resident_bytes(process.pid) > self.memory_mb * 2**20:
                exceeded = f"over the memory limit of {self.memory_mb} MB"
                break
        return time.monotonic() - started, exceeded

    def over_time(self) -> str:
        return f"over the time limit of {self.timeout:g} s"
