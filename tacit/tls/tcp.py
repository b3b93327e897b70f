"""Connections over TCP, with asyncio. Every wait for the peer has a deadline."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from tacit.tls.alerts import TlsError
from tacit.tls.config import ClientConfig, ServerConfig
from tacit.tls.connection import Client, Connection, Server
from tacit.tls.limits import HANDSHAKE_SECONDS, IDLE_SECONDS, MAX_CONNECTIONS

C = TypeVar("C", bound=Connection)
LOOPBACK = "127.0.0.1"
_CHUNK = 2**16
_LINGER_SECONDS = 1.0


@dataclass(frozen=True)
class Timeouts:
    handshake: float = HANDSHAKE_SECONDS  # for all of it, however the bytes trickle in
    idle: float = IDLE_SECONDS  # after it, for each `read` and each piece of a `write`


class Stream(Generic[C]):
    """Each call runs as much of the handshake as it needs. One task may read while another writes.

    A call raises `TlsError`, or an `OSError` such as `TimeoutError`.
    """

    def __init__(
        self,
        connection: C,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        timeouts: Timeouts,
    ) -> None:
        self.connection = connection
        self.address: tuple[str, int] = (writer.get_extra_info("peername") or ("", 0))[:2]
        self._reader, self._writer, self._timeouts = reader, writer, timeouts
        self._loop = asyncio.get_running_loop()
        self._reading = asyncio.Lock()
        self.active_at = self._loop.time()
        self._handshake_deadline = self.active_at + timeouts.handshake

    async def handshake(self) -> None:
        await self._until(lambda: self.connection.established)

    async def write(self, data: bytes) -> None:
        for at in range(0, len(data), _CHUNK):
            self.connection.write(data[at : at + _CHUNK])
            await self._until(lambda: self.connection.can_send or self.connection.established)
            async with self._deadline(self._loop.time()):
                await self._flushed()
            self.active_at = self._loop.time()

    async def read(self) -> bytes:
        """Some data, or none once the peer has sent close_notify."""
        data = bytearray()

        def ready() -> bool:
            data.extend(self.connection.read())
            return bool(data) or self.connection.peer_closed

        await self._until(ready)
        self.active_at = self._loop.time()
        return bytes(data)

    async def read_early(self: "Stream[Server]") -> bytes:
        """All the early data, if the server accepts any. It may be a replay."""
        await self._until(lambda: self.connection.early_data_ended)
        return self.connection.read_early()

    def close(self) -> None:
        """Sends close_notify, as soon as data could be sent. Reading may go on."""
        self.connection.close()
        self._flush()

    def _flush(self) -> None:
        if (flight := self.connection.bytes_to_send()) and not self._writer.is_closing():
            self._writer.write(flight)

    async def _flushed(self) -> None:
        self._flush()
        await self._writer.drain()

    @asynccontextmanager
    async def _deadline(self, since: float) -> AsyncIterator[None]:
        established, limits = self.connection.established, self._timeouts
        timeout = asyncio.timeout_at(
            since + limits.idle if established else self._handshake_deadline
        )
        try:
            async with timeout:
                yield
        except TimeoutError:
            if not timeout.expired():
                raise
            if established:
                raise TimeoutError(f"the peer was idle for {limits.idle:g} s") from None
            raise TimeoutError(f"the handshake took over {limits.handshake:g} s") from None

    async def _until(self, done: Callable[[], bool]) -> None:
        since = self._loop.time()
        while not done():
            if self.connection.error:
                raise self.connection.error
            async with self._deadline(since), self._reading:
                if done():
                    break
                self._flush()
                data = await self._reader.read(_CHUNK)
                with suppress(TlsError):  # Data that came before the fault is delivered first.
                    if data:
                        self.connection.receive(data)
                    else:
                        self.connection.receive_eof()
                # What the caller writes before it next waits joins this flight.
                self._loop.call_soon(self._flush)

    async def _finish(self) -> None:
        """Waits briefly for the peer's end: closing on unread bytes would reset, and lose ours."""
        self._flush()
        async with self._deadline(self._loop.time()):
            with suppress(OSError):  # The peer need not stay for our close_notify.
                self._writer.write_eof()
                self._writer.transport.set_write_buffer_limits(0)
                await self._writer.drain()
        with suppress(OSError):
            async with asyncio.timeout(_LINGER_SECONDS), self._reading:
                while not self.connection.peer_closed and await self._reader.read(_CHUNK):
                    pass

    @asynccontextmanager
    async def _running(self) -> AsyncIterator["Stream[C]"]:
        """Only a normal end sends close_notify, so the peer can tell that it has all the data."""
        try:
            yield self
            self.connection.close()
            await self._finish()
        except TlsError:
            with suppress(TimeoutError):
                await self._finish()
            raise
        finally:
            self._writer.transport.abort()


@asynccontextmanager
async def connect(
    config: ClientConfig,
    port: int,
    host: str = LOOPBACK,
    *,
    early_data: bytes = b"",
    timeouts: Timeouts = Timeouts(),
) -> AsyncIterator[Stream[Client]]:
    """The first flight leaves with the stream's first call."""
    client = Client(config, early_data=early_data)
    try:
        async with asyncio.timeout(timeouts.handshake):
            reader, writer = await asyncio.open_connection(host, port)
    except TimeoutError:
        raise TimeoutError(f"no connection within {timeouts.handshake:g} s") from None
    async with Stream(client, reader, writer, timeouts)._running() as stream:
        yield stream


def _log_faults(stream: Stream[Server], error: Exception | None) -> None:
    """A client's failure is routine. Anything else is a fault of the handler."""
    if error and not isinstance(error, TlsError | OSError):
        logging.getLogger(__name__).error("the handler failed", exc_info=error)


@asynccontextmanager
async def listen(
    config: ServerConfig,
    handle: Callable[[Stream[Server]], Awaitable[object]],
    port: int = 0,
    host: str = LOOPBACK,
    *,
    on_end: Callable[[Stream[Server], Exception | None], object] = _log_faults,
    timeouts: Timeouts = Timeouts(),
    max_connections: int = MAX_CONNECTIONS,
) -> AsyncIterator[int]:
    """Gives the port, and runs `handle` for each client in a task of its own.

    When the server is full, a new client takes the place of the oldest handshake, or of the longest
    idle connection if most are established. So neither kind can crowd the other out.
    """
    tasks: dict[Stream[Server], asyncio.Task[None]] = {}

    async def run(stream: Stream[Server]) -> None:
        try:
            async with stream._running():
                await handle(stream)
        except Exception as error:
            on_end(stream, error)
        else:
            on_end(stream, None)
        finally:
            tasks.pop(stream, None)

    def drop(stream: Stream[Server]) -> None:
        stream._writer.transport.abort()
        tasks.pop(stream).cancel()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(tasks) >= max_connections:
            starting = [each for each in tasks if not each.connection.established]
            settled = [each for each in tasks if each.connection.established]
            crowd = starting if len(starting) >= len(settled) else settled
            slowest = min(crowd, key=lambda each: each.active_at)
            drop(slowest)
            on_end(slowest, ConnectionAbortedError("dropped to make room for another client"))
        stream = Stream(Server(config), reader, writer, timeouts)
        tasks[stream] = asyncio.create_task(run(stream))

    listener = await asyncio.start_server(accept, host, port)
    try:
        yield listener.sockets[0].getsockname()[1]
    finally:
        listener.close()
        running = list(tasks.values())
        for stream in list(tasks):
            drop(stream)
        await asyncio.gather(*running, return_exceptions=True)
