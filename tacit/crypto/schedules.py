"""The key schedules.

Each moves through its stages in the order of its methods. Any other order is a `StateError`, and
a call that fails leaves the schedule as it was. A `transcript` is the hash of the messages that
the method names. Of two traffic secrets, the client's comes first.
"""

from typing import Any

from tacit.crypto._calls import ZERO, BytesLike, Function, data, exactly, failure, not_empty, output
from tacit.crypto._native import lib
from tacit.crypto._structs import Kind, State
from tacit.crypto.hashes import Hash, size_of

_SCHEDULE = Kind("tacit_schedule")


class _Schedule(State):
    __slots__ = ()

    def _open(self, start: Function, hash: Hash, secret: Any = None) -> None:
        size_of(hash)
        struct = self._start(_SCHEDULE, hash)
        if secret is None:
            status = start(struct, hash._id)
        else:
            status = start(struct, hash._id, secret, len(secret))
        if status:
            raise failure(status, start)

    def _absorb(self, function: Function, name: str, secret: BytesLike) -> None:
        ikm = not_empty(name, secret)
        self._call(function, ikm, len(ikm))

    def _one(self, function: Function, transcript: BytesLike, name: str = "transcript") -> bytes:
        n = self._size
        out = ZERO * n
        self._call(function, out, n, exactly(name, transcript, n), n)
        return out

    def _two(self, function: Function, transcript: BytesLike) -> tuple[bytes, bytes]:
        n = self._size
        first, second = ZERO * n, ZERO * n
        self._call(function, first, n, second, n, exactly("transcript", transcript, n), n)
        return first, second

    def _absorb_for_two(
        self, function: Function, name: str, secret: BytesLike, transcript: BytesLike
    ) -> tuple[bytes, bytes]:
        n = self._size
        ikm, digest = not_empty(name, secret), exactly("transcript", transcript, n)
        client, server = ZERO * n, ZERO * n
        self._call(function, client, n, server, n, ikm, len(ikm), digest, n)
        return client, server

    def _three(self, function: Function, first: bytes, digest: Any) -> tuple[bytes, bytes, bytes]:
        n = self._size
        second, third = ZERO * n, ZERO * n
        self._call(function, first, len(first), second, n, third, n, digest, n)
        return first, second, third


class Tls13(_Schedule):
    """TLS 1.3 (RFC 8446, section 7), with or without a pre-shared key."""

    __slots__ = ()

    def __init__(self, hash: Hash, psk: BytesLike | None = None) -> None:
        if psk is None:
            self._open(lib.tacit_tls13_start, hash)
        else:
            self._open(lib.tacit_tls13_start_psk, hash, not_empty("psk", psk))

    def external_binder(self, transcript: BytesLike) -> bytes:
        """The binder of an external PSK, over the truncated ClientHello."""
        return self._one(lib.tacit_tls13_external_binder, transcript)

    def resumption_binder(self, transcript: BytesLike) -> bytes:
        """The binder of a ticket's PSK, over the truncated ClientHello."""
        return self._one(lib.tacit_tls13_resumption_binder, transcript)

    def early(self, transcript: BytesLike) -> tuple[bytes, bytes]:
        """The client's early traffic secret and the early exporter secret: ClientHello."""
        return self._two(lib.tacit_tls13_early, transcript)

    def handshake(self, shared: BytesLike, transcript: BytesLike) -> tuple[bytes, bytes]:
        """The handshake traffic secrets: ClientHello..ServerHello."""
        return self._absorb_for_two(lib.tacit_tls13_handshake, "shared", shared, transcript)

    def psk_handshake(self, transcript: BytesLike) -> tuple[bytes, bytes]:
        """In the place of `handshake`, for a PSK with no key exchange."""
        return self._two(lib.tacit_tls13_psk_handshake, transcript)

    def master(self) -> None:
        """Moves to the Master Secret."""
        self._call(lib.tacit_tls13_master)

    def application(self, transcript: BytesLike) -> tuple[bytes, bytes, bytes]:
        """The traffic secrets and the exporter secret: ClientHello..server Finished."""
        digest = exactly("transcript", transcript, self._size)
        return self._three(lib.tacit_tls13_application, ZERO * self._size, digest)

    def resumption(self, transcript: BytesLike) -> bytes:
        """The resumption secret: ClientHello..client Finished."""
        return self._one(lib.tacit_tls13_resumption, transcript)


class SemiStatic(Tls13):
    """Semi-static Diffie-Hellman: TLS 1.3 with these calls after `handshake`.

    `ss` is the shared value of the client's ephemeral key and the server's certified key.
    """

    __slots__ = ()

    def verify(self, ss: BytesLike, transcript: BytesLike) -> bytes:
        """The MAC in CertificateVerify: ClientHello..Certificate."""
        n = self._size
        mac, ikm, digest = ZERO * n, not_empty("ss", ss), exactly("transcript", transcript, n)
        self._call(lib.tacit_semistatic_verify, mac, n, ikm, len(ikm), digest, n)
        return mac

    def mixed_master(self, ss: BytesLike) -> None:
        """In the place of `master`, for the individual drafts."""
        self._absorb(lib.tacit_semistatic_mixed_master, "ss", ss)


class Kemtls(_Schedule):
    """KEMTLS. ss_e, ss_s and ss_c go with the ephemeral, the server's and the client's key."""

    __slots__ = ()

    def __init__(self, hash: Hash) -> None:
        self._open(lib.tacit_kemtls_start, hash)

    def handshake(self, ss_e: BytesLike, transcript: BytesLike) -> tuple[bytes, bytes]:
        """Stages 1 and 2: ClientHello..ServerHello."""
        return self._absorb_for_two(lib.tacit_kemtls_handshake, "ss_e", ss_e, transcript)

    def authenticate(self, ss_s: BytesLike, transcript: BytesLike) -> tuple[bytes, bytes]:
        """Stages 3 and 4: ClientHello..the client's KEM ciphertext."""
        return self._absorb_for_two(lib.tacit_kemtls_authenticate, "ss_s", ss_s, transcript)

    def master(self) -> None:
        """Moves to the main secret."""
        self._call(lib.tacit_kemtls_master)

    def mutual_master(self, ss_c: BytesLike) -> None:
        """In the place of `master`, when the client authenticates."""
        self._absorb(lib.tacit_kemtls_mutual_master, "ss_c", ss_c)

    def client_finished(self, transcript: BytesLike) -> bytes:
        """The client's Finished, over all that precedes it."""
        return self._one(lib.tacit_kemtls_client_finished, transcript)

    def client_application(self, transcript: BytesLike) -> bytes:
        """Stage 5: ClientHello..client Finished."""
        return self._one(lib.tacit_kemtls_client_application, transcript)

    def server_finished(self, transcript: BytesLike) -> bytes:
        """The server's Finished: ClientHello..client Finished."""
        return self._one(lib.tacit_kemtls_server_finished, transcript)

    def server_application(self, transcript: BytesLike) -> bytes:
        """Stage 6: ClientHello..server Finished."""
        return self._one(lib.tacit_kemtls_server_application, transcript)


class KemtlsPdk(_Schedule):
    """KEMTLS-PDK. To fall back from a stale key, wipe it and start a `Kemtls`."""

    __slots__ = ()

    def __init__(self, hash: Hash, ss_s: BytesLike) -> None:
        self._open(lib.tacit_pdk_start, hash, not_empty("ss_s", ss_s))

    def early(self, transcript: BytesLike) -> bytes:
        """Stage 1, which may be left out: ClientHello."""
        return self._one(lib.tacit_pdk_early, transcript)

    def handshake(self, ss_e: BytesLike, transcript: BytesLike) -> tuple[bytes, bytes]:
        """Stages 2 and 3: ClientHello..ServerHello."""
        return self._absorb_for_two(lib.tacit_pdk_handshake, "ss_e", ss_e, transcript)

    def master(self) -> None:
        """Moves to the main secret."""
        self._call(lib.tacit_pdk_master)

    def mutual_master(self, ss_c: BytesLike) -> None:
        """In the place of `master`, when the client authenticates."""
        self._absorb(lib.tacit_pdk_mutual_master, "ss_c", ss_c)

    def server_finished(self, transcript: BytesLike) -> bytes:
        """The server's Finished, over all that precedes it."""
        return self._one(lib.tacit_pdk_server_finished, transcript)

    def server_application(self, transcript: BytesLike) -> bytes:
        """Stage 4: ClientHello..server Finished."""
        return self._one(lib.tacit_pdk_server_application, transcript)

    def client_finished(self, transcript: BytesLike) -> bytes:
        """The client's Finished: ClientHello..server Finished."""
        return self._one(lib.tacit_pdk_client_finished, transcript)

    def client_application(self, transcript: BytesLike) -> bytes:
        """Stage 5: ClientHello..client Finished."""
        return self._one(lib.tacit_pdk_client_application, transcript)


class Optls(_Schedule):
    """OPTLS, as in draft-ietf-tls-tls13-09.

    Each `hh` is a `handshake_hash`. A key block is `length` bytes of the client's key, the server's
    key, the client's IV and the server's IV.
    """

    __slots__ = ()

    def __init__(self, hash: Hash) -> None:
        self._open(lib.tacit_optls_start, hash)

    @staticmethod
    def handshake_hash(hash: Hash, transcript: BytesLike, configuration: BytesLike = b"") -> bytes:
        """The transcript leaves out Finished messages. Only 0-RTT has a configuration."""
        digest = exactly("transcript", transcript, size_of(hash))
        extra = data("configuration", configuration)
        return hash._fill(lib.tacit_optls_handshake_hash, None, digest, extra)

    def static(self, ss: BytesLike) -> None:
        """Takes the static secret. A client that has yet to learn g^s calls `handshake` first."""
        self._absorb(lib.tacit_optls_static, "ss", ss)

    def early(self, hh: BytesLike, length: int) -> bytes:
        """The key block of early data, which may be left out: ClientHello."""
        n = self._size
        block = output("length", length, n)
        self._call(lib.tacit_optls_early, block, len(block), exactly("hh", hh, n), n)
        return block

    def handshake(self, es: BytesLike, hh: BytesLike, length: int) -> bytes:
        """The handshake's key block, from the ephemeral secret: ClientHello..ServerKeyShare."""
        n = self._size
        block, ikm, digest = output("length", length, n), not_empty("es", es), exactly("hh", hh, n)
        self._call(lib.tacit_optls_handshake, block, len(block), ikm, len(ikm), digest, n)
        return block

    def master(self, hh: BytesLike) -> None:
        """Moves to the master secret: the client's first flight and the server's flight."""
        self._call(lib.tacit_optls_master, exactly("hh", hh, self._size), self._size)

    def server_finished(self, hh: BytesLike) -> bytes:
        """The server's Finished, over all that precedes it."""
        return self._one(lib.tacit_optls_server_finished, hh, "hh")

    def client_finished(self, hh: BytesLike) -> bytes:
        """The client's Finished, over all that precedes it."""
        return self._one(lib.tacit_optls_client_finished, hh, "hh")

    def application(self, hh: BytesLike, length: int) -> tuple[bytes, bytes, bytes]:
        """The key block, the resumption secret and the exporter secret: the whole handshake."""
        block = output("length", length, self._size)
        return self._three(lib.tacit_optls_application, block, exactly("hh", hh, self._size))
