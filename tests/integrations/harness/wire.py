"""TLS 1.3's hellos, as far as the tests write and read them, and a relay that listens in."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO

GROUPS = {
    "X25519MLKEM768": 0x11EC,
    "SecP256r1MLKEM768": 0x11EB,
    "SecP384r1MLKEM1024": 0x11ED,
    "MLKEM512": 0x0200,
    "MLKEM768": 0x0201,
    "MLKEM1024": 0x0202,
}
NUMBERS = GROUPS | {"X25519": 0x001D}
SUITES = {"TLS_AES_128_GCM_SHA256": 0x1301, "TLS_AES_256_GCM_SHA384": 0x1302}

ALERT, HANDSHAKE = 21, 22
CLIENT_HELLO, SERVER_HELLO = 1, 2
SUPPORTED_GROUPS, SIGNATURES, PRE_SHARED_KEY, VERSIONS, KEY_SHARE = 10, 13, 41, 43, 51
ILLEGAL_PARAMETER, INTERNAL_ERROR = 47, 80
TLS12, TLS13, ECDSA_P256 = b"\3\3", b"\3\4", b"\4\3"
TIMEOUT = 60


def u16(number):
    return number.to_bytes(2)


def vector(width, body):
    return len(body).to_bytes(width) + body


def read_vector(stream, width):
    return stream.read(int.from_bytes(stream.read(width)))


def _hello(kind, session, choices, extensions):
    listed = b"".join(u16(number) + vector(2, body) for number, body in extensions.items())
    body = TLS12 + bytes(32) + vector(1, session) + choices + vector(2, listed)
    return bytes([HANDSHAKE]) + TLS12 + vector(2, bytes([kind]) + vector(3, body))


def client_hello(group, share):
    extensions = {
        VERSIONS: vector(1, TLS13),
        SIGNATURES: vector(2, ECDSA_P256),
        SUPPORTED_GROUPS: vector(2, u16(GROUPS[group])),
        KEY_SHARE: vector(2, u16(GROUPS[group]) + vector(2, share)),
    }
    return _hello(CLIENT_HELLO, b"", vector(2, u16(0x1301)) + vector(1, b"\0"), extensions)


def server_hello(answered, group, share):
    """The answer to the ClientHello in the record `answered`."""
    session = read_vector(BytesIO(answered[4 + 2 + 32 :]), 1)
    extensions = {VERSIONS: TLS13, KEY_SHARE: u16(GROUPS[group]) + vector(2, share)}
    return _hello(SERVER_HELLO, session, u16(0x1301) + b"\0", extensions)


def records(stream):
    """The type and the body of each record, but for ChangeCipherSpec."""
    while header := stream.read(3):
        body = read_vector(stream, 2)
        if header[0] != 20:
            yield header[0], body


@dataclass(frozen=True)
class Choice:
    """What a ServerHello or a HelloRetryRequest says."""

    group: int | None
    suite: int
    retry: bool = False
    resumed: bool = False


def choices(sent):
    """Each choice in what a server sent."""
    for kind, body in records(BytesIO(sent)):
        if kind == HANDSHAKE and body[0] == SERVER_HELLO:
            stream = BytesIO(body[4 + 2 :])
            retry = stream.read(32) == sha256(b"HelloRetryRequest").digest()
            read_vector(stream, 1)
            suite = int.from_bytes(stream.read(3)[:2])
            stream, extensions = BytesIO(read_vector(stream, 2)), {}
            while number := stream.read(2):
                extensions[int.from_bytes(number)] = read_vector(stream, 2)
            group = int.from_bytes(extensions[KEY_SHARE][:2]) if KEY_SHARE in extensions else None
            yield Choice(group, suite, retry, PRE_SHARED_KEY in extensions)


def listener():
    made = socket.create_server(("127.0.0.1", 0))
    made.settimeout(TIMEOUT)
    return made


def free_port():
    with listener() as taken:
        return taken.getsockname()[1]


def connection(port):
    return socket.create_connection(("127.0.0.1", port), TIMEOUT)


def _carry(client, port, sent):
    with client, connection(port) as server, suppress(ConnectionError):
        other = {client: server, server: client}
        for end in other:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while ready := select.select(list(other), [], [], TIMEOUT)[0]:
            if not (data := ready[0].recv(65536)):
                return
            if ready[0] is server:
                sent += data
            other[ready[0]].sendall(data)


@contextmanager
def relay(port):
    """Gives a port that leads to this one, and a list that gets the server's choices at the end."""
    streams, chosen = [], []

    def accept():
        with suppress(OSError):
            while client := entrance.accept()[0]:
                streams.append(bytearray())
                threading.Thread(
                    target=_carry, args=(client, port, streams[-1]), daemon=True
                ).start()

    with listener() as entrance:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield entrance.getsockname()[1], chosen
        finally:
            entrance.shutdown(socket.SHUT_RDWR)
    chosen += [choice for sent in streams for choice in choices(bytes(sent))]
