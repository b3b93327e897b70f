"""Coq refuses AVX-512 code with a leak or a fault, and gives the reason."""

import re

import pytest

from extraction import hacspec
from extraction.coq.build import Rejected, compile_files
from extraction.coq.contracts import print_annotations
from extraction.coq.modules import print_module, print_shipped
from tests.verify.harness.semantics import coq_files
from tests.verify.harness.tree import cut_down

pytestmark = pytest.mark.slow

SECRECY, SAFETY = "Code/Checks/Secrecy", "Code/Checks/Avx512Safety"
# It calls all that the faults are in.
EXPORT = "mlkem_dec_2"

# A file and its text before and after, then the check that fails and what it says.
FAULTS = {
    "a secret branch": (
        ("mlkem.rs", "key[i] = accepted[i] ^ (", "if reject == U8(0) { return; } key[i] = ("),
        (SECRECY, EXPORT),
    ),
    "a secret index": (
        ("mlkem.rs", "key[i] = accepted[i] ^ (", "key[i] = accepted[reject as usize & 1] ^ ("),
        (SECRECY, EXPORT),
    ),
    "a count that comes from a secret mask": (
        ("sample.rs", "set1_epi16(Q)).declassify();", "set1_epi16(Q));"),
        (SECRECY, EXPORT),
    ),
    "a store past the end of a full slot": (
        ("sample.rs", "slot[count..count + 32]", "slot[count + 1..count + 33]"),
        (SAFETY, "an access out of bounds"),
    ),
    "a load past the end of a ciphertext": (
        ("mlkem.rs", ".min(ciphertext_size(K) - 64)", ".min(ciphertext_size(K) - 64) + 1"),
        (SAFETY, "an access out of bounds"),
    ),
    "sampling that stops one coefficient short": (
        ("sample.rs", "if counts[way] < goal {", "if counts[way] + 1 < goal {"),
        (SAFETY, "what a contract requires"),
    ),
}


def check(tree, *proofs):
    whole = next(m for m in hacspec.translate(tree.root) if m.name == "mlkem_avx512")
    module = cut_down(whole, EXPORT)
    files = coq_files(tree.build) | {
        "Generated/MlkemAvx512.v": print_module(module),
        "Generated/MlkemAvx512Contracts.v": print_annotations(module),
        "Generated/Shipped.v": print_shipped([module]),
    }
    # These tactics take twice as long, but show what was refused and why.
    safety = f"{SAFETY}.v"
    files[safety] = re.sub(r"vm_cast_no_check .*", "vm_compute. reflexivity.", files[safety])
    compile_files(tree.build, files, *(f"{proof}.vo" for proof in proofs))


def test_the_export_passes_with_no_fault(tree):
    check(tree, SECRECY, SAFETY)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused(tree, fault):
    (file, old, new), (proof, reason) = FAULTS[fault]
    tree.replace(f"hacspec/impl/src/avx512/{file}", old, new)
    with pytest.raises(Rejected, match=rf'(?s)File "./{proof}.v".*"{reason}"'):
        check(tree, proof)
