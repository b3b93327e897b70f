"""Rewrites traces/ from seeded runs of the reference handshakes. See docs/traces.md.

    python -m scripts.write_traces

Every value comes from tacit.tls. check_traces.py adds only the inputs of each derivation.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from random import Random
from textwrap import wrap

from dilithium_py import ml_dsa

from scripts.check_traces import VERSION, Derivation, Json
from tacit import tls
from tacit.crypto import RandomSource
from tacit.tls import Algorithm, Group, Mode, Side, Suite
from tacit.tls.certificates import encode
from tacit.tls.keys import KEMS, KemKey

FOLDER = Path(__file__).resolve().parents[1] / "traces"
NOW = datetime(2030, 1, 1, tzinfo=UTC)
_SIGNERS = {Algorithm.MLDSA44: ml_dsa.ML_DSA_44, Algorithm.MLDSA65: ml_dsa.ML_DSA_65}
_DATA = {Side.CLIENT: b"ping", Side.SERVER: b"pong"}


@dataclass(frozen=True)
class Case:
    mode: Mode
    group: Group | None
    issuer: Algorithm = Algorithm.P256
    leaf: Algorithm | None = None
    suite: Suite = Suite.AES_128_GCM_SHA256
    retried_from: Group | None = None


CASES = {
    **{
        str(mode): Case(mode, Group.MLKEM512, Algorithm.MLDSA44)
        if Algorithm.MLKEM512 in mode.schemes
        else Case(mode, mode.groups[0] if mode.groups else None)
        for mode in Mode
    },
    "hybrid-tls13": Case(
        Mode.HYBRID_TLS13, Group.X25519MLKEM768, Algorithm.MLDSA44, Algorithm.MLDSA44
    ),
    "hybrid-tls13-retry": Case(
        Mode.HYBRID_TLS13,
        Group.X25519MLKEM768,
        leaf=Algorithm.ED25519,
        suite=Suite.CHACHA20_POLY1305_SHA256,
        retried_from=Group.X25519,
    ),
    "kemtls-retry": Case(
        Mode.KEMTLS,
        Group.X25519MLKEM768,
        suite=Suite.AES_256_GCM_SHA384,
        retried_from=Group.MLKEM512,
    ),
    "kemtls-mlkem1024": Case(Mode.KEMTLS, Group.MLKEM1024, suite=Suite.AES_256_GCM_SHA384),
}


# Recording


@cache
def _sign(algorithm: Algorithm, seed: bytes, data: bytes) -> bytes:
    """FIPS 204's deterministic variant, which `cryptography` lacks."""
    scheme = _SIGNERS[algorithm]
    return bytes(scheme.sign(scheme.key_derive(seed)[1], data, deterministic=True))


def _key(algorithm: Algorithm, random: RandomSource) -> tls.PrivateKey:
    key = tls.generate_key(algorithm, random)
    if isinstance(key, tls.SigningKey) and algorithm in _SIGNERS:
        return replace(key, signer=partial(_sign, algorithm, key.key.private_bytes_raw()))
    return key


def _credential(credential: tls.Credential | None) -> Json | None:
    if credential is None:
        return None
    key, algorithm = credential.key, credential.key.public.algorithm
    if isinstance(key, KemKey):
        seed = key.pkcs8[-KEMS[algorithm].seed_size :]
    else:
        seed = key.key.private_bytes_raw()
    chain = [encode(certificate).hex() for certificate in credential.chain]
    return {"algorithm": str(algorithm), "private_key": seed.hex(), "chain": chain}


def _draw_names(case: Case, side: Side) -> list[str]:
    """In the order in which that side draws them."""
    mode, client = case.mode, side is Side.CLIENT
    curve, kem = ("x", "seed_e") if client else ("y", "m_e")
    shares = []
    for group in filter(None, [case.retried_from if client else None, case.group]):
        shares += [curve] * ("X25519" in group.name) + [kem] * group.has_kem
    if not client:
        return ["r_s", *shares, *["m_C"] * mode.mutual]
    static = ["m_S"] * (Algorithm.MLKEM512 in mode.schemes)
    return ["r_c", *static, *shares] if mode.cached else ["r_c", *shares, *static]


class _Recorder:
    """Keeps each secret and key once, for the side that has it first."""

    def __init__(self) -> None:
        self.steps: list[Json] = []
        self._seen: set[tuple[str, ...]] = set()

    def _add(self, side: Side, step: str, name: str, **fields: str | None) -> None:
        self.steps.append({"side": str(side), "step": step, "name": name, **fields})

    def _add_once(self, side: Side, step: str, name: str, **fields: str) -> None:
        if (identity := (step, name, *fields.values())) not in self._seen:
            self._seen.add(identity)
            self._add(side, step, name, **fields)

    def source(self, side: Side, seed: str, names: list[str]) -> Callable[[int], bytes]:
        random = Random(f"{seed} {side}")

        def draw(size: int) -> bytes:
            value = random.randbytes(size)
            self._add(side, "draw", names.pop(0), value=value.hex())
            return value

        return draw

    def observe(self, event: tls.Event) -> None:
        match event:
            case tls.Secret(side, name, value):
                self._add_once(side, "secret", name, value=value.hex())
            case tls.TrafficKeys(side, name, sender, key, iv):
                self._add_once(side, "keys", name, sender=str(sender), key=key.hex(), iv=iv.hex())
            case tls.Sent(side, name, data, records, under):
                self._add(side, "send", name, key=under, payload=data.hex(), record=records.hex())


def _converse(client: tls.Client, server: tls.Server) -> None:
    """The handshake, then data each way, then close_notify each way."""
    tls.exchange(client, server)
    for side, sender in (Side.CLIENT, client), (Side.SERVER, server):
        sender.write(_DATA[side])
    client.close()
    server.close()
    tls.exchange(client, server)
    delivered = [server.read(), client.read()] == list(_DATA.values())
    if not (delivered and client.peer_closed and server.peer_closed):
        raise RuntimeError(f"the run failed: {client.error or server.error}")


def record(name: str) -> Json:
    case, recorder = CASES[name], _Recorder()
    zero_rtt = case.mode is Mode.OPTLS_0RTT
    client, server = tls.matching_configs(
        case.mode,
        case.group,
        leaf=case.leaf,
        issuer=case.issuer,
        now=NOW,
        random=Random("long-term keys").randbytes,
        keys=_key,
    )
    of_client, of_server = (recorder.source(side, name, _draw_names(case, side)) for side in Side)
    groups = tuple(filter(None, [case.retried_from, case.group]))
    client = replace(client, random=of_client, observer=recorder.observe, groups=groups)
    server = replace(server, random=of_server, observer=recorder.observe, suites=(case.suite,))
    _converse(
        tls.Client(client, early_data=b"early" * zero_rtt),
        tls.Server(replace(server, accept_early_data=zero_rtt)),
    )
    psk = client.psk
    trace: Json = {
        "version": VERSION,
        "name": name,
        "mode": str(case.mode),
        "suite": f"TLS_{case.suite.name}",
        "group": case.group and case.group.name.lower(),
        "retried_from": case.retried_from and case.retried_from.name.lower(),
        "server_name": client.server_name or None,
        "time": NOW.isoformat(),
        "trust": [encode(root).hex() for root in client.trust],
        "server": _credential(server.credential),
        "client": _credential(client.credential),
        "psk": psk and {"identity": psk.identity.hex(), "key": psk.key.hex()},
        "steps": recorder.steps,
    }
    derivation = Derivation(trace)
    derivation.run()
    for step in recorder.steps:
        if step["step"] == "secret":
            step["from"] = derivation.workings.get(step["name"])
    derivation.compare()
    return trace


# The text, laid out as in RFC 8448


def _octets(label: str, value: str) -> Iterator[str]:
    words = [value[at : at + 8] for at in range(0, len(value), 8)]
    yield f"   {label} ({len(value) // 2} octets){':' * bool(value)}"
    yield from (f"      {' '.join(words[at : at + 8])}" for at in range(0, len(words), 8))


def _secret(step: Json, secrets: dict[str, str]) -> Iterator[str]:
    side, name, source = f"{{{step['side']}}}", step["name"], step["from"]
    if source is None:
        yield f"{side}  take in the secret {name}:"
    elif source["function"] == "extract":
        yield f"{side}  extract {name}:"
        for label, field in ("salt", "salt"), ("IKM", "ikm"):
            if (known := source[field]) == "0":
                yield f"   {label}: a hash length of zero octets"
            else:
                yield from _octets(f"{label} = {known}", secrets[known])
    else:
        yield f'{side}  derive {name}, with the label "{source["label"]}":'
        yield from _octets(f"PRK = {source['prk']}", secrets[source["prk"]])
        yield from _octets("context", source["context"])
        yield from _octets("info", source["info"])
    yield from _octets(name, step["value"])


def _step(step: Json, secrets: dict[str, str]) -> Iterator[str]:
    side, name = f"{{{step['side']}}}", step["name"]
    match step["step"]:
        case "draw":
            yield f"{side}  draw a random value:"
            yield from _octets(name, step["value"])
        case "secret":
            yield from _secret(step, secrets)
        case "keys":
            yield f"{side}  take the {step['sender']}'s write keys from {name}:"
            yield from _octets("key", step["key"])
            yield from _octets("iv", step["iv"])
        case "send" if step["key"]:
            yield f"{side}  send {name} under {step['key']}:"
            yield from _octets("payload", step["payload"])
            yield from _octets("complete record", step["record"])
        case "send":
            yield f"{side}  send {name} in the clear:"
            yield from _octets("record header", step["record"].removesuffix(step["payload"]))
            yield from _octets("payload", step["payload"])


def text(trace: Json) -> str:
    name = trace["name"]
    about = (
        "Written by `python -m scripts.write_traces`; docs/traces.md explains the names. A value"
        " that both sides compute is shown once, for the side that has it first."
        f" {name}.json has the same values, and the certificates by themselves."
    )
    lines = [f"Trace {name}, format {VERSION}", "", *wrap(about, 78), ""]
    for field in "mode", "suite", "group", "retried_from", "server_name", "time":
        lines += [f"   {field.replace('_', ' ')}: {trace[field]}"] * bool(trace[field])
    for side in Side:
        if own := trace[side]:
            lines += _octets(f"the {side}'s {own['algorithm']} private key", own["private_key"])
    for field, value in (trace["psk"] or {}).items():
        lines += _octets(f"the PSK's {field}", value)
    secrets = {step["name"]: step["value"] for step in trace["steps"] if step["step"] == "secret"}
    for step in trace["steps"]:
        lines += ["", *_step(step, secrets)]
    return "\n".join([*lines, ""])


def files(name: str) -> dict[Path, str]:
    trace = record(name)
    as_json = json.dumps(trace, indent=1) + "\n"
    return {FOLDER / f"{name}.json": as_json, FOLDER / f"{name}.txt": text(trace)}


if __name__ == "__main__":
    for each in CASES:
        for path, contents in files(each).items():
            path.write_text(contents, encoding="ascii")
    print(f"Wrote {len(CASES)} traces into {FOLDER}")
