// Which of the x86-64 code this processor and its operating system can run.

#include <cpuid.h>

enum { TACIT_CPU_KNOWN = 1, TACIT_CPU_AVX2 = 2, TACIT_CPU_SHA_NI = 4, TACIT_CPU_AVX512 = 8 };

// SHA-NI counts only beside AVX2, as its assembly and its wipe use AVX instructions.
static TACIT_ENTRY int tacit_detect_features(void) {
  const unsigned int leaf1 = bit_OSXSAVE | bit_AVX | bit_POPCNT;
  const unsigned int leaf7 = bit_AVX2 | bit_BMI | bit_BMI2;
  const unsigned int xmm_and_ymm = 6;
  unsigned int eax, ebx, ecx, edx;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || (ecx & leaf1) != leaf1) {
    return 0;
  }
  // XCR0 says which registers the system saves. Reading it faults unless OSXSAVE is set.
  __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  const unsigned int saved = eax;
  if ((saved & xmm_and_ymm) != xmm_and_ymm) {
    return 0;
  }
  if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || (ebx & leaf7) != leaf7) {
    return 0;
  }
  int features = TACIT_CPU_AVX2 | (ebx & bit_SHA ? TACIT_CPU_SHA_NI : 0);
#if TACIT_WITH_AVX512
  const unsigned int masks_and_zmm = 0xe0;
  const unsigned int in_ebx = bit_AVX512F | bit_AVX512BW;
  const unsigned int in_ecx = bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI;
  if ((saved & masks_and_zmm) == masks_and_zmm && (ebx & in_ebx) == in_ebx &&
      (ecx & in_ecx) == in_ecx) {
    features |= TACIT_CPU_AVX512;
  }
#endif
  return features;
}

// CPUID is slow, so the answer is kept. Threads that race to find it store the same value.
static inline int tacit_features(void) {
  static int kept;
  int features = __atomic_load_n(&kept, __ATOMIC_RELAXED);
  if (features == 0) {
    features = TACIT_CPU_KNOWN | tacit_detect_features();
    __atomic_store_n(&kept, features, __ATOMIC_RELAXED);
  }
  return features;
}

#ifdef TACIT_FORCE_AVX2
#define TACIT_HAS_AVX2 1
#else
#define TACIT_HAS_AVX2 (tacit_features() & TACIT_CPU_AVX2)
#endif

#ifdef TACIT_FORCE_AVX512
#define TACIT_HAS_AVX512 1
#else
#define TACIT_HAS_AVX512 (tacit_features() & TACIT_CPU_AVX512)
#endif

#ifdef TACIT_FORCE_SHA_NI
#define TACIT_HAS_SHA_NI 1
#else
#define TACIT_HAS_SHA_NI (tacit_features() & TACIT_CPU_SHA_NI)
#endif
