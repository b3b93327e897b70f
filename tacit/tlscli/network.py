"""`tacit server` and `tacit client`. Only the peer's data goes to standard output."""

import asyncio
import os
import sys
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

from tacit.text import plain
from tacit.tls import (
    Authentication,
    Client,
    ClientConfig,
    Connection,
    Credential,
    Group,
    Mode,
    Observer,
    Server,
    ServerConfig,
    Stream,
    Suite,
    Timeouts,
    TlsError,
    UsageError,
    connect,
    key_log,
    listen,
    load_certificates,
    load_credential,
    load_psks,
)
from tacit.tls.tcp import LOOPBACK

_CHUNK = 2**16


def _note(text: str) -> None:
    """The text may quote a peer, so it gets one line and no control characters."""
    print(plain(text.replace("\n", " ")), file=sys.stderr, flush=True)


def _credential(certificate: Path | None, key: Path | None) -> Credential | None:
    if certificate is None:
        if key:
            raise UsageError("--key needs --cert")
        return None
    beside = certificate.parent / f"{certificate.stem}.key"
    return load_credential(certificate, key or (beside if beside.exists() else certificate))


def _settings(args: Namespace) -> dict[str, Any]:
    """What `ClientConfig` and `ServerConfig` have in common."""
    try:
        args.host.encode("idna")
    except UnicodeError:
        raise UsageError(f"{args.host!r} is neither a host name nor an IP address") from None
    if not args.host:
        raise UsageError("--host is empty; to listen on every address, say 0.0.0.0")
    return {
        "mode": Mode(args.mode),
        "credential": _credential(args.cert, args.key),
        "trust": load_certificates(args.ca) if args.ca else (),
        "groups": tuple(Group[name.upper()] for name in args.group),
        "suites": tuple(Suite[name.upper()] for name in args.suite),
        "send_before_explicit": args.send_before_explicit,
    }


def _timeouts(args: Namespace) -> Timeouts:
    return Timeouts(
        args.handshake_timeout or Timeouts.handshake, args.idle_timeout or Timeouts.idle
    )


def _logger(args: Namespace, stack: ExitStack) -> Observer | None:
    if not args.keylog:
        return None
    observer = stack.enter_context(key_log(args.keylog))
    _note(f"Writing secrets to {args.keylog}.")
    return observer


def _summary(connection: Connection, peer: str) -> str:
    assert connection.suite
    group = f"{connection.group.name.lower()}, " if connection.group else ""
    start = f"{group}TLS_{connection.suite.name}; the {peer}"
    if connection.authentication is Authentication.NONE:
        return f"{start} is not authenticated"
    identity = (connection.psk_identity or b"").decode(errors="replace")
    names = ", ".join(connection.peer.names) if connection.peer else f"a holder of {identity}"
    return f"{start} is {connection.authentication}ly authenticated as {names}"


def _problem(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno and error.errno > 0:
        return os.strerror(error.errno)
    return str(error)


async def _echo(stream: Stream[Server]) -> None:
    await stream.write(await stream.read_early())
    await stream.handshake()
    host, port = stream.address
    _note(f"{host}:{port}: {_summary(stream.connection, 'client')}")
    while data := await stream.read():
        await stream.write(data)


async def server(args: Namespace, _: Console) -> int:
    psks = load_psks(args.psk) if args.psk else ()
    config = ServerConfig(psks=psks, accept_early_data=args.accept_early_data, **_settings(args))
    status: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    def on_end(stream: Stream[Server], error: Exception | None) -> None:
        host, port = stream.address
        _note(f"{host}:{port}: {_problem(error) if error else 'closed'}")
        if args.once and not status.done():
            status.set_result(int(error is not None))

    with ExitStack() as stack:
        config = replace(config, observer=_logger(args, stack))
        options: dict[str, Any] = {"on_end": on_end, "timeouts": _timeouts(args)}
        async with listen(config, _echo, args.port, args.host, **options) as port:
            _note(f"Listening for {args.mode} on {args.host}:{port}")
            return await status


async def _standard_input() -> AsyncIterator[bytes]:
    """It waits in the event loop, so that a silent pipe holds up neither replies nor a signal."""
    loop, descriptor, ready = asyncio.get_running_loop(), sys.stdin.fileno(), asyncio.Event()
    while True:
        with suppress(PermissionError):  # A file cannot be watched, and is always ready.
            loop.add_reader(descriptor, ready.set)
            try:
                await ready.wait()
            finally:
                loop.remove_reader(descriptor)
                ready.clear()
        if not (data := os.read(descriptor, _CHUNK)):
            return
        yield data
        await asyncio.sleep(0)


async def _send(args: Namespace, stream: Stream[Client]) -> None:
    if args.early_data:
        await stream.handshake()
        if not stream.connection.early_data_accepted:
            _note("The server did not accept the early data, and it was not sent again.")
    if args.send is not None:
        await stream.write(os.fsencode(args.send))
    elif sys.stdin and not sys.stdin.isatty():
        async for data in _standard_input():
            await stream.write(data)
    stream.close()


async def _receive(stream: Stream[Client]) -> None:
    await stream.handshake()
    _note(_summary(stream.connection, "server"))
    while data := await stream.read():
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


async def _converse(args: Namespace, stream: Stream[Client]) -> None:
    """Ends when the server closes. A failure to send shows in receiving too, with its cause."""
    sending = asyncio.create_task(_send(args, stream))
    try:
        await asyncio.sleep(0)  # Data that is at hand goes with the first flight that may carry it.
        await _receive(stream)
    finally:
        sending.cancel()
        await asyncio.gather(sending, return_exceptions=True)


async def client(args: Namespace, _: Console) -> int:
    psks = load_psks(args.psk) if args.psk else ()
    if len(psks) > 1:
        raise UsageError("a client's file must hold just one key", args.psk)
    if args.insecure and args.ca:
        raise UsageError("--insecure checks nothing, so it has no use for --ca")
    config = ClientConfig(
        server_name=args.name or ("localhost" if args.host == LOOPBACK else args.host),
        server_chain=load_certificates(args.server_cert) if args.server_cert else (),
        psk=psks[0] if psks else None,
        verify=not args.insecure,
        **_settings(args),
    )
    with ExitStack() as stack:
        config = replace(config, observer=_logger(args, stack))
        early, timeouts = os.fsencode(args.early_data), _timeouts(args)
        try:
            connecting = connect(config, args.port, args.host, early_data=early, timeouts=timeouts)
            async with connecting as stream:
                await _converse(args, stream)
        except (TlsError, OSError) as error:
            _note(f"tacit: {args.host}:{args.port}: {_problem(error)}")
            return 1
    return 0
