"""From the sources to the generated files of extraction/c/."""

from collections.abc import Callable
from pathlib import Path

from extraction import hacspec, ir, jasmin, secrecy, wellformed
from extraction.printer import print_module
from extraction.printer.primitives import print_primitives

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "extraction" / "c"

FRONT_ENDS: tuple[Callable[[Path], list[ir.Module]], ...] = (hacspec.translate, jasmin.translate)


def to_c(module: ir.Module) -> str:
    wellformed.check(module)
    secrecy.check(module)
    return print_module(module)


def modules() -> list[ir.Module]:
    return [module for translate in FRONT_ENDS for module in translate(ROOT)]


def generate() -> dict[str, str]:
    """Each generated file's name and its text, before layout."""
    return {"primitives.inc": print_primitives()} | {f"{m.name}.inc": to_c(m) for m in modules()}
