"""What follows from the secrets of a key schedule (RFC 8446). KEMTLS uses the first two too."""

from tacit.crypto._calls import ZERO, BytesLike, as_label, call, data, exactly, output, short
from tacit.crypto._native import lib
from tacit.crypto.hashes import Hash, size_of


def traffic_keys(
    hash: Hash, traffic: BytesLike, key_length: int, iv_length: int = 12
) -> tuple[bytes, bytes]:
    """The key and the IV of a record layer (7.3)."""
    n = size_of(hash)
    secret = exactly("traffic", traffic, n)
    key, iv = output("key_length", key_length, n), output("iv_length", iv_length, n)
    call(lib.tacit_tls13_traffic_keys, hash._id, key, len(key), iv, len(iv), secret, n)
    return key, iv


def traffic_update(hash: Hash, traffic: BytesLike) -> bytes:
    """The traffic secret after a KeyUpdate (7.2)."""
    n = size_of(hash)
    out = ZERO * n
    call(lib.tacit_tls13_traffic_update, hash._id, out, n, exactly("traffic", traffic, n), n)
    return out


def finished(hash: Hash, traffic: BytesLike, transcript: BytesLike) -> bytes:
    """The contents of a Finished message, from its sender's handshake traffic secret (4.4.4)."""
    n = size_of(hash)
    secret, digest = exactly("traffic", traffic, n), exactly("transcript", transcript, n)
    return hash._fill(lib.tacit_tls13_finished, None, secret, digest)


def resumption_psk(hash: Hash, resumption: BytesLike, nonce: BytesLike) -> bytes:
    """The PSK of a ticket (4.6.1)."""
    secret = exactly("resumption", resumption, size_of(hash))
    return hash._fill(lib.tacit_tls13_resumption_psk, None, secret, short("nonce", nonce))


def export(
    hash: Hash, exporter: BytesLike, label: BytesLike, context: BytesLike, length: int
) -> bytes:
    """Exported keying material (7.5). The context is hashed, so it may have any length."""
    n = size_of(hash)
    secret, name, ctx = exactly("exporter", exporter, n), as_label(label), data("context", context)
    out = output("length", length, n)
    call(lib.tacit_tls13_export, hash._id, out, len(out), secret, n, name, len(name), ctx, len(ctx))
    return out
