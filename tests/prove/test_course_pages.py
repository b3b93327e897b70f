"""What the lessons and the guide quote is true.

A page is replayed from the top. A `console` block's commands must print what follows them, where
`...` stands for any lines. A `diff` block edits the reader's file, until the page says to take the
change back. Any other code must be part of the files that the reader has.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tacit.claims import BUNDLED, read_claims
from tacit.cli import main
from tacit.course.lessons import LESSONS

pytestmark = pytest.mark.needs("coqc")

ROOT = Path(__file__).parents[2]
COURSE = ROOT / "docs/course"
GUIDE = ROOT / "docs/adding-a-protocol.md"
EXAMPLE = Path("examples/protocol")
PAGES = [*sorted(COURSE.rglob("*.md")), GUIDE, ROOT / "docs/glossary.md"]
PARTS = re.compile(r"^```(\w+)\n(.*?)^```$|Take (?:the change|that) back", re.MULTILINE | re.DOTALL)


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(x[1:] for x in lines if x[0] in kept) for kept in (" -", " +"))
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def check_session(session, capsys):
    for command, quoted in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
        program, *words = shlex.split(command)
        assert program == "tacit"
        status = main([*words, "--timeout", "120"])
        printed = "".join(f"{line.rstrip()}\n" for line in capsys.readouterr().out.splitlines())
        pattern = "(?:.*\n)*".join(map(re.escape, quoted.split("...\n")))
        assert re.fullmatch(pattern, printed), f"$ {command}\n{printed}"
        assert status in ((0,) if words[0] == "explain" else (0, 1)), command


def replay(page, file, capsys):
    before = None
    for part in PARTS.finditer(page.read_text(encoding="utf-8")):
        language, block = part.groups()
        if language == "console":
            check_session(block, capsys)
        elif language == "diff":
            before = file.read_text(encoding="utf-8")
            file.write_text(patched(before, block), encoding="utf-8")
        elif language is None:
            file.write_text(before, encoding="utf-8")
        elif language != "text":
            assert any(block in each.read_text(encoding="utf-8") for each in file.parent.iterdir())


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """An empty folder, with the command on PATH as the course's set-up leaves it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["tacit"])
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_is_true(lab, capsys, number):
    (page,) = COURSE.glob(f"{number}-*.md")
    replay(page, Path(LESSONS[number].file), capsys)


@pytest.mark.slow
def test_the_guide_is_true(lab, capsys):
    shutil.copytree(ROOT / EXAMPLE, lab / EXAMPLE)
    shutil.copytree(ROOT / "models/tamarin", lab / "models/tamarin")
    replay(GUIDE, EXAMPLE / "signed_kem.spthy", capsys)


@pytest.mark.parametrize(
    "engine",
    ["coq", pytest.param("tamarin", marks=[pytest.mark.slow, pytest.mark.needs("tamarin-prover")])],
)
def test_the_example_has_its_claims(prove, engine):
    proved = prove("--claims", ROOT / EXAMPLE / "claims.toml", "--engine", engine)
    assert proved.status == 0
    assert sorted(proved.verdicts(engine).values()) == ["falsified", *["verified"] * 8]


def test_the_teachers_loop_marks_answers(lab):
    (loop,) = re.findall(r"^for file .*?^done$", (COURSE / "README.md").read_text(), re.M | re.S)
    for name, answer in {"a": COURSE / "solutions/lesson3.spthy", "b": LESSONS[3].original}.items():
        (lab / "answers" / name).mkdir(parents=True)
        shutil.copy(answer, lab / "answers" / name)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = loop.replace("tacit exercise", "tacit exercise --timeout 120")
    printed = subprocess.check_output(["sh", "-c", script], env=os.environ | {"PATH": path})
    assert printed == b"pass answers/a/lesson3.spthy\nFAIL answers/b/lesson3.spthy\n"


def test_the_lessons_are_listed_under_their_titles(capsys):
    assert main(["exercise"]) == 0
    listed, index = capsys.readouterr().out, (COURSE / "README.md").read_text(encoding="utf-8")
    for number, lesson in LESSONS.items():
        (page,) = COURSE.glob(f"{number}-*.md")
        assert page.read_text(encoding="utf-8").startswith(f"# Lesson {number}: {lesson.title}\n")
        assert f"[{lesson.title}]({page.name})" in index
        assert f"{number}  {lesson.title}\n" in listed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_names_only_what_exists(page):
    text, models = page.read_text(encoding="utf-8"), read_claims(BUNDLED)
    for model, lemma in re.findall(r"^\$ tacit explain ([\w-]+) (\w+)$", text, re.MULTILINE):
        assert lemma in models[model].claims
    for path, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", text):
        assert (page.parent / path).exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / path).read_text(), re.MULTILINE)
            assert anchor in (heading.lower().replace(" ", "-") for heading in headings)
