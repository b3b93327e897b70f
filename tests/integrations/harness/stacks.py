"""Each TLS stack as a server and as a client, in a folder that has the certificate.

A server says hello on each connection. A client connects twice, and resumes the second time.
"""

import os
import re
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress

from integrations.building import ROOT
from tests.integrations.harness import builds, wire
from tests.integrations.harness.wire import NUMBERS, SUITES, TIMEOUT


class Program:
    """A running program in a process group of its own, whose output is gathered."""

    def __init__(self, command, folder, env=None, answer=None):
        self.output, self.ended, self.changed = "", False, threading.Condition()
        self.process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self.reader = threading.Thread(target=self._read, args=(answer,), daemon=True)
        self.reader.start()

    def _read(self, answer):
        for line in self.process.stdout:
            if answer and answer[0] in line:
                os.write(self.process.stdin.fileno(), answer[1])
            with self.changed:
                self.output += line.decode(errors="replace")
                self.changed.notify_all()
        with self.changed:
            self.ended = True
            self.changed.notify_all()

    def expect(self, pattern, count=1):
        """Waits for that many matches, and gives all that there are."""

        def matches():
            return re.findall(pattern, self.output, re.MULTILINE)

        with self.changed:
            self.changed.wait_for(lambda: self.ended or len(matches()) >= count, TIMEOUT)
            assert len(matches()) >= count, self.output
            return matches()

    def finish(self):
        self.process.stdin.close()
        status = self.process.wait(TIMEOUT)
        self.reader.join(TIMEOUT)
        return status

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.finish()
        self.process.stdout.close()


ACCEPT = r"^ACCEPT 127.0.0.1:(\d+)$"
MATERIAL = r"Keying material: ([0-9A-F]{64})$"


class Stack:
    def __init__(self, folder):
        self.folder, self.programs = folder, []

    def start(self, command, **options):
        self.programs.append(Program(command, self.folder, **options))
        return self.programs[-1]

    @contextmanager
    def serve(self, groups, suite):
        with self.server(groups, suite) as server:
            yield int(server.expect(ACCEPT)[0])
            assert server.process.poll() is None, server.output

    def connect_twice(self, port, groups, suite):
        with self.client(port, groups, suite) as client:
            assert client.finish() == 0, client.output
            client.expect("^hello$", 2)

    def keying_material(self):
        count = 2 // len(self.programs)
        return [found for program in self.programs for found in program.expect(MATERIAL, count)]


def _numbers(groups):
    return ",".join(str(NUMBERS[group]) for group in groups)


class Go(Stack):
    groups = ("X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024")

    def server(self, groups, suite):
        return self.start([builds.go_peer(), "server", ".", _numbers(groups)])

    def client(self, port, groups, suite):
        return self.start([builds.go_peer(), "client", ".", _numbers(groups), port])


class Rustls(Stack):
    def __init__(self, folder, crypto):
        super().__init__(folder)
        self.crypto = crypto

    def _command(self, role, groups, suite):
        return [builds.rustls_peer(), role, ".", self.crypto, _numbers(groups), SUITES[suite]]

    def server(self, groups, suite):
        return self.start(self._command("server", groups, suite))

    def client(self, port, groups, suite):
        return self.start([*self._command("client", groups, suite), port])

    def assert_tacit_ran(self, group, role):
        used = self.programs[0].expect("^Group: (.*)$", 2)
        assert [line.lower() for line in used] == [f"tacit({group.lower()}), hkdf: tacit"] * 2


class Traced:
    """The environment that loads the provider with a trace, and that trace."""

    def __init__(self, folder, name):
        self.path, config = folder / f"{name}.trace", folder / f"{name}.cnf"
        self.path.touch()
        section = "[tacit_provider]\n"
        config.write_text(
            builds.provider().read_text().replace(section, f'{section}trace = "{self.path}"\n')
        )
        self.env = {"OPENSSL_CONF": str(config)}

    def counts(self):
        return Counter(self.path.read_text().splitlines())

    def assert_ran(self, group, role, times):
        counts = self.counts()
        for operation in ["encapsulate"] if role == "server" else ["keygen", "decapsulate"]:
            assert counts[f"{group} {operation}"] == times, counts
        assert counts["TLS13-KDF extract"] >= 3 * times and counts["TLS13-KDF expand"] >= 10 * times
        assert counts["TLS13-KDF passed on"] == 0


class OpenSSL(Stack):
    def __init__(self, folder, which, with_tacit):
        super().__init__(folder)
        self.command = builds.openssl(which)
        self.trace = Traced(folder, "openssl") if with_tacit else None
        self.env = self.trace.env if with_tacit else {"OPENSSL_CONF": os.devnull}

    def _start(self, tool, groups, suite, options, **more):
        both = f"-groups {':'.join(groups)} -ciphersuites {suite} -tls1_3"
        export = "-keymatexport EXPORTER-tacit -keymatexportlen 32"
        command = [self.command, tool, *f"{both} {export} {options}".split()]
        return self.start(command, env=self.env, **more)

    def server(self, groups, suite, mode=""):
        options = f"-accept 127.0.0.1:0 -cert cert.pem -key key.pem {mode}"
        return self._start(
            "s_server", groups, suite, options, answer=(b"Keying material:", b"hello\n")
        )

    def client(self, port, groups, suite, session=""):
        verify = "-CAfile cert.pem -verify_return_error"
        return self._start(
            "s_client", groups, suite, f"-connect 127.0.0.1:{port} {verify} {session}"
        )

    def connect_twice(self, port, groups, suite):
        for session in ("-sess_out session.pem", "-sess_in session.pem"):
            with self.client(port, groups, suite, session) as client:
                client.expect("hello$")
                assert client.finish() == 0, client.output

    def assert_tacit_ran(self, group, role):
        self.trace.assert_ran(group, role, 2)


class Nginx(Stack):
    """With the sample configuration, on another port and with other groups."""

    def __init__(self, folder):
        super().__init__(folder)
        self.trace = Traced(folder, "nginx")

    @contextmanager
    def serve(self, groups=None, suite=None):
        port = wire.free_port()
        config = (ROOT / "integrations/openssl/nginx.conf").read_text().replace("8443", str(port))
        if groups:
            config = re.sub("ssl_ecdh_curve .*;", f"ssl_ecdh_curve {':'.join(groups)};", config)
        (self.folder / "nginx.conf").write_text(config)
        command = [
            builds.found("nginx"),
            "-p",
            self.folder,
            "-c",
            "nginx.conf",
            "-g",
            "daemon off;",
        ]
        with self.start(command, env=self.trace.env) as nginx:
            deadline = time.monotonic() + TIMEOUT
            while not (self.folder / "nginx.pid").exists():  # It listens before it writes this.
                assert nginx.process.poll() is None and time.monotonic() < deadline, nginx.output
                time.sleep(0.01)
            yield port
            nginx.process.terminate()
            assert nginx.finish() == 0
        assert "exited on signal" not in (self.folder / "error.log").read_text()


STACKS = {
    "openssl3.0+tacit": lambda folder: OpenSSL(folder, "3.0", with_tacit=True),
    "openssl3.5+tacit": lambda folder: OpenSSL(folder, "3.5", with_tacit=True),
    "rustls+tacit": lambda folder: Rustls(folder, "tacit"),
    "nginx+tacit": Nginx,
    "openssl3.5": lambda folder: OpenSSL(folder, "3.5", with_tacit=False),
    "go": Go,
    "rustls+aws-lc": lambda folder: Rustls(folder, "aws-lc"),
}
