"""The instructions that the crate `tacit_vector` models, as C intrinsics.

In the IR they are named in Jasmin's manner. An immediate operand is a generic argument in Rust,
and the last operand here.
"""

from extraction import ir
from extraction.jasmin.instructions import AVX2

CRATE = "tacit_vector"
FEATURES = (
    *("avx512f", "avx512bw", "avx512vbmi", "avx512vbmi2", "avx512vnni"),
    *("bmi", "bmi2", "popcnt"),
)

_V = ir.V512

# By intrinsic, without its `_mm512_`: the instruction, and how many vectors it takes.
_ON_VECTORS = {
    "and_si512": ("VPAND_512", 2),
    "xor_si512": ("VPXOR_512", 2),
    "add_epi16": ("VPADD_32u16", 2),
    "sub_epi16": ("VPSUB_32u16", 2),
    "mullo_epi16": ("VPMULL_32u16", 2),
    "mulhi_epi16": ("VPMULH_32u16", 2),
    "mulhrs_epi16": ("VPMULHRS_32u16", 2),
    "min_epu16": ("VPMINU_32u16", 2),
    "dpwssd_epi32": ("VPDPWSSD_512", 3),
    "sllv_epi32": ("VPSLLV_16u32", 2),
    "permutexvar_epi8": ("VPERMB_512", 2),
    "permutex2var_epi16": ("VPERMT2W_512", 3),
    "permutex2var_epi32": ("VPERMT2D_512", 3),
    "multishift_epi64_epi8": ("VPMULTISHIFTQB_512", 2),
}


def _intrinsic(name: str, operands: int) -> str:
    return f"_mm512_{name}({', '.join(f'{{{i}}}' for i in range(operands))})"


def _instruction(
    name: str, intrinsic: str, *operands: ir.Scalar, immediates: tuple[int, ...] = ()
) -> tuple[str, ir.Instruction]:
    c = _intrinsic(intrinsic, len(operands))
    return intrinsic, ir.Instruction(name, operands, _V, c, immediates)


AVX512 = dict(
    [
        *(_instruction(name, c, *(_V,) * count) for c, (name, count) in _ON_VECTORS.items()),
        _instruction("VPBROADCAST_32u16", "set1_epi16", ir.I16),
        _instruction("VPBLENDMQ_512", "mask_blend_epi64", ir.U8, _V, _V),
        _instruction("VPCOMPRESSW_512", "maskz_compress_epi16", ir.U32, _V),
        _instruction("VPROL_8u64", "rol_epi64", _V, ir.U8, immediates=(1,)),
        _instruction("VPTERNLOG_512", "ternarylogic_epi64", _V, _V, _V, ir.U8, immediates=(3,)),
    ]
) | {
    "set1_epi64": ir.Instruction(
        "VPBROADCAST_8u64", (ir.U64,), _V, "_mm512_set1_epi64((long long){0})"
    ),
    "cmplt_epu16_mask": ir.Instruction(
        "VPCMPLTU_32u16", (_V, _V), ir.U32, _intrinsic("cmplt_epu16_mask", 2)
    ),
    "popcnt_u64": AVX2["POPCNT_64"],
}
"""By the name of the model."""
