"""Debian's nginx and curl with the provider, a browser, and the commands of docs/integrating.md."""

import base64
import hashlib
import os
import re
import shutil

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from integrations.building import ROOT
from tests.code.harness.build import need
from tests.integrations.harness import builds, wire
from tests.integrations.harness.stacks import ACCEPT, STACKS, Nginx, Program, Traced
from tests.integrations.harness.wire import GROUPS, NUMBERS

# nginx gives the number of a group that its OpenSSL has no name for.
PAGE = r"TLSv1\.3, group (?:0x11ec|X25519MLKEM768)"


def curl(port, folder, env, *options, times=1):
    address = f"--resolve localhost:{port}:127.0.0.1 --noproxy * --cacert cert.pem".split()
    urls = [f"https://localhost:{port}"] * times
    with Program([need("curl"), "-qsS", *address, *options, *urls], folder, env) as program:
        assert program.finish() == 0, program.output
        return program.output


@pytest.mark.parametrize("retry", [False, True])
@pytest.mark.parametrize("group", GROUPS)
def test_curl_gets_a_page_twice(group, retry, folder):
    nginx, traced = Nginx(folder), Traced(folder, "curl")
    options = ["--curves", "X25519:" * retry + group, "--header", "Connection: close"]
    with nginx.serve([group]) as port, wire.relay(port) as (entrance, chosen):
        assert curl(entrance, folder, traced.env, *options, times=2).count("TLSv1.3, group") == 2
    assert {choice.group for choice in chosen} == {GROUPS[group]} and chosen[0].retry == retry
    assert [choice.resumed for choice in chosen if not choice.retry] == [False, True]
    nginx.trace.assert_ran(group, "server", 2)
    traced.assert_ran(group, "client", 2)


@pytest.mark.parametrize("group", GROUPS)
def test_nginx_and_curl_with_openssls_own_ml_kem(group, folder):
    suite, nginx, traced = "TLS_AES_256_GCM_SHA384", Nginx(folder), Traced(folder, "curl")
    peer = STACKS["openssl3.5"](folder)
    with nginx.serve([group]) as port, peer.client(port, [group], suite) as client:
        os.write(client.process.stdin.fileno(), b"GET / HTTP/1.0\r\n\r\n")
        client.expect(f"^TLSv1.3, group (?:{GROUPS[group]:#06x}|{group})$")
    nginx.trace.assert_ran(group, "server", 1)

    with peer.server([group], suite, "-www") as server:
        assert "s_server" in curl(server.expect(ACCEPT)[0], folder, traced.env, "--curves", group)
    traced.assert_ran(group, "client", 1)


def test_classical_clients_are_still_served(folder):
    plain = {"OPENSSL_CONF": os.devnull}
    with Nginx(folder).serve() as port, wire.relay(port) as (entrance, chosen):
        assert "TLSv1.3" in curl(entrance, folder, plain, "--curves", "X25519")
        assert "TLSv1.2" in curl(entrance, folder, Traced(folder, "curl").env, "--tls-max", "1.2")
    assert [choice.group for choice in chosen] == [NUMBERS["X25519"], None]


@pytest.mark.slow
def test_chromium_loads_a_page(folder):
    key = x509.load_pem_x509_certificate((folder / "cert.pem").read_bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
    command = [
        need("chromium"),
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={folder}/profile",
        f"--ignore-certificate-errors-spki-list={base64.b64encode(digest.digest()).decode()}",
        *["--no-sandbox"] * (os.geteuid() == 0),  # It does not start as root otherwise.
    ]
    nginx = Nginx(folder)
    with nginx.serve() as port, wire.relay(port) as (entrance, chosen):
        command += ["--dump-dom", f"https://127.0.0.1:{entrance}"]
        with Program(command, folder, {"HOME": str(folder)}) as chromium:
            chromium.expect(PAGE)
    assert {choice.group for choice in chosen} == {GROUPS["X25519MLKEM768"]}
    assert nginx.trace.counts()["X25519MLKEM768 encapsulate"] >= 1


def commands_under(heading):
    """The first block of shell commands in a section of the page, but for those that need root."""
    section = (ROOT / "docs" / "integrating.md").read_text().split(f"# {heading}\n")[1]
    return re.sub("sudo .*\n", "", re.search("```sh\n(.*?)```", section, re.DOTALL)[1])


@pytest.fixture
def clone(tmp_path):
    for part in ("extraction/c", "examples", "scripts", "integrations/openssl"):
        shutil.copytree(ROOT / part, tmp_path / part)
    for part in ("Makefile", "integrations/integrations.mk"):
        shutil.copy(ROOT / part, tmp_path / part)
    return tmp_path


@pytest.mark.slow
def test_the_documented_commands_give_a_post_quantum_nginx(clone):
    builds.provider(), need("curl"), need("openssl")
    port, config = str(wire.free_port()), clone / "integrations/openssl/nginx.conf"
    config.write_text(config.read_text().replace("8443", port))
    # If a command fails, nginx is still stopped.
    stop = "trap '[ $? = 0 ] || kill $(cat build/nginx/nginx.pid)' EXIT\n"
    script = stop + commands_under("A post-quantum nginx").replace("8443", port)
    path = f"{builds.found('nginx').parent}:{os.environ['PATH']}"
    with Program(
        ["sh", "-ec", script], clone, {"PATH": path, "MAKEFLAGS": "", "no_proxy": "*"}
    ) as shell:
        assert shell.finish() == 0, shell.output
        shell.expect(f"^{PAGE}$")


@pytest.mark.slow
def test_the_documented_commands_vendor_the_library(clone):
    with Program(["sh", "-ec", commands_under("Any other stack")], clone) as shell:
        assert shell.finish() == 0, shell.output
        shell.expect("^agreed$")
