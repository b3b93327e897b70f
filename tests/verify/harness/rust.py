"""Runs the Rust models of hacspec/vector, in a program that is written for the cases."""

import json
import re

from extraction.hacspec.instructions import CRATE
from tests.code.harness.build import ROOT, cargo, run

_SOURCE = ROOT / "hacspec" / "vector" / "src" / "lib.rs"
# The extractor makes these into views of memory and a literal.
_NO_INSTRUCTIONS = {"load", "constant", "store", "setzero_si512"}

_PRELUDE = f"""
use {CRATE}::*;

trait Operand {{
    fn read(bytes: &[u8]) -> Self;
    fn show(self);
}}

impl Operand for Vector {{
    fn read(bytes: &[u8]) -> Self {{ load(bytes) }}
    fn show(self) {{
        let mut bytes = [0u8; 64];
        store(&mut bytes, self);
        println!("{{bytes:?}}");
    }}
}}

macro_rules! scalars {{
    ($($type:ty),*) => {{$(impl Operand for $type {{
        fn read(bytes: &[u8]) -> Self {{ Self::from_le_bytes(bytes.try_into().unwrap()) }}
        fn show(self) {{ println!("{{:?}}", self.to_le_bytes()); }}
    }})*}};
}}
scalars!(u8, i16, u16, i32, u32, u64);
"""


def modelled():
    """The name of each model."""
    names = re.findall(r"(?m)^pub (?:const )?fn (\w+)", _SOURCE.read_text(encoding="utf-8"))
    return set(names) - _NO_INSTRUCTIONS


def _literal(value, type_):
    data = (value % 2**type_.bits).to_bytes(type_.bits // 8, "little")
    return 'b"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'


def _loop(model, trial):
    cases = (", ".join(map(_literal, case, trial.types)) for case in trial.cases)
    operands = ", ".join(f"Operand::read(case.{n})" for n in range(len(trial.types)))
    generics = (", ".join(map(str, last)) for last in trial.immediates)
    calls = "".join(f"{model}::<{generic}>({operands}).show();\n" for generic in generics)
    return f"for case in [{', '.join(f'({case},)' for case in cases)}] {{\n{calls}}}\n"


def in_rust(folder, trials):
    """For each model by name, what it gives on each case of its trial with each immediate."""
    messages = cargo("build", "--package=tacit-vector", "--message-format=json").splitlines()
    built = (m for m in map(json.loads, messages) if m.get("target", {}).get("name") == CRATE)
    library = ROOT / next(built)["filenames"][0]
    source, program = folder / "models.rs", folder / "models"
    loops = "".join(_loop(model, trial) for model, trial in trials.items())
    source.write_text(f"{_PRELUDE}\nfn main() {{\n{loops}}}\n", encoding="utf-8")
    found = "--extern", f"{CRATE}={library}", "-L", library.parent / "deps"
    run("rustc", "--edition=2024", *found, "-o", program, source)
    results = (int.from_bytes(json.loads(line), "little") for line in run(program).splitlines())
    return {
        model: [next(results) for _ in trial.cases for _ in trial.immediates]
        for model, trial in trials.items()
    }
