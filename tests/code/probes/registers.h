// Whether a call left the floating-point and vector state of x86-64 as its caller needs it.

enum { X87_IN_USE = 1, CONTROL_CHANGED = 2, YMM_IN_USE = 4, YMM_UNKNOWN = 8 };

#if defined(__x86_64__) && defined(__GNUC__)

#include <cpuid.h>

struct floating_point {
  uint32_t control, status, tags, rest[4], mxcsr;
};

static void read_floating_point(struct floating_point *state) {
  __asm__ volatile("fnstenv %0; fldenv %0" : "=m"(*state));
  __asm__ volatile("stmxcsr %0" : "=m"(state->mxcsr));
}

// XGETBV with ECX = 1 says which parts of the state are in use. Bit 2 is the upper halves of YMM.
static int ymm_in_use(void) {
  uint32_t low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(1));
  return low >> 2 & 1;
}

static int can_see_ymm(void) {
  unsigned int eax, ebx, ecx, edx;
  const unsigned int needed = bit_OSXSAVE | bit_AVX;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || (ecx & needed) != needed ||
      !__get_cpuid_count(13, 1, &eax, &ebx, &ecx, &edx) || !(eax & 4)) {
    return 0;
  }
  // A processor may call the state in use even when it is clean.
  __asm__ volatile("vzeroupper");
  return !ymm_in_use();
}

static size_t watch_registers(void (*call)(void)) {
  struct floating_point before, after;
  read_floating_point(&before);
  int visible = can_see_ymm();
  call();
  size_t report = !visible ? YMM_UNKNOWN : ymm_in_use() ? YMM_IN_USE : 0;
  read_floating_point(&after);
  if ((uint16_t)after.tags != 0xffff) {
    report |= X87_IN_USE;
  }
  if ((uint16_t)after.control != (uint16_t)before.control || after.mxcsr != before.mxcsr) {
    report |= CONTROL_CHANGED;
  }
  return report;
}

#else

#define watch_registers(call) (abort(), 0)

#endif
