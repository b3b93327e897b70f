"""The IR's operations that C has no operator for: rotations, loads and stores."""

from extraction.printer.module import BANNER

_HEAD = """//
// The operations of the extractor's IR that C has no operator for.

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What the generated code assumes of the compiler: a 32-bit int, an arithmetic right shift, and
// conversions to signed types that wrap.
typedef char tacit_assumptions[INT_MAX == 0x7fffffff && (-5 >> 1) == -3 &&
    (int16_t)0xfffb == -5 && SIZE_MAX >= 0xffffffff ? 1 : -1];

static inline uint8_t tacit_load8(const void *from) { return *(const uint8_t *)from; }

static inline void tacit_store8(void *to, uint8_t x) { *(uint8_t *)to = x; }
"""

_ROTATE = """
static inline uint{bits}_t tacit_rotate_{side}{bits}(uint{bits}_t x, uint32_t n) {{
  return (uint{bits}_t)((x {forth} n) | (x {back} (({bits} - n) & {mask})));
}}
"""

_WORD = """
static inline uint{bits}_t tacit_load{bits}(const void *from) {{
  uint{bits}_t x = 0;
#if TACIT_LITTLE_ENDIAN
  __builtin_memcpy(&x, from, sizeof x);
#else
  for (size_t i = 0; i < sizeof x; i++) {{
    x |= (uint{bits}_t)((uint{bits}_t)((const uint8_t *)from)[i] << (8 * i));
  }}
#endif
  return x;
}}

static inline void tacit_store{bits}(void *to, uint{bits}_t x) {{
#if TACIT_LITTLE_ENDIAN
  __builtin_memcpy(to, &x, sizeof x);
#else
  for (size_t i = 0; i < sizeof x; i++) {{
    ((uint8_t *)to)[i] = (uint8_t)(x >> (8 * i));
  }}
#endif
}}
"""

_VECTOR = """
static TACIT_INLINE {target} __m{bits}i tacit_load{bits}(const void *from) {{
  return {family}_loadu_si{bits}((const __m{bits}i *)from);
}}

static TACIT_INLINE {target} void tacit_store{bits}(void *to, __m{bits}i x) {{
  {family}_storeu_si{bits}((__m{bits}i *)to, x);
}}
"""


def print_primitives() -> str:
    rotations = [
        _ROTATE.format(bits=bits, side=side, forth=forth, back=back, mask=bits - 1)
        for bits in (8, 16, 32, 64)
        for side, forth, back in (("left", "<<", ">>"), ("right", ">>", "<<"))
    ]
    words = [_WORD.format(bits=bits) for bits in (16, 32, 64)]
    vectors = [
        _VECTOR.format(bits=128, family="_mm", target=""),
        _VECTOR.format(bits=256, family="_mm256", target="TACIT_TARGET_AVX2"),
    ]
    guarded = ["\n#if TACIT_WITH_X86\n#include <immintrin.h>\n", *vectors, "#endif\n"]
    widest = _VECTOR.format(bits=512, family="_mm512", target="TACIT_TARGET_AVX512")
    guarded += ["\n#if TACIT_WITH_AVX512", widest, "#endif\n"]
    return "".join([BANNER, "\n", _HEAD, *rotations, *words, *guarded])
