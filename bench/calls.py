"""Each call of tacit.crypto, with the C that does the same. ML-KEM-768 and SHA-256 stand for all.

In both languages `x` is 32 bytes, and `s` the object that a call is made on. In C, `IN` is `x`
with its length, and `A`, `B` and `C` are outputs with theirs.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Call:
    python: str
    c: str
    """The call of a function of tacit.h, without its prefix."""
    makes: str = ""
    """The struct that it fills. Python wipes that when it is dropped, so the C does too."""
    before: tuple["Call", ...] = ()
    """What makes `s`, and then what brings it to the stage for this call."""

    @property
    def name(self) -> str:
        subject = self.before[0].python.split("(")[0] if self.before else ""
        return subject + self.python.removeprefix("s") if subject else self.python


PYTHON_SETUP = """
x, seed, hybrid = bytes(range(32)), bytes(64), Group.X25519MLKEM768
pk, sk = MLKEM768.keypair_derand(seed)
ct, _ = MLKEM768.encapsulate_derand(pk, x)
public_key, secret_key = MLKEM768.expand_public(pk), MLKEM768.expand_secret(sk)
client, group_key = hybrid.client_share(x)
server, _ = hybrid.server_share(client, x, x)
"""

C_DECLARATIONS = """
static uint8_t x[32], seed[64], pk[1184], sk[2400], ct[1088], client[1216], server[1120];
static uint8_t a[2400], b[2400], c[32];
static tacit_mlkem768_public_key public_key, new_public;
static tacit_mlkem768_secret_key secret_key, new_secret;
static tacit_group_key group_key, new_group;
#define IN x, 32
#define A a, 32
#define B b, 32
#define C c, 32
#define H TACIT_SHA256
#define HYBRID TACIT_GROUP_X25519MLKEM768
#define RNG tacit_system_random, NULL
"""

C_SETUP = """
for (int i = 0; i < 32; i++) x[i] = i;
status |= tacit_mlkem768_keypair_derand(pk, sk, seed);
status |= tacit_mlkem768_enc_derand(ct, a, pk, x);
status |= tacit_mlkem768_expand_public(&public_key, pk, 1184);
status |= tacit_mlkem768_expand_secret(&secret_key, sk, 2400);
status |= tacit_group_client_share(HYBRID, client, 1216, &group_key, IN, RNG);
status |= tacit_group_server_share(HYBRID, server, 1120, b, 64, client, 1216, IN, IN, RNG);
"""

_ALONE = [
    Call("MLKEM768.keypair()", "mlkem768_keypair(a, b)"),
    Call("MLKEM768.keypair_derand(seed)", "mlkem768_keypair_derand(a, b, seed)"),
    Call("MLKEM768.encapsulate(pk)", "mlkem768_enc(a, b, pk)"),
    Call("MLKEM768.encapsulate_derand(pk, x)", "mlkem768_enc_derand(a, b, pk, x)"),
    Call("MLKEM768.decapsulate(sk, ct)", "mlkem768_dec(a, ct, sk)"),
    Call("MLKEM768.keypair_seed()", "mlkem768_keypair_seed(a, b, RNG)"),
    Call("MLKEM768.decapsulate_seed(seed, ct)", "mlkem768_dec_seed(a, ct, 1088, seed, 64)"),
    Call(
        "MLKEM768.expand_public(pk)", "mlkem768_expand_public(&new_public, pk, 1184)", "new_public"
    ),
    Call(
        "MLKEM768.expand_secret(sk)", "mlkem768_expand_secret(&new_secret, sk, 2400)", "new_secret"
    ),
    Call(
        "MLKEM768.expand_seed(seed)", "mlkem768_expand_seed(a, &new_secret, seed, 64)", "new_secret"
    ),
    Call(
        "MLKEM768.keypair_expanded()",
        "mlkem768_keypair_expanded(a, &new_secret, RNG)",
        "new_secret",
    ),
    Call("public_key.encapsulate()", "mlkem768_enc_expanded(a, b, &public_key, RNG)"),
    Call("public_key.encapsulate_derand(x)", "mlkem768_enc_expanded_derand(a, b, &public_key, x)"),
    Call("secret_key.decapsulate(ct)", "mlkem768_dec_expanded(a, ct, 1088, &secret_key)"),
    Call(
        "hybrid.client_share(x)",
        "group_client_share(HYBRID, a, 1216, &new_group, IN, RNG)",
        "new_group",
    ),
    Call("hybrid.client_point(client)", "group_client_point(HYBRID, A, client, 1216)"),
    Call(
        "hybrid.server_share(client, x, x)",
        "group_server_share(HYBRID, a, 1120, b, 64, client, 1216, IN, IN, RNG)",
    ),
    Call("hybrid.server_point(server)", "group_server_point(HYBRID, A, server, 1120)"),
    Call(
        "group_key.client_secret(server, x)",
        "group_client_secret(HYBRID, a, 64, &group_key, server, 1120, IN)",
    ),
    Call("SHA256.digest(x)", "digest(H, A, IN)"),
    Call("SHA256.hmac(x, x)", "hmac(H, A, IN, IN)"),
    Call("SHA256.extract(x, x)", "hkdf_extract(H, A, IN, IN)"),
    Call("SHA256.expand(x, x, 32)", "hkdf_expand(H, A, IN, IN)"),
    Call("SHA256.expand_label(x, x, x, 32)", "hkdf_expand_label(H, A, IN, IN, IN)"),
    Call("verify_mac(x, x)", "verify_mac(IN, IN)"),
    Call("traffic_keys(SHA256, x, 16)", "tls13_traffic_keys(H, a, 16, b, 12, IN)"),
    Call("traffic_update(SHA256, x)", "tls13_traffic_update(H, A, IN)"),
    Call("finished(SHA256, x, x)", "tls13_finished(H, A, IN, IN)"),
    Call("resumption_psk(SHA256, x, x)", "tls13_resumption_psk(H, A, IN, IN)"),
    Call("export(SHA256, x, x, x, 32)", "tls13_export(H, A, IN, IN, IN)"),
    Call("Optls.handshake_hash(SHA256, x)", "optls_handshake_hash(H, A, IN, NULL, 0)"),
]


def _in_order(prefix: str, start: Call, *steps: str) -> list[Call]:
    """A step is a method's name, and the C's arguments after `s`. Inputs make the Python's."""
    calls = [start]
    for step in steps:
        name, *arguments = step.split()
        inputs = ["x" for argument in arguments if argument == "IN"]
        inputs += ["32" for argument in arguments if argument == "BLOCK"]
        function = name if ":" in name else f"{prefix}:{name}"
        c = ", ".join(["s", *arguments]).replace("BLOCK", "A")
        python = f"s.{name.split(':')[-1]}({', '.join(inputs)})"
        calls.append(Call(python, f"{function.replace(':', '_')}({c})", before=tuple(calls)))
    return calls


def _start(python: str, c: str, struct: str = "schedule") -> Call:
    return Call(python, c, makes=f"*(tacit_{struct} *)s")


_PSK = _start("Tls13(SHA256, x)", "tls13_start_psk(s, H, IN)")
_KEMTLS = _start("Kemtls(SHA256)", "kemtls_start(s, H)")
_PDK = _start("KemtlsPdk(SHA256, x)", "pdk_start(s, H, IN)")
_HANDSHAKE, _AUTHENTICATE = "handshake A B IN IN", "authenticate A B IN IN"
_CLIENT = "client_finished A IN", "client_application A IN"
_SERVER = "server_finished A IN", "server_application A IN"

_SEQUENCES = [
    _in_order(
        "transcript",
        _start("Transcript(SHA256)", "transcript_start(s, H)", "transcript"),
        *("update IN", "digest A", "retry"),
    ),
    _in_order(
        "tls13",
        _start("Tls13(SHA256)", "tls13_start(s, H)"),
        *(_HANDSHAKE, "master", "application A B C IN", "resumption A IN"),
    ),
    _in_order(
        "tls13",
        _PSK,
        *("external_binder A IN", "resumption_binder A IN", "early A B IN", "psk_handshake A B IN"),
    ),
    _in_order(
        "semistatic",
        replace(_PSK, python="SemiStatic(SHA256, x)"),
        *(f"tls13:{_HANDSHAKE}", "verify A IN IN", "mixed_master IN"),
    ),
    _in_order("kemtls", _KEMTLS, _HANDSHAKE, _AUTHENTICATE, "master", *_CLIENT, *_SERVER),
    _in_order("kemtls", _KEMTLS, _HANDSHAKE, _AUTHENTICATE, "mutual_master IN"),
    _in_order("pdk", _PDK, "early A IN", _HANDSHAKE, "master", *_SERVER, *_CLIENT),
    _in_order("pdk", _PDK, _HANDSHAKE, "mutual_master IN"),
    _in_order(
        "optls",
        _start("Optls(SHA256)", "optls_start(s, H)"),
        *("static IN", "early BLOCK IN", "handshake BLOCK IN IN", "master IN"),
        *("server_finished A IN", "client_finished A IN", "application BLOCK B C IN"),
    ),
]

CALLS = list({call.name: call for calls in (_ALONE, *_SEQUENCES) for call in calls}.values())
