"""`hybrid-tls13` with OpenSSL 3.5 and with Go's crypto/tls, on loopback, in both roles."""

import asyncio
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from scripts.check_traces import Kdf
from tacit import tls
from tacit.tls import Algorithm, Authentication, Group, Mode, Side, Suite
from tacit.tls.files import certificates_text, key_text
from tacit.tls.keys import decode_key
from tests.integrations.harness import builds
from tests.integrations.harness.stacks import ACCEPT, MATERIAL, OpenSSL, Program

HOST = "localhost"
# More than two records, in lines that can be told apart.
LONG = "".join(f"line {number:05}\n" for number in range(4000))
GO_GROUPS = [group for group in Group if not group.name.startswith("MLKEM")]


def new_key(algorithm, random):
    if algorithm is not Algorithm.RSA:
        return tls.generate_key(algorithm, random)
    key = rsa.generate_private_key(65537, 2048)
    return decode_key(key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption()))


class Setting:
    """A server's key under a new CA, in the files that the peers read, and our two configs."""

    def __init__(self, folder, leaf=Algorithm.P256, issuer=Algorithm.P256):
        random, validity = Random(1).randbytes, tls.Validity.days(1)
        ca = tls.Authority.root("Root", new_key(issuer, random), validity, random)
        key = new_key(leaf, random)
        chain = ca.issue([HOST], key.public, validity, random)
        (folder / "root.pem").write_text(certificates_text([ca.certificate]))
        (folder / "cert.pem").write_text(certificates_text(chain))
        (folder / "key.pem").write_text(key_text(key))
        self.events = []
        both = {"mode": Mode.HYBRID_TLS13, "observer": self.events.append}
        self.client = tls.ClientConfig(trust=(ca.certificate,), server_name=HOST, **both)
        self.server = tls.ServerConfig(credential=tls.Credential(chain, key), **both)

    def exported(self, suite):
        """The peers' keying material (RFC 8446, 7.5), from each exporter secret on our side."""
        kdf = Kdf("sha384" if suite is Suite.AES_256_GCM_SHA384 else "sha256")
        empty = kdf.digest(b"")
        secrets = [e.value for e in self.events if isinstance(e, tls.Secret) and e.name == "EMS"]
        steps = kdf.info("EXPORTER-tacit", empty, kdf.size), kdf.info("exporter", empty, 32)
        return [kdf.expand(kdf.expand(ems, steps[0]), steps[1]).hex().upper() for ems in secrets]

    def retries(self):
        messages = [e for e in self.events if isinstance(e, tls.Sent | tls.Received)]
        return sum(message.name == "HelloRetryRequest" for message in messages)


class OpenSslPeer:
    connections = 1

    def __init__(self, folder):
        self.stack = OpenSSL(folder, "3.5", with_tacit=False)

    @staticmethod
    def _choices(groups, suite):
        return [group.name for group in groups], f"TLS_{suite.name}"

    def server(self, groups, suite):
        return self.stack.server(*self._choices(groups, suite))

    def client(self, port, groups, suite):
        checks = f"-CAfile root.pem -verify_hostname {HOST} -servername {HOST} -x509_strict"
        program = self.stack.client(port, *self._choices(groups, suite), checks)
        program.process.stdin.write(LONG.encode())
        program.process.stdin.flush()
        return program


class GoPeer:
    """It takes no choice of suite, and its client connects twice."""

    connections = 2

    def __init__(self, folder):
        self.folder, self.program = folder, builds.go_peer()

    def _start(self, role, groups, *more):
        numbers = ",".join(str(group.value) for group in groups)
        return Program([self.program, role, ".", numbers, *more], self.folder)

    def server(self, groups, suite):
        return self._start("server", groups)

    def client(self, port, groups, suite):
        return self._start("client", groups, port)


async def read_all(stream, at_least=None):
    data = b""
    while (at_least is None or len(data) < at_least) and (more := await stream.read()):
        data += more
    return data


def as_client(setting, peer, offered, suite):
    """Each peer's server says hello. OpenSSL's prints what it gets, and Go's dies on a fault."""

    async def talk(port):
        config = replace(setting.client, groups=offered, suites=(suite,))
        async with tls.connect(config, port) as stream:
            await stream.handshake()
            assert await read_all(stream, 6) == b"hello\n"
            stream.connection.update_keys(request=True)
            await stream.write(LONG.encode())
            stream.close()
            assert await read_all(stream) == b""
        return stream.connection

    with peer.server(offered[-1:], suite) as server:
        client = asyncio.run(talk(int(server.expect(ACCEPT)[0])))
        assert server.expect(MATERIAL) == setting.exported(suite)
        if isinstance(peer, OpenSslPeer):
            assert server.expect(r"^line \d+\n", 4000) == LONG.splitlines(keepends=True)
    assert client.authentication is Authentication.EXPLICIT and client.peer_closed
    return [client]


def as_server(setting, peer, offered, suite):
    """Each peer's client prints our greeting. OpenSSL's sends LONG as well."""
    expected = LONG.encode() if isinstance(peer, OpenSslPeer) else b""

    async def serve(stack):
        ends, received = asyncio.Queue(), []

        async def greet(stream):
            data = await read_all(stream, len(expected))
            await stream.write(b"hello from Tacit\n")
            received.append(data + await read_all(stream))

        config = replace(setting.server, groups=offered[-1:], suites=(suite,))
        async with tls.listen(config, greet, on_end=lambda *end: ends.put_nowait(end)) as port:
            client = stack.enter_context(peer.client(port, offered, suite))
            await asyncio.to_thread(client.expect, "hello from Tacit$", peer.connections)
            assert await asyncio.to_thread(client.finish) == 0, client.output
            ended = [await asyncio.wait_for(ends.get(), 60) for _ in range(peer.connections)]
        assert [error for _, error in ended] == [None] * peer.connections
        assert received == [expected] * peer.connections
        assert client.expect(MATERIAL) == setting.exported(suite)
        return [stream.connection for stream, _ in ended]

    with ExitStack() as stack:
        servers = asyncio.run(serve(stack))
    assert all(server.server_name == HOST for server in servers)
    return servers


ROLES = {Side.CLIENT: as_client, Side.SERVER: as_server}
PEERS = {"openssl": OpenSslPeer, "go": GoPeer}


def cases():
    for peer, role, retry in product(PEERS, Side, [False, True]):
        for number, group in enumerate(GO_GROUPS if peer == "go" else Group):
            # Go's client always sends a share for this group if it has it, so it needs no retry.
            if (peer, role, group, retry) != ("go", Side.SERVER, Group.X25519MLKEM768, True):
                suite = list(Suite)[(number + retry) % len(Suite)]
                name = f"as-{role}-with-{peer}-{group.name}{'-retry' * retry}"
                marks = [pytest.mark.slow] * (peer == "go")
                yield pytest.param(peer, role, group, suite, retry, id=name, marks=marks)


@pytest.mark.parametrize(("peer", "role", "group", "suite", "retry"), list(cases()))
def test_a_handshake_carries_data(peer, role, group, suite, retry, tmp_path):
    # With X25519MLKEM768, Go's client sends a share for X25519 too.
    unwanted = Group.SECP256R1MLKEM768 if "X25519" in group.name else Group.X25519MLKEM768
    setting = Setting(tmp_path)
    ours = ROLES[role](setting, PEERS[peer](tmp_path), (*[unwanted] * retry, group), suite)
    assert {(each.group, each.suite) for each in ours} == {(group, suite)}
    assert setting.retries() == retry * len(ours)


@pytest.mark.parametrize("role", Side)
@pytest.mark.parametrize("leaf", Mode.HYBRID_TLS13.schemes, ids=str)
def test_each_signature_with_openssl(leaf, role, tmp_path):
    setting = Setting(tmp_path, leaf, Algorithm.MLDSA44 if leaf is Algorithm.ED25519 else leaf)
    ROLES[role](setting, OpenSslPeer(tmp_path), (Group.X25519MLKEM768,), Suite.AES_128_GCM_SHA256)
    proofs = [e.data for e in setting.events if getattr(e, "name", "") == "CertificateVerify"]
    assert [int.from_bytes(proof[4:6]) for proof in proofs] == [Mode.HYBRID_TLS13.schemes[leaf]]
