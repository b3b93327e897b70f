"""Small programs finish in Coq with what their C gives, and fault just past each limit."""

from extraction.printer import print_module
from tests.code.test_extraction import SAMPLE
from tests.verify.harness.native import Native, compare
from tests.verify.harness.samples import sample_module
from tests.verify.harness.semantics import FAULT, UNFINISHED, Call, evaluate, in_coq


def test_the_sample_with_records_gives_what_its_c_does(tmp_path):
    module = sample_module(tmp_path, SAMPLE)
    calls = [Call("sample_f", [[0] * 16, [n]]) for n in (0, 1, 2, 3, 5, 8, 9, 40)]
    compare(tmp_path, module, Native(tmp_path, module, print_module(module)), calls)


LIMITS = """
const TABLE: [u8; 3] = [7, 8, 9];
pub fn load(a: &[u8], i: usize) -> u8 { a[i] }
pub fn store(a: &mut [u8; 2], i: usize) { a[i] = 1; }
pub fn table(i: usize) -> u8 { TABLE[i] }
pub fn row(a: &[[u8; 2]; 2], i: usize) -> u8 { a[0][i] }
pub fn part(a: &[u8; 4], i: usize) -> u8 { a[..2][i] }
pub fn load_word(a: &[u8], i: usize) -> u16 { u16::from_le_bytes(a[i..i + 2].try_into().unwrap()) }
pub fn store_word(a: &mut [u8], i: usize, x: u16) { a[i..i + 2].copy_from_slice(&x.to_le_bytes()); }
pub fn copy(a: &mut [u8], b: &[u8]) { a.copy_from_slice(b); }
pub fn add(a: i16, b: i16) -> i16 { a + b }
pub fn subtract(a: u32, b: u32) -> u32 { a - b }
pub fn multiply(a: i32, b: i32) -> i32 { a * b }
pub fn negate(a: i8) -> i8 { -a }
pub fn left(a: u8, n: u32) -> u8 { a << n }
pub fn right(a: i64, n: i32) -> i64 { a >> n }
pub fn both(a: &[u8], n: usize) -> bool { n > 0 && a[n] == 1 }
pub fn either(a: &[u8], n: usize) -> bool { !(n > 0) || a[n] == 1 }
pub fn next(i: usize) -> usize { i + 1 }
pub fn count(n: u32) -> u32 { let mut i = 0u32; while i < n { i += 1; } i }
"""
BLANK = [None]

# A function, arguments that it just accepts, and those on which it faults.
CASES = [
    # Out of bounds, even if still within the variable.
    ("load", [BLANK, [5, 6], [1]], [BLANK, [5, 6], [2]]),
    ("store", [BLANK * 2, [1]], [BLANK * 2, [2]]),
    ("table", [BLANK, [2]], [BLANK, [3]]),
    ("row", [BLANK, [1, 2, 3, 4], [1]], [BLANK, [1, 2, 3, 4], [2]]),
    ("part", [BLANK, [1, 2, 3, 4], [1]], [BLANK, [1, 2, 3, 4], [2]]),
    ("load_word", [BLANK, [1, 2, 3], [1]], [BLANK, [1, 2, 3], [2]]),
    ("store_word", [BLANK * 3, [1], [0x1234]], [BLANK * 3, [2], [0x1234]]),
    ("copy", [BLANK * 2, [1, 2]], [BLANK * 2, [1]]),
    ("both", [BLANK, [], [0]], [BLANK, [], [1]]),
    ("either", [BLANK, [], [0]], [BLANK, [], [1]]),
    # Unwritten.
    ("load", [BLANK, [None, 6], [1]], [BLANK, [None, 6], [0]]),
    ("load_word", [BLANK, [1, 2, None], [0]], [BLANK, [1, 2, None], [1]]),
    # Overflow.
    ("add", [BLANK, [32766], [1]], [BLANK, [32767], [1]]),
    ("add", [BLANK, [-32767], [-1]], [BLANK, [-32768], [-1]]),
    ("subtract", [BLANK, [1], [1]], [BLANK, [0], [1]]),
    ("multiply", [BLANK, [-65536], [32768]], [BLANK, [65536], [32768]]),
    ("negate", [BLANK, [-127]], [BLANK, [-128]]),
    ("next", [BLANK, [2**64 - 2]], [BLANK, [2**64 - 1]]),
    # Bad shifts.
    ("left", [BLANK, [255], [7]], [BLANK, [255], [8]]),
    ("right", [BLANK, [-5], [63]], [BLANK, [-5], [64]]),
    ("right", [BLANK, [-5], [0]], [BLANK, [-5], [-1]]),
]


def test_each_fault_begins_just_past_its_limit(tmp_path):
    module = sample_module(tmp_path, LIMITS)
    within = [Call(f"sample_{name}", rows) for name, rows, _ in CASES]
    beyond = [Call(f"sample_{name}", rows) for name, _, rows in CASES]
    compare(tmp_path, module, Native(tmp_path, module, print_module(module)), within)
    endings = zip(beyond, in_coq(tmp_path, module, beyond), strict=True)
    assert [call for call, ending in endings if ending != FAULT] == []


def test_a_run_is_limited_by_the_width_of_sizes_and_by_its_fuel(tmp_path):
    calls = [Call("sample_next", [BLANK, [n]]) for n in (2**32 - 2, 2**32 - 1)]
    calls += [Call("sample_count", [BLANK, [n]]) for n in (999, 1000)]
    endings = in_coq(tmp_path, sample_module(tmp_path, LIMITS), calls, size_bits=32)
    assert endings == [[[2**32 - 1], [2**32 - 2]], FAULT, [[999], [999]], UNFINISHED]


# No front end makes these. Variable 0 has four cells, and function 0 does nothing.
PAIRS = """
Definition pair_at i := Part (Whole 0) 1 (Number i) (Number 2).
Definition finishes c :=
  match execute (fun _ => Done tt) 64 1 [Done] c [[Some 1; Some 2; Some 3; Some 4]] with
  | Done _ => true
  | _ => false
  end.
"""
FINISHES = {
    "Copy (pair_at 0) (pair_at 2)": "true",
    "Copy (pair_at 0) (pair_at 1)": "false",
    "Copy (pair_at 2) (pair_at 1)": "false",
    "Do 0 (Writes (pair_at 0) (Writes (pair_at 2) End))": "true",
    "Do 0 (Reads (pair_at 0) (Reads (pair_at 1) End))": "true",
    "Do 0 (Writes (pair_at 0) (Reads (pair_at 1) End))": "false",
    "Do 0 (Reads (pair_at 0) (Writes (pair_at 1) End))": "false",
    "Do 0 (Writes (pair_at 0) (Value (Number 0) (Writes (pair_at 0) End)))": "false",
    "Clear (pair_at 0)": "true",
    "Clear (pair_at (-1))": "false",
    "Clear (Table [1])": "false",
    "Assign 1 (Binary Div Size (Number 1) (Number 1))": "true",
    "Assign 1 (Binary Div Size (Number 1) (Number 0))": "false",
    "Then (Declare 1 1) (StoreWord (Whole 1) 2 (Number 0) 2 (Number 7))": "true",
    "Then (Declare 1 1) (StoreWord (Whole 1) 2 (Number 0) 1 (Number 7))": "false",
}


def test_overlaps_and_other_faults_that_the_front_ends_rule_out(tmp_path):
    verdicts = evaluate(tmp_path, PAIRS, [f"finishes ({statement})" for statement in FINISHES])
    assert dict(zip(FINISHES, verdicts, strict=True)) == FINISHES
