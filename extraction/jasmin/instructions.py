"""Jasmin's x86-64 instructions as C intrinsics, under Jasmin's names."""

from extraction import ir

_V, _HALF = ir.V256, ir.V128

# On two 128-bit vectors, with SSE4.1 at most: the intrinsic, without its `_mm_`.
_BINARY_128 = {
    "VPAND_128": "and_si128",
    "VPANDN_128": "andnot_si128",
    "VPOR_128": "or_si128",
    "VPXOR_128": "xor_si128",
    "VPADD_4u32": "add_epi32",
    "VPSHUFB_128": "shuffle_epi8",
    "VPUNPCKL_2u64": "unpacklo_epi64",
    "VPUNPCKH_2u64": "unpackhi_epi64",
}

# On two 256-bit vectors: the intrinsic, without its `_mm256_`.
_BINARY = {
    "VPAND_256": "and_si256",
    "VPANDN_256": "andnot_si256",
    "VPOR_256": "or_si256",
    "VPXOR_256": "xor_si256",
    "VPADD_16u16": "add_epi16",
    "VPADD_8u32": "add_epi32",
    "VPADD_4u64": "add_epi64",
    "VPSUB_16u16": "sub_epi16",
    "VPMULL_16u16": "mullo_epi16",
    "VPMULH_16u16": "mulhi_epi16",
    "VPMULHU_16u16": "mulhi_epu16",
    "VPMULHRS_16u16": "mulhrs_epi16",
    "VPMADDWD_256": "madd_epi16",
    "VPSLLV_4u64": "sllv_epi64",
    "VPSIGN_16u16": "sign_epi16",
    "VPMINU_16u16": "min_epu16",
    "VPMAXS_16u16": "max_epi16",
    "VPCMPEQ_16u16": "cmpeq_epi16",
    "VPCMPEQ_4u64": "cmpeq_epi64",
    "VPCMPGT_16u16": "cmpgt_epi16",
    "VPACKSS_16u16": "packs_epi16",
    "VPSHUFB_256": "shuffle_epi8",
    "VPUNPCKL_32u8": "unpacklo_epi8",
    "VPUNPCKL_8u32": "unpacklo_epi32",
    "VPUNPCKH_8u32": "unpackhi_epi32",
    "VPUNPCKL_4u64": "unpacklo_epi64",
    "VPUNPCKH_4u64": "unpackhi_epi64",
}

# On a vector and a count, which is an `int` and so known to jasminc, but may be a variable in C.
_SHIFTS = {
    "VPSLL_16u16": "slli_epi16",
    "VPSLL_8u32": "slli_epi32",
    "VPSLL_4u64": "slli_epi64",
    "VPSRL_16u16": "srli_epi16",
    "VPSRL_8u32": "srli_epi32",
    "VPSRL_4u64": "srli_epi64",
    "VPSRA_16u16": "srai_epi16",
}

# With a last operand that is an immediate byte: the other operands, the result and the C.
_IMMEDIATE: dict[str, tuple[tuple[ir.Scalar, ...], ir.Scalar, str]] = {
    "VPBLEND_16u16": ((_V, _V), _V, "_mm256_blend_epi16({0}, {1}, {2})"),
    "VPBLEND_8u32": ((_V, _V), _V, "_mm256_blend_epi32({0}, {1}, {2})"),
    "VPERM2I128": ((_V, _V), _V, "_mm256_permute2x128_si256({0}, {1}, {2})"),
    "VPERMQ": ((_V,), _V, "_mm256_permute4x64_epi64({0}, {1})"),
    "VINSERTI128": ((_V, _HALF), _V, "_mm256_inserti128_si256({0}, {1}, {2})"),
    "VEXTRACTI128": ((_V,), _HALF, "_mm256_extracti128_si256({0}, {1})"),
    "VSHUFPS_256": (
        (_V, _V),
        _V,
        "_mm256_castps_si256("
        "_mm256_shuffle_ps(_mm256_castsi256_ps({0}), _mm256_castsi256_ps({1}), {2}))",
    ),
}

# On one operand: its type, the result and the C.
_UNARY: dict[str, tuple[ir.Scalar, ir.Scalar, str]] = {
    "VPBROADCAST_16u16": (ir.U16, _V, "_mm256_set1_epi16((short){0})"),
    "VPBROADCAST_8u32": (ir.U32, _V, "_mm256_set1_epi32((int){0})"),
    "VPBROADCAST_4u64": (ir.U64, _V, "_mm256_set1_epi64x((long long){0})"),
    "VPBROADCAST_2u128": (_HALF, _V, "_mm256_broadcastsi128_si256({0})"),
    "VPMOVZX_8u8_8u32": (ir.U64, _V, "_mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long){0}))"),
    "MOVEMASK_32u8": (_V, ir.U32, "(uint32_t)_mm256_movemask_epi8({0})"),
    "POPCNT_64": (ir.U64, ir.U64, "(uint64_t)_mm_popcnt_u64({0})"),
}

# What every target has.
_COMMON = (
    ir.Instruction("BSWAP_32", (ir.U32,), ir.U32, "__builtin_bswap32({0})"),
    ir.Instruction("BSWAP_64", (ir.U64,), ir.U64, "__builtin_bswap64({0})"),
    ir.Instruction("set0_128", (), _HALF, "_mm_setzero_si128()"),
    ir.Instruction("MOVV_64", (_HALF,), ir.U64, "(uint64_t)_mm_cvtsi128_si64({0})"),
    ir.Instruction(
        "VPEXTR_64", (_HALF, ir.U8), ir.U64, "(uint64_t)_mm_extract_epi64({0}, {1})", (1,)
    ),
    ir.Instruction("VPSHUFD_128", (_HALF, ir.U8), _HALF, "_mm_shuffle_epi32({0}, {1})", (1,)),
    ir.Instruction(
        "VPALIGNR_128", (_HALF, _HALF, ir.U8), _HALF, "_mm_alignr_epi8({0}, {1}, {2})", (2,)
    ),
    *(
        ir.Instruction(name, (_HALF, _HALF), _HALF, f"_mm_{c}({{0}}, {{1}})")
        for name, c in _BINARY_128.items()
    ),
)

AVX2 = {
    instruction.name: instruction
    for instruction in (
        *_COMMON,
        ir.Instruction("set0_256", (), _V, "_mm256_setzero_si256()"),
        *(ir.Instruction(n, (_V, _V), _V, f"_mm256_{c}({{0}}, {{1}})") for n, c in _BINARY.items()),
        *(
            ir.Instruction(name, (_V, ir.I32), _V, f"_mm256_{c}({{0}}, {{1}})")
            for name, c in _SHIFTS.items()
        ),
        *(
            ir.Instruction(name, (*operands, ir.U8), result, c, immediates=(len(operands),))
            for name, (operands, result, c) in _IMMEDIATE.items()
        ),
        *(ir.Instruction(n, (operand,), result, c) for n, (operand, result, c) in _UNARY.items()),
    )
}

SHANI = {
    instruction.name: instruction
    for instruction in (
        *_COMMON,
        ir.Instruction("SHA256RNDS2", (_HALF,) * 3, _HALF, "_mm_sha256rnds2_epu32({0}, {1}, {2})"),
        ir.Instruction("SHA256MSG1", (_HALF,) * 2, _HALF, "_mm_sha256msg1_epu32({0}, {1})"),
        ir.Instruction("SHA256MSG2", (_HALF,) * 2, _HALF, "_mm_sha256msg2_epu32({0}, {1})"),
    )
}

# Jasmin's cast `(128u)` of a vector.
LOWER_HALF = ir.Instruction("lower_half", (_V,), _HALF, "_mm256_castsi256_si128({0})")

# The instructions behind Jasmin's operators on vectors, without their suffix.
OPERATORS = {
    "&": "VPAND",
    "|": "VPOR",
    "^": "VPXOR",
    "+": "VPADD",
    "-": "VPSUB",
    "*": "VPMULL",
    "<<": "VPSLL",
    ">>": "VPSRL",
}
