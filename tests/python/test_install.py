"""Each way to install the package gives the bindings and a command that finds its own models."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.code.harness.build import ROOT, need, run

EXAMPLE = ROOT / "examples" / "hybrid.py"
PROOF = "prove kem-uake --engine coq --lemma client_secrecy"


def command(*words, cwd, check=True, **variables):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("TACIT_", "PYTHON"))}
    environment |= {"CFLAGS": "-O0", "PIP_CONSTRAINT": str(ROOT / "constraints.txt")} | variables
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_example(tmp_path):
    assert command(sys.executable, EXAMPLE, cwd=tmp_path) == "agreed\n"


def test_the_examples_in_the_manual():
    blocks = (ROOT / "docs" / "python.md").read_text().split("```python\n")[1:]
    assert blocks
    exec("\n".join(block.partition("```")[0] for block in blocks), {})


def test_the_command_does_not_load_the_bindings():
    modules = run(sys.executable, "-c", "import sys, tacit.cli; print(*sys.modules)").split()
    assert b"tacit.cli" in modules
    assert not {b"tacit.crypto", b"_cffi_backend"} & set(modules)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the files in this checkout, as they are now."""
    folder = tmp_path_factory.mktemp("clone")
    listing = run(need("git"), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in filter(None, listing.decode().split("\0")):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "All"]):
        command("git", *words, cwd=folder)
    return folder


def install(folder, *arguments, **variables):
    """The programs of a new virtual environment."""
    command(sys.executable, "-m", "venv", "venv", cwd=folder)
    programs = folder / "venv" / "bin"
    command(programs / "pip", "install", *arguments, cwd=folder, **variables)
    return programs


def built(kind, clone, folder):
    programs = install(folder, "hatchling", "cffi", "setuptools")
    command(programs / "hatchling", "build", "-t", kind, "-d", folder / "dist", cwd=clone)
    shutil.rmtree(folder / "venv")
    [file] = (folder / "dist").iterdir()
    return file


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """The installs share a user's cache, so that Coq's library is compiled once."""
    return tmp_path_factory.mktemp("cache")


def check_it_proves(programs, folder, cache):
    need("coqc")
    words = [programs / "tacit", *PROOF.split()]
    assert "verified" in command(*words, cwd=folder, XDG_CACHE_HOME=str(cache))


@pytest.mark.slow
@pytest.mark.parametrize("way", ["folder", "wheel", "sdist", "git"])
def test_an_install(way, clone, cache, tmp_path):
    if way in ("wheel", "sdist"):
        source = built(way, clone, tmp_path)
    else:
        source = clone if way == "folder" else f"git+{clone.as_uri()}"
    compiler = {"CC": "false"} if way == "wheel" else {}
    programs = install(tmp_path, source, "cryptography", **compiler)

    assert command(programs / "python", EXAMPLE, cwd=tmp_path) == "agreed\n"
    site = Path(sysconfig.get_path("platlib", "venv", {"platbase": programs.parent}))
    [metadata] = site.glob("tacit-*.dist-info/WHEEL")
    assert "Tag: cp311-abi3-" in metadata.read_text()
    assert (site / "tacit" / "py.typed").exists()
    check_it_proves(programs, tmp_path, cache)

    if way == "wheel":
        command(programs / "pip", "install", "mypy", cwd=tmp_path)
        wrong = EXAMPLE.read_text() + 'SHA256.digest("text")\n'
        report = command(programs / "mypy", "--strict", "-c", wrong, cwd=tmp_path, check=False)
        assert 'incompatible type "str"' in report
        assert report.count("error:") == 1


@pytest.mark.slow
def test_an_install_without_the_bindings_needs_no_compiler(clone, cache, tmp_path):
    programs = install(tmp_path, clone, CC="false", TACIT_SKIP_BINDINGS="1")
    report = command(programs / "python", "-c", "import tacit.crypto", cwd=tmp_path, check=False)
    assert "ImportError: tacit.crypto was installed without its C extension" in report
    check_it_proves(programs, tmp_path, cache)


@pytest.mark.slow
def test_setup_builds_the_bindings_only_when_needed(clone, tmp_path):
    checkout = shutil.copytree(clone, tmp_path / "checkout")

    def builds(job, **variables):
        output = command("scripts/setup", job, cwd=checkout, PYTHON=sys.executable, **variables)
        return "Building the Python bindings" in output

    need("coqc")
    assert not builds("prove", CC="false")
    assert [builds("bindings"), builds("bindings")] == [True, False]
    with (checkout / "extraction" / "c" / "wipe.h").open("a") as file:
        file.write("// A change\n")
    assert builds("bindings")
    assert command(checkout / ".venv/bin/python", EXAMPLE, cwd=tmp_path) == "agreed\n"
