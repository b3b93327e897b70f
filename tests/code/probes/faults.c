// Faults that the checks must find. With -DFAULT=name and -Wl,--wrap, one follows each call of
// tacit_tls13_traffic_update, and works on the secret that the library derived.

#include "tacit.h"

static volatile uint8_t table[256], sink;

void branch(uint8_t *secret, size_t size) {
  if (secret[size - 1] & 1) {
    sink = 1;
  }
}

void lookup(uint8_t *secret, size_t size) {
  sink = table[secret[size - 1]];
}

void read_beyond(uint8_t *secret, size_t size) {
  sink = secret[size];
}

void write_beyond(uint8_t *secret, size_t size) {
  secret[size] = 0;
}

void misaligned(uint8_t *secret, size_t size) {
  sink = (uint8_t)(*(uint32_t *)secret + size);
}

void uninitialised(uint8_t *secret, size_t size) {
  volatile uint8_t never_set[64];
  secret[0] = never_set[size];
}

#ifdef __x86_64__
void mmx(uint8_t *secret, size_t size) {
  __asm__ volatile("pxor %mm0, %mm0");
}

void ymm(uint8_t *secret, size_t size) {
  __asm__ volatile("vcmptrueps %%ymm0, %%ymm0, %%ymm0" : : : "xmm0");
}

void rounding(uint8_t *secret, size_t size) {
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() ^ 0x2000);
}
#endif

__typeof__(tacit_tls13_traffic_update) __real_tacit_tls13_traffic_update;

int __wrap_tacit_tls13_traffic_update(tacit_hash hash, uint8_t *next, size_t next_len,
                                      const uint8_t *traffic, size_t traffic_len) {
  int status = __real_tacit_tls13_traffic_update(hash, next, next_len, traffic, traffic_len);
  FAULT(next, next_len);
  return status;
}
