"""Contracts and loop invariants for ML-KEM with AVX2. Coq checks each one.

Most are about the sampler of jasmin/mlkem/matrix.jinc. It fills three or four slots of the matrix
at a time, each up to its count, and only slots that are finished may be read.
"""

from collections.abc import Mapping

from extraction.coq.assertions import (
    Amount,
    Annotations,
    Cases,
    Claim,
    Contract,
    Multiple,
    Written,
    equal,
    now,
    ordered,
    was,
)
from extraction.coq.layout import RESULT

_N, _SLOT, _RATE, _FINISHED_AT = 256, 272, 136, 4
_PER_BLOCK = 112
"""The most coefficients that a block of SHAKE128 gives."""
_FINISHED = now("sampler", _FINISHED_AT)
_NEGATIVE = 2**63


def _counts(ways: int) -> list[Claim]:
    return [
        Multiple("sampler", ways, _FINISHED_AT),
        *(Multiple("sampler", 1, way) for way in range(ways)),
        *(ordered(0, now("sampler", way), _N) for way in range(ways)),
    ]


def _slots(matrix: str, count: int, start: int = 0) -> list[Claim]:
    return [Written(matrix, start + _SLOT * i, start + _SLOT * i + _N) for i in range(count)]


def _sampling(matrix: str, k: int, ways: int = 3) -> list[Claim]:
    starts = [(_FINISHED + way) * _SLOT for way in range(ways)]
    return [
        *_counts(ways),
        ordered(0, _FINISHED, k * k + ways - 1),
        *(Written(matrix, starts[way], starts[way] + now("sampler", way)) for way in range(ways)),
        *(Written(matrix, _SLOT * i, _SLOT * i + _N, _FINISHED - (i + 1)) for i in range(k * k)),
    ]


def _sampler(prefix: str, ways: int) -> Annotations:
    first = was("way") * _SLOT
    grown: list[Claim] = [*_counts(ways), equal(_FINISHED, was("sampler", _FINISHED_AT))]
    for way in range(ways):
        before, after = was("sampler", way), now("sampler", way)
        grown.append(ordered(before, after, before + _PER_BLOCK))
        grown.append(Written("slots", before + _SLOT * way, after + _SLOT * way))
    accepted = [
        ordered(was("count_in"), now(RESULT), _N),
        ordered(now(RESULT), was("count_in") + 16),
        Written("slots", first + was("count_in"), first + now(RESULT)),
    ]
    contracts = {
        f"{prefix}accept": Contract(
            [ordered(0, now("way"), ways - 1), ordered(0, now("count_in"), _N)],
            [accepted],
            partial=["slots"],
        ),
        f"{prefix}parse_blocks": Contract(_counts(ways), [grown], partial=["slots"]),
    }
    return Annotations(contracts, {})


def _kernels() -> Annotations:
    permutations = ("permute_x1", "permute_x4", "permute_x5")
    in_place = (*permutations, "absorb_x1", "absorb_last_way", "ntt", "inverse_ntt")
    contracts = dict.fromkeys(in_place, Contract()) | {
        "encode_12": Contract(outputs=["bytes"]),
        "decode_12": Contract(outputs=["f"]),
        "sample_cbd_2": Contract(outputs=["f"]),
        "sample_cbd_3": Contract(outputs=["f"]),
    }
    rounds = [[Multiple("round", 2), ordered(0, now("round"))]]
    return Annotations(contracts, dict.fromkeys(permutations, rounds))


def _parameter_set(prefix: str, constants: Mapping[str, int]) -> Annotations:
    k, prf_blocks = constants[f"{prefix}K"], constants[f"{prefix}PRF_BLOCKS"]
    ways = constants[f"{prefix}GENERATING_WAYS"]

    def row_is_ready(finished: Amount, steps: Amount, row: Amount) -> list[Claim]:
        return [ordered((row + 1) * k, finished), ordered((row + k + 1) * prf_blocks, steps)]

    blocks = [Multiple("start", _RATE), ordered(0, now("start"))]
    # Nothing tests whether the matrix is finished while the key is hashed: it cannot be that soon.
    most_found = now("sampler", 0) + _FINISHED * _PER_BLOCK
    beside_a_hash = [
        [*blocks, *_sampling("key", k), ordered(most_found * _RATE, now("start") * _PER_BLOCK)]
    ]
    steps, hashed, row, lacking = now("steps"), now("hashed"), now("row"), now("lacking")
    generating = [
        *_sampling("a", k, ways),
        Multiple("hashed", _RATE),
        ordered(0, hashed, row * 384),
        ordered(0, steps, 2**64 - 1),
        *(
            Written("noise", _RATE * i, _RATE * (i + 1), steps - (i + 1))
            for i in range(constants[f"{prefix}PRF_STEPS"])
        ),
    ]
    invariants: dict[str, Cases] = {
        "absorb_rest": [blocks],
        "finish_matrix": [_sampling("a", k)],
        "expand_key": beside_a_hash,
        "reencrypt": beside_a_hash,
        "generate": [
            [ordered(_NEGATIVE, lacking, 2**64 - 1), *generating],
            [ordered(0, lacking, _NEGATIVE - 1), *generating, *row_is_ready(_FINISHED, steps, row)],
        ],
    }
    ready = row_is_ready(was("sampler", _FINISHED_AT), was("steps"), was("row"))
    contracts = {
        "shortfall": Contract(
            [
                *_counts(ways),
                ordered(0, _FINISHED, 32),
                ordered(0, steps, 2**64 - 1),
                ordered(0, row, k),
            ],
            [
                [ordered(_NEGATIVE, now(RESULT), 2**64 - 1)],
                [ordered(0, now(RESULT), _NEGATIVE - 1), *ready],
            ],
        ),
        "generate": Contract(
            promises=[[*_slots("a", k * k), Written("dk", 0, constants[f"{prefix}DK_Z"])]],
            partial=["dk", "a"],
        ),
        "expand_key": Contract(
            promises=[
                [*_slots("key", k * k), *_slots("key", k, constants[f"{prefix}MATRIX_SIZE"])]
            ],
            outputs=["h"],
            partial=["key"],
        ),
        "reencrypt": Contract(outputs=["again", "hashes"]),
        "inner_product": Contract(_slots("f", k), outputs=["h"], partial=["f"]),
        "du_encode": Contract(outputs=["bytes"]),
        "du_decode": Contract(outputs=["f"]),
        "copy_key": Contract(outputs=["copy"]),
    }
    return Annotations(
        {prefix + name: contract for name, contract in contracts.items()},
        {prefix + name: invariant for name, invariant in invariants.items()},
    )


def avx2(constants: Mapping[str, int]) -> Annotations:
    annotations = _kernels() | _sampler("three_", 3) | _sampler("four_", 4)
    for bits in (512, 768, 1024):
        annotations |= _parameter_set(f"mlkem{bits}_", constants)
    return annotations
