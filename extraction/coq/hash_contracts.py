"""Contracts and loop invariants for the hashes and HKDF. Coq checks each one."""

from extraction.coq.assertions import (
    Annotations,
    Cases,
    Claim,
    Contract,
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


def _after_first_round(claim: Claim) -> Cases:
    return [[equal(_DONE, 0)], [ordered(1, _DONE), claim]]


def sha_ni() -> Annotations:
    label_at, longest_field = 41, 255
    text_end = was("at") + length("text") - was("first")
    result, taken, hashed = now(RESULT), now("taken"), now("hashed")
    contracts = {
        "x1_compress": Contract(),
        "x2_compress": Contract(),
        "prepare_block": Contract(outputs=["keyed"]),
        "finish": Contract(outputs=["tag"]),
        "finish_two": Contract(outputs=["tag0", "tag1"]),
        "absorb": Contract(),
        "read_span": Contract(
            [ordered(0, _AT, 64), ordered(0, now("first"), length("text"))],
            [
                [ordered(64, text_end), Written("block", was("at"), 64)],
                [ordered(text_end, 64), Written("block", was("at"), text_end)],
            ],
            partial=["block"],
        ),
        "write_span": Contract([ordered(0, now("first"), length("out"))], partial=["out"]),
        "put_counted_label": Contract(
            [ordered(0, now("label"), longest_field)],
            [[ordered(label_at, result, label_at + longest_field), Written("text", 32, result)]],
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
        "expand_text": _after_first_round(Written("text", 0, 32)),
        "put_context": [
            [ordered(0, _DONE), Written("text", _END, _END + _DONE)],
            [ordered(now("size"), _DONE), Written("text", _END, _END + now("size"))],
        ],
        "next_block": [
            [ordered(was("at"), _AT), equal(_AT + hashed, now("stop") + 64), ordered(48, hashed)]
        ],
    }
    return Annotations(contracts, invariants)
