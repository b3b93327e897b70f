"""Finds the programs that the integrations are tested and timed with, and installs missing ones.

    python3 -m integrations.programs openssl nginx go

They go into the user's cache. nginx is unpacked from Debian's package, so that no service starts.
OpenSSL and Go come from conda-forge, since Debian 12's have no ML-KEM.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tacit-programs"


@dataclass(frozen=True)
class Wanted:
    oldest: tuple[int, int]
    version_argument: str
    conda_package: str | None


WANTED = {
    "openssl": Wanted((3, 5), "version", "openssl>=3.5,<4"),
    "go": Wanted((1, 26), "version", "go-nocgo>=1.26"),
    "nginx": Wanted((1, 22), "-v", None),
}


def version(program: Path, argument: str = "version") -> tuple[int, int]:
    done = subprocess.run([program, argument], capture_output=True, text=True)
    found = re.search(r"(\d+)\.(\d+)", done.stdout + done.stderr)
    return (int(found[1]), int(found[2])) if found and done.returncode == 0 else (0, 0)


@cache
def find(name: str) -> Path | None:
    """A new enough program: the one in TACIT_OPENSSL or the like, the system's, or the cache's."""
    wanted = WANTED[name]
    places = [os.environ.get(f"TACIT_{name.upper()}"), name, f"/usr/sbin/{name}"]
    places += [f"{CACHE}/{name}/{folder}/{name}" for folder in ("bin", "usr/sbin")]
    for place in places:
        path = place and shutil.which(place)
        if path and version(Path(path), wanted.version_argument) >= wanted.oldest:
            return Path(path).absolute()
    return None


def missing(name: str) -> str:
    major, minor = WANTED[name].oldest
    return f"{name} {major}.{minor} or later is not installed"


def install(name: str) -> bool:
    package = WANTED[name].conda_package
    if shutil.which("micromamba" if package else "apt-get") is None:
        return False
    print(f"Installing {name} into {CACHE}", flush=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    if package:
        channel = ["--override-channels", "-c", "conda-forge"]
        subprocess.run(["micromamba", "create", "-qy", "-p", CACHE / name, *channel, package])
    else:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["apt-get", "-qq", "download", name], cwd=folder)
            for archive in Path(folder).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", archive, CACHE / name])
    find.cache_clear()
    return find(name) is not None


if __name__ == "__main__":
    for name in sys.argv[1:]:
        if not find(name) and not install(name):
            hint = " or micromamba" if WANTED[name].conda_package else ""
            print(f"{missing(name)}, so what needs it is skipped. Put it{hint} on PATH.")
