"""The proofs that the vector code equals the specification fail on code that computes wrongly."""

import pytest

from extraction import hacspec, jasmin
from extraction.coq.build import Rejected

pytestmark = pytest.mark.slow

# For each module: a file, its text before and after, and the proof in Code/ that refuses it.
# test_kernel_faults.py has the faults in the NTT and the Keccak rounds of AVX2.
FAULTS = {
    "mlkem_avx2": {
        "a wrong index in the shuffle that counts noise": (
            "jasmin/mlkem/sample.jinc",
            "0, 1, 1, 2\n};",
            "0, 1, 2, 1\n};",
            "Avx2/Decoding",
        ),
        "halves of two ways swapped in the sampler": (
            "jasmin/mlkem/matrix.jinc",
            "#VPERM2I128(odd_ab, odd_bc, 0x20)",
            "#VPERM2I128(odd_ab, even_bc, 0x20)",
            "Avx2/Parsing",
        ),
        "a dropped reduction before encoding": (
            "jasmin/mlkem/field.jinc",
            "reg u256 rest = reduce(a);",
            "reg u256 rest = a;",
            "Avx2/Encoding",
        ),
        "a PRF that is read from the wrong way": (
            "jasmin/mlkem/sample.jinc",
            "states[:u64 way + 4 * i]",
            "states[:u64 3 + 4 * i]",
            "Avx2/Ways",
        ),
        "an expanded key whose matrix is not quite transposed": (
            "jasmin/mlkem/set/kpke.jinc",
            "0 to 16 {\n        reg u256 lower",
            "0 to 15 {\n        reg u256 lower",
            "Avx2/Transposing",
        ),
    },
    "mlkem_avx512": {
        "a wrong index in the shuffle of products": (
            "hacspec/impl/src/avx512/ntt.rs",
            "i as u8 ^ 2",
            "i as u8 ^ 6",
            "Avx512/Products",
        ),
        "two ways swapped in the sampler": (
            "hacspec/impl/src/avx512/sample.rs",
            "spread(&states[first..first + 6], way)",
            "spread(&states[first..first + 6], way ^ 1)",
            "Avx512/Parsing",
        ),
        "a wrong round constant in one way": (
            "hacspec/impl/src/avx512/keccak.rs",
            "ROUND_CONSTANTS[i / 8]",
            "ROUND_CONSTANTS[if i == 189 { 22 } else { i / 8 }]",
            "Avx512/Keccak",
        ),
        "a dropped reduction in the inverse NTT": (
            "hacspec/impl/src/avx512/ntt.rs",
            "layer == 4 || layer == 1",
            "layer == 4",
            "Avx512/Ntt",
        ),
        "a PRF counter that repeats": (
            "hacspec/impl/src/avx512/sample.rs",
            "table[8 + n] = n as u64",
            "table[8 + n] = (n % 8) as u64",
            "Avx512/Prfs",
        ),
    },
    "sha256_shani": {
        "a wrong index in the shuffle between rounds": (
            "jasmin/sha256/rounds.jinc",
            "#VPSHUFD_128(sums, 0x0e)",
            "#VPSHUFD_128(sums, 0x0b)",
            "Schedules/ShaNi",
        ),
        "the message of another way": (
            "jasmin/sha256/rounds.jinc",
            "words = blocks[:u128 w16];",
            "words = blocks[:u128 4 * (WAYS - 1 - way) + t];",
            "Schedules/ShaNi",
        ),
        "a wrong round constant": (
            "jasmin/sha256/tables.jinc",
            "0xc67178f2",
            "0xc67178f3",
            "Schedules/ShaNi",
        ),
        "a dropped addition in the message schedule": (
            "jasmin/sha256/words.jinc",
            "words +4u32= w7;",
            "",
            "Schedules/ShaNi",
        ),
        "a swapped label": (
            "jasmin/schedules/steps.jinc",
            "keyed, FINISHED, 8",
            "keyed, EXPORTER, 8",
            "Schedules/Steps",
        ),
    },
    "sha384_avx2": {
        "a wrong index in the shuffle of the message schedule": (
            "jasmin/sha384/words.jinc",
            "w[i14], 0x4e)",
            "w[i14], 0x4b)",
            "Schedules/Sha384",
        ),
        "the second block in the lanes of the first": (
            "jasmin/sha384/words.jinc",
            "second[:u128 i], 1)",
            "second[:u128 i], 0)",
            "Schedules/Sha384",
        ),
        "a wrong round constant": (
            "jasmin/sha384/tables.jinc",
            "0x6c44198c4a475817",
            "0x6c44198c4a475816",
            "Schedules/Sha384",
        ),
        "a dropped addition in the message schedule": (
            "jasmin/sha384/words.jinc",
            "words +4u64= w[i];",
            "",
            "Schedules/Sha384",
        ),
    },
}


@pytest.mark.parametrize(
    ("module", "fault"), [(module, fault) for module in FAULTS for fault in FAULTS[module]]
)
def test_wrong_vector_code_is_refused(tree, module, fault):
    file, old, new, proof = FAULTS[module][fault]
    tree.replace(file, old, new)
    front_end = jasmin if file.startswith("jasmin/") else hacspec
    with pytest.raises(Rejected, match=rf'File "./Code/{proof}.v", line .*\nError'):
        tree.compile_gallina(front_end.translate(tree.root), f"Code/{proof}.vo")
