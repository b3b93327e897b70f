// ML-KEM and Kyber, for each parameter set of this build.

#ifndef TACIT_MLKEM_SET
#define TACIT_HAS_SET(set) 1
#define TACIT_EACH_SET(action) action(512) action(768) action(1024)
#elif TACIT_MLKEM_SET == 512 || TACIT_MLKEM_SET == 768 || TACIT_MLKEM_SET == 1024
#define TACIT_HAS_SET(set) ((set) == TACIT_MLKEM_SET)
#define TACIT_EACH_SET(action) action(TACIT_MLKEM_SET)
#else
#error "TACIT_MLKEM_SET must be 512, 768 or 1024"
#endif

#define TACIT_JOIN_EXPANDED(a, b, c) a##b##c
#define TACIT_JOIN(a, b, c) TACIT_JOIN_EXPANDED(a, b, c)

// Names and sizes in the set TACIT_SET, whose k is TACIT_K.
#define TACIT_MLKEM(name) TACIT_JOIN(tacit_mlkem, TACIT_SET, _##name)
#define TACIT_PORTABLE(name) TACIT_JOIN(name, _, TACIT_K)
#define TACIT_AVX2(name) TACIT_JOIN(avx2_mlkem, TACIT_SET, _##name)
#define TACIT_AVX512(name) TACIT_JOIN(avx512_##name, _, TACIT_K)
#define TACIT_PK_BYTES TACIT_JOIN(TACIT_MLKEM, TACIT_SET, _PUBLIC_KEY_BYTES)
#define TACIT_SK_BYTES TACIT_JOIN(TACIT_MLKEM, TACIT_SET, _SECRET_KEY_BYTES)
#define TACIT_CT_BYTES TACIT_JOIN(TACIT_MLKEM, TACIT_SET, _CIPHERTEXT_BYTES)
#define TACIT_SS_BYTES TACIT_MLKEM_SHARED_SECRET_BYTES

// Unless `status` is an error, runs the function `portable` or `avx2`, and the wipe of that name.
// With AVX-512, the names are the portable ones.
// `result` is `status = (int)` for a function that has one, and otherwise `(void)`.
#define TACIT_RUN_KEM(result, wipe, portable, avx2, ...)                                           \
  if (status == TACIT_OK) {                                                                        \
    tacit_bind();                                                                                  \
    TACIT_IF_AVX512(                                                                               \
        TACIT_THEN_WIPE(result TACIT_AVX512(portable)(__VA_ARGS__),                                \
                        TACIT_AVX512(wipe_##portable)),                                            \
        TACIT_IF_AVX2(                                                                             \
            TACIT_THEN_WIPE_VECTORS(result TACIT_AVX2(avx2)(__VA_ARGS__), TACIT_AVX2(wipe)),       \
            TACIT_THEN_WIPE(result TACIT_PORTABLE(portable)(__VA_ARGS__), TACIT_PORTABLE(wipe)))); \
  }

#if TACIT_WITH_X86
#define TACIT_IF_AVX2(then, otherwise) (TACIT_HAS_AVX2 ? (then) : (otherwise))
#else
#define TACIT_IF_AVX2(then, otherwise) (otherwise)
#endif

#if TACIT_WITH_AVX512
#define TACIT_IF_AVX512(then, otherwise) (TACIT_HAS_AVX512 ? (then) : (otherwise))
#else
#define TACIT_IF_AVX512(then, otherwise) (otherwise)
#endif

// Marks an expanded key. With a key of zeros, anyone could compute the shared secrets.
#define TACIT_READY 0x79656b21u

const char *tacit_mlkem_path(void) {
  return TACIT_IF_AVX512("avx512", TACIT_IF_AVX2("avx2", "portable"));
}

#if TACIT_HAS_SET(512)
#define TACIT_SET 512
#define TACIT_K 2
#include "api_mlkem.h"
#endif

#if TACIT_HAS_SET(768)
#define TACIT_SET 768
#define TACIT_K 3
#include "api_mlkem.h"
#endif

#if TACIT_HAS_SET(1024)
#define TACIT_SET 1024
#define TACIT_K 4
#include "api_mlkem.h"
#endif
