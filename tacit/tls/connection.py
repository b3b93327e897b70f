"""A connection without I/O: bytes go in by `receive`, and come out by `bytes_to_send`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tacit.tls import kemtls, optls, pdk, records, tls13
from tacit.tls.alerts import Alert, PeerError, TlsError, UsageError, require
from tacit.tls.certificates import Peer
from tacit.tls.client_hello import Opening, send_client_hello
from tacit.tls.config import ClientConfig, ServerConfig
from tacit.tls.events import Authentication, Received, Side
from tacit.tls.groups import Group
from tacit.tls.limits import (
    MAX_EARLY_DATA,
    MAX_IDLE_RECORDS,
    MAX_MESSAGE,
    MAX_PLAINTEXT,
    MAX_RECORDS_PER_KEY,
)
from tacit.tls.messages import HEADER, KINDS, ClientHello, Finished, KeyUpdate, ServerHello, decode
from tacit.tls.modes import Family, Mode
from tacit.tls.records import Content, Suite, take_record
from tacit.tls.server_hello import Offer, ServerAwaitsHello
from tacit.tls.session import Session, State
from tacit.tls.steps import Established, send_key_update

_WARNING, _FATAL = 1, 2
_END_A_RECORD = ClientHello, ServerHello, Finished, KeyUpdate  # RFC 8446, 5.1
_ANSWERS: dict[Family, Callable[[Session, Offer], State]] = {
    Family.TLS13: tls13.answer,
    Family.KEMTLS: kemtls.answer,
    Family.PDK: pdk.answer,
    Family.OPTLS: optls.answer,
}


def _drain(buffer: bytearray) -> bytes:
    data = bytes(buffer)
    buffer.clear()
    return data


class Connection:
    """A `Client` or a `Server`. After a `TlsError`, `bytes_to_send` still has the alert."""

    def __init__(self, session: Session, state: State) -> None:
        self._s = session
        self._state: State | None = state
        self._incoming, self._readable, self._early, self._held = (bytearray() for _ in range(4))
        self._idle_records = 0
        self._closing = False
        self.established = False  # Both Finished messages have passed.
        self.peer_closed = False  # Its close_notify has come, so no data was cut off.
        self.error: TlsError | None = None

    # What is known so far

    @property
    def state(self) -> str:
        return type(self._state).__name__ if self._state else "Failed"

    @property
    def authentication(self) -> Authentication:
        return self._s.authentication

    @property
    def peer(self) -> Peer | None:
        return self._s.peer

    @property
    def psk_identity(self) -> bytes | None:
        return self._s.psk_identity

    @property
    def suite(self) -> Suite | None:
        return self._s.suite if self._s.reading else None

    @property
    def group(self) -> Group | None:
        return self._s.group

    @property
    def early_data_accepted(self) -> bool:
        """A client can rely on it once the connection is established."""
        return self._s.early_data_accepted

    @property
    def can_send(self) -> bool:
        """Whether `write` would send at once, and not hold its data back."""
        s = self._s
        has_key = s.writing is not None and s.writing.for_application and not s.closed
        return has_key and (self.established or s.config.send_before_explicit)

    # The application's side

    def write(self, data: bytes) -> None:
        """Sends data, or holds it until `can_send`, so that it leaves with the flight before it."""
        view = memoryview(data)  # A TypeError here does not end the connection.
        with self._failing():
            if self._closing:
                raise UsageError("this side has closed the connection")
            self._held += view
            self._release()

    def read(self) -> bytes:
        """All data that has come since the last call. Early data is not part of it."""
        return _drain(self._readable)

    def close(self) -> None:
        """Sends close_notify after any data that is held. The peer may go on sending."""
        if not self.error:
            self._closing = True
            with self._failing():
                self._release()

    def update_keys(self, *, request: bool = False) -> None:
        """Sends a KeyUpdate, which may `request` one from the peer."""
        with self._failing():
            if not self.established or self._s.closed or self._s.mode.family is Family.OPTLS:
                raise UsageError("KeyUpdate needs an open connection, in a mode other than OPTLS")
            send_key_update(self._s, requested=request)

    def _release(self) -> None:
        s = self._s
        if not self.can_send:
            return
        data = _drain(self._held)
        for at in range(0, len(data), MAX_PLAINTEXT):
            assert s.writing
            if s.owes_key_update or s.writing.sequence >= MAX_RECORDS_PER_KEY - 1:
                require(s.writing.secret, Alert.INTERNAL_ERROR, "the key is used up")
                send_key_update(s, requested=False)
            s.emit(Content.APPLICATION_DATA, "ApplicationData", data[at : at + MAX_PLAINTEXT])
        if self._closing:
            self._send_alert(_WARNING, Alert.CLOSE_NOTIFY)

    # The network's side

    def bytes_to_send(self) -> bytes:
        """All that waits. Write it in one piece: a split flight can cost a round trip."""
        return _drain(self._s.outgoing)

    def receive(self, data: bytes) -> None:
        """Takes the peer's bytes, in pieces of any size."""
        with self._failing():
            if self.peer_closed:
                return
            self._incoming += data
            while not self.peer_closed and (record := self._next_record()):
                self._on_record(record)
            self._release()

    def receive_eof(self) -> None:
        """The transport has ended, which is an error unless close_notify came first."""
        with self._failing():
            when = "without close_notify" if self.established else "during the handshake"
            require(self.peer_closed, Alert.DECODE_ERROR, f"the connection ended {when}")

    @contextmanager
    def _failing(self) -> Iterator[None]:
        if self.error:
            raise self.error
        try:
            yield
        except UsageError:
            raise
        except TlsError as error:
            self._fail(error)
            raise
        except Exception as error:  # of the caller's random source, clock, signer or observer
            self._fail(TlsError(Alert.INTERNAL_ERROR, repr(error)))
            raise

    def _fail(self, error: TlsError) -> None:
        s = self._s
        self.error, self._state = error, None
        self._held.clear()
        if not s.closed and not isinstance(error, PeerError):
            self._send_alert(_FATAL, error.alert)
        s.closed = True

    def _send_alert(self, level: int, alert: int) -> None:
        self._s.closed = True
        self._s.emit(Content.ALERT, "Alert", bytes([level, alert]))

    def _next_record(self) -> bytes | None:
        s = self._s
        return take_record(self._incoming, protected=bool(s.reading or s.skippable))

    def _on_record(self, record: bytes) -> None:
        s, content, data = self._s, record[0], record[records.HEADER :]
        keys = s.reading if content == Content.APPLICATION_DATA else None
        if content == Content.APPLICATION_DATA and self._skips(record):
            return
        if keys:
            content, data = keys.open(record)
        elif s.reading and content != Content.CHANGE_CIPHER_SPEC:
            # A peer that fails before it has the keys can only say so in the clear.
            excused = content == Content.ALERT and not self.established and not s.reading.sequence
            require(excused, Alert.UNEXPECTED_MESSAGE, "a record is in the clear")
        whole = content == Content.HANDSHAKE or not s.fragments
        require(whole, Alert.UNEXPECTED_MESSAGE, "a record interrupts a handshake message")
        key = keys.name if keys else None
        match content:
            case Content.HANDSHAKE:
                self._on_handshake(data, key)
            case Content.APPLICATION_DATA if keys and keys.for_application:
                self._on_data(data, key)
            case Content.APPLICATION_DATA if keys and s.early_data_due:
                self._on_early_data(data, key)
            case Content.ALERT:
                self._on_alert(data, key)
            case Content.CHANGE_CIPHER_SPEC if not keys and data == b"\1" and self._under_way():
                self._idle()
            case _:
                raise TlsError(
                    Alert.UNEXPECTED_MESSAGE, f"a record of type {content} is out of turn"
                )

    def _under_way(self) -> bool:
        return bool(self._s.messages) and not self.established

    def _skips(self, record: bytes) -> bool:
        """Whether this is an early record that the server has no key for (RFC 8446, 4.2.10)."""
        s = self._s
        if not s.skippable or (s.reading and s.reading.opens(record)):
            s.skippable = 0
            return False
        s.skippable -= len(record)
        require(s.skippable > 0, Alert.UNEXPECTED_MESSAGE, "there are too many early records")
        return True

    def _idle(self) -> None:
        self._idle_records += 1
        within = self._idle_records <= MAX_IDLE_RECORDS
        require(within, Alert.UNEXPECTED_MESSAGE, "too many records in a row carry no data")

    def _on_handshake(self, data: bytes, key: str | None) -> None:
        s = self._s
        require(data, Alert.UNEXPECTED_MESSAGE, "a handshake record is empty")
        require(not s.early_data_due, Alert.UNEXPECTED_MESSAGE, "the early data is cut short")
        s.skippable = 0
        s.fragments += data
        while len(s.fragments) >= HEADER:
            assert self._state
            code, length = s.fragments[0], int.from_bytes(s.fragments[1:HEADER], "big")
            if (kind := KINDS.get(code)) not in self._state.expects:
                name = kind.__name__ if kind else f"message {code}"
                raise TlsError(Alert.UNEXPECTED_MESSAGE, f"{name} came in the state {self.state}")
            require(length <= MAX_MESSAGE, Alert.DECODE_ERROR, f"a message has {length} bytes")
            if len(s.fragments) < HEADER + length:
                return
            s.messages.append(bytes(s.fragments[: HEADER + length]))
            del s.fragments[: HEADER + length]
            message = decode(s.messages[-1])
            s.tell(Received(s.side, message.name, s.messages[-1], key))
            if isinstance(message, _END_A_RECORD):
                s.require_end_of_record()
            if self.established:
                self._idle()
            self._state = self._state.receive(s, message)
            self.established = isinstance(self._state, Established)

    def _on_data(self, data: bytes, key: str | None) -> None:
        self._s.tell(Received(self._s.side, "ApplicationData", data, key))
        self._readable += data
        if data:
            self._idle_records = 0
        else:
            self._idle()

    def _on_early_data(self, data: bytes, key: str | None) -> None:
        s = self._s
        announced = 0 < len(data) <= s.early_data_due
        require(announced, Alert.UNEXPECTED_MESSAGE, "the early data is not as announced")
        s.tell(Received(s.side, "EarlyData", data, key))
        if s.early_data_accepted:
            self._early += data
        s.early_data_due -= len(data)
        if not s.early_data_due:
            assert s.after_early_data
            s.read_with(s.after_early_data)

    def _on_alert(self, data: bytes, key: str | None) -> None:
        require(data, Alert.UNEXPECTED_MESSAGE, "an alert record is empty")
        require(len(data) == 2, Alert.DECODE_ERROR, "an alert does not have two bytes")
        self._s.tell(Received(self._s.side, "Alert", data, key))
        if data[1] == Alert.USER_CANCELED:  # close_notify is to follow
            self._idle()
        elif data[1] == Alert.CLOSE_NOTIFY and self.established:
            self.peer_closed = True
        else:
            raise PeerError(data[1])


class Client(Connection):
    """Its first flight is ready at once. A cached certificate that fails is a `TlsError`.

    Only `optls-0rtt` takes `early_data`. Anyone can replay that, and it is not forward secret.
    """

    def __init__(self, config: ClientConfig, *, early_data: bytes = b"") -> None:
        if early_data and config.mode is not Mode.OPTLS_0RTT:
            raise UsageError(f"{config.mode} has no early data")
        if len(early_data) > MAX_EARLY_DATA:
            raise UsageError(f"early data has at most {MAX_EARLY_DATA:,} bytes")
        s = Session(Side.CLIENT, config)
        s.client_random = bytes(config.random(32))
        super().__init__(s, send_client_hello(s, config, _opening(s, config, bytes(early_data))))


def _opening(s: Session, config: ClientConfig, early_data: bytes) -> Opening:
    match config.mode.family:
        case Family.TLS13:
            return tls13.Tls13Opening()
        case Family.KEMTLS:
            return kemtls.KemtlsOpening()
        case Family.PDK:
            return pdk.PdkOpening(s, config)
    if config.mode is Mode.OPTLS_0RTT:
        return optls.EarlyOpening(s, config, early_data)
    return optls.PskOpening(config) if config.mode.uses_psk else optls.CertifiedOpening()


class Server(Connection):
    def __init__(self, config: ServerConfig) -> None:
        state = ServerAwaitsHello(_ANSWERS[config.mode.family])
        super().__init__(Session(Side.SERVER, config), state)

    @property
    def server_name(self) -> str | None:
        """The name that the client asked for. The server does not compare it with its own."""
        return self._s.server_name

    @property
    def early_data_ended(self) -> bool:
        return self._s.reading is not None and not self._s.early_data_due

    def read_early(self) -> bytes:
        """The early data since the last call, if the server accepts any. It may be a replay."""
        return _drain(self._early)
