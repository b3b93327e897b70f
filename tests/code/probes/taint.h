// A secret counts as uninitialised, so that valgrind (with -DUNDER_VALGRIND) or MSan reports each
// branch and each address that depends on one. The library takes this file by -include.

#ifndef TAINT_H
#define TAINT_H

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

#if defined(UNDER_VALGRIND)

#include <valgrind/memcheck.h>
#define CLASSIFY(address, size) ((void)VALGRIND_MAKE_MEM_UNDEFINED(address, size))
#define TACIT_DECLASSIFY(address, size) ((void)VALGRIND_MAKE_MEM_DEFINED(address, size))

static inline int is_tainted(const unsigned char *byte) {
  unsigned char bits = 0;
  (void)VALGRIND_GET_VBITS(byte, &bits, 1);
  return bits != 0;
}

#elif __has_feature(memory_sanitizer)

#include <sanitizer/msan_interface.h>
#define CLASSIFY(address, size) __msan_poison(address, size)
#define TACIT_DECLASSIFY(address, size) __msan_unpoison(address, size)
#define is_tainted(byte) (__msan_test_shadow(byte, 1) == 0)

// Whether any of the bytes was secret. Afterwards none is.
static __attribute__((noinline, unused)) int take_taint(void *address, size_t size) {
  int taint = __msan_test_shadow(address, size) >= 0;
  __msan_unpoison(address, size);
  return taint;
}

static __attribute__((noinline, unused)) void give_taint(void *address, size_t size, int taint) {
  if (taint) {
    __msan_poison(address, size);
  }
}

#else

#define CLASSIFY(address, size) ((void)0)
#define TACIT_DECLASSIFY(address, size) ((void)0)
#define is_tainted(byte) 0

#endif

#endif
