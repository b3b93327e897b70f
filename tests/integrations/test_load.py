"""Handshakes on eight threads, a tenth of them malformed."""

import re

import pytest

from integrations.building import run
from tests.code.harness.build import need
from tests.integrations.harness import builds

pytestmark = pytest.mark.slow


def resident(output, handshakes):
    rounds = re.findall(r"^(\d+) handshakes, (\d+) resident$", output, re.MULTILINE)
    assert len(rounds) == 10 and int(rounds[-1][0]) == handshakes
    return [int(size) for _, size in rounds]


def assert_flat(output):
    """From the 20,000th on, one lost block in each malformed handshake would add 256,000 bytes."""
    sizes = resident(output, 100_000)
    print(sizes)
    assert sizes[-1] - sizes[1] < 250_000, sizes


def test_memory_stays_flat_in_openssl(folder):
    assert_flat(builds.run_probe("load", "3.0", None, "100000", folder))


def test_memory_stays_flat_in_rustls(folder):
    assert_flat(run(builds.rustls_peer(), "load", folder, "100000"))


@pytest.mark.parametrize("sanitiser", [builds.ASAN, builds.TSAN])
@pytest.mark.parametrize("which", ["3.0", "3.5"])
def test_a_short_run_is_clean(which, sanitiser, folder):
    resident(builds.run_probe("load", which, sanitiser, "1600", folder), 1600)


def test_rustls_is_clean_under_valgrind(folder):
    """Stable Rust has no sanitisers."""
    checks = ["--error-exitcode=1", "--leak-check=full", "--errors-for-leak-kinds=definite"]
    resident(run(need("valgrind"), *checks, builds.rustls_peer(), "load", folder, "400"), 400)
