"""jasmin/ under Jasmin's own tools, and planted leaks under all three checks of constant time."""

import re
import shutil
import subprocess

import pytest

from extraction import ir
from tests.code.harness.build import need
from tests.code.harness.jasmin import MLKEM, SOURCES, edited, extract

PROGRAMS = sorted(SOURCES.glob("*.jazz"))
every_program = pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.name)
both_modes = pytest.mark.parametrize("flags", [(), ("--sct",)], ids=["sequential", "speculative"])

# A file of ML-KEM, the text to replace in it, and the replacement.
LEAKS = {
    "a branch on the comparison of ciphertexts": (
        "mlkem/set/messages.jinc",
        "  key[:u256 0] = chosen;",
        "  reg u32 bits = #MOVEMASK_32u8(chosen);\n  if (bits != 0) { key[:u256 0] = chosen; }",
    ),
    "a table indexed by noise": (
        "mlkem/sample.jinc",
        "    v -16u16= bias;",
        "    reg u64 byte = (64u)bytes[i];\n"
        "    reg ptr u64[256] table = SET_BIT_OFFSETS;\n"
        "    v = #VPBROADCAST_4u64(table[byte]);",
    ),
    "a loop that the message bounds": (
        "mlkem/encode.jinc",
        "    m[:u32 i] = bits;",
        "    while (bits > 1) { bits >>= 1; }\n    m[:u32 i] = bits;",
    ),
    "a division of a secret": (
        "mlkem/encode.jinc",
        "    m[:u32 i] = bits;",
        "    reg u32 q = Q;\n    bits /= q;\n    m[:u32 i] = bits;",
    ),
    "rho left secret": ("mlkem/matrix.jinc", "() = #declassify(sampler);", ""),
    "the matrix left secret": ("mlkem/matrix.jinc", "() = #declassify(bytes);", ""),
    "the hash check left secret": ("mlkem/hash.jinc", "() = #declassify(status);", ""),
}

# A statement that is there for speculation alone.
DEFENCE = re.compile(r"_ = #init_msf\(\);|\w+ = #protect\w*\(.*?\);")


def files_of(path):
    """The file and all that it requires."""
    lines = re.findall(r"^\s*require (.*)", path.read_text(), re.MULTILINE)
    names = re.findall(r'"(.*?)"', " ".join(lines))
    return {path}.union(*(files_of((path.parent / name).resolve()) for name in names))


def jasmin_ct(path, *flags):
    return subprocess.run([need("jasmin-ct"), *flags, path], capture_output=True, text=True)


def rejects(done):
    return done.returncode != 0 and "constant type checker" in done.stderr


@pytest.fixture(scope="module", params=PROGRAMS, ids=lambda path: path.name)
def compiled(request, tmp_path_factory):
    """What jasminc says about a program, and its assembly."""
    output = tmp_path_factory.mktemp("jasminc") / "out.s"
    command = [need("jasminc"), "-wduplicatevar", "-wunusedvar", "-o", output, request.param]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr, output.read_text()


def test_jasminc_has_no_warning(compiled):
    said, _ = compiled
    assert said == ""


def test_the_assembly_leaves_mmx_and_x87_alone_and_does_not_divide(compiled):
    _, code = compiled
    mnemonics = set(re.findall(r"^\t(\w+)", code, re.MULTILINE))
    assert "lfence" in mnemonics
    assert "%mm" not in code
    assert [name for name in mnemonics if re.match(r"f|i?div|v?ldmxcsr", name)] == []


@every_program
@both_modes
def test_jasmin_ct_accepts(program, flags):
    done = jasmin_ct(program, *flags)
    assert done.returncode == 0, done.stderr


@every_program
def test_every_export_has_a_signature_and_wipes_its_stack(program):
    text = "".join(path.read_text() for path in files_of(program))
    annotations = re.findall(r"(?:#\[([^\]]*)\]\s*)?export fn", text)
    assert annotations != []
    assert [a for a in annotations if "sct =" not in a or "stackzero = loopSCT" not in a] == []


@pytest.mark.parametrize("leak", LEAKS)
@both_modes
def test_jasmin_ct_finds(tmp_path, leak, flags):
    assert rejects(jasmin_ct(edited(tmp_path, *LEAKS[leak]), *flags))


@pytest.mark.parametrize("leak", LEAKS)
def test_the_extractor_finds(tmp_path, leak):
    with pytest.raises(ir.Refusal, match=r"^mlkem/[\w/]+\.jinc:\d+: .* depends on a secret"):
        extract(edited(tmp_path, *LEAKS[leak]))


@pytest.mark.parametrize(
    "file",
    sorted(str(p.relative_to(SOURCES)) for p in files_of(MLKEM) if DEFENCE.search(p.read_text())),
)
def test_every_defence_against_speculation_is_needed(tmp_path, file):
    copy = shutil.copytree(SOURCES, tmp_path / "jasmin")
    text = (copy / file).read_text()
    for defence in DEFENCE.finditer(text):
        before, after = text[: defence.start()], text[defence.end() :]
        (copy / file).write_text(before + after)
        line = before.count("\n") + 1
        assert rejects(jasmin_ct(copy / MLKEM.name, "--sct")), f"{file}:{line}"


@every_program
def test_every_declassification_is_listed(program):
    listed = re.findall(r"^//   \d\. .*\(`(\w+)`\)", program.read_text(), re.MULTILINE)
    found = [
        function.split("(")[0]
        for path in files_of(program)
        for function in re.split(r"\bfn ", path.read_text())
        for _ in range(function.count("#declassify"))
    ]
    assert sorted(found) == sorted(listed)
    assert listed or program != MLKEM
