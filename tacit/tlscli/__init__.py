"""The subcommands of the reference handshakes.

Only the arguments are here. The work is in modules that load when their command runs, so that
`tacit prove` needs neither `cryptography` nor the C extension.
"""

import argparse
import os
from collections.abc import Awaitable, Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

from tacit.errors import TacitError

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]

MODES = (
    "kemtls", "kemtls-mutual", "kemtls-pdk", "kemtls-pdk-mutual", "hybrid-tls13", "semistatic-dh",
    "semistatic-dh-mixed", "optls", "optls-0rtt", "optls-psk", "optls-psk-dhe",
)  # fmt: skip
GROUPS = (
    "mlkem512", "mlkem768", "mlkem1024", "x25519mlkem768", "secp256r1mlkem768",
    "secp384r1mlkem1024", "x25519", "secp256r1", "secp384r1",
)  # fmt: skip
SUITES = "aes_128_gcm_sha256", "aes_256_gcm_sha384", "chacha20_poly1305_sha256"
ISSUER_KEYS = "mldsa44", "mldsa65", "mldsa87", "p256", "p384"
KEYS = "mlkem512", "mlkem768", "mlkem1024", "x25519", "ed25519", *ISSUER_KEYS
PORT = 4433


def _loading(module: str, function: str) -> Callable[..., Awaitable[int]]:
    async def command(args: argparse.Namespace, _: object, console: Console) -> int:
        try:
            loaded = import_module(f"{__name__}.{module}")
        except ImportError as error:
            raise TacitError(f"the handshakes cannot load: {error}") from None
        status: int = await getattr(loaded, function)(args, console)
        return status

    return command


def _spelled_as(names: tuple[str, ...]) -> Callable[[str], str]:
    """Takes ML-KEM-768 for mlkem768, and TLS_AES_128_GCM_SHA256 for aes_128_gcm_sha256."""

    def bare(text: str) -> str:
        return text.lower().replace("-", "").replace("_", "").removeprefix("tls")

    return lambda text: {bare(name): name for name in names}.get(bare(text), text)


def _choose(
    parser: argparse.ArgumentParser, flag: str, names: tuple[str, ...], purpose: str, **more: Any
) -> None:
    more.setdefault("metavar", "NAME")
    default = " (%(default)s)" if more.get("default") else ""
    listing = f"{purpose}{default}: {', '.join(names)}"
    parser.add_argument(flag, type=_spelled_as(names), choices=names, help=listing, **more)


def _between(low: float, high: float, kind: type[float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return kind(text)

    return number


def register(commands: "Commands", common: argparse.ArgumentParser) -> None:
    limits = {name: common.get_default(name) for name in ("timeout", "memory", "jobs")}

    def command(under: "Commands", name: str, module: str, purpose: str) -> argparse.ArgumentParser:
        parser = under.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )
        parser.set_defaults(command=_loading(module, name), **limits)
        return parser

    _handshake(command(commands, "handshake", "show", "run a handshake in memory, and show it"))
    _server(command(commands, "server", "network", "run an echo server over TCP"))
    _client(command(commands, "client", "network", "send data over TCP, and print the answer"))
    cert = commands.add_parser("cert", help="make a test CA, certificates and pre-shared keys")
    kinds = cert.add_subparsers(required=True, metavar="KIND")
    _ca(command(kinds, "ca", "issuing", "make a test CA"))
    _issue(command(kinds, "issue", "issuing", "make a key, and a certificate for it"))
    _psk(command(kinds, "psk", "issuing", "make a pre-shared key"))


def _handshake(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _choose(parser, "mode", MODES, "the protocol", metavar="MODE")
    _choose(parser, "--kem", GROUPS, "the group, which sets the level of every key")
    _choose(parser, "--suite", SUITES, "the cipher suite")
    add("--intermediate", action="store_true", help="put an intermediate CA in each chain")
    add("--retry", action="store_true", help="send no key share, to get a HelloRetryRequest")
    add("--secrets", action="store_true", help="also show each secret")
    add("--json", action="store_true", help="print it as JSON")


def _endpoint(parser: argparse.ArgumentParser, own: str, peer: str) -> None:
    add = parser.add_argument
    _choose(parser, "mode", MODES, "the protocol", metavar="MODE")
    add("--host", default="127.0.0.1", help="the server's address (%(default)s)")
    add("--port", type=_between(0, 65535), default=PORT, help="its port (%(default)s)")
    add("--cert", type=Path, metavar="FILE", help=f"the {own}'s certificate, then its issuers")
    add("--key", type=Path, metavar="FILE", help="its private key (that name, ending in .key)")
    add("--ca", type=Path, metavar="FILE", help=f"the roots to check the {peer}'s chain with")
    add("--psk", type=Path, metavar="FILE", help="pre-shared keys, as lines of NAME:HEX")
    _choose(parser, "--group", GROUPS, "repeat it, best first", action="append", default=[])
    _choose(parser, "--suite", SUITES, "repeat it, best first", action="append", default=[])
    early = f"send data before the {peer} is explicitly authenticated"
    add("--send-before-explicit", action="store_true", help=early)
    keylog = os.environ.get("SSLKEYLOGFILE") or None
    add("--keylog", type=Path, default=keylog, metavar="FILE", help="log secrets ($SSLKEYLOGFILE)")
    seconds = _between(0.001, 86400, float)
    add("--handshake-timeout", type=seconds, metavar="S", help="for the whole handshake (10)")
    add("--idle-timeout", type=seconds, metavar="S", help="for each wait after it (60)")


def _server(parser: argparse.ArgumentParser) -> None:
    _endpoint(parser, "server", "client")
    add = parser.add_argument
    add("--accept-early-data", action="store_true", help="take 0-RTT data, which can be replayed")
    add("--once", action="store_true", help="stop after one connection")


def _client(parser: argparse.ArgumentParser) -> None:
    _endpoint(parser, "client", "server")
    add = parser.add_argument
    add("--name", help="the name in the server's certificate (the host, or localhost)")
    add("--server-cert", type=Path, metavar="FILE", help="the server's chain, for PDK and 0-RTT")
    add("--insecure", action="store_true", help="take any certificate: the server could be anyone")
    add("--send", metavar="TEXT", help="the data (standard input, unless it is a terminal)")
    add("--early-data", default="", metavar="TEXT", help="0-RTT data, which can be replayed")


def _output(parser: argparse.ArgumentParser, files: str) -> None:
    parser.add_argument("--out", type=Path, metavar="STEM", help=f"write {files}")
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def _ca(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="its common name")
    _choose(parser, "--key", ISSUER_KEYS, "its key", default="mldsa65")
    add("--ca", type=Path, metavar="STEM", help="make an intermediate under this CA (a root)")
    add("--days", type=_between(1, 36500), default=365, help="its lifetime (%(default)s)")
    _output(parser, "STEM.crt and STEM.key (ca, or intermediate)")


def _issue(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="+", metavar="NAME", help="a host name or an IP address")
    _choose(parser, "--key", KEYS, "its key", default="mlkem768")
    add("--ca", type=Path, default="ca", metavar="STEM", help="STEM.crt and STEM.key (%(default)s)")
    add("--days", type=_between(1, 36500), default=90, help="its lifetime (%(default)s)")
    _output(parser, "STEM.crt and STEM.key (the first name)")


def _psk(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("identity", metavar="NAME", help="its identity, which is sent in the clear")
    _output(parser, "STEM.psk (the name)")
