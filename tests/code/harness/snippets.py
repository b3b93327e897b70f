"""Extracts a piece of Rust, as the crate `sample`."""

from dataclasses import replace

from extraction.hacspec import extract
from extraction.hacspec.crates import Crates
from extraction.pipeline import to_c

# On the first line, so that the lines of a snippet keep their numbers.
PRELUDE = "use libcrux_secrets::{CastOps, Declassify, U8, U32}; "


def snippet_to_c(folder, source, encode=str.encode, features=()):
    (folder / "lib.rs").write_bytes(encode(PRELUDE + source))
    module = extract(Crates(folder, {"sample": folder / "lib.rs"}), "sample", "", ["sample"])
    return to_c(replace(module, features=features))
