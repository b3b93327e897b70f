"""The provider through OpenSSL's own interfaces. The cases are in probes/contract.c."""

import os
import re
import subprocess

import pytest

from integrations.building import ROOT, run
from tests.code.harness.build import need, slow
from tests.integrations.harness import builds
from tests.integrations.harness.stacks import Traced

CASES = re.findall(r"\bCASE\((?!name)(\w+)\)", (builds.PROBES / "contract.c").read_text())
assert len(CASES) == 12


@pytest.mark.parametrize("sanitiser", [None, slow(builds.ASAN)])
@pytest.mark.parametrize(
    ("which", "case"),
    [
        (which, case)
        for which in ("3.0", "3.5")
        for case in CASES
        if (which, case) != ("3.0", "same_as_openssl_kem")
    ],
)
def test_the_contract(which, case, sanitiser, folder):
    assert builds.run_probe("contract", which, sanitiser, case, folder) == "passed\n"


@pytest.mark.slow
@pytest.mark.parametrize("which", ["3.0", "3.5"])
def test_shared_keys_under_tsan(which, folder):
    assert (
        builds.run_probe("contract", which, builds.TSAN, "threads_share_keys", folder) == "passed\n"
    )


def test_the_module_exports_one_symbol_and_binds_at_once():
    module = builds.provider().with_suffix(".so")
    assert run(need("nm"), "-Dj", "--defined-only", module).split() == ["OSSL_provider_init"]
    assert "BIND_NOW" in run(need("readelf"), "-d", module)


@pytest.mark.parametrize("cc", ["gcc", slow("clang")])
def test_it_compiles_with_no_warning(cc):
    builds.provider()
    flags = "-fsyntax-only -Wall -Wextra -Wconversion -Wno-unused-parameter -Werror -Iextraction/c"
    run(need(cc), *flags.split(), *(ROOT / "integrations" / "openssl").glob("*.c"))


def openssl(which, arguments, folder, env):
    command = [builds.openssl(which), *arguments.split()]
    return subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)


def test_key_files_still_work_where_tacit_is_preferred(folder):
    """OpenSSL's encoders and decoders move the key to and from the provider."""
    traced, plain = Traced(folder, "keys"), {"OPENSSL_CONF": os.devnull}
    for arguments, env in [
        ("genpkey -algorithm ML-KEM-768 -out sk.pem", traced.env),
        ("pkey -in sk.pem -pubout -out pk.pem", traced.env),
        ("pkeyutl -encap -pubin -inkey pk.pem -out ct -secret sent", traced.env),
        ("pkeyutl -decap -inkey sk.pem -in ct -secret ours", traced.env),
        ("pkeyutl -decap -inkey sk.pem -in ct -secret theirs", plain),
    ]:
        done = openssl("3.5", arguments, folder, env)
        assert done.returncode == 0, done.stderr
    assert len({(folder / name).read_bytes() for name in ("sent", "ours", "theirs")}) == 1
    assert list(traced.counts()) == [
        f"MLKEM768 {op}" for op in ("keygen", "encapsulate", "decapsulate")
    ]


@pytest.mark.parametrize("which", ["3.0", "3.5"])
def test_a_trace_that_cannot_be_opened_is_reported(which, folder):
    traced = Traced(folder, "folder")
    traced.path.unlink()
    traced.path.mkdir()
    # OpenSSL says nothing of a provider that fails where the configuration activates it.
    config = folder / "folder.cnf"
    config.write_text(config.read_text().replace("activate = 1", ""))
    done = openssl(which, "list -providers -provider tacit", folder, traced.env)
    assert done.returncode == 1 and "cannot open the trace" in done.stderr
