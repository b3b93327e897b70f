"""The key schedules in the ProVerif models are those in the Tamarin models.

`make verify` proves that the latter are those of hacspec/spec.
"""

import re
import shutil

import pytest

from tacit.claims import read_claims
from tacit.files import MODELS
from tacit.spthy import syntax as s
from tacit.spthy.reader import read_theory
from tacit.spthy.rewriting import match

# The other modes of these protocols use the same files in schedules/.
COMPARED = [
    *("kemtls", "kemtls-mutual", "kemtls-pdk", "kemtls-pdk-mutual", "hybrid-tls13"),
    *("semistatic-dh", "semistatic-dh-mixed", "optls", "optls-0rtt"),
]
# The ProVerif models' names for a transcript or a configuration that depends on the mode.
VARYING = {"messages", "configuration"}
RECORD_PARAMETERS = ("suite", "traffic", "message")
PRIMITIVES = """builtins: hashing, symmetric-encryption
    functions: extract/2, expand/3, hmac/2, dh/2, decaps/2"""
PROVERIF_PRIMITIVES = [
    *("zero() = '0'", "empty() = 'empty'", "hash(m) = h(m)"),
    *("expand_label(s, l, c) = expand(s, l, c)", "concatenate(a, b) = <a, b>"),
    *("encrypt(c, k, m) = senc(m, <c, k>)", "Finished(m) = <'Finished', m>"),
    "CertificateVerify(m) = <'CertificateVerify', m>",
]


@pytest.fixture
def expand(theory):
    """Expands `NAME = term` definitions, each on its own."""

    def run(definitions, macros=""):
        rules = (f"rule R{n}: let {text} in [ ] --> [ ]" for n, text in enumerate(definitions))
        parsed = read_theory(theory("\n".join([PRIMITIVES, macros, *rules]), "terms.spthy"))
        return [rule.lets[0] for rule in parsed.rules]

    return run


def plain(term, names):
    """With `names` for its parts, and without what the two provers' models write differently."""
    match term:
        case s.Var(name):
            return s.Var(name)
        case s.Constant("tls13 finished"):
            return s.Constant("finished")
        case s.App(s.Symbol("decaps"), (s.Var(ct), s.Var(sk))) if ct[2:] == sk[2:]:
            return s.Var(f"ss{ct[2:]}")
        case s.App(symbol, args):
            parts = tuple(names.get(arg) or plain(arg, names) for arg in args)
            return s.App(s.POWER if symbol.name == "dh" else symbol, parts)
    return term


def is_derived(term):
    """Whether it is a hash, a key, or a MAC in its message."""
    match term:
        case s.App(s.PAIR, (s.Constant(), s.App(s.Symbol("hmac")))):
            return True
    return isinstance(term, s.App) and term.symbol.name in {"h", "extract", "expand"}


def tamarin_definitions(path):
    theory = read_theory(path)
    if record := theory.macros.get("record"):
        parameters = zip(record.parameters, map(s.Var, RECORD_PARAMETERS), strict=True)
        yield "RECORD", plain(record.body, dict(parameters))
    for rule in theory.rules:
        names = {term: s.Var(name) for name, term in rule.lets}
        yield from ((name, plain(term, names)) for name, term in rule.lets if is_derived(term))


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


def proverif_definitions(path, names, expand):
    """ProVerif's letfuns and terms are Tamarin's macros and terms, but for types and names."""
    text = proverif_text(path)
    computed = re.findall(rf"(?:let|if) ((?:{'|'.join(names)}) = .*?) (?:in|then)\b", text)
    computed = [re.sub(r"\bstatic_secret\([^)]*\)", "SS", each) for each in computed]
    computed = [each for each in computed if "unseal(" not in each]
    if "RECORD" in names:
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
        yield name, plain(term, {})


def agree(proverif, tamarin):
    values = {}
    return match(proverif, tamarin, values) and all(
        var.name in VARYING or value == var for var, value in values.items()
    )


def differences(model, expand, models=MODELS):
    """The names that one of the two defines in a way that the other does not."""
    files = read_claims(models / "claims.toml")[model].files
    tamarin = set(tamarin_definitions(files[".spthy"]))
    proverif = set(proverif_definitions(files[".pv"], {name for name, _ in tamarin}, expand))
    pairs = [(p, t) for p in proverif for t in tamarin if p[0] == t[0] and agree(p[1], t[1])]
    unpaired = (proverif - {p for p, _ in pairs}) | (tamarin - {t for _, t in pairs})
    return {name for name, _ in unpaired}


@pytest.mark.parametrize("model", COMPARED)
def test_the_two_provers_have_the_same_schedule(model, expand):
    assert differences(model, expand) == set()


@pytest.mark.parametrize("place", ["tamarin/schedules/{}.spthy", "proverif/schedules/{}.pvl"])
@pytest.mark.parametrize(
    ("model", "file", "old", "new", "name"),
    [
        ("kemtls", "kemtls", r"advance\(HS, ss_S\)", "advance(ss_S, HS)", "AHS"),
        ("kemtls-mutual", "mutual", r"advance\(AHS, ss_C\)", "advance(AHS, AHS)", "MS"),
        ("kemtls-pdk", "pdk", r"advance\(ES, ss_e\)", "advance(ss_e, ES)", "HS"),
        ("semistatic-dh-mixed", "semistatic", r"advance\(HS, SS\)", "advance(SS, HS)", "MS"),
        ("hybrid-tls13", "hybrid", "ss_e, g_xy([>)]\\))", r"g_xy, ss_e\1", "HS"),
        ("kemtls", "tls13", r"\(\w+, ('key'|key_label)", r"(message, \1", "RECORD"),
        ("optls", "optls", r"\(xES, ('?expanded)", r"(xSS, \1", "master"),
    ],
)
def test_a_change_in_a_model_is_noticed(place, model, file, old, new, name, expand, tmp_path):
    models = shutil.copytree(MODELS, tmp_path / "models")
    path = models / place.format(file)
    path.write_text(re.sub(old, new, path.read_text()))
    assert differences(model, expand, models) == {name}
