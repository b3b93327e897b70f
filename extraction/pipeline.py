"""From the sources to the generated files of extraction/c/."""

import re
from collections.abc import Callable
from pathlib import Path

from extraction import hacspec, ir, jasmin, secrecy, wellformed
from extraction.printer import print_module
from extraction.printer.module import BANNER, print_declarations
from extraction.printer.prefix import print_prefix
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


def generate(everything: list[ir.Module]) -> dict[str, str]:
    """Each generated file's name and its text, before layout."""
    symbols = jasmin.assembly_names(ROOT)
    assembled = [m for m in everything if any(m.prefix + f.name in symbols for f in m.functions)]
    declarations = [print_declarations(module, symbols) for module in assembled]
    heading = f"{BANNER}\n//\n// What jasminc makes of jasmin/, for a build with TACIT_JASMIN.\n"
    return {f"{module.name}.inc": to_c(module) for module in everything} | {
        "primitives.inc": print_primitives(),
        "assembly.inc": "\n".join([heading, *declarations]),
        "tacit-prefix.h": print_prefix((OUTPUT / "tacit.h").read_text(encoding="utf-8")),
    }


def tokens(c: str) -> list[str]:
    """All but the layout. A comment is one token, so that it cannot swallow a line unseen."""
    pattern = r"//.*|\w+|[-+&|<>=!*^]=|<<|>>|&&|\|\||\+\+|--|\S"
    return [token.rstrip() for token in re.findall(pattern, c.replace("\\\n", " "))]


def stale_files(everything: list[ir.Module]) -> list[str]:
    """Those of extraction/c/ that differ from what these modules give."""
    return [
        name
        for name, text in generate(everything).items()
        if tokens(text) != tokens((OUTPUT / name).read_text(encoding="utf-8"))
    ]
