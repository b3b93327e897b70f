"""A seeded script that calls every function of tacit.h, with the reference's answers."""

import random
from functools import cache

from tests.code.harness.backends import Backend, Call
from tests.code.harness.header import FUNCTIONS, Kind, Status
from tests.code.harness.reference import GROUPS, HASHES, SIZES, Reference


def _run(protocol, steps):
    """A step that has no function in this protocol is TLS 1.3's."""
    names = ((f"{protocol}_{step}", f"tls13_{step}") for step in steps.split())
    return tuple(own if own in FUNCTIONS else shared for own, shared in names)


_KEMTLS_END = "client_finished client_application server_finished server_application"
_PDK_END = "server_finished server_application client_finished client_application"
_OPTLS_END = "master server_finished client_finished application"

RUNS = {
    "TLS 1.3": _run("tls13", "start handshake master application resumption"),
    "TLS 1.3, PSK": _run(
        "tls13", "start_psk external_binder psk_handshake master application resumption"
    ),
    "TLS 1.3, 0-RTT": _run(
        "tls13", "start_psk resumption_binder early handshake master application resumption"
    ),
    "semi-static": _run("semistatic", "start handshake verify master application resumption"),
    "semi-static, mixed": _run(
        "semistatic", "start handshake verify mixed_master application resumption"
    ),
    "KEMTLS": _run("kemtls", f"start handshake authenticate master {_KEMTLS_END}"),
    "KEMTLS, mutual": _run("kemtls", f"start handshake authenticate mutual_master {_KEMTLS_END}"),
    "KEMTLS-PDK": _run("pdk", f"start handshake master {_PDK_END}"),
    "KEMTLS-PDK, mutual": _run("pdk", f"start early handshake mutual_master {_PDK_END}"),
    "OPTLS, 1-RTT": _run("optls", f"start handshake static {_OPTLS_END}"),
    "OPTLS, 0-RTT": _run("optls", f"start static early handshake {_OPTLS_END}"),
}

_TRANSCRIPT = [
    f"transcript_{s}" for s in ("start", "update", "retry", "update", "update", "digest")
]
_STATELESS = [name for name, f in FUNCTIONS.items() if f.is_of_a_hash and f.struct is None]
_KEYS = ("psk", "shared", "ss", "ss_e", "ss_s", "ss_c", "es")


def length_limits(function, parameter, size):
    """The least and the greatest length of a buffer, for a hash of this size. None is no limit."""
    name = parameter.name
    if parameter.kind is Kind.OUTPUT:
        return (0, 255 * size) if name in ("okm", "out", "block", "key", "iv") else (size, size)
    if name in _KEYS:
        return 1, None
    if name == "label":
        return 1, 249
    if name == "nonce" or (name == "context" and function.name != "tls13_export"):
        return 0, 255
    if name in ("message", "key", "text", "salt", "ikm", "info", "context", "configuration"):
        return 0, None
    return size, size


class Author(Backend):
    """Writes down calls with their answers. Two with one `shape` share lengths and labels."""

    def __init__(self, seed, shape=None):
        self.bytes = random.Random(f"bytes {seed}").randbytes
        self.shape = random.Random(seed if shape is None else shape)
        self.reference, self.lines = Reference(), []

    def answer(self, call):
        answer = self.reference.answer(call)
        self.lines.append((call, answer))
        return answer

    def expect(self, status, name, lengths, *inputs):
        call = Call(name, tuple(lengths), inputs)
        self.lines.append((call, call.refusal(status)))

    def unpredictable(self, name, lengths, *inputs):
        self.lines.append((Call(name, tuple(lengths), inputs), None))

    def invent(self, name, bits):
        """A call of a function for hashes or key schedules, with no empty buffer."""
        function = FUNCTIONS[name]

        def length(parameter):
            least, most = length_limits(function, parameter, bits // 8)
            return self.shape.randint(max(least, 1), min(most or 300, 300))

        def value(parameter):
            draw = self.bytes if parameter.is_secret else self.shape.randbytes
            return bits if parameter.kind is Kind.NUMBER else draw(length(parameter))

        return Call(name, tuple(map(length, function.outputs)), tuple(map(value, function.inputs)))

    def take(self, names, bits):
        for name in names:
            self.answer(self.invent(name, bits))
        return self.lines

    def hashes(self, bits):
        self.take(
            [*_STATELESS, *_TRANSCRIPT, *(name for run in RUNS.values() for name in run)], bits
        )
        mac = self.bytes(bits // 8)
        self.expect(Status.OK, "verify_mac", [], mac, mac)
        self.expect(Status.MISMATCH, "verify_mac", [], mac, self.bytes(len(mac)))

    def kem(self, family, n):
        name, size = f"{family}{n}", SIZES[n]
        pair, capsule, seed = (size.pk, size.sk), (size.ct, 32), self.bytes(64)
        self.unpredictable(f"{name}_keypair", pair)
        self.outputs(f"{name}_keypair_rng", pair, self.bytes(64))
        pk, sk = self.outputs(f"{name}_keypair_derand", pair, seed)
        self.unpredictable(f"{name}_enc", capsule, pk)
        self.outputs(f"{name}_enc_rng", capsule, pk, self.bytes(32))
        ct, _ = self.outputs(f"{name}_enc_derand", capsule, pk, self.bytes(32))
        ciphertexts = ct, self.bytes(size.ct)
        for ciphertext in ciphertexts:
            self.value(f"{name}_dec", 32, ciphertext, sk)
        bad_pk, bad_sk = pk[:-34] + b"\xff" * 34, sk[:-33] + bytes([sk[-33] ^ 1]) + sk[-32:]
        self.expect(Status.PUBLIC_KEY, f"{name}_enc", capsule, bad_pk)
        self.expect(Status.PUBLIC_KEY, f"{name}_enc_rng", capsule, bad_pk, self.bytes(32))
        self.expect(Status.PUBLIC_KEY, f"{name}_enc_derand", capsule, bad_pk, self.bytes(32))
        self.expect(Status.SECRET_KEY, f"{name}_dec", [32], ct, bad_sk)
        if family == "kyber":
            return
        self.expect(Status.PUBLIC_KEY, f"{name}_expand_public", [], bad_pk)
        self.expect(Status.SECRET_KEY, f"{name}_expand_secret", [], bad_sk)
        self.outputs(f"{name}_keypair_seed", (size.pk, 64), self.bytes(64))
        self.do(f"{name}_expand_public", pk)
        self.outputs(f"{name}_enc_expanded", capsule, self.bytes(32))
        self.outputs(f"{name}_enc_expanded_derand", capsule, self.bytes(32))
        for ciphertext in ciphertexts:
            self.value(f"{name}_dec_seed", 32, ciphertext, seed)
            self.do(f"{name}_expand_secret", sk)
            self.value(f"{name}_dec_expanded", 32, ciphertext)
        for maker, coins in (("keypair_expanded", self.bytes(64)), ("expand_seed", seed)):
            self.value(f"{name}_{maker}", size.pk, coins)
            self.value(f"{name}_dec_expanded", 32, ct)

    def point(self, group):
        prefix = b"\x04" * group.curve_first
        return prefix + self.bytes(group.point - len(prefix))

    def group(self, group):
        code, (client, server, secret), ecdh = group.code, group.lengths, self.bytes(group.ecdh)
        self.do("group_get_sizes", code)
        hello = self.value("group_client_share", client, code, self.point(group), self.bytes(64))
        self.value("group_client_point", group.point, code, hello)
        inputs = code, hello, self.point(group), ecdh, self.bytes(32)
        reply, _ = self.outputs("group_server_share", (server, secret), *inputs)
        self.value("group_server_point", group.point, code, reply)
        self.value("group_client_secret", secret, code, reply, ecdh)


@cache
def script(seed=0, shape=None):
    """Pairs of a call and its answer, which is None where only its status is known."""
    author = Author(seed, shape)
    author.unpredictable("strerror", [128], Status.LENGTH)
    author.unpredictable("mlkem_path", [128])
    author.unpredictable("sha256_path", [128])
    author.unpredictable("system_random", [300])
    author.expect(Status.OK, "wipe", [77])
    for n in SIZES:
        author.kem("mlkem", n)
        author.kem("kyber", n)
    for group in GROUPS.values():
        author.group(group)
    for bits in HASHES:
        author.hashes(bits)
    assert {call.name for call, _ in author.lines} == set(FUNCTIONS)
    return tuple(author.lines)


def check(backend, call, expected):
    answer = backend.answer(call)
    assert answer == (expected or (Status.OK, *answer[1:])), call.name


def play(backend, lines=None):
    """Makes each call that the backend has, and gives their number."""
    lines = [line for line in lines or script() if backend.has(line[0].name)]
    for call, expected in lines:
        check(backend, call, expected)
    return len(lines)


def only(wanted, lines=None):
    return [line for line in lines or script() if wanted(line[0])]
