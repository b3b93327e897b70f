"""Coq itself refuses code with a leak or a fault, at the check that should."""

import pytest

from extraction.coq.build import Rejected
from tests.verify.harness.tree import cut_down

pytestmark = pytest.mark.slow

# A file, its text before and after, and an export that then leaks.
LEAKS = {
    "a secret branch": (
        "hacspec/impl/src/mlkem.rs",
        "reject |= differ(&c[start..stop], again);",
        "if differ(&c[start..stop], again) != U8(0) { reject = U8(255); }",
        "mlkem_dec_2",
    ),
    "a secret index": (
        "jasmin/schedules/label.jinc",
        "  text[end] = DIGEST;\n",
        "  reg u64 spot = (64u)digest[0];\n  text[spot] = DIGEST;\n  text[end] = DIGEST;\n",
        "tls13_exporter",
    ),
    "a removed declassification": (
        "jasmin/mlkem/hash.jinc",
        "() = #declassify(status);",
        "",
        "mlkem512_dec",
    ),
    "a secret in a public result": (
        "hacspec/spec/src/groups.rs",
        "    group != X25519_MLKEM768 || nonzero == 1\n}",
        "    group != X25519_MLKEM768 || nonzero == 1\n}\npub fn first(x: &[U8]) -> u8 { x[0] }",
        "groups_first",
    ),
}


@pytest.mark.parametrize("fault", LEAKS)
def test_a_leak_is_refused(tree, fault):
    *edit, export = LEAKS[fault]
    tree.replace(*edit)
    with pytest.raises(Rejected, match=rf'(?s)File "./Code/Checks/Secrecy.v".*"{export}"'):
        tree.compile(tree.modules(), "Code/Checks/Secrecy.vo")


# Each is on the way of this export, which is quick to check as it samples no matrix.
EXPORT = "expanded_dec_expanded_2"
FAULTS = {
    "an index off by one": (
        "hacspec/impl/src/ntt.rs",
        "ZETAS[2 * blocks - 1 - block]",
        "ZETAS[2 * blocks - block]",
    ),
    # Only a sum of sixteen large coefficients of one sign overflows then.
    "a dropped reduction": (
        "hacspec/impl/src/ntt.rs",
        "inverse_layer(f, 64, 2, true);",
        "inverse_layer(f, 64, 2, false);",
    ),
    "a read of an unwritten buffer": (
        "hacspec/impl/src/expanded.rs",
        "*ss = j(&digests[32..], c);",
        "",
    ),
}


def check_safety(tree):
    tree.compile([cut_down(m, EXPORT) for m in tree.modules()], "Code/Checks/PortableSafety.vo")


def test_the_export_is_safe_with_no_fault(tree):
    check_safety(tree)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused(tree, fault):
    tree.replace(*FAULTS[fault])
    with pytest.raises(Rejected, match=r'(?s)File "./Code/Checks/PortableSafety.*\btrue\b'):
        check_safety(tree)


# A file, its text before and after, and the proof that then fails. The C's key schedules are the
# specification's own, so it takes a published vector or a model to tell that a label is wrong.
WRONG_PROOFS = {
    "a wrong twiddle factor": (
        "hacspec/impl/src/ntt.rs",
        "scaled[i] = to_montgomery(table[i]);",
        "scaled[i] = to_montgomery(table[i]); if table[i] == 1729 { scaled[i] += 1; }",
        "Code/Equal/Ntt",
    ),
    # For each width, exactly one coefficient has this remainder.
    "a compression constant that is wrong for one value": (
        "hacspec/impl/src/field.rs",
        "I16(Q / 2).wrapping_sub(remainder)",
        "I16(Q / 2 - 1).wrapping_sub(remainder)",
        "Code/Equal/Field",
    ),
    "a comparison that skips the last byte": (
        "hacspec/impl/src/compare.rs",
        "for i in a.len() / 8 * 8..a.len() {",
        "for i in a.len() / 8 * 8..a.len() - 1 {",
        "Code/Equal/Comparing",
    ),
    "a re-encryption check that skips the last byte of each row": (
        "hacspec/impl/src/mlkem.rs",
        "differ(&c[start..stop], again)",
        "differ(&c[start..stop - 1], &again[..stop - start - 1])",
        "Code/Equal/Exports",
    ),
    "a buffer overrun in a hash": (
        "hacspec/impl/src/sha2.rs",
        "(C::BLOCK_SIZE - held).min(message.len() - done)",
        "(C::BLOCK_SIZE + 1 - held).min(message.len() - done)",
        "Code/Checks/ScheduleSafety",
    ),
    "a swapped label": (
        "hacspec/spec/src/tls13.rs",
        'handshake, b"c hs traffic"',
        'handshake, b"s hs traffic"',
        "Code/Spec/Vectors",
    ),
    "a block that is never compressed": (
        "hacspec/impl/src/sha2.rs",
        "if held + count == C::BLOCK_SIZE {",
        "if held + count > C::BLOCK_SIZE {",
        "Code/Equal/Sha2",
    ),
}


@pytest.mark.parametrize("fault", WRONG_PROOFS)
def test_a_wrong_value_or_index_is_refused(tree, fault):
    *edit, proof = WRONG_PROOFS[fault]
    tree.replace(*edit)
    with pytest.raises(Rejected, match=rf'File "./{proof}.v"'):
        tree.compile(tree.modules(), f"{proof}.vo")
