"""jasmin/ under Jasmin's own tools, and planted leaks under both checkers of constant time."""

import re
import subprocess

import pytest

from extraction import ir
from tests.code.harness.backends import Native
from tests.code.harness.build import LIBRARY, PROBES, need, object_file, run
from tests.code.harness.jasmin import (
    MLKEM768,
    SOURCES,
    assembly,
    edited,
    extract,
    need_avx2,
    through_jasminc,
)
from tests.code.harness.kem import KEM_SUITES, Kem
from tests.code.harness.probes import valid_inputs

# A file, the text to replace in it, and the replacement.
LEAKS = {
    "a branch on the comparison of ciphertexts": (
        "mlkem/kem.jinc",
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
    "rho left secret": ("mlkem/sample.jinc", "() = #declassify(seed);", ""),
    "the matrix left secret": ("mlkem/sample.jinc", "() = #declassify(bytes);", ""),
    "the hash check left secret": ("mlkem/kem.jinc", "() = #declassify(valid);", ""),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return through_jasminc(MLKEM768, tmp_path_factory.mktemp("jasminc"))


def test_jasminc_has_no_warning(tmp_path):
    command = [need("jasminc"), "-wduplicatevar", "-wunusedvar", "-o", tmp_path / "out.s", MLKEM768]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_jasmin_ct_accepts():
    signatures = run(need("jasmin-ct"), "--print", MLKEM768).decode()
    assert len(re.findall(r"fn mlkem768_", signatures)) == 3


@pytest.mark.parametrize("suite", KEM_SUITES)
def test_the_assembly_passes_the_vectors(library, suite):
    suite(Kem(Native(library, prefix="", without_status=("mlkem768_keypair_derand",))))


def test_the_assembly_leaves_mmx_and_x87_alone_and_does_not_divide(library):
    code = (library.parent / "mlkem768.s").read_text()
    mnemonics = set(re.findall(r"^\t(\w+)", code, re.MULTILINE))
    assert "vpmaddwd" in mnemonics
    assert "%mm" not in code
    assert [name for name in mnemonics if re.match(r"f|i?div|v?ldmxcsr", name)] == []


def test_the_assembly_asks_for_no_executable_stack(library):
    headers = run(need("readelf"), "--program-headers", "--wide", library).decode()
    assert re.findall(r"GNU_STACK.* (RWE?) ", headers) == ["RW"]


@pytest.mark.parametrize("wipes", [True, False])
def test_the_assembly_wipes_its_stack(tmp_path, wipes):
    """On decapsulation, which is the probe's operation 2, with and without the annotation."""
    need_avx2()
    wiping = 'secret -> secret * public", stackzero = loop'
    source = edited(tmp_path, MLKEM768.name, wiping, wiping if wipes else wiping.split(",")[0])
    parts = PROBES / "stack.c", assembly(source, tmp_path), object_file("cc -O2")
    probe = tmp_path / "probe"
    run("cc", "-O2", f"-I{LIBRARY}", "-Dtacit_mlkem768_dec=mlkem768_dec", *parts, "-o", probe)
    inputs = bytes(valid_inputs(0)) + bytes(valid_inputs(1))
    _, left_behind = map(int, run(probe, "2", stdin=inputs).split())
    assert (left_behind == 0) == wipes


@pytest.mark.parametrize("leak", LEAKS)
def test_jasmin_ct_finds(tmp_path, leak):
    command = [need("jasmin-ct"), edited(tmp_path, *LEAKS[leak])]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert "constant type checker" in done.stderr


@pytest.mark.parametrize("leak", LEAKS)
def test_the_extractor_finds(tmp_path, leak):
    with pytest.raises(ir.Refusal, match=r"^mlkem/\w+\.jinc:\d+: .* depends on a secret"):
        extract(edited(tmp_path, *LEAKS[leak]))


def test_every_declassification_is_listed():
    listed = re.findall(r"^//   \d\. .*\(`(\w+)`\)", MLKEM768.read_text(), re.MULTILINE)
    found = [
        function.split("(")[0]
        for path in SOURCES.rglob("*.j*")
        for function in re.split(r"\bfn ", path.read_text())
        for _ in range(function.count("#declassify"))
    ]
    assert sorted(found) == sorted(listed) != []
