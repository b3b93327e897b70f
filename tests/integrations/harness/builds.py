"""The programs that the tests run. Each function skips the test if one is missing."""

import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

from integrations import building, programs
from integrations.building import ROOT, run
from tests.code.harness.build import need

BUILD = ROOT / "build" / "integrations"
PROBES = ROOT / "tests" / "integrations" / "probes"
ASAN, TSAN = "address", "thread"


def found(name):
    """`found("openssl")` is the path of OpenSSL 3.5 or later. Likewise "nginx" and "go"."""
    return programs.find(name) or pytest.skip(f"{programs.missing(name)}: see `make test-all`")


@cache
def openssl(which):
    """The command of OpenSSL "3.0", which is the system's, or of "3.5" or later."""
    if which == "3.5":
        return found("openssl")
    system = shutil.which("openssl")
    if system is None or not (3, 0) <= programs.version(system) < (3, 5):
        pytest.skip("the system's OpenSSL is not 3.0 to 3.4")
    return Path(system)


def compiler(sanitiser):
    return (need("clang"), "-O1", "-g", f"-fsanitize={sanitiser}") if sanitiser else ("cc", "-O2")


@cache
def provider(sanitiser=None):
    """The configuration that `make openssl-provider` writes. One module serves each OpenSSL."""
    if sys.platform != "linux":
        pytest.skip("the provider is built on Linux only")
    try:
        run("cc", "-E", "-include", "openssl/core.h", "-xc", "/dev/null")
    except RuntimeError:
        pytest.skip("OpenSSL's headers are not installed")
    folder = BUILD / (sanitiser or "plain")
    cc, *flags = compiler(sanitiser)
    # LDFLAGS reach the provider's sources alone. UBSan is slow to build into the library.
    own = "-fsanitize=undefined" if sanitiser == ASAN else ""
    settings = [f"BUILD={folder}", f"CC={cc}", f"CFLAGS={' '.join(flags)}", f"LDFLAGS={own}"]
    run("make", "openssl-provider", *settings)
    return folder / "tacit.cnf"


@cache
def probe(name, which, sanitiser=None):
    cc, *flags = compiler(sanitiser)
    out = provider(sanitiser).parent / f"{name}-{which}"
    return building.link_with(openssl(which), out, *flags, "-O0", PROBES / f"{name}.c", cc=cc)


def run_probe(name, which, sanitiser, argument, folder):
    # OpenSSL is not instrumented, so TSan cannot see the atomics that order its own accesses.
    options = ["TSAN_OPTIONS=ignore_noninstrumented_modules=1", "UBSAN_OPTIONS=halt_on_error=1"]
    program = probe(name, which, sanitiser)
    return run("env", *options, program, provider(sanitiser), argument, cwd=folder)


@cache
def go_peer():
    run(found("go"), "build", "-o", BUILD / "go-peer", PROBES / "peer.go")
    return BUILD / "go-peer"


@cache
def rustls_peer():
    need("cargo")
    return building.rustls_peer()
