"""A bad key share ends the handshake with an alert, and a server goes on serving."""

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.code.harness.build import slow
from tests.integrations.harness import wire
from tests.integrations.harness.stacks import STACKS
from tests.integrations.harness.wire import ALERT, GROUPS, ILLEGAL_PARAMETER, INTERNAL_ERROR

SUITE = "TLS_AES_128_GCM_SHA256"
REFUSAL = ALERT, bytes([2, ILLEGAL_PARAMETER])
# The bytes of a key and of a ciphertext. Zeros are valid as either.
SIZES = {"512": (800, 768), "768": (1184, 1088), "1024": (1568, 1568)}
CURVES = {"SecP256r1": ec.SECP256R1(), "SecP384r1": ec.SECP384R1()}
P, A = 2**255 - 19, 486662


def square_roots(n):
    root = pow(n, (P + 3) // 8, P)
    candidates = {root * pow(2, (P - 1) // 4 * i, P) % P for i in range(4)}
    return [r for r in candidates if (r * r - n) % P == 0]


def small_order_points():
    """Each encoding of a u for which X25519 gives zeros, from the curve's equation."""
    # Doubling takes u to 1 or -1, which have order 4, where w = u + 1/u has w² - 4 = ±4(w + A).
    sums = [2 * sign + 2 * root for sign in (1, -1) for root in square_roots(2 + sign * A)]
    eighths = {(w + root) * pow(2, -1, P) % P for w in sums for root in square_roots(w * w - 4)}
    assert len(eighths) == 2
    values = [0, 1, P - 1, P, P + 1, *sorted(eighths)]
    return [(u + top).to_bytes(32, "little") for u in values for top in (0, 2**255)]


def points(curve):
    """A good point, and bad ones."""
    if curve == "X25519":
        return (9).to_bytes(32, "little"), small_order_points()
    if curve not in CURVES:
        return b"", []
    key = ec.derive_private_key(1, CURVES[curve]).public_key()
    good = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    off_curve, hybrid_form = good[:-1] + bytes([good[-1] ^ 1]), bytes([6 + good[-1] % 2]) + good[1:]
    return good, [off_curve, hybrid_form, bytes(len(good))]


def shares(group, sender):
    """A good share, and bad ones."""
    curve, size = group.split("MLKEM")
    kem = bytes(SIZES[size][sender == "server"])
    point, bad_points = points(curve)

    def joined(kem, point):
        return kem + point if curve == "X25519" else point + kem

    good = joined(kem, point)
    bad = [good[:-1], good + b"\0", good[:1], *(joined(kem, point) for point in bad_points)]
    if sender == "client":  # The first coefficient is q, or the last one is.
        bad.append(joined(b"\x01\x0d" + kem[2:], point))
        bad.append(joined(kem[:-34] + b"\x10\xd0" + kem[-32:], point))
    return good, bad


def answer(port, group, share):
    with wire.connection(port) as server, server.makefile("rb") as stream:
        server.sendall(wire.client_hello(group, share))
        return next(wire.records(stream))


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize(
    "host", ["nginx+tacit", slow("openssl3.0+tacit"), "openssl3.5+tacit", slow("rustls+tacit")]
)
def test_a_server_sends_illegal_parameter(host, group, folder):
    good, bad = shares(group, "client")
    with STACKS[host](folder).serve([group], SUITE) as port:
        assert [answer(port, group, share) for share in bad] == [REFUSAL] * len(bad)
        kind, body = answer(port, group, good)
        assert (kind, body[0]) == (wire.HANDSHAKE, wire.SERVER_HELLO)


def test_the_provider_knows_each_small_order_point_before_it_derives(folder):
    """A failure to derive has another reason, and in early OpenSSL 3.0 another alert."""
    stack, bad = STACKS["openssl3.0+tacit"](folder), small_order_points()
    with stack.serve(["X25519MLKEM768"], SUITE) as port:
        for point in bad:
            assert answer(port, "X25519MLKEM768", bytes(1184) + point) == REFUSAL
        stack.programs[0].expect(":tacit:curve_import:invalid point:", len(bad))


def client_cases():
    """A provider cannot choose libssl's alert here. OpenSSL's own ML-KEM gets the same one."""
    yield slow("openssl3.5", "X25519MLKEM768", INTERNAL_ERROR)
    for group in GROUPS:
        case = "openssl3.0+tacit", group, INTERNAL_ERROR
        yield case if group == "X25519MLKEM768" else slow(*case)
        yield slow("openssl3.5+tacit", group, INTERNAL_ERROR)
        yield slow("rustls+tacit", group, ILLEGAL_PARAMETER)


@pytest.mark.parametrize(("host", "group", "alert"), list(client_cases()))
def test_a_client_sends_an_alert(host, group, alert, folder):
    stack = STACKS[host](folder)
    for share in shares(group, "server")[1]:
        with (
            wire.listener() as listener,
            stack.client(listener.getsockname()[1], [group], SUITE) as program,
        ):
            with listener.accept()[0] as client, client.makefile("rb") as stream:
                client.settimeout(wire.TIMEOUT)
                records = wire.records(stream)
                client.sendall(wire.server_hello(next(records)[1], group, share))
                assert next(records) == (ALERT, bytes([2, alert]))
            assert program.finish() == 1
