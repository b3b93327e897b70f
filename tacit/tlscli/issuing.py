"""`tacit cert`: a test CA, certificates and pre-shared keys."""

import os
import re
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console

from tacit.text import plain
from tacit.tls import (
    Algorithm,
    Authority,
    Credential,
    Psk,
    UsageError,
    Validity,
    generate_key,
    load_credential,
)
from tacit.tls.files import certificates_text, key_text, psk_text, save


def _file(stem: Path, suffix: str) -> Path:
    """A stem may hold dots, as a host name does, and may be given with one of our suffixes."""
    return Path(re.sub(r"\.(crt|key|psk)$", "", str(stem)) + suffix)


def _stem(args: Namespace, name: str) -> Path:
    return Path(args.out or re.sub(r"[^\w.-]", "_", name))


def _authority(stem: Path) -> Authority:
    certificate = _file(stem, ".crt")
    if not certificate.exists():
        raise UsageError("there is no such CA; `tacit cert ca` makes one", certificate)
    return Authority(load_credential(certificate, _file(stem, ".key")))


def _write(
    args: Namespace, console: Console, private: Mapping[Path, str], public: Mapping[Path, str]
) -> int:
    save(private, public, replace=args.force)
    console.print(plain(f"Wrote {' and '.join(map(str, [*public, *private]))}."), soft_wrap=True)
    return 0


def _write_credential(args: Namespace, console: Console, name: str, own: Credential) -> int:
    key, certificate = (_file(_stem(args, name), suffix) for suffix in (".key", ".crt"))
    if args.ca and key.resolve() == _file(args.ca, ".key").resolve():
        raise UsageError("this is the issuer's own key; choose another --out", key)
    private, public = {key: key_text(own.key)}, {certificate: certificates_text(own.chain)}
    return _write(args, console, private, public)


async def ca(args: Namespace, console: Console) -> int:
    key, validity = generate_key(Algorithm[args.key.upper()]), Validity.days(args.days)
    if not args.ca:
        root = Authority.root(args.name or "Tacit test root", key, validity)
        return _write_credential(args, console, "ca", root.credential)
    made = _authority(args.ca).intermediate(args.name or "Tacit test intermediate", key, validity)
    return _write_credential(args, console, "intermediate", made.credential)


async def issue(args: Namespace, console: Console) -> int:
    key = generate_key(Algorithm[args.key.upper()])
    chain = _authority(args.ca).issue(args.names, key.public, Validity.days(args.days))
    return _write_credential(args, console, args.names[0], Credential(chain, key))


async def psk(args: Namespace, console: Console) -> int:
    name = args.identity
    if not name.isprintable() or name != name.strip() or name.startswith("#"):
        raise UsageError("an identity is printable, with no space around it and no # before it")
    text = psk_text(Psk(name.encode(), os.urandom(32)))
    return _write(args, console, {_file(_stem(args, name), ".psk"): text}, {})
