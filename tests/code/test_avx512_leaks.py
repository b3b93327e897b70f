"""No branch and no address of the AVX-512 code depends on a secret. valgrind cannot run it, so MSan
follows the secrets through it, and the plain binary's traces are compared across secrets.
"""

import hashlib
import random
import re
import shutil

import pytest

from extraction.hacspec.instructions import AVX512
from tests.code.harness.build import LIBRARY, ONE_SET, PROBES, on_x86_linux
from tests.code.harness.platforms import need_path
from tests.code.harness.reference import SIZES
from tests.code.harness.script import only
from tests.code.harness.taint import play_tainted, under_msan
from tests.code.harness.traces import Tracer, operands_of

pytestmark = [pytest.mark.slow, on_x86_linux]

SOURCE = LIBRARY / "mlkem_avx512.inc"
FORCED = "-DTACIT_FORCE_AVX512"


@pytest.fixture(autouse=True)
def _needs_the_processor():
    need_path("avx512")


def edited_library(folder, *edits):
    text = SOURCE.read_text(encoding="utf-8")
    for edit in edits:
        text = edit(text)
    library = shutil.copytree(LIBRARY, folder / "library")
    (library / SOURCE.name).write_text(text, encoding="utf-8")
    return library


def with_leaks(text):
    """In the products, which a secret reaches only through Keccak, the sampler and the NTT."""
    leaking = re.sub(r"(?m)^( .*?)\b(\w+_dpwssd_epi32)\(", r"\1leak_after(\2, ", text)
    return (PROBES / "vector_faults.h").read_text(encoding="utf-8") + leaking


def encapsulate(server, coins):
    server.do("mlkem768_expand_public", b"\1" * SIZES[768].pk)
    server.outputs("mlkem768_enc_expanded_derand", (SIZES[768].ct, 32), coins)


# MSan


# MSan reports each secret operand of inline assembly, so this stands in for the value barrier.
BARRIER = "#define tacit_barrier32(x) (*(volatile uint32_t[]){x})\n"


def tainting(name, instruction):
    operands = [f"operand{n}" for n in range(len(instruction.operands))]
    copies = {o: f"copy_{o}" for n, o in enumerate(operands) if n not in instruction.immediates}
    return (
        f"#define tainting_{name}({', '.join(operands)}) __extension__({{ "
        + "".join(f"__auto_type {copy} = {operand}; " for operand, copy in copies.items())
        + f"int taint = {' | '.join(f'take_taint(&{c}, sizeof {c})' for c in copies.values())}; "
        + f"__auto_type taken = _mm512_{name}({', '.join(copies.get(o, o) for o in operands)}); "
        + "give_taint(&taken, sizeof taken, taint); taken; })\n"
    )


def with_whole_vectors(text):
    """One secret bit of an operand taints all of the result.

    Left to itself, MSan reports any secret operand of some intrinsics. For others it guesses that
    each bit stays in its place, which would lose a secret in a permutation or a product.
    """
    used = set(re.findall(r"\b_mm512_(\w+)", text)) - {"setzero_si512"}
    macros = "".join(tainting(name, AVX512[name]) for name in sorted(used))
    return BARRIER + macros + re.sub(rf"\b_mm512_({'|'.join(used)})\b", r"tainting_\1", text)


def kem_calls(server):
    return only(lambda call: server.has(call.name) and re.match(r"(mlkem|kyber)\d", call.name))


@pytest.mark.parametrize("command", ["clang-19 -O2", f"clang -O1 {ONE_SET}"])
def test_msan_finds_no_leak(tmp_path, command):
    library = edited_library(tmp_path, with_whole_vectors)
    with under_msan(f"{command} {FORCED}", library=library) as server:
        assert server.paths[0] == "avx512"
        play_tainted(server, kem_calls(server))


@pytest.mark.parametrize("leak", ["branch", "lookup"])
def test_msan_finds_a_planted_leak(tmp_path, leak):
    library = edited_library(tmp_path, with_whole_vectors, with_leaks)
    command = f"clang -O1 {ONE_SET} {FORCED}"
    server = under_msan(command, under=f"env LEAK={leak}", library=library)
    with pytest.raises(AssertionError, match=rf"uninitialized-value\s+#0 .* leak_{leak}"), server:
        encapsulate(server, bytes(32))


# Traces

RHO = bytes(range(32))


def operate(tracer, family, n, draw, rejects=False, rho=RHO):
    """The traces of every operation, on secrets from `draw`.

    The matrix's seed is public and decides the sampler's course, but no two secret seeds are known
    that give the same one. So the tracer puts `rho` in its place as G returns it. The noise's seed
    stays as G made it, so both keys differ in all else.
    """
    name, size, seed = f"{family}{n}", SIZES[n], draw(64)
    capsule = size.ct, 32
    its_own = hashlib.sha3_512(seed[:32] + bytes([n // 256] if family == "mlkem" else [])).digest()

    def from_seed(step, lengths, *inputs):
        tracer.substitute(its_own[:32], rho)
        return tracer.outputs(f"{name}_{step}", lengths, *inputs, seed)

    pk, sk = from_seed("keypair_derand", (size.pk, size.sk))
    assert pk.endswith(rho)
    ct, sent = tracer.outputs(f"{name}_enc_derand", capsule, pk, draw(32))
    ct = ct[:-1] + bytes([ct[-1] ^ rejects])
    received = [tracer.value(f"{name}_dec", 32, ct, sk)]
    if family == "mlkem":
        from_seed("keypair_seed", (size.pk, 64))
        received += from_seed("dec_seed", [32], ct)
        from_seed("expand_seed", [size.pk])
        tracer.do(f"{name}_expand_public", pk)
        tracer.outputs(f"{name}_enc_expanded_derand", capsule, draw(32))
        tracer.do(f"{name}_expand_secret", sk)
        received.append(tracer.value(f"{name}_dec_expanded", 32, ct))
    assert all((key == sent) != rejects for key in received)
    return tracer.take()


def leak_in(tracer, family, n):
    """Between random secrets with a good ciphertext, and zeros with one that is rejected."""
    first = operate(tracer, family, n, random.Random(n).randbytes)
    return tracer.difference(first, operate(tracer, family, n, bytes, rejects=True))


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("command", ["gcc -O2", "clang -O2"])
def test_the_traces_are_equal(tmp_path, command, n):
    with Tracer(tmp_path, command) as tracer:
        assert leak_in(tracer, "mlkem", n) is None
        assert leak_in(tracer, "kyber", n) is None
    text = SOURCE.read_text(encoding="utf-8")
    exports = set(re.findall(rf"TACIT_ENTRY[^(]*\b(\w+_{n // 256})\(", text))
    assert exports and exports <= set(map(tracer.function_at, tracer.visited))


def test_another_rho_gives_another_trace(tmp_path):
    with Tracer(tmp_path, "gcc -O2") as tracer:
        traces = [operate(tracer, "kyber", 512, bytes, rho=rho) for rho in (RHO, RHO[::-1])]
        assert "in avx512_sample_" in tracer.difference(*traces)


@pytest.mark.parametrize(
    ("leak", "found"),
    {
        "branch": "a branch",
        "lookup": "an address",
        "scatter": "an address",
        "mask": "a mask",
    }.items(),
)
def test_the_traces_show_a_planted_leak(tmp_path, leak, found):
    library, draw = edited_library(tmp_path, with_leaks), random.Random(leak).randbytes
    with Tracer(tmp_path, f"gcc -O1 {ONE_SET} {FORCED}", f"LEAK={leak}", library=library) as tracer:
        encapsulate(tracer, draw(32))
        first = tracer.take()
        encapsulate(tracer, draw(32))
        assert tracer.difference(first, tracer.take()).startswith(f"{found} in leak_{leak},")


@pytest.mark.parametrize(
    "text",
    [
        "div    %rcx",
        "vpgatherdd %ymm2,(%rax,%ymm1,4),%ymm0",
        "vpmaskmovd (%rax),%ymm1,%ymm0",
        "bt     %rcx,(%rax)",
    ],
)
def test_an_instruction_that_leaks_more_is_refused(text):
    assert operands_of(text) is None
