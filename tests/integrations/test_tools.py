"""The Rust crate's own tests, the linters that need slow builds, and the benchmark's command."""

import sys

import pytest

from integrations.building import RUSTLS, run
from tests.code.harness.build import need
from tests.integrations.harness import builds

pytestmark = pytest.mark.slow


def test_the_crates_api():
    assert "8 passed" in run(need("cargo"), "test", *RUSTLS, "--workspace")


def test_the_peers_are_linted():
    go = builds.found("go")
    run(go, "vet", builds.PROBES / "peer.go")
    assert run(go.resolve().with_name("gofmt"), "-l", builds.PROBES) == ""
    run(need("cargo"), "clippy", *RUSTLS, "--workspace", "--all-targets", "--", "-D", "warnings")


def test_the_benchmark_shows_each_target():
    builds.openssl("3.5"), builds.rustls_peer()
    table = run(sys.executable, "-m", "integrations.bench", builds.provider().parent, "20")
    assert "target 4: " in table and "target 3: " in table and table.count("handshake") >= 8
