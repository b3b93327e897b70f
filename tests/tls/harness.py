"""A client, a server, and between them a relay that has the keys and may change any message."""

from collections import deque
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from random import Random

import pytest

from tacit.tls import (
    Algorithm,
    Authenticated,
    Authentication,
    Client,
    Group,
    Mode,
    PeerError,
    Received,
    Sent,
    Server,
    Side,
    Suite,
    TlsError,
    TrafficKeys,
    matching_configs,
)
from tacit.tls.messages import decode
from tacit.tls.records import Content, Protection, plain_record

NOW = datetime(2030, 6, 1, tzinfo=UTC)
CLIENT, SERVER = Side.CLIENT, Side.SERVER
CONTENTS = {
    "Alert": Content.ALERT,
    "ApplicationData": Content.APPLICATION_DATA,
    "EarlyData": Content.APPLICATION_DATA,
    "ChangeCipherSpec": Content.CHANGE_CIPHER_SPEC,
}
every_mode = pytest.mark.parametrize("mode", Mode)


@cache
def configs(mode):
    """Small keys, and signatures that a seed fixes."""
    leaf = Algorithm.ED25519 if mode is Mode.HYBRID_TLS13 else None
    options = {"leaf": leaf, "issuer": Algorithm.P256, "now": NOW, "random": Random(1).randbytes}
    return matching_configs(mode, Group.MLKEM512, **options)


class Run:
    """`relay(run, sent)` gives the bytes to deliver in the place of each thing that is sent."""

    def __init__(self, mode, relay=None, *, client=None, server=None, early_data=None):
        self.events, self.queue, self.failures, self.keys = [], deque(), [], {}
        self.relay, self.count, self.victim = relay, -1, SERVER
        of_client, of_server = configs(mode)
        if early_data is None:
            early_data = b"early" if mode is Mode.OPTLS_0RTT else b""
        self.client = Client(self._config(of_client, 2, client), early_data=early_data)
        self.server = Server(self._config(of_server, 3, server))
        self.sides = {CLIENT: self.client, SERVER: self.server}

    def _config(self, config, seed, changes):
        usual = {"observer": self._observe, "random": Random(seed).randbytes}
        return replace(config, **usual | (changes or {}))

    def _observe(self, event):
        self.events.append(event)
        if isinstance(event, Sent):
            self.queue.append(event)
        elif isinstance(event, TrafficKeys) and event.side is event.sender:
            self.keys[event.side, event.name] = event.key, event.iv

    def seal(self, sent, data=None, content=None):
        """A record like that of `sent`, numbered as if the relay were the sender."""
        content = CONTENTS.get(sent.name, Content.HANDSHAKE) if content is None else content
        data = sent.data if data is None else data
        if sent.key is None:
            return plain_record(content, data)
        keys = self.keys[sent.side, sent.key]
        if not isinstance(keys, Protection):
            keys = Protection(sent.key, Suite.AES_128_GCM_SHA256, *keys)
            self.keys[sent.side, sent.key] = keys
        return keys.seal(content, data)

    def deliver(self, side, data):
        with suppress(TlsError):
            self.sides[side].receive(data)
        self._note(side)

    def _note(self, side):
        error = self.sides[side].error
        if error and not isinstance(error, PeerError) and side not in dict(self.failures):
            self.failures.append((side, error.alert))

    def step(self):
        sent = self.queue.popleft()
        self.count += 1
        self.deliver(sent.side.other, self.relay(self, sent) if self.relay else sent.records)

    def go(self):
        while self.queue:
            self.step()
        return self

    def hang_up(self):
        """Ends the transport of each side that is still waiting, the relay's victim first."""
        for side in (self.victim, self.victim.other):
            if not self.sides[side].established:
                with suppress(TlsError):
                    self.sides[side].receive_eof()
                self._note(side)
                self.go()
        return self

    @property
    def sent(self):
        return [event for event in self.events if isinstance(event, Sent)]

    @property
    def failure(self):
        """The side that failed first, and the alert that it sent."""
        assert self.failures, "nobody failed"
        side, alert = self.failures[0]
        last = [each for each in self.sent if each.side is side][-1]
        assert (last.name, last.data) == ("Alert", bytes([2, alert]))
        return side, alert

    def check_established(self):
        assert (self.client.error, self.server.error) == (None, None)
        assert self.client.established and self.server.established
        return self

    def check_explicit_means_agreement(self):
        """Whoever authenticates its peer explicitly has had the peer's messages, and it theirs."""
        seen = {(kind, side): [] for kind in (Sent, Received) for side in Side}
        for event in self.events:
            if isinstance(event, Sent | Received) and event.name not in CONTENTS:
                seen[type(event), event.side].append(event.data)
            if isinstance(event, Received) and event.name == "HelloRetryRequest":
                del seen[Sent, CLIENT][1:]  # An early certificate is dropped, and sent again.
            if event == Authenticated(event.side, Authentication.EXPLICIT):
                own, peer = event.side, event.side.other
                assert seen[Received, own] == seen[Sent, peer]
                assert seen[Sent, own] == seen[Received, peer]


def editing(sender, name, edit):
    """A relay that passes the first such message, parsed, through `edit`, and seals the result.

    `edit` gives a message, its bytes, or a list of either, each for a record of its own.
    """
    done = []

    def relay(run, sent):
        if done or (sent.side, sent.name) != (sender, name):
            return run.seal(sent)
        done.append(sent)
        edited = edit(decode(sent.data))
        parts = edited if isinstance(edited, list) else [edited]
        return b"".join(run.seal(sent, p if isinstance(p, bytes) else p.encode()) for p in parts)

    return relay


def with_extension(code, body):
    """An edit that sets one extension, or removes it for None."""

    def edit(message):
        extensions = {**message.extensions, code: body}
        return replace(message, extensions={c: b for c, b in extensions.items() if b is not None})

    return edit
