"""Coq refuses a vector kernel that differs from the specification, and accepts a retuned one."""

import pytest

from extraction.coq.build import Rejected

pytestmark = pytest.mark.slow

NTT, KECCAK = "Code/Kernels/Avx2Ntt", "Code/Kernels/Avx2Keccak"
WRONG_RESULT = "an output is not the specification's"

# The edits, each a file and its text before and after; then the check, kernel and reason.
FAULTS = {
    # The quotient changes with it, so every bound still holds.
    "a wrong twiddle factor": (
        [
            ("jasmin/mlkem/tables.jinc", "2935,  885, 2154", "2935,  886, 2154"),
            ("jasmin/mlkem/tables.jinc", "28890,  8711, 21202", "28890,  8721, 21202"),
        ],
        (NTT, "ntt", WRONG_RESULT),
    ),
    "a wrong index in a shuffle of coefficients": (
        [("jasmin/mlkem/ntt.jinc", "v[2 * i + 1], 0xdd)", "v[2 * i + 1], 0x7d)")],
        (NTT, "inverse_ntt", WRONG_RESULT),
    ),
    "a dropped reduction": (
        [("jasmin/mlkem/ntt.jinc", "v[0] = reduce(v[0]);", "")],
        (NTT, "inverse_ntt", "a lane may overflow"),
    ),
    "a wrong index in a shuffle of bytes": (
        [("jasmin/keccak/permutation.jinc", "12, 13, 14\n};", "12, 14, 13\n};")],
        (KECCAK, "permute_x4", "a step is no exclusive or, conjunction or rotation"),
    ),
    "a wrong rotation of four states": (
        [("jasmin/keccak/permutation.jinc", "if (bits == 56)", "if (bits == 55)")],
        (KECCAK, "permute_x4", WRONG_RESULT),
    ),
    "a wrong round constant for four states": (
        [
            (
                "jasmin/keccak/permutation.jinc",
                "constant_of(round, 1);\n    states, c = round_x4",
                "constant_of(round, 0);\n    states, c = round_x4",
            )
        ],
        (KECCAK, "permute_x4", WRONG_RESULT),
    ),
    "the planes of the fifth state out of order": (
        [
            (
                "jasmin/keccak/permutation.jinc",
                "x1::plane(next1, c1, state, d1, constant, y)",
                "x1::plane(next1, c1, state, d1, constant, 4 - y)",
            )
        ],
        (KECCAK, "permute_x5", WRONG_RESULT),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_kernel_is_refused(tree, fault):
    edits, (check, kernel, reason) = FAULTS[fault]
    for edit in edits:
        tree.replace(*edit)
    with pytest.raises(Rejected, match=rf'(?s)File "./{check}.v".*function_{kernel}\s.*"{reason}"'):
        tree.compile(tree.modules(), f"{check}.vo")


RETUNINGS = [
    # Other shuffles, and the operands of a product the other way round.
    (
        "jasmin/mlkem/ntt.jinc",
        "reg u256 lower = #VPERM2I128(v[2 * i], v[2 * i + 1], 0x20);",
        "reg u256 lower = #VPERMQ(v[2 * i + 1], 0x4e);\n"
        "lower = #VPBLEND_8u32(v[2 * i], lower, 0xf0);",
    ),
    (
        "jasmin/mlkem/ntt.jinc",
        "reg u256 even = #VSHUFPS_256(v[2 * i], v[2 * i + 1], 0x88);",
        "reg u256 even = v[2 * i + 1] <<4u64 32;\n"
        "even = #VPBLEND_8u32(v[2 * i], even, 0xaa);\n"
        "even = #VSHUFPS_256(even, even, 0xd8);",
    ),
    ("jasmin/mlkem/field.jinc", "a *16u16 factor[0]", "factor[0] *16u16 a"),
    # Shifts in place of a shuffle, and the columns summed in another order.
    ("jasmin/keccak/permutation.jinc", "if (bits == 8)", "if (bits == 64)"),
    ("jasmin/keccak/round.jinc", "sum ^= state[x + 5 * y];", "sum ^= state[x + 5 * (5 - y)];"),
]


def test_retuned_kernels_need_no_new_proof(tree):
    for edit in RETUNINGS:
        tree.replace(*edit)
    tree.compile(tree.modules(), f"{NTT}.vo", f"{KECCAK}.vo")
