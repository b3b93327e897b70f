"""The link holds of a function's own Gallina, and fails by name where the two may differ."""

import pytest

from extraction.coq.build import Rejected, compile_files, written_files
from extraction.coq.gallina import print_functions
from extraction.coq.link import print_link
from extraction.coq.modules import print_module
from tests.code.harness.build import ROOT, need
from tests.verify.harness.samples import sample_module

pytestmark = pytest.mark.slow

LIBRARY = ("Code/Semantics/", "Code/Link/", "Code/Facts.v", "Code/Spec/Prelude.v")
REFUSED = r"function_sample_f\s+was\s+not\s+shown"

# A function, and a piece of its Gallina before and after it is made wrong.
SAMPLES = {
    "a signed number": (
        "pub fn f(a: i16, b: i16) -> i16 { a.wrapping_mul(b) >> 3 }",
        "signed_bits 16",
        "low_bits 16",
    ),
    "a cell of an array of arrays": (
        "pub fn f(a: &mut [[i16; 4]; 3], i: usize) { a[i][1] = a[2][i] ^ -5; }",
        "inner_array a 2",
        "inner_array a 1",
    ),
    "a word": (
        "pub fn f(a: &mut [u8], x: u16) { a[1..3].copy_from_slice(&x.to_le_bytes()); }",
        "digits 8 2",
        "digits 8 1",
    ),
    "a cast to a size": ("pub fn f(a: &[u8], i: u32) -> u8 { a[i as usize] }", "a i", "a 0"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need("coqc")
    return tmp_path_factory.mktemp("link")


def link(folder, module, gallina):
    files = {name: text for name, text in written_files(ROOT).items() if name.startswith(LIBRARY)}
    files["Generated/Sample.v"] = print_module(module)
    files["Generated/SampleGallina.v"] = gallina
    files["Generated/SampleLink.v"] = print_link(module)
    compile_files(folder, files, "Generated/SampleLink.vo")


@pytest.mark.parametrize("sample", SAMPLES)
def test_only_a_functions_own_gallina_is_linked(folder, tmp_path, sample):
    source, right, wrong = SAMPLES[sample]
    module = sample_module(tmp_path, source)
    gallina = print_functions(module)
    link(folder, module, gallina)
    with pytest.raises(Rejected, match=REFUSED):
        link(folder, module, gallina.replace(right, wrong))


def test_a_cast_that_depends_on_the_width_of_a_size_is_refused(folder, tmp_path):
    module = sample_module(tmp_path, "pub fn f(i: u64) -> usize { i as usize }")
    with pytest.raises(Rejected, match=REFUSED):
        link(folder, module, print_functions(module))
