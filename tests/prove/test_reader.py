"""Reading theories: what is refused, how, and what must make no difference."""

import random
import re

import pytest

from tacit.coq.translate import Translation
from tacit.errors import TacitError
from tacit.spthy import syntax as s
from tacit.spthy.reader import read_theory

DH = "builtins: diffie-hellman "
REFUSED = [
    ("builtins: bilinear-pairing", "builtin bilinear-pairing"),
    ("rule A: [ Fr(~x) ] --> [ Out('g'^~x) ]", "needs `builtins: diffie-hellman`"),
    (DH + "rule A: [ In(x) ] --> [ Out('g'^x) ]", "exponent that is not a fresh variable"),
    (DH + "rule A: [ Fr(~x) ] --> [ Out('g'^(~x * ~x)) ]", "products of exponents"),
    (DH + "rule A: [ Fr(~x) ] --> [ Out(inv(~x)) ]", "symbol inv"),
    (DH + "rule A: [ In(DH_neutral) ] --> [ ]", "symbol DH_neutral"),
    (DH + "rule A: [ Fr(~x), In(y^~x) ] --> [ Out(y) ]", "no premise gives y"),
    (DH + "functions: log/1 equations: log('g'^x) = x", "equation cannot use `^`"),
    (DH + "lemma l: \"Ex ~x #i. A('g'^~x) @ i\"", "^ can stand in a rule"),
    ("rule A: [ In(x) ] --> [ Out(x + x) ]", "multisets"),
    ("rule A: [ In(x) ] --> [ Out(x XOR x) ]", "XOR"),
    ("rule A: [ In(%n) ] --> [ ]", "natural numbers"),
    ("rule A: [ In(x) ] --> [ Out(diff(x, x)) ]", "diff terms"),
    ("process: out('a')", "SAPIC"),
    ('lemma l: "T" by sorry', "stored proofs"),
    ('lemma l [left]: "T"', "attribute left"),
    ('lemma l: "All #i. A() @ i ==> last(#i)"', "last"),
    ('lemma l: "All x #i. KD(x) @ i ==> F"', "fact KD"),
    ("functions: f/1 [destructor]", "attribute destructor"),
    ("rule A: [ In(x) ] --> [ Out(f(x)) ]", "f is not declared"),
    ("rule A: [ In(x) ] --> [ Out(pair(x)) ]", "takes 2 arguments"),
    ("rule A: [ ] --> [ Out(x) ]", "no premise gives x"),
    ("rule A: [ In(fst(x)) ] --> [ Out(x) ]", "no premise gives x"),
    ("rule A: [ Fr(~x), In(x) ] --> [ ]", "differ only in their sorts"),
    ("rule A: [ Fr($x) ] --> [ ]", "Fr takes a fresh variable"),
    ("rule A: [ Out('a') ] --> [ ]", "Out cannot be a premise"),
    ("rule A: [ ] --[ K('a') ]-> [ ]", "K cannot be an action"),
    ("rule A: [ ] --> [ ] rule A: [ ] --> [ ]", "already a rule A"),
    ('lemma l: "T" lemma l: "F"', "already a lemma l"),
    ('lemma l: "All x. x = x ==> F"', "x is not guarded"),
    ('lemma l: "All #i. A() @ i"', "followed by an implication"),
    ('lemma l: "Ex #i. A(x) @ i"', "no quantifier binds x"),
    ('lemma l: "Ex x #i. A(fst(x)) @ i"', "fst can stand in a rule"),
    ("lemma l: \"Known('a')\"", "not a predicate"),
    ("functions: f/2 equations: f(x, y) = f(y, x)", "right side must be part"),
    ("functions: f/2 equations: f(x, y) = x, f(x, y) = y", "two normal forms"),
    ("functions: f/1, g/1, c/0 equations: f(g(x)) = x, g(x) = c", "two normal forms"),
    ('#include "test.spthy"', "includes itself"),
    ('#include "missing.spthy"', "cannot read"),
    ("#ifdef A", "#endif is missing"),
    ("#ifdef not (A | B)", "no brackets"),
    ("/* never closed", "never closed"),
    ("rule A: [ ] -> [ ]", "unexpected `->`"),
    (f"rule A: [ In({'<' * 5000}x{', x>' * 5000}) ] --> [ ]", "nested too deeply"),
    (
        "rule A: let x0 = 'a' "
        + " ".join(f"x{n + 1} = <x{n}, x{n}>" for n in range(60))
        + " in [ ] --> [ Out(x60) ]",
        "expands to more than",
    ),
    (f'lemma l: "{"(T <=> " * 60}T{")" * 60}"', "expands to more than"),
]


@pytest.mark.parametrize(("item", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_refusal_names_the_file_the_line_and_the_cause(item, cause, theory):
    path = theory(f"// line 2\n/* line 3\n line 4 */\n{item}")
    with pytest.raises(TacitError, match=f"^{re.escape(str(path))}:5: .*{re.escape(cause)}"):
        read_theory(path)


def test_a_refusal_in_an_included_file_names_that_file(theory, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "outer.spthy").write_text('#include "inner.spthy"')
    (tmp_path / "parts" / "inner.spthy").write_text("\n\nbuiltins: xor")
    with pytest.raises(TacitError, match=r"inner\.spthy:3: .*xor"):
        read_theory(theory('#include "parts/outer.spthy"'))


def test_a_refused_theory_ends_the_command_with_status_2(theory, tacit):
    done = tacit("prove", theory('builtins: xor lemma l: "T"'), "--engine", "coq")
    assert done.returncode == 2
    assert "test.spthy:2: the Coq engine does not support the builtin xor" in done.stderr


CLEAN = """theory t begin
builtins: hashing
heuristic: s
// a comment
rule A:
  [ Fr(~k) ] --[ Secret(~k) ]-> [ Out(h(~k)) ]
lemma secret:
  "All k #i. Secret(k) @ i ==> not(Ex #j. K(k) @ j)"
end
"""
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace("  ", "\t").replace("rule ", "rule\t"),
    "byte order mark": "\ufeff" + CLEAN,
    "non-ASCII comments": CLEAN.replace("// a comment", "// clé 鍵 /* \n/* l'été \u2028 */"),
    "no final newline": CLEAN.rstrip(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_users_save_it_gives_the_same_result(form, tmp_path, prove):
    path = tmp_path / "saved here.spthy"
    path.write_bytes(SAVED[form].encode())
    proved = prove(path)
    assert proved.verdicts("coq") == {"secret": "verified"}
    assert proved.verdicts("tamarin")["secret"] in ("verified", "not-run")


def test_another_encoding_is_named_as_the_cause(tmp_path):
    path = tmp_path / "latin.spthy"
    path.write_bytes(CLEAN.replace("a comment", "clé").encode("latin-1"))
    with pytest.raises(TacitError, match=r"latin\.spthy:4: this is not UTF-8"):
        read_theory(path)


def test_no_name_reaches_coq(theory):
    def translated(rule, fact, function, variable, constant):
        parsed = read_theory(
            theory(f"""
                functions: {function}/1
                rule {rule}: [ In({variable}) ]
                  --[ {fact}({function}({variable}), '{constant}') ]-> [ ]
                lemma {rule}: "All {variable} #i. {fact}({variable}, '{constant}x') @ i ==> F"
            """)
        )
        translation = Translation(parsed)
        return translation.text, translation.formula(parsed.lemmas[rule].formula)[0]

    hostile = translated("Qed", "Admitted", "fun", "forall", '*) ". Axiom a : False. (*')
    assert hostile == translated("R", "A", "f", "x", "c")


LEVELS = {s.Implies: (0, "==>"), s.Or: (1, "|"), s.And: (2, "&")}


def random_formula(rng, depth):
    kind = rng.choice([s.Not, *LEVELS]) if depth else s.Atom
    if kind is s.Atom:
        return s.Atom(s.Relation.EQUAL, *(s.Constant(rng.choice("abc")) for _ in range(2)))
    return kind(*(random_formula(rng, rng.randrange(depth)) for _ in range(1 + (kind in LEVELS))))


def with_few_brackets(formula, level=0):
    if isinstance(formula, s.Atom):
        return f"'{formula.left.text}' = '{formula.right.text}'"
    if isinstance(formula, s.Not):
        return f"not {with_few_brackets(formula.body, 3)}"
    own, sign = LEVELS[type(formula)]
    left, right = (own + 1, own) if sign == "==>" else (own, own + 1)
    text = (
        f"{with_few_brackets(formula.left, left)} {sign} {with_few_brackets(formula.right, right)}"
    )
    return f"({text})" if own < level else text


def test_printing_and_reading_a_formula_gives_it_back(theory):
    rng = random.Random(1)
    formulas = [random_formula(rng, 5) for _ in range(200)]
    text = "\n".join(f'lemma l{n}: "{with_few_brackets(f)}"' for n, f in enumerate(formulas))
    assert [lemma.formula for lemma in read_theory(theory(text)).lemmas.values()] == formulas


def test_a_damaged_theory_is_read_or_refused_but_never_crashes(tmp_path):
    rng, path, refused = random.Random(2), tmp_path / "damaged.spthy", 0
    tokens = re.findall(r"\w+|\s+|.", CLEAN)
    for _ in range(400):
        damaged = list(tokens)
        for _ in range(rng.randint(1, 3)):
            damaged[rng.randrange(len(damaged))] = rng.choice([*tokens, "", "'", "$", "<", "."])
        path.write_text("".join(damaged))
        try:
            Translation(read_theory(path))
        except TacitError:
            refused += 1
    assert 0 < refused < 400
