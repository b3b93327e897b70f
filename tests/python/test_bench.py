"""The benchmark compares what it says it does. No test here looks at a clock."""

import inspect
import re

from bench.calls import CALLS
from bench.results import AVX2, DEFAULT, PORTABLE, Paths, compare
from tacit import crypto

WIDE, NARROW = Paths("avx512", "sha-ni"), Paths("avx2", "portable")
TIMES = {"graviola": 5, "graviola, AVX2": 10, "libcrux": 8, "libcrux, portable": 20}


def test_each_build_meets_the_fastest_of_its_own_rivals():
    builds = {DEFAULT: WIDE, AVX2: NARROW, PORTABLE: Paths("portable", "portable")}
    found = compare("ML-KEM-768 encaps", TIMES | {DEFAULT: 4, AVX2: 4, PORTABLE: 16}, builds)
    assert {build: (c.peer, c.ratio, c.target, c.missed) for build, c in found.items()} == {
        DEFAULT: ("graviola", 1.25, 2, True),
        AVX2: ("libcrux", 2, 1.4, False),
        PORTABLE: ("libcrux, portable", 1.25, None, False),
    }


def test_a_mix_that_uses_avx512_is_no_rival_of_avx2():
    times = {"libcrux + graviola + ring": 1, "graviola, AVX2 + libcrux + ring": 2, AVX2: 1}
    assert compare("KEMTLS server", times, {AVX2: NARROW})[AVX2].ratio == 2


def test_a_target_needs_its_code_path():
    for work in ("ML-KEM-512 keygen", "TLS 1.3 schedule, SHA-256", "KEMTLS server"):
        times = {"ring": 1, DEFAULT: 1}
        assert compare(work, times, {DEFAULT: WIDE})[DEFAULT].missed
        assert compare(work, times, {DEFAULT: NARROW})[DEFAULT].target is None


def test_every_python_call_that_computes_is_timed():
    timed = {re.search(r"(\w+)\(", call.python)[1] for call in CALLS}
    public = [getattr(crypto, name) for name in crypto.__all__]
    methods = [method for kind in public if inspect.isclass(kind) for method in vars(kind).values()]
    names = {f.__name__ for f in public + methods if inspect.isfunction(f) and f.__name__[0] != "_"}
    assert names - timed == {"mlkem_path", "sha256_path"}
