"""Every ML-KEM vector, for any backend. Each suite asserts how many cases it ran."""

import gzip
import hashlib
import random
from collections import Counter
from dataclasses import astuple, dataclass, replace

from tests.code.harness.backends import Backend
from tests.code.harness.header import Status
from tests.code.harness.reference import SIZES
from tests.code.harness.sources import acvp, external, packaged, parse_fields, wycheproof

Q = 3329


@dataclass
class Kem:
    """An operation runs with each form of key that the backend has, and they must agree.

    Its result is None if the input was refused. A wrong length goes to each function that takes a
    length, if the backend checks lengths.
    """

    backend: Backend
    n: int = 768
    family: str = "mlkem"
    every_form: bool = True

    def __post_init__(self):
        self.name = f"ML-KEM-{self.n}"
        self.ek_size, self.dk_size, self.c_size = astuple(SIZES[self.n])
        self.every_form &= bool(self.backend.has(f"{self.family}{self.n}_dec_expanded"))

    def _call(self, operation, lengths, *inputs, error=None):
        """The outputs, or None after this error."""
        name = f"{self.family}{self.n}_{operation}"
        status, *outputs = self.backend.call(name, lengths, *inputs)
        if status == Status.OK:
            return tuple(outputs)
        assert (status, outputs) == (error, [bytes(length) for length in lengths]), name
        return None

    def _wrong_length(self, operation, lengths, *inputs):
        if self.backend.checks_lengths:
            assert self._call(operation, lengths, *inputs, error=Status.LENGTH) is None

    def keypair(self, seed):
        if len(seed) != 64:
            self._wrong_length("dec_seed", [32], bytes(self.c_size), seed)
            return self._wrong_length("expand_seed", [self.ek_size], seed)
        return self._call("keypair_derand", [self.ek_size, self.dk_size], seed)

    def enc(self, ek, m):
        """The ciphertext and the secret."""
        if len(ek) != self.ek_size:
            return self._wrong_length("expand_public", [], ek)
        lengths, error = [self.c_size, 32], Status.PUBLIC_KEY
        result = self._call("enc_derand", lengths, ek, m, error=error)
        if self.every_form:
            expanded = self._call("expand_public", [], ek, error=error) is not None
            assert result == (self._call("enc_expanded_derand", lengths, m) if expanded else None)
        return result

    def dec(self, c, dk, seed=None):
        """The secret. With the key's seed, the seed form is tried as well."""
        if len(dk) != self.dk_size:
            return self._wrong_length("expand_secret", [], dk)
        error = Status.SECRET_KEY
        expanded = self.every_form and self._call("expand_secret", [], dk, error=error) is not None
        if len(c) != self.c_size:
            self._wrong_length("dec_seed", [32], c, seed or bytes(64))
            return self._wrong_length("dec_expanded", [32], c)
        result = self._call("dec", [32], c, dk, error=error)
        if self.every_form:
            assert result == (self._call("dec_expanded", [32], c) if expanded else None)
        if self.every_form and seed:
            assert result == self._call("dec_seed", [32], c, seed)
            assert self._call("expand_seed", [self.ek_size], seed) == (
                dk[-64 - self.ek_size : -64],
            )
            assert result == self._call("dec_expanded", [32], c)
        return result and result[0]

    def fits(self, case):
        sizes = {"ek": self.ek_size, "dk": self.dk_size, "seed": 64}
        sizes |= {} if "m" in case else {"c": self.c_size}
        return all(len(case[field]) == size for field, size in sizes.items() if field in case)

    def tally(self, cases, is_valid, accepts):
        """Counts the cases that were accepted, were refused, and have a wrong length."""
        outcomes = Counter()
        for case in cases:
            outcome = "accepted" if accepts(case) else "refused" if self.fits(case) else "length"
            assert (outcome == "accepted") == is_valid(case), case["tcId"]
            outcomes[outcome] += 1
        return outcomes["accepted"], outcomes["refused"], outcomes["length"]


def _matches(result, expected):
    """Whether there is a result, which then must be the expected one."""
    assert result is None or result == expected
    return result is not None


def _wycheproof(kem, suffix, accepts):
    cases = wycheproof(f"mlkem_{kem.n}{suffix}")
    return kem.tally(cases, lambda case: case["result"] == "valid", accepts)


def cryptography_vectors(kem):
    cases = packaged(f"asymmetric/MLKEM/kat_MLKEM_{kem.n}.rsp")
    assert len(cases) == 1000
    for case in cases:
        assert kem.keypair(case["d"] + case["z"]) == (case["pk"], case["sk"])
        assert kem.enc(case["pk"], case["msg"]) == (case["ct"], case["ss"])
        assert kem.dec(case["ct"], case["sk"], case["d"] + case["z"]) == case["ss"]
        assert kem.dec(case["ct_n"], case["sk"]) == case["ss_n"]


def wycheproof_keygen(kem):
    counts = _wycheproof(
        kem, "_keygen_seed", lambda c: _matches(kem.keypair(c["seed"]), (c["ek"], c["dk"]))
    )
    assert counts == (100, 0, 0)


def wycheproof_encaps(kem):
    counts = _wycheproof(
        kem, "_encaps", lambda c: _matches(kem.enc(c["ek"], c["m"]), (c["c"], c["K"]))
    )
    assert counts == (133, {512: 108, 768: 112, 1024: 116}[kem.n], 20)


def wycheproof_decaps(kem):
    counts = _wycheproof(
        kem, "_semi_expanded_decaps", lambda c: _matches(kem.dec(c["c"], c["dk"]), c.get("K"))
    )
    assert counts == (3, 2, 4)


def wycheproof_from_seed(kem):
    def accepts(case):
        keys = kem.keypair(case["seed"])
        assert keys is None or keys[0] == case["ek"]
        return keys and _matches(kem.dec(case["c"], keys[1], case["seed"]), case["K"])

    assert _wycheproof(kem, "", accepts) == ({512: 160, 768: 161, 1024: 162}[kem.n], 0, 40)


# C2SP/CCTV's digests of 10,000 rounds (CC0).
_ACCUMULATED = {
    512: "705dcffc87f4e67e35a09dcaa31772e86f3341bd3ccf1e78a5fef99ae6a35a13",
    768: "f959d18d3d1180121433bf0e05f11e7908cf9d03edc150b2b07cb90bef5bc1c1",
    1024: "e3bf82b013307b2e9d47dde791ff6dfc82e694e6382404abdb948b908b75bad5",
}


def accumulated(kem):
    kem = replace(kem, every_form=False)
    step = 96 + kem.c_size
    stream, results = hashlib.shake_128().digest(10_000 * step), hashlib.shake_128()
    for start in range(0, len(stream), step):
        coins, m, junk = (stream[start + a : start + b] for a, b in ((0, 64), (64, 96), (96, step)))
        ek, dk = kem.keypair(coins)
        c, secret = kem.enc(ek, m)
        assert kem.dec(c, dk) == secret
        results.update(ek + dk + c + secret + kem.dec(junk, dk))
    assert results.hexdigest(32) == _ACCUMULATED[kem.n]


def flipped(data, position, rng):
    changed = bytearray(data)
    changed[position] ^= 1 << rng.randrange(8)
    return bytes(changed)


def every_coefficient_is_checked(kem):
    ek, _ = kem.keypair(bytes(64))
    number = int.from_bytes(ek, "little")
    for shift in range(0, 8 * (kem.ek_size - 32), 12):
        for value in (Q - 1, Q, 4095):
            changed = (number & ~(4095 << shift) | value << shift).to_bytes(len(ek), "little")
            assert (kem.enc(changed, bytes(32)) is None) == (value >= Q)


def every_hashed_byte_is_checked(kem):
    _, dk = kem.keypair(bytes(64))
    rng = random.Random(1)
    for position in range(kem.ek_size - 32, kem.dk_size - 32):
        assert kem.dec(bytes(kem.c_size), flipped(dk, position, rng)) is None


def every_ciphertext_byte_is_compared(kem):
    ek, dk = kem.keypair(bytes(range(64)))
    c, _ = kem.enc(ek, bytes(32))
    rng = random.Random(2)
    for position in range(len(c)):
        changed = flipped(c, position, rng)
        assert kem.dec(changed, dk) == hashlib.shake_256(dk[-32:] + changed).digest(32)


def unreduced_secret_keys(kem):
    """FIPS 203 reduces a secret key's coefficients mod q, where it refuses a public key's."""
    ek, dk = kem.keypair(bytes(range(64)))
    size = kem.ek_size - 32

    def lifted(encoded):
        number = int.from_bytes(encoded, "little")
        small = (s for s in range(0, 8 * size, 12) if (number >> s & 4095) + Q < 4096)
        return (number + sum(Q << shift for shift in small)).to_bytes(size, "little")

    c, secret = kem.enc(ek, bytes(32))
    assert kem.dec(c, lifted(dk[:size]) + dk[size:]) == secret


def acvp_keygen(kem):
    cases = acvp("ML-KEM-keyGen-FIPS203", parameterSet=kem.name)
    assert len(cases) == 25
    for case in cases:
        seed = case["d"] + case["z"]
        assert kem.keypair(seed) == (case["ek"], case["dk"])
        c, secret = kem.enc(case["ek"], case["z"])
        assert kem.dec(c, case["dk"], seed) == secret


def acvp_encaps_and_decaps(kem):
    def run(function, accepts):
        cases = acvp("ML-KEM-encapDecap-FIPS203", parameterSet=kem.name, function=function)
        return kem.tally(cases, lambda case: case.get("testPassed", True), accepts)

    counts = run("encapsulation", lambda c: kem.enc(c["ek"], c["m"]) == (c["c"], c["k"]))
    assert counts == (25, 0, 0)
    assert run("decapsulation", lambda c: kem.dec(c["c"], c["dk"]) == c["k"]) == (10, 0, 0)
    assert run("encapsulationKeyCheck", lambda c: kem.enc(c["ek"], bytes(32))) == (5, 0, 5)
    assert run("decapsulationKeyCheck", lambda c: kem.dec(bytes(kem.c_size), c["dk"])) == (5, 5, 0)


def cctv_modulus(kem):
    lines = gzip.decompress(external(f"cctv/modulus/{kem.name}.txt.gz").read_bytes()).split()
    assert len(lines) == {512: 775, 768: 780, 1024: 1040}[kem.n]
    for ek in (bytes.fromhex(line.decode()) for line in lines):
        assert len(ek) == kem.ek_size
        assert kem.enc(ek, bytes(32)) is None


def cctv_strcmp(kem):
    [case] = parse_fields(external(f"cctv/strcmp/{kem.name}.txt").read_text())
    assert kem.dec(case["c"], case["dk"]) == case["K"]


def cctv_unlucky(kem):
    [case] = parse_fields(external(f"cctv/unlucky/{kem.name}.txt").read_text())
    assert kem.keypair(case["d"] + case["z"]) == (case["ek"], case["dk"])
    assert kem.enc(case["ek"], case["m"]) == (case["c"], case["K"])
    assert kem.dec(case["c"], case["dk"], case["d"] + case["z"]) == case["K"]


KEM_SUITES = (
    cryptography_vectors,
    wycheproof_keygen,
    wycheproof_encaps,
    wycheproof_decaps,
    wycheproof_from_seed,
    every_coefficient_is_checked,
    every_hashed_byte_is_checked,
    every_ciphertext_byte_is_compared,
    unreduced_secret_keys,
    acvp_keygen,
    acvp_encaps_and_decaps,
    cctv_modulus,
    cctv_strcmp,
    cctv_unlucky,
)
