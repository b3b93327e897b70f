"""The front end for hacspec: a subset of Rust, which docs/extraction.md describes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from extraction import ir
from extraction.hacspec import instructions
from extraction.hacspec.crates import Crates, Item, Module
from extraction.hacspec.program import Argument, Context, Definition, Program, generic_parameters
from extraction.hacspec.statements import translate_constant, translate_function


def read_crates(root: Path) -> Crates:
    folder = root / "hacspec"
    return Crates(root, {f"tacit_{c}": folder / c / "src" / "lib.rs" for c in ("spec", "impl")})


def translate(root: Path) -> list[ir.Module]:
    crates = read_crates(root)
    kems = ("mlkem", "expanded", "kyber", "compare")
    schedules = (
        *("hash", "hmac", "hkdf", "transcript", "order", "steps", "tls13", "kemtls"),
        *(f"pdk::{step}_secret" for step in ("early", "early_traffic", "master", "mutual_master")),
        *("semistatic::mixed_master_secret", "optls"),
    )
    avx512 = extract(
        crates,
        "mlkem_avx512",
        "ML-KEM and Kyber with AVX-512. A name ends in its k: 2, 3 or 4 for 512, 768 or 1024.",
        [f"tacit_impl::avx512::{name}" for name in ("mlkem", "expanded", "kyber")],
        (2, 3, 4),
    )
    return [
        extract(
            crates,
            "mlkem_portable",
            "ML-KEM and Kyber in portable C. A name ends in its k: 2, 3 or 4 for 512, 768 or 1024.",
            [f"tacit_impl::{name}" for name in kems],
            (2, 3, 4),
        ),
        extract(crates, "groups", "The key shares of the ML-KEM groups.", ["tacit_spec::groups"]),
        extract(
            crates,
            "key_schedules",
            "SHA-256, SHA-384, HMAC, HKDF and the key schedules in portable C.",
            [f"tacit_spec::{name}" for name in schedules],
            [f"tacit_impl::sha2::{name}" for name in ("Sha256", "Sha384")],
        ),
        replace(avx512, prefix="avx512_", features=instructions.FEATURES),
    ]


def extract(
    crates: Crates,
    name: str,
    comment: str,
    paths: Sequence[str],
    instances: Sequence[str | int] = (),
) -> ir.Module:
    """Exports each function of `paths`, or each `pub fn` of a module there. One with a generic
    parameter is exported for each of `instances`: the path of a struct, or a `usize`."""
    program = Program(crates, translate_function, translate_constant)

    def find(path: str) -> object:
        return crates.find(tuple(path.split("::")), Module("", None))

    def argument(instance: str | int) -> Argument:
        if isinstance(instance, int):
            return ir.Literal(instance, ir.SIZE)
        struct = find(instance)
        assert isinstance(struct, Item), f"no struct {instance}"
        return program.record(struct)

    items: list[Item] = []
    for path in paths:
        found = find(path)
        assert isinstance(found, Module | Item), f"no module or function {path}"
        members = found.names.values() if isinstance(found, Module) else [found]
        items += [item for item in members if isinstance(item, Item) and _is_public_function(item)]

    def export(item: Item, arguments: list[Argument]) -> ir.Function:
        try:
            return program.function(Definition(item, Context(item.module)), arguments, item.node)
        except RecursionError as error:
            raise item.node.refusal("its definitions nest too deeply") from error

    generic = [item for item in items if generic_parameters(item)]
    exports = [export(item, []) for item in items if item not in generic]
    exports += [export(item, [argument(instance)]) for instance in instances for item in generic]
    return program.module(name, comment, exports)


def _is_public_function(item: Item) -> bool:
    return item.node.kind == "function_item" and item.node.children[0].text == "pub"
