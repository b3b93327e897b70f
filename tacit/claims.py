"""What is to be checked: a model of a claims file, or a user's own theory."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tacit.engines import ENGINES
from tacit.engines.base import DECISIVE, Verdict
from tacit.errors import TacitError
from tacit.files import MODELS, read_text

BUNDLED = MODELS / "claims.toml"
_FILE_KEYS = {"tamarin": ".spthy", "proverif": ".pv"}


@dataclass(frozen=True)
class Claim:
    lemma: str
    sentence: str
    source: str = ""
    expected: Verdict = Verdict.VERIFIED
    not_applicable: Mapping[str, str] = field(default_factory=dict)  # the reason, by engine


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    files: Mapping[str, Path]  # by suffix
    claims: Mapping[str, Claim] | None  # None for a user's file: its lemmas are its claims
    part_of: str | None = None  # the model that this is a mode or a variant of

    def expected(self) -> dict[str, Verdict]:
        return {lemma: claim.expected for lemma, claim in (self.claims or {}).items()}


def _checked(
    table: Any, kinds: Mapping[str, type], optional: set[str], where: str
) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise TacitError(f"{where} must be a table")
    for key in table.keys() - kinds.keys():
        raise TacitError(f"{where} has the unknown key `{key}`")
    for key, kind in kinds.items():
        if not isinstance(table.get(key), kind) and (key in table or key not in optional):
            raise TacitError(f"{where} needs `{key}`, as a {'string' if kind is str else 'table'}")
    return table


def _claim(lemma: str, table: Any, where: str) -> Claim:
    kinds = {"sentence": str, "source": str, "expected": str, "not_applicable": dict}
    table = _checked(table, kinds, {"source", "not_applicable"}, where)
    if table["expected"] not in DECISIVE:
        raise TacitError(f"{where} must expect `verified` or `falsified`")
    reasons = _checked(
        table.get("not_applicable", {}),
        dict.fromkeys(ENGINES, str),
        set(ENGINES),
        f"{where}.not_applicable",
    )
    expected = Verdict(table["expected"])
    return Claim(lemma, table["sentence"], table.get("source", ""), expected, reasons)


def read_claims(path: Path) -> dict[str, Model]:
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise TacitError(str(error), path) from None
    models = {}
    kinds = {"title": str, "paper": str, "part_of": str, "claims": dict}
    kinds |= dict.fromkeys(_FILE_KEYS, str)
    for name, table in tables.items():
        _checked(table, kinds, {"paper", "part_of", *_FILE_KEYS}, f"{path}: {name}")
        if table.get("part_of", name) not in tables:
            raise TacitError(f"{name} is part of `{table['part_of']}`, which is no model", path)
        files = {end: path.parent / table[key] for key, end in _FILE_KEYS.items() if key in table}
        claims = {
            lemma: _claim(lemma, claim, f"{path}: {name}.claims.{lemma}")
            for lemma, claim in table["claims"].items()
        }
        models[name] = Model(name, table["title"], files, claims, table.get("part_of"))
    return models


def with_parts(names: Iterable[str], models: Mapping[str, Model]) -> list[Model]:
    """Each named model or file, followed by its parts, and none twice."""
    found = {
        model.name: model
        for name in names
        for model in (find_model(name, models), *(m for m in models.values() if m.part_of == name))
    }
    return list(found.values())


def find_model(name: str, models: Mapping[str, Model]) -> Model:
    if name in models:
        return models[name]
    path = Path(name)
    suffix = path.suffix.lower()
    if suffix not in _FILE_KEYS.values():
        raise TacitError(
            f"`{name}` is neither a model ({', '.join(models)}) nor a .spthy or .pv file"
        )
    read_text(path)  # so that an unreadable file is reported once, and not by each engine
    return Model(name, name, {suffix: path}, None)
