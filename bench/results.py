"""The comparisons that are made of the times, and their targets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

MOST_PYTHON_OVERHEAD = 1.0
"""Microseconds."""

DEFAULT, AVX2, ASSEMBLY, PORTABLE = "Tacit", "AVX2", "Assembly", "Portable"

_AVX512_TARGETS = {
    **{
        f"ML-KEM-{level} {operation}{key}": 2.0
        for level in (512, 1024)
        for operation in ("keygen", "encaps", "decaps")
        for key in ("", ", expanded")
    },
    "ML-KEM-768 keygen": 1.7,
    "ML-KEM-768 encaps": 2.0,
    "ML-KEM-768 decaps": 3.0,
    "ML-KEM-768 encaps, expanded": 2.5,
    "ML-KEM-768 decaps, expanded": 2.0,
}
_SHA_NI_TARGETS = {"TLS 1.3 schedule, SHA-256": 2.5, "KEMTLS schedule, SHA-256": 2.5}
_SERVER_TARGET = {"KEMTLS server": 2.0}
_AVX2_TARGET = 1.4

# The peers that a build is held against, if not all. Only graviola has code for AVX-512.
_RIVALS: dict[str, Callable[[str], bool]] = {
    AVX2: lambda peer: "graviola" not in peer.split(" + "),
    ASSEMBLY: lambda peer: "graviola" not in peer.split(" + "),
    PORTABLE: lambda peer: peer == "libcrux, portable",
}


@dataclass(frozen=True)
class Paths:
    """The code that a build runs on this machine."""

    mlkem: str
    sha256: str


@dataclass(frozen=True)
class Comparison:
    microseconds: float
    peer: str
    peer_microseconds: float
    target: float | None

    @property
    def ratio(self) -> float:
        return self.peer_microseconds / self.microseconds

    @property
    def missed(self) -> bool:
        return self.target is not None and self.ratio < self.target


def _target(work: str, build: str, paths: Paths) -> float | None:
    """A target holds only on the code path that it was set for."""
    if build == AVX2:
        return _AVX2_TARGET if paths.mlkem == "avx2" and work.startswith("ML-KEM") else None
    wide, sha_ni = paths.mlkem == "avx512", paths.sha256 == "sha-ni"
    groups = [(wide, _AVX512_TARGETS), (sha_ni, _SHA_NI_TARGETS), (wide and sha_ni, _SERVER_TARGET)]
    targets = {name: ratio for holds, group in groups if holds for name, ratio in group.items()}
    return targets.get(work) if build == DEFAULT else None


def compare(
    work: str, times: Mapping[str, float], builds: Mapping[str, Paths]
) -> dict[str, Comparison]:
    """Each build against the fastest of its rivals, if it has any at this work."""
    comparisons = {}
    for build, paths in builds.items():
        counts = _RIVALS.get(build, lambda _: True)
        if rivals := [name for name in times if name not in builds and counts(name)]:
            peer = min(rivals, key=times.__getitem__)
            target = _target(work, build, paths)
            comparisons[build] = Comparison(times[build], peer, times[peer], target)
    return comparisons
