"""Keys, certificates and key logs on disk."""

import os
import re
import secrets
from base64 import b64decode, b64encode
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm

from tacit.errors import Position
from tacit.files import MAX_FILE_BYTES, read_text
from tacit.tls.alerts import UsageError
from tacit.tls.certificates import MALFORMED, Chain, Credential, encode, public_key
from tacit.tls.config import Psk
from tacit.tls.events import Event, Observer, Secret
from tacit.tls.keys import PrivateKey, decode_key

_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----((?:(?!-----).)*)(-----END \1-----)?", re.DOTALL)
_KEY_LOG_LABELS = {
    "ETS": "CLIENT_EARLY_TRAFFIC_SECRET",
    "CHTS": "CLIENT_HANDSHAKE_TRAFFIC_SECRET",
    "SHTS": "SERVER_HANDSHAKE_TRAFFIC_SECRET",
    "CAHTS": "CLIENT_AUTHENTICATED_HANDSHAKE_TRAFFIC_SECRET",
    "SAHTS": "SERVER_AUTHENTICATED_HANDSHAKE_TRAFFIC_SECRET",
    "CATS": "CLIENT_TRAFFIC_SECRET_0",
    "SATS": "SERVER_TRAFFIC_SECRET_0",
    "EMS": "EXPORTER_SECRET",
    "ETK": "OPTLS_EARLY_KEY_BLOCK",
    "HTK": "OPTLS_HANDSHAKE_KEY_BLOCK",
    "ATK": "OPTLS_APPLICATION_KEY_BLOCK",
}


@contextmanager
def _reading(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(str(error), path) from None
    except OSError as error:
        raise UsageError(f"cannot read {what}: {error.strerror}", path) from None
    except (*MALFORMED, UnsupportedAlgorithm) as error:
        raise UsageError(f"cannot read {what}: {error}", path) from None


def _objects(path: Path, label: str) -> list[bytes]:
    """The DER in each PEM block whose label ends so, or else the file itself if it is DER."""
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"this is larger than {MAX_FILE_BYTES:,} bytes")
    # PEM is ASCII, and the text around its blocks means nothing, in whatever encoding.
    wide = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))  # as Windows PowerShell writes
    blocks = _BLOCK.findall(data.decode("utf-16" if wide else "latin-1"))
    if not blocks and data.startswith(b"\x30"):
        return [data]
    found = []
    for name, body, end in blocks:
        if not name.endswith(label):
            continue
        if "ENCRYPTED" in name or "ENCRYPTED" in body:
            raise UsageError("this key has a password; remove it with `openssl pkey`")
        if not end:
            raise UsageError(f"a {name} has no END line")
        found.append(b64decode("".join(body.split()), validate=True))
    if not found:
        other = f", only a {blocks[0][0]}" if blocks else ""
        raise UsageError(f"there is no {label} here, in PEM or DER{other}")
    return found


def load_certificates(path: Path) -> Chain:
    with _reading(path, "a certificate"):
        return tuple(map(x509.load_der_x509_certificate, _objects(path, "CERTIFICATE")))


def load_key(path: Path) -> PrivateKey:
    with _reading(path, "a private key"):
        first, *others = _objects(path, "PRIVATE KEY")
        if others:
            raise UsageError("there is more than one private key here")
        return decode_key(first)


def load_credential(certificates: Path, key: Path) -> Credential:
    """The two may be one file."""
    chain, private = load_certificates(certificates), load_key(key)
    with _reading(certificates, "a certificate"):
        public_key(chain[0])
        return Credential(chain, private)


def load_psks(path: Path) -> tuple[Psk, ...]:
    """Lines of `identity:key`, with the key in hexadecimal."""
    found: dict[bytes, Psk] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        identity, _, key = line.rpartition(":")
        try:
            psk = Psk(identity.strip().encode(), bytes.fromhex(key.strip()))
        except ValueError as error:
            problem = error if isinstance(error, UsageError) and identity else "expected NAME:HEX"
            raise UsageError(str(problem), Position(path, number)) from None
        if found.setdefault(psk.identity, psk) is not psk:
            raise UsageError("this identity has a key already", Position(path, number))
    if not found:
        raise UsageError("there is no pre-shared key here", path)
    return tuple(found.values())


def _pem(label: str, der: bytes) -> str:
    lines = (b64encode(der[at : at + 48]).decode() for at in range(0, len(der), 48))
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"])


def certificates_text(chain: Sequence[x509.Certificate]) -> str:
    return "".join(_pem("CERTIFICATE", encode(certificate)) for certificate in chain)


def key_text(key: PrivateKey) -> str:
    return _pem("PRIVATE KEY", key.pkcs8)


def psk_text(psk: Psk) -> str:
    return f"{psk.identity.decode()}:{psk.key.hex()}\n"


def save(private: Mapping[Path, str], public: Mapping[Path, str], *, replace: bool = False) -> None:
    """Writes no file if one is in the way, and the private ones for their owner alone.

    Each is written under another name first, so it never has other permissions or half its text,
    and a symbolic link in its place is not followed.
    """
    texts = {**private, **public}
    for path in texts:
        if path.is_dir() or (os.path.lexists(path) and not replace):
            advice = "" if path.is_dir() else "; --force replaces it"
            raise UsageError(f"this exists already{advice}", path)
    drafts = {path: path.with_name(f".{secrets.token_hex(8)}.tmp") for path in texts}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            mode = 0o600 if path in private else 0o644
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(texts[path])
        for path, draft in drafts.items():
            if not replace:
                path.touch(0o600, exist_ok=False)  # Fails if another process was quicker.
            draft.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write this: {error.strerror}", path) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


@contextmanager
def key_log(path: Path) -> Iterator[Observer]:
    """An observer that appends traffic secrets to a file, in the format of SSLKEYLOGFILE."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    with os.fdopen(descriptor, "w", encoding="ascii", buffering=1) as file:

        def observe(event: Event) -> None:
            if isinstance(event, Secret) and (label := _KEY_LOG_LABELS.get(event.name)):
                file.write(f"{label} {event.client_random.hex()} {event.value.hex()}\n")

        yield observe
