// Wipes the stack after an operation.
//
// Wiping variables by name would miss the copies that a compiler makes. So an operation runs in a
// function that is never inlined, and its caller then calls a second one, whose only variable
// covers all the stack that the first used. The tests measure that the sizes are enough.

#include <string.h>

#define TACIT_STACK_KEY_SCHEDULE 3584
#define TACIT_STACK_PORTABLE 7680
#ifdef __OPTIMIZE__
#define TACIT_STACK_AVX2 17920
#else
#define TACIT_STACK_AVX2 24576
#endif

// A dynamic linker may bind a function at its first call, and then saves every register on the
// stack, deeper than the wipe reaches. So those first calls come before there is any secret.
static TACIT_NEVER_INLINE void tacit_bind(void) {
  static uint8_t bytes[2]; // Static, or the calls would be removed as dead. Nothing is written.
  uint8_t *volatile somewhere = bytes;
  volatile size_t nothing = 0;
  memcpy(somewhere, somewhere + 1, nothing);
  memset(somewhere, 0, nothing);
}

// The compiler cannot know what a volatile pointer calls, so it must keep the call.
#define TACIT_DEFINE_WIPE(name, size)                                                              \
  static TACIT_NEVER_INLINE void name(void) {                                                      \
    void *(*volatile set)(void *, int, size_t) = memset;                                           \
    uint8_t stack[size];                                                                           \
    set(stack, 0, sizeof stack);                                                                   \
  }

TACIT_DEFINE_WIPE(tacit_wipe_key_schedule, TACIT_STACK_KEY_SCHEDULE)
#ifndef TACIT_FORCE_AVX2
TACIT_DEFINE_WIPE(tacit_wipe_portable, TACIT_STACK_PORTABLE)
#endif
#if TACIT_WITH_AVX2
TACIT_DEFINE_WIPE(tacit_wipe_avx2_stack, TACIT_STACK_AVX2)

static TACIT_TARGET_AVX2 void tacit_wipe_avx2(void) {
  _mm256_zeroall();
  tacit_wipe_avx2_stack();
}
#endif
