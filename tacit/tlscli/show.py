"""`tacit handshake`: both sides in memory, message by message."""

import json
from argparse import Namespace
from dataclasses import replace
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from tacit.tls import (
    Authentication,
    Client,
    Event,
    Group,
    Mode,
    Secrecy,
    Secret,
    Sent,
    Server,
    Side,
    Suite,
    UsageError,
    exchange,
    matching_configs,
    public_key_bytes,
)
from tacit.tls.sizes import public_key_objects

REQUEST, RESPONSE = b"ping", b"pong"
_MEANINGS: dict[str, str] = {
    Secrecy.STATIC: "secret only if a long-term key never leaks: no forward secrecy",
    Secrecy.WFS1: "secret from an attacker that did not take part in the handshake",
    Secrecy.WFS2: "also from one that did, if the peer's long-term key never leaks",
    Secrecy.FS: "also if that key leaks from now on",
    Authentication.IMPLICIT: "only the named peer can read data, but it may not be there",
    Authentication.EXPLICIT: "the named peer is there, and saw the same handshake",
}


def _run(args: Namespace) -> tuple[Client, Server, list[Event]]:
    """Each side sends as early as the mode can, which no configuration does by default."""
    mode, group = Mode(args.mode), Group[args.kem.upper()] if args.kem else None
    if args.retry and not mode.groups:
        raise UsageError(f"{mode} has no key share to retry with")
    events: list[Event] = []
    suites = (Suite[args.suite.upper()],) if args.suite else ()
    shared: dict[str, Any] = {"suites": suites, "observer": events.append}
    shared["send_before_explicit"] = True
    early = mode is Mode.OPTLS_0RTT
    of_client, of_server = matching_configs(mode, group, intermediate=args.intermediate)
    of_client = replace(of_client, key_shares=() if args.retry else None, **shared)
    client = Client(of_client, early_data=REQUEST if early else b"")
    server = Server(replace(of_server, accept_early_data=early, **shared))
    client.write(REQUEST)
    server.write(RESPONSE)
    exchange(client, server)
    if (server.read(), client.read()) != (REQUEST, RESPONSE):
        raise AssertionError(f"the handshake failed: {client.error or server.error}")
    return client, server, events


def _report(args: Namespace) -> dict[str, Any]:
    client, server, events = _run(args)
    assert client.suite
    sent = [event for event in events if isinstance(event, Sent)]
    report: dict[str, Any] = {
        "mode": args.mode,
        "suite": f"TLS_{client.suite.name}",
        "group": client.group and client.group.name.lower(),
        "server_key": client.peer and str(client.peer.key.algorithm),
        "client_key": server.peer and str(server.peer.key.algorithm),
        "messages": [
            {
                "sender": each.side,
                "name": each.name,
                "bytes": len(each.data),
                "wire_bytes": len(each.records),
                "public_key_bytes": sum(size for _, size in public_key_objects(each)),
                "key": each.key,
                "secrecy": each.secrecy,
                "peer_authentication": each.authentication,
            }
            for each in sent
        ],
        "wire_bytes": sum(len(each.records) for each in sent),
        "public_key_bytes": public_key_bytes(events),
        "server_authentication": client.authentication,
        "client_authentication": server.authentication,
    }
    if args.secrets:
        secrets = (each for each in events if isinstance(each, Secret) and each.side is Side.CLIENT)
        report["secrets"] = {each.name: each.value.hex() for each in secrets}
    return report


def _table(messages: list[dict[str, Any]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1))
    for heading in "From", "Message", "Bytes", "Public-key", "Key", "Secrecy", "Peer is":
        numeric = heading in ("Bytes", "Public-key")
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for each in messages:
        level = each["peer_authentication"]
        table.add_row(
            each["sender"],
            each["name"],
            f"{each['bytes']:,}",
            f"{each['public_key_bytes']:,}" if each["public_key_bytes"] else "",
            each["key"] or "",
            each["secrecy"],
            "anyone" if level == "none" else level,
            style="cyan" if each["sender"] is Side.CLIENT else "",
        )
    return table


async def handshake(args: Namespace, console: Console) -> int:
    report = _report(args)
    if args.json:
        print(json.dumps(report, indent=2))
        return 0
    parts = "suite", "group", "server_key", "client_key"
    facts = ", ".join(f"{part.replace('_', ' ')} {report[part]}" for part in parts if report[part])
    console.print(f"[bold]{args.mode}[/]: {facts}")
    console.print(_table(report["messages"]))
    console.print(
        f"{report['wire_bytes']:,} bytes in records, of which {report['public_key_bytes']:,} are "
        f"public keys, ciphertexts and signatures.\nAuthentication at the end: of the server, "
        f"{report['server_authentication']}; of the client, {report['client_authentication']}.\n"
    )
    console.print("The last two columns are what the sender can rely on as it sends.", style="dim")
    for level, meaning in _MEANINGS.items():
        if any(level in each.values() for each in report["messages"]):
            console.print(f"  {level:9}{meaning}", style="dim")
    if args.secrets:
        console.print()
        for name, value in report["secrets"].items():
            console.print(f"{name:16}{value}", soft_wrap=True)
    return 0
