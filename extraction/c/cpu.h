// Whether this processor and its operating system can run the AVX2 code.

#ifdef TACIT_FORCE_AVX2

static bool tacit_has_avx2(void) {
  return true;
}

#else

#include <cpuid.h>

static bool tacit_detect_avx2(void) {
  const unsigned int leaf1 = bit_OSXSAVE | bit_AVX | bit_POPCNT;
  const unsigned int leaf7 = bit_AVX2 | bit_BMI | bit_BMI2;
  const unsigned int xmm_and_ymm = 6;
  unsigned int eax, ebx, ecx, edx;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || (ecx & leaf1) != leaf1) {
    return false;
  }
  // XCR0 says which registers the system saves. Reading it faults unless OSXSAVE is set.
  __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  if ((eax & xmm_and_ymm) != xmm_and_ymm) {
    return false;
  }
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & leaf7) == leaf7;
}

// CPUID is slow, so the answer is kept. Threads that race to find it store the same value.
static bool tacit_has_avx2(void) {
  enum { UNKNOWN, ABSENT, PRESENT };
  static int known = UNKNOWN;
  int answer = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (answer == UNKNOWN) {
    answer = tacit_detect_avx2() ? PRESENT : ABSENT;
    __atomic_store_n(&known, answer, __ATOMIC_RELAXED);
  }
  return answer == PRESENT;
}

#endif
