"""The key schedules in the models are those of hacspec/spec."""

import re
import shutil
import subprocess
from collections import defaultdict

import pytest

from tacit.claims import read_claims
from tacit.files import MODELS
from tacit.spthy import syntax as s
from tacit.spthy.reader import read_theory
from tacit.spthy.rewriting import match

# The schedules of hacspec/spec/examples/terms that make up each model's. The other modes of
# these protocols use the same files in schedules/.
SCHEDULES = {
    "kemtls": "kemtls kemtls_server record",
    "kemtls-mutual": "kemtls kemtls_mutual record",
    "kemtls-pdk": "pdk pdk_server record",
    "kemtls-pdk-mutual": "pdk pdk_mutual record",
    "hybrid-tls13": "tls13 hybrid unmixed record",
    "semistatic-dh": "tls13 semistatic semistatic_unmixed record",
    "semistatic-dh-mixed": "tls13 semistatic semistatic_mixed record",
    "optls": "optls",
    "optls-0rtt": "optls optls_0rtt",
}
# Each role has these inputs in its own way. Any other name must be the model's own.
INPUTS = {
    "ss_e": r"_e\b",
    "ss_S": r"_S\b",
    "ss_C": r"_C\b",
    "g_xy": r"'(\^|dh)'",
    "preceding": "",
    "configuration": "",
}
RECORD_PARAMETERS = ("suite", "traffic", "message")
PRIMITIVES = "builtins: hashing, symmetric-encryption functions: extract/2, expand/3, hmac/2, dh/2"
PROVERIF_PRIMITIVES = [
    *("zero() = '0'", "empty() = 'empty'", "hash(m) = h(m)", "decaps(c, k) = <c, k>"),
    *("expand_label(s, l, c) = expand(s, l, c)", "concatenate(a, b) = <a, b>"),
    *("encrypt(c, k, m) = senc(m, <c, k>)", "Finished(m) = m", "CertificateVerify(m) = m"),
]


@pytest.fixture
def expand(theory):
    """Expands `NAME = term` definitions, each on its own."""

    def run(definitions, macros=""):
        rules = (f"rule R{n}: let {text} in [ ] --> [ ]" for n, text in enumerate(definitions))
        parsed = read_theory(theory("\n".join([PRIMITIVES, macros, *rules]), "terms.spthy"))
        return [rule.lets[0] for rule in parsed.rules]

    return run


@pytest.fixture(scope="module")
def printed():
    command = ["cargo", "run", "--quiet", "--locked", "-p", "tacit-spec", "--example", "terms"]
    done = subprocess.run(command, cwd=MODELS.parent, capture_output=True, text=True, check=True)
    return done.stdout


def without_prefix(term):
    """The models spell out RFC 8446's prefix in one label."""
    if isinstance(term, s.App):
        return s.App(term.symbol, tuple(map(without_prefix, term.args)))
    return s.Constant("finished") if term == s.Constant("tls13 finished") else term


def tamarin_definitions(files, _names, _expand):
    """Each `let`, with the others of its rule."""
    theory = read_theory(files[".spthy"])
    if record := theory.macros.get("record"):
        yield "RECORD", record.body, dict(zip(RECORD_PARAMETERS, record.parameters, strict=True))
    for rule in theory.rules:
        lets = {name: without_prefix(term) for name, term in rule.lets}
        for name, term in lets.items():
            tagged = name in {"CF", "SF", "CV"}
            yield name, term.args[1] if tagged else term, lets


def proverif_text(main):
    """With its libraries, less unused processes, and with each function that a `def` is given."""
    libraries = re.findall(r"^\(\* library: (\S+) \*\)", main.read_text(), re.MULTILINE)
    text = "".join(path.read_text() for path in [*(main.parent / n for n in libraries), main])
    text = re.sub(r"(?s)\(\*.*?\*\)", "", text)
    for process, name in re.findall(r"(?m)^(let (\w+)\([^.]*\.)", text):
        unshadowed = re.sub(rf"(?s)\bdef \w+\([^)]*\b{name}\b.*?\n}}", "", text)
        if len(re.findall(rf"\b{name}\b", unshadowed)) == 1:
            text = text.replace(process, "")
    for name, arguments in re.findall(r"\bexpand (\w+)\(([^)]*)\)", text):
        parameters = re.search(rf"\bdef {name}\(([^)]*)\)", text)[1]
        for old, new in zip(parameters.split(","), arguments.split(","), strict=True):
            if f"letfun {new.strip()}(" in text:
                text = re.sub(rf"\b{old.strip()}\b", new.strip(), text)
    return text


def with_angles(text):
    """ProVerif's tuple (a, b) is Tamarin's <a, b>."""
    closing = []

    def bracket(found):
        if found[0] == ")":
            return closing.pop()
        closing.append(")" if found[1] else ">")
        return found[0] if found[1] else "<"

    return re.sub(r"(\w?)\(|\)", bracket, text)


def proverif_definitions(files, names, expand):
    """ProVerif's letfuns and terms are Tamarin's macros and terms, but for types and names."""
    text = proverif_text(files[".pv"])
    computed = re.findall(rf"(?:let|if) ((?:{'|'.join(names)}) = .*?) (?:in|then)\b", text)
    computed = [re.sub(r"\bstatic_secret\([^)]*\)", "SS", each) for each in computed]
    computed = [each for each in computed if "unseal(" not in each]
    computed.append("RECORD = seal(suite, traffic, message)")
    needed, macros = " ".join(computed), []
    for name, body in reversed(re.findall(r"letfun (\w+)([^.]*)\.", text)):
        if name != "dh" and re.search(rf"\b{name}\(", needed):
            needed += body
            macros.insert(0, name + re.sub(r": \w+", "", body))
    labels = re.findall(r"\w+", " ".join(re.findall(r"const ([\w, ]+): label", text)))
    spelled = [f"{name}() = '{name.removesuffix('_label').replace('_', ' ')}'" for name in labels]
    macros = ", ".join([*PROVERIF_PRIMITIVES, *spelled, *macros])
    for name, term in expand(map(with_angles, computed), with_angles(f"macros: {macros}")):
        yield name, term, {}


def agrees(specified, term, lets):
    values = {}
    return match(specified, term, values) and all(
        re.search(INPUTS[var.name], str(value))
        if var.name in INPUTS
        else value == lets.get(var.name, var)
        for var, value in values.items()
    )


@pytest.fixture
def differences(expand):
    """The names that a model defines otherwise than the specification, or not at all."""

    def run(definitions, model, printed, models=MODELS):
        lines = [line.split(" ", 1) for line in printed.splitlines()]
        wanted = SCHEDULES[model].split()
        assert set(wanted) <= {schedule for schedule, _ in lines}
        specified = defaultdict(list)
        for name, term in expand([text for schedule, text in lines if schedule in wanted]):
            specified[name].append(term)
        unseen = {(name, term) for name in specified for term in specified[name]}
        wrong, files = set(), read_claims(models / "claims.toml")[model].files
        for name, term, lets in definitions(files, specified, expand):
            if name in specified:
                met = {(name, each) for each in specified[name] if agrees(each, term, lets)}
                unseen -= met
                wrong |= set() if met else {name}
        return wrong | {name for name, _ in unseen}

    return run


BOTH = pytest.mark.parametrize("definitions", [tamarin_definitions, proverif_definitions])


@BOTH
@pytest.mark.parametrize("model", SCHEDULES)
def test_the_models_agree_with_the_specification(definitions, model, printed, differences):
    assert differences(definitions, model, printed) == set()


@BOTH
@pytest.mark.parametrize(
    ("model", "old", "new", "names"),
    [
        ("kemtls-pdk", "'early data'", "'c e traffic'", {"ETS"}),
        ("hybrid-tls13", "<ss_e, g_xy>", "<g_xy, ss_e>", {"HS"}),
        ("semistatic-dh", "'finished'", "'verify'", {"CV", "SF", "CF"}),
        ("optls", "'client finished'", "'server finished'", {"CF"}),
        ("kemtls", "'key'", "'iv'", {"RECORD"}),
    ],
)
def test_a_change_in_the_specification_is_noticed(
    definitions, model, old, new, names, printed, differences
):
    assert differences(definitions, model, printed.replace(old, new)) == names


@pytest.mark.parametrize(
    ("definitions", "place"),
    [
        (tamarin_definitions, "tamarin/schedules/{}.spthy"),
        (proverif_definitions, "proverif/schedules/{}.pvl"),
    ],
)
@pytest.mark.parametrize(
    ("model", "file", "old", "new", "name"),
    [
        ("kemtls", "kemtls", r"advance\(HS, ss_S\)", "advance(ss_S, HS)", "AHS"),
        ("kemtls-mutual", "mutual", r"advance\(AHS, ss_C\)", "advance(AHS, AHS)", "MS"),
        ("kemtls-pdk", "pdk", r"advance\(ES, ss_e\)", "advance(ss_e, ES)", "HS"),
        ("semistatic-dh-mixed", "semistatic", r"advance\(HS, SS\)", "advance(SS, HS)", "MS"),
        ("optls", "optls", r"\(xES, ('?expanded)", r"(xSS, \1", "master"),
    ],
)
def test_a_change_in_a_model_is_noticed(
    definitions, place, model, file, old, new, name, printed, differences, tmp_path
):
    models = shutil.copytree(MODELS, tmp_path / "models")
    path = models / place.format(file)
    path.write_text(re.sub(old, new, path.read_text()))
    assert differences(definitions, model, printed, models) == {name}
