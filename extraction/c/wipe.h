// Wipes variables, and the stack after an operation.
//
// Wiping variables by name would miss the copies that a compiler makes. So an operation runs in a
// function that is never inlined, and its caller then calls a second one, whose only variable
// covers all the stack that the first used. The tests measure that the sizes are enough.

#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define TACIT_STACK_SLACK 0
#else
#define TACIT_STACK_SLACK 1280
#endif

// For ML-KEM's k. With a key in seed form, a second key is on the stack too.
#define TACIT_STACK_PORTABLE(k) (3968 + 512 * (k))
#define TACIT_STACK_PORTABLE_SEED(k) (5504 + 512 * (k))
#define TACIT_STACK_AVX2(k) (((k) == 2 ? 14336 : (k) == 3 ? 18432 : 26624) + 2 * TACIT_STACK_SLACK)
#define TACIT_STACK_AVX2_SEED(k) (TACIT_STACK_AVX2(k) + 1024 * ((k) + 1))
#define TACIT_STACK_HASHES 4096
#define TACIT_STACK_SHA_NI (1280 + 2 * TACIT_STACK_SLACK)
#define TACIT_STACK_SHA_NI_TEXT (2048 + 2 * TACIT_STACK_SLACK)
#define TACIT_STACK_SHA384_AVX2 (5120 + 2 * TACIT_STACK_SLACK)

// With AVX-512 the wipe is a larger part of the time, so each function has its own: KiB for k = 2, 3
// and 4. Without the optimiser, each intrinsic keeps its operands on the stack.
// clang-format off
#define TACIT_STACKS_AVX512(define)                                                                \
  define(mlkem_keypair, 18, 19, 21)                                                                \
  define(mlkem_enc, 16, 20, 25)                                                                    \
  define(mlkem_dec, 20, 24, 29)                                                                    \
  define(mlkem_public_key, 22, 23, 24)                                                             \
  define(mlkem_dec_seed, 24, 27, 32)                                                               \
  define(expanded_expand_public, 10, 10, 10)                                                       \
  define(expanded_expand_secret, 10, 10, 10)                                                       \
  define(expanded_keypair_expanded, 22, 23, 24)                                                    \
  define(expanded_enc_expanded, 13, 14, 15)                                                        \
  define(expanded_dec_expanded, 15, 16, 17)                                                        \
  define(kyber_keypair, 18, 19, 21)                                                                \
  define(kyber_enc, 17, 21, 26)                                                                    \
  define(kyber_dec, 20, 24, 29)
// clang-format on
#if !defined(__OPTIMIZE__)
#define TACIT_STACK_SLACK_AVX512 20480
#elif defined(__OPTIMIZE_SIZE__)
#define TACIT_STACK_SLACK_AVX512 4096
#else
#define TACIT_STACK_SLACK_AVX512 0
#endif

// The compiler cannot know what a volatile pointer calls, so it must keep the call.
static void *(*const volatile tacit_memset)(void *, int, size_t) = memset;

static inline void tacit_clear(void *memory, size_t size) {
#if TACIT_GNU_C
  memset(memory, 0, size);
  __asm__ volatile("" : : "r"(memory) : "memory");
#else
  tacit_memset(memory, 0, size);
#endif
}

static void tacit_clear_given(void *memory, size_t size) {
  if (memory != NULL) {
    tacit_clear(memory, size);
  }
}

// The library never calls this itself: a dynamic linker could bind it while registers hold secrets.
void tacit_wipe(void *memory, size_t size) {
  tacit_clear_given(memory, size);
}

// A dynamic linker may bind a function at its first call, and then saves every register on the
// stack, deeper than the wipe reaches. So those first calls come before any secret is read.
static TACIT_NEVER_INLINE void tacit_bind(void) {
  // On a page that was never written, even an empty copy can take hundreds of cycles.
  uint8_t bytes[2] = {0};
  uint8_t *volatile somewhere = bytes;
  volatile size_t nothing = 0;
  memcpy(somewhere, somewhere + 1, nothing);
  memset(somewhere, 0, nothing);
  tacit_clear(somewhere, 0); // Keeps the calls from being removed as dead.
}

#define TACIT_DEFINE_WIPE(name, size)                                                              \
  static TACIT_ENTRY void name(void) {                                                             \
    uint8_t stack[size];                                                                           \
    tacit_memset(stack, 0, sizeof stack);                                                          \
  }

// Runs a call, and then a wipe. The vector paths clear their registers too.
#define TACIT_THEN_WIPE(call, wipe) (call, wipe())
#define TACIT_THEN_WIPE_VECTORS(call, wipe) TACIT_THEN_WIPE((call, tacit_wipe_vectors()), wipe)

#if TACIT_WITH_X86
static TACIT_TARGET_AVX2 void tacit_wipe_vectors(void) {
  _mm256_zeroall();
}
#endif

#if TACIT_WITH_AVX512
// Clears the vector and mask registers, and then the stack, faster than memset would. The size is
// a multiple of 256.
static TACIT_NEVER_INLINE TACIT_TARGET_AVX512 void tacit_wipe_wide(uint8_t *stack, size_t size) {
  // VZEROALL reaches neither the upper sixteen registers nor the masks. {%%|} suits both dialects.
  __asm__ volatile(".irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
                   "vpxord {%%|}zmm\\n, {%%|}zmm\\n, {%%|}zmm\\n\n"
                   ".endr\n"
                   ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
                   "kxorw {%%|}k\\n, {%%|}k\\n, {%%|}k\\n\n"
                   ".endr"
                   :
                   :
                   : "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23",
                     "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0",
                     "k1", "k2", "k3", "k4", "k5", "k6", "k7");
  _mm256_zeroall();
  const __m512i zero = _mm512_setzero_si512();
  volatile __m512i *aligned = (void *)(stack + (-(uintptr_t)stack & 63));
  for (size_t i = 0; i + 4 < size / 64; i += 4) {
    aligned[i] = zero, aligned[i + 1] = zero, aligned[i + 2] = zero, aligned[i + 3] = zero;
  }
  tacit_store512(stack, zero);
  for (size_t end = 256; end > 0; end -= 64) {
    tacit_store512(stack + size - end, zero);
  }
  __asm__ volatile("" : : "r"(stack) : "memory");
  _mm256_zeroupper();
}

#define TACIT_DEFINE_WIDE_WIPE(name, k2, k3, k4)                                                   \
  static TACIT_ENTRY void TACIT_AVX512(wipe_##name)(void) {                                        \
    uint8_t stack[1024 * (TACIT_K == 2 ? k2 : TACIT_K == 3 ? k3 : k4) + TACIT_STACK_SLACK_AVX512]; \
    tacit_wipe_wide(stack, sizeof stack);                                                          \
  }
#endif
