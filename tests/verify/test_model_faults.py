"""Coq refuses a model and a specification whose key schedules differ, and says where."""

import pytest

from extraction.coq.build import Rejected, compile_files, sources

pytestmark = pytest.mark.slow

CHECK = "Code/Models/Check"
SCHEDULES = "models/tamarin/schedules"

# A file, its text before and after, and what Coq then reports.
FAULTS = {
    # KEMTLS has no published vector that would tell.
    "a swapped label in the specification": (
        "hacspec/spec/src/kemtls.rs",
        'b"c ahs traffic"',
        'b"s ahs traffic"',
        r'"kemtls",\s+Differs\s+"\w+"\s+"CAHTS"',
    ),
    "a dropped input": (
        f"{SCHEDULES}/mutual.spthy",
        "advance(AHS, ss_C)",
        "advance(AHS, '0')",
        r'"kemtls-mutual",\s+Differs\s+"\w+"\s+"MS"',
    ),
    "a changed label, which is Coq's syntax and stays text": (
        f"{SCHEDULES}/pdk.spthy",
        "'early data'",
        "'early data\". Abort All. (*'",
        r'"kemtls-pdk",\s+Differs\s+"\w+"\s+"ETS"',
    ),
    "a changed label in a key that has no name": (
        f"{SCHEDULES}/tls13.spthy",
        "'key'",
        "'iv'",
        r'Unspecified.*Constant\s+"iv"',
    ),
    "a key that is never derived": (
        f"{SCHEDULES}/tls13.spthy",
        "expand(secret, 'key', 'empty')",
        "secret",
        r'Missing.*Constant\s+"key"',
    ),
    "a model that is given no schedule": (
        "models/claims.toml",
        "[kem-uake]\n",
        '[new]\ntitle = "New"\ntamarin = "tamarin/kemtls.spthy"\n\n[kem-uake]\n',
        r'"new",\s+Unspecified',
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_difference_is_refused(tree, fault):
    *edit, report = FAULTS[fault]
    tree.replace(*edit)
    with pytest.raises(Rejected, match=rf'(?s)File "./{CHECK}.v".*{report}'):
        tree.compile(tree.modules(), f"{CHECK}.vo")


def test_a_misprinted_generic_function_is_refused(tree):
    """No model has an IV, so only the comparison with the specification can tell."""
    files, generic = sources(tree.root, tree.modules()), "Generated/ScheduleGeneric.v"
    iv, vi = "[105; 118]", "[118; 105]"
    assert files[generic].count(iv) == 1
    files[generic] = files[generic].replace(iv, vi)
    with pytest.raises(Rejected, match=r'(?s)File "./Generated/ScheduleInstances.v".*Not equal'):
        compile_files(tree.build, files, "Generated/ScheduleInstances.vo")
