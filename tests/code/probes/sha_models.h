// Valgrind cannot run the SHA extensions. With -include, these stand in for their three intrinsics,
// as Intel's manual defines them, so that it can check all the code around them.

#include <immintrin.h>
#include <stdint.h>

typedef uint32_t model_words __attribute__((vector_size(16)));

static inline uint32_t model_rotate(uint32_t x, int n) {
  return x >> n | x << (32 - n);
}

static inline uint32_t model_sigma0(uint32_t x) {
  return model_rotate(x, 7) ^ model_rotate(x, 18) ^ x >> 3;
}

static inline uint32_t model_sigma1(uint32_t x) {
  return model_rotate(x, 17) ^ model_rotate(x, 19) ^ x >> 10;
}

static __attribute__((noinline)) __m128i model_rnds2(__m128i cdgh, __m128i abef, __m128i sums) {
  model_words old = (model_words)cdgh, now = (model_words)abef;
  for (int i = 0; i < 2; i++) {
    uint32_t a = now[3], b = now[2], c = old[3], d = old[2];
    uint32_t e = now[1], f = now[0], g = old[1], h = old[0];
    uint32_t t1 = h + (model_rotate(e, 6) ^ model_rotate(e, 11) ^ model_rotate(e, 25)) +
                  ((e & f) ^ (~e & g)) + ((model_words)sums)[i];
    uint32_t t2 = (model_rotate(a, 2) ^ model_rotate(a, 13) ^ model_rotate(a, 22)) +
                  ((a & b) ^ (a & c) ^ (b & c));
    old = (model_words){g, f, c, b};
    now = (model_words){e, d + t1, a, t1 + t2};
  }
  return (__m128i)now;
}

static inline __m128i model_msg1(__m128i first, __m128i second) {
  model_words w = (model_words)first;
  return (__m128i)(w + (model_words){model_sigma0(w[1]), model_sigma0(w[2]), model_sigma0(w[3]),
                                     model_sigma0(((model_words)second)[0])});
}

static inline __m128i model_msg2(__m128i partial, __m128i last) {
  model_words w = (model_words)partial;
  w[0] += model_sigma1(((model_words)last)[2]);
  w[1] += model_sigma1(((model_words)last)[3]);
  w[2] += model_sigma1(w[0]);
  w[3] += model_sigma1(w[1]);
  return (__m128i)w;
}

#define _mm_sha256rnds2_epu32 model_rnds2
#define _mm_sha256msg1_epu32 model_msg1
#define _mm_sha256msg2_epu32 model_msg2
