"""Clients and servers on loopback, some of them slow, silent or rude."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from functools import wraps

import pytest

from tacit.tls import Alert, Client, Mode, PeerError, Timeouts, TlsError, connect, listen
from tacit.tls.tcp import LOOPBACK
from tests.tls.harness import configs, every_mode

CLIENT, SERVER = configs(Mode.KEMTLS)
PATIENT = Timeouts(handshake=600, idle=600)


def asynchronous(test):
    """A test that hangs fails, and so does one that leaves an exception to the event loop."""

    async def watched(*arguments, **named):
        lost = []
        asyncio.get_running_loop().set_exception_handler(lambda _, context: lost.append(context))
        await asyncio.wait_for(test(*arguments, **named), 60)
        assert not lost

    return wraps(test)(lambda *arguments, **named: asyncio.run(watched(*arguments, **named)))


async def echo(stream):
    while data := await stream.read():
        await stream.write(data)


@asynccontextmanager
async def serving(config=SERVER, handle=echo, **options):
    """The port, and a queue that gets each connection's error, or None."""
    ends = asyncio.Queue()
    options = {"timeouts": PATIENT, "on_end": lambda _, error: ends.put_nowait(error)} | options
    async with listen(config, handle, **options) as port:
        yield port, ends


@asynccontextmanager
async def raw(port):
    reader, writer = await asyncio.open_connection(LOOPBACK, port)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


async def ping(port, config=CLIENT):
    async with connect(config, port, timeouts=PATIENT) as stream:
        await stream.write(b"ping")
        assert await stream.read() == b"ping"


@every_mode
@asynchronous
async def test_data_in_both_directions_at_once(mode):
    client, server = configs(mode)
    data, echoed = bytes(range(256)) * 2000, bytearray()
    async with serving(server) as (port, ends), connect(client, port, timeouts=PATIENT) as stream:

        async def send():
            await stream.write(data)
            stream.close()

        async def receive():
            while part := await stream.read():
                echoed.extend(part)

        await asyncio.gather(send(), receive())
        assert (echoed, await ends.get()) == (data, None)


@pytest.mark.parametrize(
    ("mode", "eager", "flights"),
    [
        (Mode.KEMTLS, True, 4),
        (Mode.KEMTLS, False, 6),
        (Mode.KEMTLS_MUTUAL, True, 6),
        (Mode.KEMTLS_PDK_MUTUAL, False, 4),
        (Mode.HYBRID_TLS13, False, 4),
        (Mode.OPTLS, False, 4),
    ],
)
@asynchronous
async def test_each_flight_is_one_write(mode, eager, flights, monkeypatch):
    writers, write = [], asyncio.StreamWriter.write
    monkeypatch.setattr(
        asyncio.StreamWriter, "write", lambda self, data: writers.append(self) or write(self, data)
    )
    client, server = configs(mode)
    client = replace(client, send_before_explicit=eager)
    async with serving(server) as (port, _), connect(client, port, timeouts=PATIENT) as stream:
        await stream.write(b"ping")
        await stream.read()
        assert writers == writers[:2] * (flights // 2) and writers[0] is not writers[1]


@asynchronous
async def test_an_answer_to_early_data_needs_one_round_trip():
    async def answer(stream):
        await stream.write(await stream.read_early())
        assert not stream.connection.established
        await stream.handshake()

    client, server = configs(Mode.OPTLS_0RTT)
    server = replace(server, accept_early_data=True, send_before_explicit=True)
    async with serving(server, answer) as (port, ends):
        async with connect(client, port, early_data=b"early", timeouts=PATIENT) as stream:
            assert await stream.read() == b"early"
        assert await ends.get() is None


@asynchronous
async def test_silent_and_slow_clients_block_nobody():
    async with serving() as (port, ends), AsyncExitStack() as others:
        hello = Client(CLIENT).bytes_to_send()
        for sent in [b"", hello[:3], hello[:100], hello] * 5:
            _, writer = await others.enter_async_context(raw(port))
            writer.write(sent)
        await asyncio.gather(*(ping(port) for _ in range(10)))
        assert [await ends.get() for _ in range(10)] == [None] * 10


@pytest.mark.parametrize("trickles", [False, True])
@asynchronous
async def test_a_handshake_has_one_deadline(trickles):
    async with serving(timeouts=Timeouts(0.2, 600)) as (port, ends), raw(port) as (reader, writer):
        writer.write(b"\x16\3\3\x40\0" if trickles else b"")
        while ends.empty():  # At this rate the record would outlast the test.
            writer.write(b"\1" if trickles else b"")
            await asyncio.sleep(0.02)
        assert str(await ends.get()) == "the handshake took over 0.2 s"
        with suppress(ConnectionError):
            assert await reader.read() == b""


@pytest.mark.parametrize("floods", [False, True])
@asynchronous
async def test_a_client_that_neither_sends_nor_reads_is_dropped(floods):
    async def flood(stream):
        while True:
            await stream.write(bytes(2**20))

    async with serving(handle=flood if floods else echo, timeouts=Timeouts(600, 0.2)) as (
        port,
        ends,
    ):
        with pytest.raises((TlsError, ConnectionError)):
            async with connect(CLIENT, port, timeouts=PATIENT) as stream:
                await stream.handshake()
                assert str(await ends.get()) == "the peer was idle for 0.2 s"
                while await stream.read():  # No close_notify vouches for what came.
                    pass


@asynchronous
async def test_a_full_server_drops_the_oldest_handshake():
    async with serving(max_connections=3) as (port, ends), AsyncExitStack() as others:
        settled = await others.enter_async_context(connect(CLIENT, port, timeouts=PATIENT))
        await settled.handshake()
        silent = [(await others.enter_async_context(raw(port)))[0] for _ in range(6)]
        await ping(port)
        assert [await reader.read() for reader in silent[:5]] == [b""] * 5
        assert "make room" in str(await ends.get())
        await settled.write(b"still here")
        assert await settled.read() == b"still here"


@asynchronous
async def test_idle_connections_leave_room_for_handshakes():
    async with serving(max_connections=6) as (port, _), AsyncExitStack() as others:
        for _ in range(6):
            idle = await others.enter_async_context(connect(CLIENT, port, timeouts=PATIENT))
            await idle.handshake()
        await asyncio.gather(*(ping(port) for _ in range(3)))


@asynchronous
async def test_a_silent_server_is_given_up():
    async with serving(handle=lambda _: asyncio.Event().wait()) as (port, _):
        with pytest.raises(TimeoutError, match="took over"):
            async with connect(CLIENT, port, timeouts=Timeouts(0.5, 600)) as stream:
                await stream.handshake()


@asynchronous
async def test_an_alert_reaches_the_peer_and_the_server_goes_on():
    async with serving() as (port, ends):
        async with raw(port) as (reader, writer):
            writer.write(b"GET / HTTP/1.1\r\n" + bytes(200_000))
            assert await reader.read() == b"\x15\3\3\0\2\2\x0a"
        assert (await ends.get()).alert is Alert.UNEXPECTED_MESSAGE
        with pytest.raises(TlsError, match="bad_certificate"):
            await ping(port, replace(CLIENT, server_name="other.test"))
        error = await ends.get()
        assert isinstance(error, PeerError) and error.alert is Alert.BAD_CERTIFICATE
        await ping(port)


@asynchronous
async def test_a_handler_that_fails_is_reported_and_sends_no_close_notify():
    async def faulty(stream):
        await stream.write(b"half")
        raise KeyError("oops")

    async with serving(handle=faulty) as (port, ends):
        with pytest.raises((TlsError, ConnectionError)):
            async with connect(CLIENT, port, timeouts=PATIENT) as stream:
                while await stream.read():
                    pass
        assert isinstance(await ends.get(), KeyError)
