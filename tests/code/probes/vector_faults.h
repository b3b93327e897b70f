// Leaks that the checks of the AVX-512 code must find. `leak_after(intrinsic, operands)` gives what
// the intrinsic does, and leaks one bit of that in the way that the variable LEAK names.

#include <stdlib.h>

#define LEAK __attribute__((noinline, target("avx512f,avx512bw")))

static volatile int leak_sink;
static int leak_table[16];

static void leak_branch(int bit) {
  if (bit) {
    leak_sink = 1;
  }
}

static void leak_lookup(int bit) {
  leak_sink = ((volatile int *)leak_table)[bit];
}

static LEAK void leak_mask(int bit) {
  _mm512_mask_storeu_epi32(leak_table, (__mmask16)bit, _mm512_set1_epi32(1));
}

static LEAK void leak_scatter(int bit) {
  const __m512i last_lane = _mm512_maskz_set1_epi32(0x8000, bit);
  _mm512_i32scatter_epi32(leak_table, last_lane, _mm512_set1_epi32(1), 4);
}

static void (*leak_bit)(int);

static __attribute__((constructor)) void choose_leak(void) {
  const char *kind = getenv("LEAK");
  leak_bit = !strcmp(kind, "branch")   ? leak_branch
             : !strcmp(kind, "lookup") ? leak_lookup
             : !strcmp(kind, "mask")   ? leak_mask
                                       : leak_scatter;
}

static LEAK __m512i leak(__m512i secret) {
  uint8_t bytes[64];
  _mm512_storeu_si512(bytes, secret);
  leak_bit(bytes[37] & 1);
  return secret;
}

#define leak_after(intrinsic, ...) leak(intrinsic(__VA_ARGS__))
