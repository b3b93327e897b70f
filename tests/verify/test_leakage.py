"""A trace holds the branches, addresses and operands of a run, and nothing else."""

from tests.verify.harness.samples import sample_module
from tests.verify.harness.semantics import Call, traces

SOURCE = """
const TABLE: [u8; 3] = [7, 8, 9];
pub fn branch(out: &mut u8, x: u8) { if x < 5 { *out = 1; } }
pub fn either(a: bool, b: bool) -> bool { a || b }
pub fn rounds(out: &mut u8, n: u32) { for _i in 1..n { *out = 1; } }
pub fn until(go: &mut bool) { while *go { *go = false; } }
pub fn look_up(i: usize) -> u8 { TABLE[i] }
pub fn put(a: &mut [[u8; 2]; 2], i: usize) { a[1][i] = 1; }
pub fn shift(x: u32, n: u32) -> u32 { x >> n }
pub fn divide(x: u32) -> u32 { x / 8 }
pub fn reveal(x: U8) -> u8 { let shown = (x & U8(3)).declassify(); shown }
pub fn select(mask: u8, a: u8, b: u8) -> u8 { (a ^ (mask & (a ^ b))).wrapping_mul(a) | b }
"""
BLANK = [None]

# Each function twice, on arguments that a leak would tell apart.
CASES = [
    ("branch", [BLANK, [4]], ["Operands [4; 5]", "Decision 1"]),
    ("branch", [BLANK, [5]], ["Operands [5; 5]", "Decision 0"]),
    ("either", [BLANK, [0], [1]], ["Decision 0"]),
    ("either", [BLANK, [1], [1]], ["Decision 1"]),
    ("rounds", [BLANK, [2]], ["Decision 1", "Decision 2"]),
    ("rounds", [BLANK, [3]], ["Decision 1", "Decision 3"]),
    ("until", [[0]], ["Decision 0"]),
    ("until", [[1]], ["Decision 1", "Decision 0"]),
    ("look_up", [BLANK, [0]], ["Address None 0 1"]),
    ("look_up", [BLANK, [2]], ["Address None 2 1"]),
    ("put", [BLANK * 4, [0]], ["Address (Some 0) 2 2", "Address (Some 0) 2 1"]),
    ("put", [BLANK * 4, [1]], ["Address (Some 0) 2 2", "Address (Some 0) 3 1"]),
    ("shift", [BLANK, [77], [1]], ["Operands [1]"]),
    ("shift", [BLANK, [77], [2]], ["Operands [2]"]),
    ("divide", [BLANK, [77]], ["Operands [77; 8]"]),
    ("divide", [BLANK, [78]], ["Operands [78; 8]"]),
    ("reveal", [BLANK, [6]], ["Declassified [Some 2]"]),
    ("reveal", [BLANK, [7]], ["Declassified [Some 3]"]),
    ("select", [BLANK, [0], [3], [4]], []),
    ("select", [BLANK, [255], [5], [6]], []),
]


def test_each_kind_of_leak_is_in_the_trace(tmp_path):
    calls = [Call(f"sample_{name}", rows) for name, rows, _ in CASES]
    found = traces(tmp_path, sample_module(tmp_path, SOURCE), calls)
    for (name, rows, expected), trace in zip(CASES, found, strict=True):
        assert [event for event in trace if event != "Operands []"] == expected, (name, rows)
