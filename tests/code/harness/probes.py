"""Drives the programs of tests/code/probes/, whose operations.h this mirrors."""

import random
import shutil
from dataclasses import dataclass, replace
from functools import cache

from tests.code.harness.backends import Hacspec
from tests.code.harness.build import LIBRARY, run
from tests.code.harness.kem import Kem

_OUTPUT_SIZE = 1184 + 2400


@dataclass(frozen=True)
class Inputs:
    secret: bytes
    sk: bytes
    pk: bytes
    ct: bytes

    def __bytes__(self):
        return self.secret + self.sk + self.pk + self.ct

    def calls(self):
        """For each operation, its function, the lengths of its outputs, and its inputs."""
        secret = self.secret
        return [
            ("mlkem768_keypair_derand", [1184, 2400], secret[:64]),
            ("mlkem768_enc_derand", [1088, 32], self.pk, secret[:32]),
            ("mlkem768_dec", [32], self.ct, self.sk),
            ("hmac_sha256", [32], secret, secret[:100]),
            ("hkdf_sha256_expand_label", [100], secret[:32], self.pk[:249], secret),
            ("kemtls_sha256_handshake_secret", [32], secret),
            ("kemtls_sha256_client_finished", [32], secret[:32], secret[32:64]),
        ]


@cache
def valid_inputs(seed):
    rng = random.Random(seed)
    with Hacspec("spec") as spec:
        pk, sk = Kem(spec).keypair(rng.randbytes(64))
        ct, _ = Kem(spec).enc(pk, rng.randbytes(32))
    return Inputs(rng.randbytes(160), sk, pk, ct)


@cache
def _script():
    """Every operation, on valid inputs, a bad ciphertext and bad keys, with the spec's answers."""
    good = [valid_inputs(seed) for seed in range(4)]
    bad_keys = replace(
        good[0], pk=good[0].pk[:1150] + b"\xff" * 34, sk=good[0].sk[:-33] + bytes(33)
    )
    requests, answers = [], []
    with Hacspec("spec") as spec:
        for inputs in (*good, replace(good[0], ct=good[1].ct), bad_keys):
            for number, call in enumerate(inputs.calls()):
                status, *outputs = spec.call(*call)
                requests.append(bytes([number]) + bytes(inputs))
                answers.append(bytes([status]) + b"".join(outputs).ljust(_OUTPUT_SIZE, b"\0"))
    assert {answer[0] for answer in answers} == {0, 1, 2}
    return requests, b"".join(answers)


def check_against_spec(*command):
    """Runs a build of run.c, and gives the code path that it took."""
    requests, answers = _script()
    output = run(*command, str(len(requests)), stdin=b"".join(requests))
    agrees = output.startswith(answers)
    assert agrees
    return output[len(answers) :].decode()


def planted(folder, file, old, new):
    """A copy of the library with a fault in it."""
    copy = shutil.copytree(LIBRARY, folder / "c")
    text = (copy / file).read_text()
    assert old in text
    (copy / file).write_text(text.replace(old, new))
    return copy
