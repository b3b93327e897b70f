"""Each method of a schedule gives what the C function of its name gives."""

import inspect
import random
import re

import pytest

from tacit import crypto
from tacit.crypto import SHA256, SHA384, Kemtls, KemtlsPdk, Optls, SemiStatic, StateError, Tls13
from tacit.crypto._native import ffi, lib
from tests.code.harness.build import LIBRARY, ROOT

HEADER = (LIBRARY / "tacit.h").read_text()
BLOCK = 56

TLS13_END = "tls13_application tls13_resumption"
KEMTLS_END = "client_finished client_application server_finished server_application"
PDK_END = "server_finished server_application client_finished client_application"
OPTLS_END = "master server_finished client_finished application"

# A class, the prefix of its C functions, and their names in order.
HANDSHAKES = [
    (Tls13, "tls13_", "start handshake master application resumption"),
    (Tls13, "tls13_", "start_psk external_binder resumption_binder early psk_handshake master"),
    (
        SemiStatic,
        "",
        f"tls13_start tls13_handshake semistatic_verify semistatic_mixed_master {TLS13_END}",
    ),
    (Kemtls, "kemtls_", f"start handshake authenticate master {KEMTLS_END}"),
    (Kemtls, "kemtls_", f"start handshake authenticate mutual_master {KEMTLS_END}"),
    (KemtlsPdk, "pdk_", f"start early handshake master {PDK_END}"),
    (KemtlsPdk, "pdk_", f"start handshake mutual_master {PDK_END}"),
    (Optls, "optls_", f"start static early handshake {OPTLS_END}"),
    (Optls, "optls_", f"start handshake static {OPTLS_END}"),
]


def in_c(name, struct, hash, draw):
    """Calls a function as the header declares it. Gives Python's arguments, and the outputs."""
    [parameters] = re.findall(rf"tacit_{name}\(([^)]*)\);", HEADER)
    arguments, keywords, outputs = [struct], {}, []
    if "tacit_hash" in parameters:
        arguments.append(hash.size * 8)
        keywords["hash"] = hash
    for const, buffer in re.findall(r"(const )?uint8_t \*(\w+)", parameters):
        if const:
            value = keywords[buffer] = draw(hash.size if buffer in ("transcript", "hh") else 33)
        else:
            value = ffi.new("uint8_t[]", BLOCK if buffer == "block" else hash.size)
            outputs.append(value)
        if buffer == "block":
            keywords["length"] = BLOCK
        arguments += [value, len(value)]
    assert getattr(lib, f"tacit_{name}")(*arguments) == 0
    results = tuple(map(bytes, outputs))
    return keywords, results if len(results) > 1 else results[0] if results else None


@pytest.mark.parametrize("hash", [SHA256, SHA384], ids=lambda hash: hash.name)
@pytest.mark.parametrize(("kind", "prefix", "names"), HANDSHAKES)
def test_a_handshake(kind, prefix, names, hash):
    struct, draw = ffi.new("tacit_schedule *"), random.Random(names).randbytes
    start, *steps = (prefix + name for name in names.split())
    schedule = kind(**in_c(start, struct, hash, draw)[0])
    for step in steps:
        keywords, wanted = in_c(step, struct, hash, draw)
        method = getattr(schedule, step.partition("_")[2])
        # A refused call names its argument, and changes nothing.
        for name in keywords:
            with pytest.raises(crypto.LengthError, match=f"^{name} must"):
                method(**keywords | {name: -1 if name == "length" else b""})
        assert method(**keywords) == wanted
    with pytest.raises(StateError, match=f"tacit_{steps[-1]}: the call is out of order"):
        method(**keywords)


def test_the_handshake_hash_of_optls():
    transcript, out = bytes(range(32)), ffi.new("uint8_t[32]")
    assert lib.tacit_optls_handshake_hash(256, out, 32, transcript, 32, b"config", 6) == 0
    assert Optls.handshake_hash(SHA256, transcript, b"config") == bytes(out)


def test_the_handshakes_have_every_call_on_a_schedule():
    called = {prefix + name for _, prefix, names in HANDSHAKES for name in names.split()}
    assert called == set(re.findall(r"tacit_(\w+)\(tacit_schedule \*", HEADER))


def test_the_bindings_cover_the_header():
    source = "".join(path.read_text() for path in (ROOT / "tacit" / "crypto").glob("*.py"))
    functions = [name for name in dir(lib) if inspect.isbuiltin(getattr(lib, name))]
    assert len(functions) == len(re.findall(r"^\w[\w *]*\btacit_\w+\(", HEADER, re.MULTILINE))
    unused = {
        short
        for short in (re.sub(r"tacit_(mlkem|kyber)\d+_", "", name) for name in functions)
        if not re.search(rf'lib\.{short}\b|"{short}"', source)
    }
    # These two are keypair_rng and enc_rng with the system's source.
    assert unused == {"keypair", "enc"}
