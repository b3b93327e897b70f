// What Tacit asks of the compiler beyond C99. Each item has a form in standard C.

#include <stddef.h>
#include <stdint.h>

// These two are all that the library needs of a C library, apart from the random source.
#if __STDC_HOSTED__
#include <string.h>
#else
void *memcpy(void *restrict to, const void *restrict from, size_t size);
void *memset(void *to, int byte, size_t size);
#endif

#if defined(__GNUC__) && !defined(TACIT_STANDARD_C)
#define TACIT_GNU_C 1
#else
#define TACIT_GNU_C 0
#endif

#if TACIT_GNU_C && defined(__x86_64__) && !defined(TACIT_FORCE_PORTABLE)
#define TACIT_WITH_X86 1
#define TACIT_TARGET_AVX2 __attribute__((target("avx2")))
#define TACIT_ALIGNED __attribute__((aligned(32)))
#define TACIT_HIDDEN __attribute__((visibility("hidden")))
#elif defined(TACIT_FORCE_AVX2) || defined(TACIT_FORCE_SHA_NI) || defined(TACIT_JASMIN)
#error "AVX2, SHA-NI and Jasmin need x86-64 and GNU C, and exclude TACIT_FORCE_PORTABLE"
#else
#define TACIT_WITH_X86 0
#endif

// Older compilers lack some of the intrinsics. The Jasmin build keeps to what jasmin-ct checks.
#if TACIT_WITH_X86 && (__GNUC__ >= 9 || __clang_major__ >= 11) && !defined(TACIT_NO_AVX512) &&     \
    !defined(TACIT_FORCE_AVX2) && !defined(TACIT_JASMIN)
#define TACIT_WITH_AVX512 1
#define TACIT_TARGET_AVX512 __attribute__((target("avx512f")))
#define TACIT_ALIGNED_64 __attribute__((aligned(64)))
#elif defined(TACIT_FORCE_AVX512)
#error "TACIT_FORCE_AVX512 needs x86-64 and GCC 9 or Clang 11, and excludes other choices of path"
#else
#define TACIT_WITH_AVX512 0
#endif

#if TACIT_GNU_C && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define TACIT_LITTLE_ENDIAN 1
#else
#define TACIT_LITTLE_ENDIAN 0
#endif

// An entry is an export of a generated file. A build may leave some unused, and those are dropped.
#if TACIT_GNU_C
#define TACIT_NEVER_INLINE __attribute__((noinline))
#define TACIT_ENTRY __attribute__((noinline, unused))
#else
#define TACIT_NEVER_INLINE
#define TACIT_ENTRY inline
#endif

// Inlining and unrolling are for speed alone. Without the optimiser they would only swell the stack.
#if TACIT_GNU_C && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define TACIT_INLINE inline __attribute__((always_inline))
#ifdef __clang__
#define TACIT_UNROLL _Pragma("unroll")
#else
#define TACIT_UNROLL _Pragma("GCC unroll 64")
#endif
#else
#define TACIT_INLINE inline
#define TACIT_UNROLL
#endif

// Marks memory as public from here on. A taint checker defines it; otherwise it does nothing.
#ifndef TACIT_DECLASSIFY
#define TACIT_DECLASSIFY(address, size) ((void)0)
#endif

// Value barriers return their argument, but the compiler cannot know it. So it cannot learn that a
// mask is all zeros or all ones, and turn the masking into a branch.
static inline uint32_t tacit_barrier32(uint32_t x) {
#if TACIT_GNU_C
  __asm__("" : "+r"(x));
  return x;
#else
  volatile uint32_t hidden = x;
  return hidden;
#endif
}

static inline uint64_t tacit_barrier64(uint64_t x) {
  return (uint64_t)tacit_barrier32((uint32_t)(x >> 32)) << 32 | tacit_barrier32((uint32_t)x);
}
