"""The exports give the same under the Coq semantics as in the committed C.

Each run must finish, so the theorems about runs that finish are not vacuous for it.
"""

import random
from functools import cache

import pytest

from extraction import ir, wellformed
from extraction.coq.layout import cells, slots
from extraction.pipeline import modules
from tests.code.harness.build import slow
from tests.verify.harness.native import Native, cell_type, compare, exports
from tests.verify.harness.semantics import Call

GROUPS = (0x0200, 0x0201, 0x0202, 0x11EB, 0x11EC, 0x11ED, 0x001D)
STAGES = range(29)
# What an export reads before it writes it. Every other output starts blank.
UPDATED = ("secret", "state", "buffer", "xss", "xes")
# Around the ends of the hashes' digests and blocks, and of the room for their padding.
SPAN_LENGTHS = (1, 12, 31, 32, 33, 48, 55, 56, 64, 65, 111, 112, 129)


@cache
def shipped():
    return {module.name: module for module in modules()}


def committed(folder, name):
    module = shipped()[name]
    return module, Native(folder, module, f'#include "{name}.inc"')


def random_row(rng, slot):
    size = cells(slot.type) or rng.choice(SPAN_LENGTHS)
    is_updated = slot.mode is ir.Mode.INOUT and slot.name.partition(".")[0] in UPDATED
    if slot.mode is not ir.Mode.IN and not is_updated:
        return [None] * size
    if slot.name in ("hashed", "state.length"):
        return [rng.randrange(2**40)]
    values = wellformed.value_range(cell_type(slot.type))
    return [rng.randint(values[0], values[-1]) for _ in range(size)]


def random_call(rng, function, given):
    """With the rows that are `given` for the slots of those names."""
    rows = [given[s.name] if s.name in given else random_row(rng, s) for s in slots(function)]
    return Call(function.name, rows)


def named(function, rows):
    return {slot.name: row for slot, row in zip(slots(function), rows, strict=True)}


def test_the_groups(tmp_path):
    module, native = committed(tmp_path, "groups")
    rng, functions, calls = random.Random(0), exports(module), []

    def add(name, group, given):
        calls.append(random_call(rng, functions[f"groups_{name}"], {"group": [group], **given}))

    for group in GROUPS:
        add("layout", group, {})
        layout = named(functions["groups_layout"], native.rows_after(calls[-1]))
        members = ("size", "kem", "curve", "curve_size")
        parts = {f"parts.{member}": layout[f"result.secret.{member}"] for member in members}
        share = list(rng.randbytes(parts["parts.size"][0]))
        curve = list(rng.randbytes(parts["parts.curve_size"][0]))
        add("put_curve", group, {**parts, "whole": [None] * len(share), "curve": curve})
        add("get_curve", group, {**parts, "point": [None] * len(curve), "share": share})
        for data in ([], [4, 0], [0, 0], [0, 128]):
            add("point_is_allowed", group, {"point": data})
            add("ecdh_is_allowed", group, {"ecdh": data})
    assert {call.name for call in calls} == set(functions)
    compare(tmp_path, module, native, calls)


def schedule_calls(rng, function):
    names = [slot.name for slot in slots(function)]
    if "stage" in names:
        return [random_call(rng, function, {"stage": [stage]}) for stage in STAGES]
    if "length" in names:
        limits = (0, 249, 255, 255 * 32, 255 * 48)
        lengths = [limit + past for limit in limits for past in (0, 1)]
        return [random_call(rng, function, {"length": [length]}) for length in lengths]
    return [random_call(rng, function, {})]


def is_written(ending):
    return all(None not in row for row in ending)


@pytest.mark.parametrize("name", [*map(slow, ["key_schedules", "sha256_shani", "sha384_avx2"])])
def test_every_hash_and_key_schedule(tmp_path, name):
    module, native = committed(tmp_path, name)
    rng = random.Random(name)
    calls = [call for f in exports(module).values() for call in schedule_calls(rng, f)]
    assert all(map(is_written, compare(tmp_path, module, native, calls)))


# Each takes its keys and its ciphertext from those before it.
KEM_STEPS = (
    *("keypair", "enc", "dec", "expand_public", "enc_expanded", "expand_secret", "dec_expanded"),
    *("keypair_expanded", "public_key", "dec_seed", "kyber_keypair", "kyber_enc", "kyber_dec"),
)


def kem_export(module, step):
    if module.name == "mlkem_avx2":
        return exports(module)[f"mlkem512_{step}"]
    family = "expanded_" if "expand" in step else "" if "kyber" in step else "mlkem_"
    return exports(module)[f"{family}{step}_2"]


# A call with AVX-512 takes Coq several seconds. The other exports are made of these three's parts.
STEPS = {"mlkem_portable": KEM_STEPS, "mlkem_avx2": KEM_STEPS, "mlkem_avx512": KEM_STEPS[:3]}


@pytest.mark.parametrize("name", [slow(name) for name in STEPS])
def test_the_exports_of_the_smallest_set(tmp_path, name):
    module, native = committed(tmp_path, name)
    rng, made, calls = random.Random(name), {}, {}
    for step in STEPS[name]:
        function = kem_export(module, step)
        inputs = {slot.name for slot in slots(function) if slot.mode is ir.Mode.IN}
        calls[step] = random_call(rng, function, {n: made[n] for n in inputs & set(made)})
        after = named(function, native.rows_after(calls[step]))
        made |= {n: row for n, row in after.items() if n not in inputs}
    # Random keys fail their checks.
    for step in ("enc", "dec"):
        calls[f"refused {step}"] = random_call(rng, kem_export(module, step), {})
    if compare_equal := exports(module).get("compare_equal"):
        for last in (0, 1):
            given = {"a": [0] * 11, "b": [0] * 10 + [last]}
            calls[f"compare {last}"] = random_call(rng, compare_equal, given)

    endings = dict(zip(calls, compare(tmp_path, module, native, list(calls.values())), strict=True))
    enc, dec, refused_enc, refused_dec = (
        named(kem_export(module, step), endings[prefix + step])
        for prefix in ("", "refused ")
        for step in ("enc", "dec")
    )
    assert is_written(enc.values()) and enc["ss"] == dec["ss"]
    assert enc["<result>"] == dec["<result>"] == [0]
    assert [0] not in (refused_enc["<result>"], refused_dec["<result>"])
