"""What the hand-written C may pass to each export. The safety theorem assumes it, so it is trusted.

A type says most of it. The rest is here, each item with what in extraction/c/ ensures it.
"""

from extraction import ir
from extraction.coq.layout import Slot, cells, integer, slots

# An argument that is written may come in blank, unless it is one of these.
_STATES = ("secret", "state", "buffer", "xss", "xes")

_NARROWER = {
    # Portable code takes the coefficients of an expanded key to be as it wrote them.
    ("polynomials", "(Signed 16)"): "(Unsigned 12)",
    # A transcript has had fewer than 2^63 bytes. Nothing checks that: it would take centuries.
    ("state.length", "(Unsigned 64)"): "(Unsigned 63)",
}


def longest_output(function: ir.Function) -> int:
    """255 hashes, which `tacit_bytes_out` enforces."""
    return 255 * (48 if "sha384" in function.name else 32)


def _extent(function: ir.Function, slot: Slot, numbers: dict[str, int]) -> str:
    match function.name.removesuffix("_sha256").removesuffix("_sha384"), slot.name:
        case "compare_equal", "b":  # tacit_verify_mac
            return f"(AsLongAs {numbers['a']})"
        case ("groups_put_curve", "whole") | ("groups_get_curve", "share"):  # tacit_check_size
            return f"(CountedBy {numbers['parts.size']})"
        case ("groups_put_curve", "curve") | ("groups_get_curve", "point"):
            return f"(CountedBy {numbers['parts.curve_size']})"
        case _, "label":  # tacit_label_in
            return "(UpTo 249)"
        case ("hkdf_expand_label", "context") | ("tls13_resumption_psk", _):  # tacit_context_in
            return "(UpTo 255)"
    return "AnyLength" if slot.mode is ir.Mode.IN else f"(UpTo {longest_output(function)})"


def _contents(function: ir.Function, slot: Slot, numbers: dict[str, int]) -> str:
    size, type_ = cells(slot.type), integer(slot.type)
    is_state = slot.mode is ir.Mode.INOUT and slot.name.partition(".")[0] in _STATES
    is_filled = slot.mode is ir.Mode.IN or is_state
    if slot.name == "parts.curve":  # Every `Parts` comes from `groups_layout`.
        return f"Start {numbers['parts.curve_size']} {numbers['parts.size']}"
    if size is None:
        extent = _extent(function, slot, numbers)
        return f"Span {type_} {extent}" if is_filled else f"BlankSpan {extent}"
    if is_filled:
        return f"Filled {_NARROWER.get((slot.name, type_), type_)} {size}"
    return f"Blank {size}"


def print_signature(function: ir.Function) -> str:
    numbers = {slot.name: i for i, slot in enumerate(slots(function))}
    entries = (
        f"({slot.secrecy.name.title()}, {_contents(function, slot, numbers)})"
        for slot in slots(function)
    )
    return f"[{'; '.join(entries)}]"
