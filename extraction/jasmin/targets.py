"""The processors that a Jasmin program may be written for."""

from dataclasses import dataclass
from pathlib import Path

from extraction import ir
from extraction.jasmin import instructions


@dataclass(frozen=True)
class Target:
    name: str
    features: tuple[str, ...]
    """Those that its C needs, as GCC names them."""
    vectors: tuple[ir.Vector, ...]
    instructions: dict[str, ir.Instruction]


AVX2 = Target("avx2", ("avx2", "bmi", "bmi2", "popcnt"), (ir.V128, ir.V256), instructions.AVX2)
SHANI = Target("shani", ("sha", "sse4.1"), (ir.V128,), instructions.SHANI)


def target_of(path: Path) -> Target:
    return SHANI if path.stem == "sha256" else AVX2
