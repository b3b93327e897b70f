"""What must be read to trust the theorems about the C stays apart from the proofs."""

import re

from extraction.pipeline import ROOT

CODE = ROOT / "proofs" / "Code"
DEFINING = {
    *("From", "Export", "Import", "Open", "Section", "End", "Variable", "Variables"),
    *("Definition", "Fixpoint", "Inductive", "Record", "Let", "Notation", "Arguments"),
    "Context",
}


def sentences(path):
    text = re.sub(r'(?s)\(\*.*?\*\)|"[^"]*"', " ", path.read_text(encoding="utf-8"))
    return [words for sentence in re.split(r"\.\s", text) if (words := sentence.split())]


def semantics():
    files = sorted((CODE / "Semantics").glob("*.v"))
    assert files
    return files


def test_a_trusted_file_holds_only_definitions():
    trusted = [path for path in CODE.rglob("*.v") if "Trusted:" in path.read_text(encoding="utf-8")]
    assert {*semantics(), *(CODE / "Exports").glob("*.v")} <= set(trusted)
    for path in trusted:
        assert {words[0] for words in sentences(path)} <= DEFINING, path.name


def test_the_semantics_imports_only_itself_and_the_standard_library():
    own = {f"Code.Semantics.{path.stem}" for path in semantics()}
    for path in semantics():
        for words in sentences(path):
            if "Require" in words and words[:2] != ["From", "Coq"]:
                assert set(words) - own <= {"From", "Tacit", "Require", "Import", "Export"}, path


def test_nothing_is_admitted_even_where_no_theorem_uses_it():
    assuming = {"Admitted", "Axiom", "Axioms", "Parameter", "Parameters", "Conjecture"}
    for path in CODE.rglob("*.v"):
        assert not assuming & {words[0] for words in sentences(path)}, path
