"""Contracts and loop invariants for ML-KEM with AVX-512. Coq checks each one.

The sampler of hacspec/impl/src/avx512/sample.rs appends to each slot as far as its count says. The
other contracts only spare the checker a second run of a function.
"""

from collections.abc import Mapping
from itertools import product

from extraction.coq.assertions import (
    Annotations,
    Claim,
    Contract,
    Multiple,
    Sized,
    Written,
    now,
    ordered,
    was,
)
from extraction.coq.layout import RESULT


def _is_a_length(variable: str) -> Claim:
    return ordered(0, now(variable), 2**63 - 1)


def _sampler(constants: Mapping[str, int]) -> Annotations:
    n, ways = constants["N"], range(constants["BATCH"])
    slot = n + 32
    tracked: list[Claim] = [Multiple("counts", 1, way) for way in ways]
    counts = [*tracked, *(ordered(0, now("counts", way), n) for way in ways)]
    grown = tracked.copy()
    for way in ways:
        before, after = was("counts", way), now("counts", way)
        grown.append(ordered(before, after, n))
        grown.append(Written("slots", before + slot * way, after + slot * way))
    accepted = [ordered(was("count"), now(RESULT), n), Written("slot", was("count"), now(RESULT))]
    contracts = {
        "sample_accept": Contract([ordered(0, now("count"), n)], [accepted], partial=["slot"]),
        "sample_parse": Contract(counts, [grown], partial=["slots"]),
        "sample_copy_polynomial": Contract(outputs=["to"]),
    }
    return Annotations(contracts, {"sample_fill": [[*grown, _is_a_length("done")]]})


def _kernels() -> Annotations:
    starts = (f"sponges_start_{words}_{rate}" for words in (4, 8) for rate in (72, 136, 168))
    contracts = dict.fromkeys(("keccak_permute", *starts), Contract()) | {
        "sponges_step": Contract([_is_a_length("absorbed")], [[_is_a_length(RESULT)]]),
        "shuffle_transpose": Contract(outputs=["to"]),
        "serialize_decode": Contract(outputs=["f"]),
    }
    for name, count in product(("forward", "inverse"), (1, 2)):
        contracts[f"ntt_{name}_layers_{count}"] = Contract([Sized("polynomials", 8 * count)])
    return Annotations(contracts, {"sponges_finish": [[_is_a_length("done")]]})


def _parameter_set(k: int) -> Annotations:
    contracts = {
        "sample_matrix": Contract(promises=[[_is_a_length(RESULT)]], outputs=["a", "states"]),
        "ntt_inner_product": Contract(outputs=["sum"]),
        "kpke_decrypt": Contract(outputs=["m"]),
    }
    return Annotations({f"{name}_{k}": contract for name, contract in contracts.items()}, {})


def avx512(constants: Mapping[str, int]) -> Annotations:
    annotations = _sampler(constants) | _kernels()
    for k in (2, 3, 4):
        annotations |= _parameter_set(k)
    return annotations
