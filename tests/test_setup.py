"""scripts/setup, on machines that lack something. Every program here is a stand-in."""

import shutil
import subprocess
from pathlib import Path

import pytest

SETUP = Path(__file__).parents[1] / "scripts" / "setup"


@pytest.fixture
def setup(tmp_path):
    for real in ("dirname", "sed", "cut", "grep", "env"):
        (tmp_path / real).symlink_to(shutil.which(real))

    def run(job, **programs):
        usual = {"uname": "echo Linux", "id": "echo 1000", "python3": "true"}
        for name, body in (usual | programs).items():
            path = tmp_path / name.replace("_", "-")
            path.write_text(f"#!/bin/sh\n{body}\n")
            path.chmod(0o755)
        return subprocess.run(
            [SETUP, job],
            env={"PATH": str(tmp_path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize(
    ("job", "programs", "line"),
    [
        ("prove", {"apt_get": "false"}, "sudo apt-get install --no-install-recommends coq\n"),
        ("prove", {"apt_get": "false", "sudo": "false"}, "--no-install-recommends coq\n"),
        ("prove", {"uname": "echo Darwin"}, "brew install coq\n"),
        ("test", {"cargo": "echo cargo 1.63.0", "rustup": "false"}, "rustup update stable"),
    ],
    ids=["no sudo", "sudo refuses", "macOS", "old Rust"],
)
def test_it_stops_with_the_line_to_run(job, programs, line, setup):
    done = setup(job, **programs)
    assert done.returncode == 1
    assert line in done.stderr


def test_it_says_what_it_installs(setup, tmp_path):
    done = setup("lib", id="echo 0", ar="true", apt_get=f'echo "$@" >> {tmp_path}/calls')
    assert (done.returncode, done.stdout) == (0, "Installing with apt: gcc libc6-dev\n")
    assert (tmp_path / "calls").read_text().endswith("gcc libc6-dev\n")


def test_it_asks_only_for_the_packages_that_apt_has(setup, tmp_path):
    done = setup(
        "test-all",
        id="echo 0",
        cargo="echo cargo 1.99.0",
        dpkg_query='[ "$3" = tcc ] && echo installed',
        apt_cache='case $2 in tcc | clang-19) echo "  Candidate: 1.0" ;; *14*) echo "(none)"; esac',
        apt_get=f'echo "$@" >> {tmp_path}/calls; [ "$1" = update ]',
    )
    assert "apt failed" in done.stderr
    asked = set((tmp_path / "calls").read_text().split())
    assert {"cmake", "pkg-config", "clang-19"} <= asked
    assert not {"tcc", "libclang-rt-14-dev", "libnewlib-dev"} & asked


def test_only_the_bindings_need_the_headers_of_python(setup):
    lacking = {"python3": "case $2 in *Python.h*) false; esac", "apt_get": "false"}
    assert "recommends coq\n" in setup("prove", **lacking).stderr
    assert "python3-dev" in setup("bindings", **lacking).stderr
