"""The secrecy of an export, from the signature that jasmin-ct checks it against."""

import re

from extraction import ir

# What is transient is secret only under speculation, which the IR does not model.
_LEVELS = {
    "ct": {"public": ir.Secrecy.PUBLIC, "secret": ir.Secrecy.SECRET},
    "sct": {
        "public": ir.Secrecy.PUBLIC,
        "transient": ir.Secrecy.PUBLIC,
        "secret": ir.Secrecy.SECRET,
    },
}
_POINTER = re.compile(r"\{\s*ptr\s*:\s*(?:public|transient)\s*,\s*val\s*:\s*(\w+)\s*\}")
_ARROW, _PRODUCT = "->|\N{RIGHTWARDS ARROW}", "[*\N{MULTIPLICATION SIGN}]"


def read_contract(
    position: ir.Position, notes: dict[str, str], counts: tuple[int, int]
) -> list[list[ir.Secrecy]]:
    """The labels of the arguments, and those of the results. `counts` is how many each has."""
    kinds = [kind for kind in _LEVELS if kind in notes]
    if len(kinds) == 1:
        levels, text = _LEVELS[kinds[0]], notes[kinds[0]]
        sides = [
            [level.strip() for level in re.split(_PRODUCT, side)] if side.strip("() \t\r\n") else []
            for side in re.split(_ARROW, _POINTER.sub(r"\1", text) if "sct" in kinds else text)
        ]
        known = all(level in levels for side in sides for level in side)
        if known and tuple(map(len, sides)) == counts:
            return [[levels[level] for level in side] for side in sides]
    reason = "an export needs one `sct` or `ct`: public, transient or secret for each argument"
    raise ir.Refusal(position, f"{reason} and result")
