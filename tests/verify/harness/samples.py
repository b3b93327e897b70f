"""Pieces of Rust as modules of the IR."""

from extraction.hacspec import extract
from extraction.hacspec.crates import Crates
from tests.code.harness.snippets import PRELUDE


def sample_module(folder, source):
    """The function `f` is exported as `sample_f`. Nothing checks that it keeps its secrets."""
    library = folder / "lib.rs"
    library.write_text(PRELUDE + source, encoding="utf-8")
    return extract(Crates(folder, {"sample": library}), "sample", "", ["sample"])
