"""What is to be checked: a model of a claims file, or a user's own theory."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template
from typing import Any

from tacit.engines import ENGINES
from tacit.engines.base import DECISIVE, Verdict
from tacit.errors import TacitError
from tacit.files import MODELS, read_text

BUNDLED = MODELS / "claims.toml"
_FILE_KEYS = {"tamarin": ".spthy", "proverif": ".pv"}
_KIND_NAMES: Mapping[type, str] = {str: "string", dict: "table", list: "list"}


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
    assumes: str = ""  # conditions of its claims, which their sentences leave out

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
            raise TacitError(f"{where} needs `{key}`, as a {_KIND_NAMES[kind]}")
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


def _claims(tables: Any, where: str) -> dict[str, Claim]:
    if not isinstance(tables, dict):
        raise TacitError(f"{where} must be a table")
    return {lemma: _claim(lemma, table, f"{where}.{lemma}") for lemma, table in tables.items()}


def _taken(table: Mapping[str, Any], shared: Mapping[str, Claim], where: str) -> dict[str, Claim]:
    """The shared claims that a model lists, with its own stages in their sentences."""
    stages = table.get("stages", {})
    _checked(stages, dict.fromkeys(stages, str), set(), f"{where}.stages")
    taken = {}
    for lemma in map(str, table.get("shares", [])):
        if lemma not in shared:
            raise TacitError(f"{where} shares `{lemma}`, and there is no shared.{lemma}")
        if lemma in table.get("claims", {}):
            raise TacitError(f"{where} both shares `{lemma}` and has its own")
        sentence = Template(shared[lemma].sentence)
        for name in set(sentence.get_identifiers()) - stages.keys():
            raise TacitError(f"{where} needs `stages.{name}`, for shared.{lemma}")
        taken[lemma] = replace(shared[lemma], sentence=sentence.safe_substitute(stages))
    return taken


def read_claims(path: Path) -> dict[str, Model]:
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise TacitError(str(error), path) from None
    shared = _claims(tables.pop("shared", {}), f"{path}: shared")
    models = {}
    kinds: dict[str, type] = {"shares": list, "stages": dict, "claims": dict}
    kinds |= dict.fromkeys(["title", "paper", "part_of", "assumes", *_FILE_KEYS], str)
    for name, table in tables.items():
        where = f"{path}: {name}"
        _checked(table, kinds, kinds.keys() - {"title"}, where)
        if table.get("part_of", name) not in tables:
            raise TacitError(f"{name} is part of `{table['part_of']}`, which is no model", path)
        files = {end: path.parent / table[key] for key, end in _FILE_KEYS.items() if key in table}
        claims = _taken(table, shared, where) | _claims(table.get("claims", {}), f"{where}.claims")
        part_of, assumes = table.get("part_of"), table.get("assumes", "")
        models[name] = Model(name, table["title"], files, claims, part_of, assumes)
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
