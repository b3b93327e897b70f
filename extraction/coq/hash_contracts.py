"""Contracts and loop invariants for the hashes and HKDF. Coq checks each one."""

from extraction.coq.assertions import (
    Annotations,
    Cases,
    Claim,
    Contract,
    Multiple,
    Sized,
    Written,
    equal,
    filled,
    length,
    now,
    ordered,
    was,
)
from extraction.coq.layout import RESULT

_DONE, _AT, _END = now("done"), now("at"), now("end")


def portable(bits: int, block: int) -> Annotations:
    absorb, expand = f"sha2_absorb_chain{bits}", f"hkdf_expand_sha{bits}"
    total, digest = was("length") + length("message"), bits // 8
    contracts = {
        f"chain{bits}_compress": Contract([Sized("block", block)]),
        absorb: Contract(
            [Sized("block", block), ordered(0, now("length")), ordered(total, 2**64 - 1)],
            [[equal(now("length"), total)]],
        ),
        f"hash_digest_sha{bits}": Contract(),
        f"hmac_mac_sha{bits}": Contract(),
        expand: Contract([ordered(length("okm"), 255 * digest)], partial=["okm"]),
    }
    invariants = {
        absorb: [
            [ordered(0, _DONE, length("message")), equal(now("length"), was("length") + _DONE)]
        ],
        expand: [
            [ordered(0, now("n")), equal(_DONE, now("n") * digest)],
            [ordered(length("okm"), _DONE)],
        ],
    }
    return Annotations(contracts, invariants)


def _after_first_round(*claims: Claim) -> Cases:
    return [[equal(_DONE, 0)], [ordered(1, _DONE), *claims]]


def from_jasmin(prefix: str, digest: int, block: int) -> Annotations:
    """For jasmin/schedules/, in the namespace that gives that prefix."""
    label_at, longest_field = digest + 9, 255
    text_end = was("at") + length("text") - was("first")
    result, taken, hashed = now(RESULT), now("taken"), now("hashed")
    contracts = {
        "x1_compress": Contract(),
        "x2_compress": Contract(),
        "prepare_block": Contract(outputs=["keyed"]),
        **{f"x{ways}_finish": Contract(outputs=["tags"]) for ways in (1, 2, 3)},
        "absorb": Contract(),
        "read_span": Contract(
            [ordered(0, _AT, block), ordered(0, now("first"), length("text"))],
            [
                [ordered(block, text_end), Written("block", was("at"), block)],
                [ordered(text_end, block), Written("block", was("at"), text_end)],
            ],
            partial=["block"],
        ),
        "write_span": Contract([ordered(0, now("first"), length("out"))], partial=["out"]),
        "put_counted_label": Contract(
            [ordered(0, now("label"), longest_field)],
            [
                [
                    ordered(label_at, result, label_at + longest_field),
                    Written("text", digest, result),
                ]
            ],
            partial=["text"],
        ),
        "put_context": Contract(
            [ordered(0, _AT, label_at + longest_field)],
            [[ordered(was("at"), result, was("at") + 256), Written("text", was("at"), result)]],
            partial=["text"],
        ),
    }
    invariants: dict[str, Cases] = {
        "absorb": [[ordered(0, taken, length("text")), equal(taken + now("left"), length("text"))]],
        "expand": _after_first_round(filled("t")),
        "expand_text": _after_first_round(
            Written("text", 0, digest), Written("text", _END, _END + 1)
        ),
        "put_context": [
            [ordered(0, _DONE), Written("text", _END, _END + _DONE)],
            [ordered(now("size"), _DONE), Written("text", _END, _END + now("size"))],
        ],
        "next_block": [
            [
                ordered(was("at"), _AT),
                equal(_AT + hashed, now("stop") + block),
                ordered(block - 16, hashed),
            ]
        ],
    }
    return Annotations(
        {prefix + name: contract for name, contract in contracts.items()},
        {prefix + name: invariant for name, invariant in invariants.items()},
    )


def sha384_rounds() -> Annotations:
    def parts(count: int) -> list[Claim]:
        return [Multiple("at", 128), ordered(0, _AT, 128 * count), filled("v")]

    # A part has 128 bytes of constants, and 32 of the sums.
    def scheduled(part: int) -> list[Claim]:
        return [*parts(4), equal(_AT, 128 * part), filled("w"), Written("sums", 0, 32 * (part + 1))]

    return Annotations(
        {"sha384_add_one": Contract(), "sha384_add_two": Contract()},
        {"sha384_add_first": [*map(scheduled, range(5))], "sha384_add_second": [parts(5)]},
    )
