"""Builds what both the benchmark and the tests run."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RUSTLS = ["--manifest-path", f"{ROOT}/integrations/rustls/Cargo.toml", "--locked", "--release"]
RUSTLS += ["--target-dir", f"{ROOT}/build/rustls"]


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    """The output of a command that must succeed. It is no part of a make that runs this."""
    env = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout


def rustls_peer() -> Path:
    run("cargo", "build", *RUSTLS, "--package", "tacit-rustls-peer")
    return ROOT / "build" / "rustls" / "release" / "tacit-rustls-peer"


def link_with(openssl: Path, out: Path, *arguments: str | Path, cc: str = "cc") -> Path:
    """Builds a C program on the libraries that belong to an `openssl` command."""
    prefix = openssl.resolve().parents[1]
    own = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    includes = ["-Iextraction/c", "-Iintegrations/openssl/bench"]
    flags = includes + (own if prefix != Path("/usr") else [])
    run(cc, *flags, *arguments, "-lssl", "-lcrypto", "-pthread", "-o", out)
    return out


def make_certificate(folder: Path) -> None:
    """Writes cert.pem and key.pem, for localhost on P-256."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout key.pem"
    names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost -config /dev/null"
    run("openssl", "req", "-x509", *key.split(), *names.split(), "-out", "cert.pem", cwd=folder)
