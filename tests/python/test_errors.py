"""Bad input raises an exception that names the cause."""

import array

import pytest

from tacit import crypto
from tacit.crypto import KYBER768, MLKEM768, SHA256, SHA384, Group, Kemtls, Tls13, Transcript

SEED, N = bytes(range(64)), bytes(range(32))
PK, SK = MLKEM768.keypair_derand(SEED)
CT, SS = MLKEM768.encapsulate_derand(PK, N)
BAD_PK, BAD_SK = b"\xff\xff" + PK[2:], SK[:-64] + bytes(64)
X25519, P256, POINT = Group.X25519MLKEM768, Group.SECP256R1MLKEM768, b"\4" * 65

# Each call, with valid arguments. The third field has those that may have any length but zero,
# or any length at all.
CALLS = [
    (MLKEM768.keypair_derand, {"seed": SEED}, ""),
    (MLKEM768.encapsulate, {"public_key": PK}, ""),
    (KYBER768.encapsulate_derand, {"public_key": PK, "coins": N}, ""),
    (MLKEM768.decapsulate, {"secret_key": SK, "ciphertext": CT}, ""),
    (MLKEM768.decapsulate_seed, {"seed": SEED, "ciphertext": CT}, ""),
    (MLKEM768.expand_public, {"public_key": PK}, ""),
    (MLKEM768.expand_secret, {"secret_key": SK}, ""),
    (MLKEM768.expand_seed, {"seed": SEED}, ""),
    (MLKEM768.expand_public(PK).encapsulate_derand, {"coins": N}, ""),
    (MLKEM768.expand_secret(SK).decapsulate, {"ciphertext": CT}, ""),
    (X25519.client_share, {"point": N}, ""),
    (X25519.client_point, {"client_share": PK + N}, ""),
    (X25519.server_share, {"client_share": PK + N, "point": N, "ecdh": N}, ""),
    (X25519.server_point, {"server_share": CT + N}, ""),
    (X25519.client_share(N)[1].client_secret, {"server_share": CT + N, "ecdh": N}, ""),
    (SHA256.digest, {"message": N}, "message"),
    (SHA256.hmac, {"key": N, "message": N}, "key message"),
    (SHA256.extract, {"salt": N, "ikm": N}, "salt ikm"),
    (SHA256.expand, {"prk": N, "info": N, "length": 1}, "info"),
    (SHA256.expand_label, {"secret": N, "label": N, "context": N, "length": 1}, "label context"),
    (Transcript(SHA256).update, {"message": N}, "message"),
    (crypto.verify_mac, {"expected": N, "received": N}, "expected"),
    (Tls13, {"hash": SHA256, "psk": N}, "psk"),
    (crypto.traffic_keys, {"hash": SHA256, "traffic": N, "key_length": 16, "iv_length": 12}, ""),
    (crypto.traffic_update, {"hash": SHA256, "traffic": N}, ""),
    (crypto.finished, {"hash": SHA256, "traffic": N, "transcript": N}, ""),
    (crypto.resumption_psk, {"hash": SHA256, "resumption": N, "nonce": N}, "nonce"),
    (
        crypto.export,
        {"hash": SHA256, "exporter": N, "label": N, "context": N, "length": 1},
        "label context",
    ),
]
each_call = pytest.mark.parametrize(
    ("call", "valid", "free"), CALLS, ids=[call.__qualname__ for call, _, _ in CALLS]
)


@each_call
def test_a_wrong_type_or_length_names_its_argument(call, valid, free):
    call(**valid)
    for name, value in valid.items():
        with pytest.raises(TypeError, match=f"^{name} must be .*, not str"):
            call(**valid | {name: "text"})
        if isinstance(value, int):
            for length in (-1, 255 * 32 + 1, 2**40, 2**64):
                with pytest.raises(crypto.LengthError, match=f"^{name} must be 0 to 8160, not"):
                    call(**valid | {name: length})
        elif isinstance(value, bytes):
            with pytest.raises(TypeError, match=f"^{name} must be bytes-like, not int"):
                call(**valid | {name: len(value)})
            for wrong in () if name in free.split() else (value[:-1], value + b"\0", b""):
                message = f"^{name} must be {len(value)} bytes, not {len(wrong)}$"
                with pytest.raises(crypto.LengthError, match=message):
                    call(**valid | {name: wrong})


@pytest.mark.parametrize(
    "form",
    [
        bytearray,
        memoryview,
        type("Subclass", (bytes,), {"__len__": lambda _: 0}),
        lambda value: array.array("I", value),
        lambda value: memoryview(b"?" + value)[1:],
        lambda value: memoryview(value[::-1])[::-1],
        lambda value: memoryview(value).cast("B", (2, len(value) // 2)),
    ],
    ids=["bytearray", "memoryview", "subclass", "words", "unaligned", "strided", "matrix"],
)
def test_any_bytes_like_input_is_taken(form):
    assert MLKEM768.decapsulate(form(SK), form(CT)) == SS
    assert MLKEM768.encapsulate(form(PK), lambda _: form(N)) == (CT, SS)
    assert SHA256.hmac(form(N), form(CT)) == SHA256.hmac(N, CT)


def test_an_empty_buffer_is_taken():
    assert SHA256.digest(bytearray()) == SHA256.digest(memoryview(b"")) == SHA256.digest(b"")


@pytest.mark.parametrize(
    ("error", "cause", "call"),
    [
        (crypto.PublicKeyError, "out of range", lambda: MLKEM768.encapsulate(BAD_PK)),
        (crypto.PublicKeyError, "out of range", lambda: MLKEM768.encapsulate(BAD_PK, bytes)),
        (crypto.PublicKeyError, "out of range", lambda: KYBER768.encapsulate_derand(BAD_PK, N)),
        (crypto.PublicKeyError, "out of range", lambda: MLKEM768.expand_public(BAD_PK)),
        (crypto.PublicKeyError, "out of range", lambda: Group.MLKEM768.server_share(BAD_PK)),
        (crypto.SecretKeyError, "hash check", lambda: MLKEM768.decapsulate(BAD_SK, CT)),
        (crypto.SecretKeyError, "hash check", lambda: MLKEM768.expand_secret(BAD_SK)),
        (crypto.LabelError, "1 to 249 bytes, not 0", lambda: SHA256.expand_label(N, b"", b"", 1)),
        (crypto.LabelError, "not 250", lambda: crypto.export(SHA256, N, bytes(250), b"", 1)),
        (crypto.LengthError, "context .* 255", lambda: SHA256.expand_label(N, N, bytes(256), 1)),
        (crypto.LengthError, "nonce .* 255", lambda: crypto.resumption_psk(SHA256, N, bytes(256))),
        (crypto.LengthError, "0 to 12240", lambda: SHA384.expand(bytes(48), b"", 12241)),
        (crypto.LengthError, "psk must not be empty", lambda: Tls13(SHA256, b"")),
        (crypto.LengthError, "expected must not be empty", lambda: crypto.verify_mac(b"", b"")),
        (crypto.MismatchError, "differ", lambda: crypto.verify_mac(N, N[:-1] + b"\0")),
        (crypto.CurveError, "point", lambda: P256.client_point(b"\2" * 65 + PK)),
        (crypto.CurveError, "zero", lambda: X25519.server_share(PK + N, N, bytes(32))),
        (crypto.UnsupportedError, "code point 29", lambda: Group(29)),
        (crypto.UnsupportedError, "code point", lambda: Group(0x10000 + 0x11EC)),
        (crypto.StateError, "kemtls_master.*out of order", lambda: Kemtls(SHA256).master()),
        (crypto.StateError, "out of order", lambda: Tls13(SHA256).psk_handshake(N)),
        (TypeError, "random must be callable", lambda: MLKEM768.keypair(SEED)),
    ],
)
def test_an_error_names_its_cause(error, cause, call):
    with pytest.raises(error, match=cause) as caught:
        call()
    assert caught.type is error


DRAWING = [
    MLKEM768.keypair,
    MLKEM768.keypair_seed,
    MLKEM768.keypair_expanded,
    MLKEM768.expand_public(PK).encapsulate,
    lambda random: KYBER768.encapsulate(PK, random),
    lambda random: P256.client_share(POINT, random),
    lambda random: P256.server_share(POINT + PK, POINT, N, random),
]


def raising(error):
    def source(_):
        raise error

    return source


@pytest.mark.parametrize("call", DRAWING)
def test_a_failing_random_source(call):
    error = OSError("no entropy")
    with pytest.raises(crypto.RandomError, match="no entropy") as caught:
        call(raising(error))
    assert caught.value.__cause__ is error
    with pytest.raises(crypto.RandomError, match=r"must be (32|64) bytes, not (31|63)"):
        call(lambda size: bytes(size - 1))
    with pytest.raises(crypto.RandomError, match="must be bytes-like, not NoneType"):
        call(lambda _: None)
    with pytest.raises(SystemExit):
        call(raising(SystemExit()))
