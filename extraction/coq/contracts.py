"""Contracts and loop invariants for Coq's symbolic checker, which covers the code with spans.

Nothing here is trusted: Coq checks each one. Every `while` loop over a span needs an invariant. A
contract only saves time, since a function without one is checked again at each call.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from extraction import ir
from extraction.coq.assertions import (
    AssertionPrinter,
    Bytes,
    Cases,
    Claim,
    Sized,
    Written,
    equal,
    filled,
    length,
    now,
    ordered,
    was,
)
from extraction.coq.functions import FunctionPrinter
from extraction.coq.layout import RESULT, cells, slots


@dataclass(frozen=True)
class Contract:
    """Beyond this, arguments have the sizes of their types and come in filled."""

    requires: Sequence[Claim] = ()
    promises: Cases = ((),)
    outputs: Sequence[str] = ()
    """These may come in blank, and go out filled."""
    partial: Sequence[str] = ()
    """These may come in blank, and go out as far filled as is promised."""


_DONE, _AT, _END = now("done"), now("at"), now("end")


def _portable_contracts(bits: int, block: int) -> dict[str, Contract]:
    total = was("length") + length("message")
    return {
        f"chain{bits}_compress": Contract([Sized("block", block)]),
        f"sha2_absorb_chain{bits}": Contract(
            [Sized("block", block), ordered(0, now("length")), ordered(total, 2**64 - 1)],
            [[equal(now("length"), total)]],
        ),
        f"hash_digest_sha{bits}": Contract(),
        f"hmac_mac_sha{bits}": Contract(),
        f"hkdf_expand_sha{bits}": Contract(
            [ordered(length("okm"), 255 * bits // 8)], partial=["okm"]
        ),
    }


def _portable_invariants(bits: int) -> dict[str, Cases]:
    return {
        f"sha2_absorb_chain{bits}": [
            [ordered(0, _DONE), equal(now("length"), was("length") + _DONE)]
            + [ordered(_DONE, length("message"))]
        ],
        f"hkdf_expand_sha{bits}": [
            [ordered(0, now("n")), equal(_DONE, now("n") * (bits // 8))],
            [ordered(length("okm"), _DONE)],
        ],
    }


def _after_first_round(*claims: Claim) -> Cases:
    return [[equal(_DONE, 0)], [ordered(1, _DONE), *claims]]


_SHA_NI_CONTRACTS = {
    "x1_compress": Contract(),
    "x2_compress": Contract(),
    "prepare_block": Contract(outputs=["keyed"]),
    "finish": Contract(outputs=["tag"]),
    "finish_two": Contract(outputs=["tag0", "tag1"]),
    "absorb": Contract(),
    "read_span": Contract(
        [ordered(0, _AT, 64), ordered(0, now("first"), length("text"))],
        [
            [
                ordered(64, was("at") + length("text") - was("first")),
                Written("block", was("at"), 64),
            ],
            [
                ordered(was("at") + length("text") - was("first"), 64),
                Written("block", was("at"), was("at") + length("text") - was("first")),
            ],
        ],
        partial=["block"],
    ),
    "write_span": Contract([ordered(0, now("first"), length("out"))], partial=["out"]),
    "put_counted_label": Contract(
        [Bytes("label")],
        [[ordered(41, now(RESULT), 41 + 255), Written("text", 32, now(RESULT))]],
        partial=["text"],
    ),
    "put_context": Contract(
        [ordered(0, _AT, 41 + 255)],
        [
            [
                ordered(was("at"), now(RESULT), was("at") + 256),
                Written("text", was("at"), now(RESULT)),
            ]
        ],
        partial=["text"],
    ),
}

_SHA_NI_INVARIANTS: dict[str, Cases] = {
    "absorb": [
        [
            ordered(0, now("taken"), length("text")),
            equal(now("taken") + now("left"), length("text")),
        ]
    ],
    "expand": _after_first_round(filled("t")),
    "expand_text": _after_first_round(Written("text", 0, 32)),
    "put_context": [
        [ordered(0, _DONE), Written("text", _END, _END + _DONE)],
        [ordered(now("size"), _DONE), Written("text", _END, _END + now("size"))],
    ],
    "next_block": [
        [ordered(was("at"), _AT), equal(_AT + now("hashed"), now("stop") + 64)]
        + [ordered(48, now("hashed"))]
    ],
}

_CONTRACTS = {
    "key_schedules": _portable_contracts(256, 64) | _portable_contracts(384, 128),
    "sha256_shani": _SHA_NI_CONTRACTS,
}
_INVARIANTS = {
    "key_schedules": _portable_invariants(256) | _portable_invariants(384),
    "sha256_shani": _SHA_NI_INVARIANTS,
}


def _required(function: ir.Function, contract: Contract) -> Iterator[Claim]:
    yield from (claim for claim in contract.requires if isinstance(claim, Sized))
    for slot in slots(function):
        size = cells(slot.type)
        yield Sized(slot.name, size) if size is not None else ordered(0, length(slot.name))
        if slot.mode is not ir.Mode.OUT and slot.name not in (*contract.outputs, *contract.partial):
            yield filled(slot.name)
    yield from contract.requires


def _contract(function: ir.Function, contract: Contract, printer: AssertionPrinter) -> str:
    spans = [printer.variables[slot.name] for slot in slots(function) if cells(slot.type) is None]
    bounded = (f"Ordered [(1, LengthOf {x})] [(longest size_bits, One)] :: " for x in spans)
    requires = printer.claims(_required(function, contract))
    outputs = [
        filled(slot.name)
        for slot in slots(function)
        if slot.mode is ir.Mode.OUT or slot.name in contract.outputs
    ]
    promises = printer.cases([[*outputs, *case] for case in contract.promises])
    return f"Some {{| requires := {''.join(bounded)}{requires}; promises := {promises} |}}"


def _annotation(module: str, function: ir.Function, printer: FunctionPrinter) -> str:
    contract = _CONTRACTS.get(module, {}).get(function.name)
    invariant = _INVARIANTS.get(module, {}).get(function.name)
    if contract is None and invariant is None:
        return "unannotated"
    printer.text()
    assertions = AssertionPrinter(printer.variables)
    try:
        summary = _contract(function, contract, assertions) if contract else "None"
        cases = assertions.cases(invariant or [[]])
    except KeyError as name:
        raise ir.Refusal(
            function.position, f"extraction/coq/contracts.py expects a variable {name} here"
        ) from None
    return f"{{| its_contract := {summary}; its_invariant := {cases} |}}"


def print_annotations(module: ir.Module) -> str:
    callees = {function.name: (i, function) for i, function in enumerate(module.functions)}
    rows = ";\n".join(
        f"  (* {f.name} *) {_annotation(module.name, f, FunctionPrinter(f, callees))}"
        for f in module.functions
    )
    return (
        f"(* Generated by `make verify`: contracts and invariants for {module.name}.inc. *)\n\n"
        "From Tacit Require Import Code.Symbolic.Contracts.\n\n"
        f"Definition annotations (size_bits : Z) : list annotation := [\n{rows}].\n"
    )
