"""The objects that hold the library's structs: wiping, copying, printing and threads."""

import copy
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tacit.crypto import (
    MLKEM768,
    SHA256,
    CryptoError,
    Group,
    StateError,
    Tls13,
    Transcript,
    _structs,
)
from tacit.crypto._native import ffi, lib

N = bytes(range(32))
PK, SK = MLKEM768.keypair_derand(bytes(range(64)))
CT, SS = MLKEM768.encapsulate_derand(PK, N)

# How each prints, how to make it, and a use of it.
KINDS = {
    "<ExpandedPublicKey ML-KEM-768>": (
        lambda: MLKEM768.expand_public(PK),
        lambda key: key.encapsulate(),
    ),
    "<ExpandedSecretKey ML-KEM-768>": (
        lambda: MLKEM768.expand_secret(SK),
        lambda key: key.decapsulate(CT),
    ),
    "<GroupKey MLKEM768>": (
        lambda: Group.MLKEM768.client_share()[1],
        lambda key: key.client_secret(CT),
    ),
    "<Transcript SHA-256>": (lambda: Transcript(SHA256), lambda running: running.digest()),
    "<Tls13 SHA-256>": (lambda: Tls13(SHA256, N), lambda schedule: schedule.early(N)),
}
each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def wiped(monkeypatch):
    """Each struct's bytes before a wipe, and after it."""
    log = []

    def wipe(struct, size):
        before = bytes(ffi.buffer(struct))
        lib.tacit_wipe(struct, size)
        log.append((before, bytes(ffi.buffer(struct))))

    monkeypatch.setattr(_structs, "_wipe", wipe)
    return log


@each_kind
def test_it_is_wiped_when_dropped(kind, wiped):
    holder = KINDS[kind][0]()
    contents = bytes(ffi.buffer(holder._struct))
    del holder
    assert any(contents)
    assert (contents, bytes(len(contents))) in wiped


@each_kind
def test_it_is_wiped_and_useless_after_a_with(kind, wiped):
    make, use = KINDS[kind]
    with make() as holder:
        use(holder)
        contents = bytes(ffi.buffer(holder._struct))
    assert (contents, bytes(len(contents))) in wiped
    with pytest.raises(StateError, match="wiped"):
        use(holder)


@pytest.mark.parametrize(
    ("make", "misuse"),
    [
        (lambda: MLKEM768.expand_public(PK), lambda key: key.encapsulate(lambda _: b"")),
        (
            lambda: Group.X25519MLKEM768.client_share(N)[1],
            lambda key: key.client_secret(CT + N, bytes(32)),
        ),
    ],
)
def test_an_exception_that_is_kept_does_not_put_off_a_wipe(make, misuse, wiped):
    key = make()
    contents = bytes(ffi.buffer(key._struct))
    with pytest.raises(CryptoError) as kept, key:
        misuse(key)
    assert (contents, bytes(len(contents))) in wiped, kept


@each_kind
def test_it_shows_and_pickles_nothing(kind):
    holder = KINDS[kind][0]()
    assert repr(holder) == str(holder) == kind
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        with pytest.raises(TypeError, match="must stay in this process"):
            pickle.dumps(holder, protocol)


def test_a_struct_that_is_used_again_starts_from_zeros():
    key = MLKEM768.expand_secret(SK)
    kind, address = key._kind, int(ffi.cast("uintptr_t", key._struct))
    del key
    again, another = kind.new(), kind.new()
    assert int(ffi.cast("uintptr_t", again)) == address != int(ffi.cast("uintptr_t", another))
    assert not any(bytes(ffi.buffer(again)))


def test_a_copy_goes_on_by_itself():
    schedule = Tls13(SHA256, N)
    twin = copy.copy(schedule)
    secrets = schedule.handshake(N, N)
    schedule.wipe()
    assert twin.handshake(N, N) == secrets


def test_threads_share_a_key():
    key = MLKEM768.expand_secret(SK)
    sent = [MLKEM768.encapsulate(PK) for _ in range(500)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(key.decapsulate, (ct for ct, _ in sent))) == [ss for _, ss in sent]


def test_threads_take_turns_at_a_transcript():
    running, message = Transcript(SHA256), N * 10_000 + b"!"
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(running.update, [message] * 64))
    assert running.digest() == SHA256.digest(message * 64)


def test_a_wipe_from_another_thread_leaves_a_call_its_key(wiped):
    key = MLKEM768.expand_public(PK)
    contents = bytes(ffi.buffer(key._struct))

    def coins(_):
        thread = threading.Thread(target=key.wipe)
        thread.start()
        thread.join()
        return N

    assert key.encapsulate(coins) == (CT, SS)
    assert (contents, bytes(len(contents))) in wiped
