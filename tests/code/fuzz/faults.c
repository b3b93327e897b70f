// A fault for each target, which the linker's --wrap puts around a function of the portable_ copy.
// No seed sets one off, so the fuzzer has to search.

#include "fuzz.h"

#define FAULTY(name, ...)                                                                          \
  int __real_portable_##name(__VA_ARGS__);                                                         \
  int __wrap_portable_##name(__VA_ARGS__)

// A wrong secret for a few ciphertexts
FAULTY(mlkem768_dec_seed, uint8_t *ss, const uint8_t *ct, size_t ct_len, const uint8_t *seed,
       size_t seed_len) {
  int status = __real_portable_mlkem768_dec_seed(ss, ct, ct_len, seed, seed_len);
  if (status == TACIT_OK && ct[0] < 16)
    ss[31] ^= 1;
  return status;
}

// Stale bytes after a point in the wrong form
FAULTY(group_server_point, uint16_t group, uint8_t *point, size_t point_len, const uint8_t *share,
       size_t share_len) {
  int status = __real_portable_group_server_point(group, point, point_len, share, share_len);
  if (status == TACIT_ERROR_CURVE)
    point[point_len - 1] = 1;
  return status;
}

// A buffer that is too short for a long key
FAULTY(hmac, tacit_hash hash, uint8_t *mac, size_t mac_len, const uint8_t *key, size_t key_len,
       const uint8_t *text, size_t text_len) {
  uint8_t copy[256];
  for (size_t i = 0; i < key_len; i++)
    copy[i] = key[i];
  return __real_portable_hmac(hash, mac, mac_len, copy, key_len, text, text_len);
}

// A refused call that still changes the schedule
FAULTY(kemtls_master, tacit_schedule *schedule) {
  int status = __real_portable_kemtls_master(schedule);
  if (status != TACIT_OK)
    schedule->secrets[0] ^= 1;
  return status;
}
