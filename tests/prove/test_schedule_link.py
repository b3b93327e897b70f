"""The key schedule in the KEMTLS models is the one in hacspec/spec."""

import re
import shutil
import subprocess

import pytest

from tacit.files import MODELS
from tacit.spthy import syntax as s
from tacit.spthy.reader import read_theory
from tacit.spthy.rewriting import match

PRIMITIVES = "builtins: hashing functions: extract/2, expand/3, hmac/2"
FINISHED = s.App(s.PAIR, (s.Constant("Finished"), s.Var("mac")))


@pytest.fixture
def expand(theory):
    """Expands `NAME = term` definitions, each on its own."""

    def run(definitions, macros=""):
        rules = (f"rule R{n}: let {text} in [ ] --> [ ]" for n, text in enumerate(definitions))
        parsed = read_theory(theory("\n".join([PRIMITIVES, macros, *rules]), "terms.spthy"))
        return [rule.lets[0] for rule in parsed.rules]

    return run


@pytest.fixture
def specified(expand):
    command = ["cargo", "run", "--quiet", "--locked", "-p", "tacit-spec", "--example", "terms"]
    done = subprocess.run(command, cwd=MODELS.parent, capture_output=True, text=True, check=True)
    return dict(expand(done.stdout.splitlines()))


def tamarin_definitions(models, _):
    """Each `let`, with the others of its rule."""
    for rule in read_theory(models / "tamarin/kemtls.spthy").rules:
        for name, term in rule.lets:
            parts = {}
            yield (
                name,
                parts[s.Var("mac")] if match(FINISHED, term, parts) else term,
                dict(rule.lets),
            )


def proverif_definitions(models, expand):
    """ProVerif's letfuns and terms are Tamarin's macros and terms, but for types and names."""
    main = (models / "proverif/kemtls.pv").read_text()
    libraries = re.findall(r"^\(\* library: (\S+) \*\)", main, re.MULTILINE)
    texts = {name: (models / "proverif" / name).read_text() for name in libraries} | {"": main}
    texts = {name: re.sub(r"(?s)\(\*.*?\*\)", "", text) for name, text in texts.items()}
    schedules = "".join(text for name, text in texts.items() if name.startswith("schedules/"))
    labels = re.findall(r"\w+", " ".join(re.findall(r"const ([\w, ]+): label", schedules)))
    macros = [
        *("zero() = '0'", "empty() = 'empty'", "hash(m) = h(m)", "decaps(c, k) = <c, k>"),
        *("expand_label(s, l, c) = expand(s, l, c)", "Finished(mac) = mac"),
        *(f"{label}() = '{label.replace('_', ' ')}'" for label in labels),
        *(
            re.sub(r": \w+", "", body)
            for body in re.findall(r"letfun ([^.]*)\.", schedules)
            if "crypt(" not in body
        ),
    ]
    names = "HS|AHS|MS|[CS]A?[HA]TS|CF|SF"
    found = re.findall(rf"(?:let|if) ((?:{names}) = .*?) (?:in|then)\b", "".join(texts.values()))
    computed = [text for text in found if "unseal(" not in text]
    for name, term in expand(computed, "macros: " + ", ".join(macros)):
        yield name, term, {}


def differences(definitions, specified):
    """The names that a model defines otherwise than the specification, or not for both roles."""
    seen, wrong = [], set()
    for name, term, lets in definitions:
        if name not in specified:
            continue
        seen.append(name)
        values = {}
        if not match(specified[name], term, values):
            wrong.add(name)
        for var, value in values.items():
            if var.name.startswith("ss_"):  # each role has a KEM secret in its own way
                agrees = bool(s.variables(value))
            else:
                agrees = value == lets.get(var.name, var)
            wrong |= set() if agrees else {name}
    return wrong | {name for name in specified if seen.count(name) < 2}


@pytest.mark.parametrize("definitions", [tamarin_definitions, proverif_definitions])
def test_the_models_agree_with_the_specification(definitions, specified, expand):
    assert len(specified) == 11
    assert differences(definitions(MODELS, expand), specified) == set()


@pytest.mark.parametrize(
    ("definitions", "file", "old", "new", "name"),
    [
        (tamarin_definitions, "tamarin/schedules/kemtls.spthy", "'c ahs", "'c hs", "CAHTS"),
        (
            tamarin_definitions,
            "tamarin/schedules/kemtls.spthy",
            "e(HS, ss_S)",
            "e(ss_S, HS)",
            "AHS",
        ),
        (
            proverif_definitions,
            "proverif/schedules/kemtls.pvl",
            "e(HS, ss_S)",
            "e(HS, zero)",
            "AHS",
        ),
    ],
)
def test_a_change_on_one_side_is_noticed(
    definitions, file, old, new, name, specified, expand, tmp_path
):
    models = shutil.copytree(MODELS, tmp_path / "models")
    (models / file).write_text((models / file).read_text().replace(old, new))
    assert differences(definitions(models, expand), specified) == {name}
