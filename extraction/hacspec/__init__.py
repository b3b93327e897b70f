"""The front end for hacspec: a subset of Rust, which docs/extraction.md describes."""

from collections.abc import Sequence
from pathlib import Path

from extraction import ir
from extraction.hacspec.crates import Crates, Item, Module
from extraction.hacspec.program import Argument, Context, Definition, Program, generic_parameters
from extraction.hacspec.statements import translate_constant, translate_function


def read_crates(root: Path) -> Crates:
    folder = root / "hacspec"
    return Crates(root, {f"tacit_{c}": folder / c / "src" / "lib.rs" for c in ("spec", "impl")})


def translate(root: Path) -> list[ir.Module]:
    crates = read_crates(root)
    return [
        extract(crates, "mlkem768_portable", "ML-KEM-768 in portable C.", ["tacit_impl::mlkem768"]),
        extract(
            crates,
            "key_schedules",
            "SHA-256, HMAC, HKDF, and the key schedules of TLS 1.3 and KEMTLS.",
            [f"tacit_spec::{name}" for name in ("hash", "hmac", "hkdf", "tls13", "kemtls")],
            "tacit_impl::sha256::Sha256",
        ),
    ]


def extract(
    crates: Crates, name: str, comment: str, modules: Sequence[str], argument: str | int = 0
) -> ir.Module:
    """Exports each `pub fn` of the modules. Its generic parameter, if it has one, is `argument`:
    the path of a struct, or a `usize`."""
    program = Program(crates, translate_function, translate_constant)

    def find(path: str) -> object:
        return crates.find(tuple(path.split("::")), Module("", None))

    instance: Argument
    if isinstance(argument, int):
        instance = ir.Literal(argument, ir.SIZE)
    else:
        struct = find(argument)
        assert isinstance(struct, Item), f"no struct {argument}"
        instance = program.record(struct)

    exports = []
    for path in modules:
        module = find(path)
        assert isinstance(module, Module), f"no module {path}"
        for item in module.names.values():
            if isinstance(item, Item) and _is_public_function(item):
                arguments = [instance] if generic_parameters(item) else []
                definition = Definition(item, Context(module))
                try:
                    exports.append(program.function(definition, arguments, item.node))
                except RecursionError as error:
                    raise item.node.refusal("its definitions nest too deeply") from error
    return program.module(name, comment, exports)


def _is_public_function(item: Item) -> bool:
    return item.node.kind == "function_item" and item.node.children[0].text == "pub"
