// One parameter set. api_sets.h includes this once for each, with TACIT_SET and TACIT_K.

TACIT_DEFINE_WIPE(TACIT_PORTABLE(wipe), TACIT_STACK_PORTABLE(TACIT_K))
TACIT_DEFINE_WIPE(TACIT_PORTABLE(wipe_seed), TACIT_STACK_PORTABLE_SEED(TACIT_K))
#if TACIT_WITH_X86
TACIT_DEFINE_WIPE(TACIT_AVX2(wipe), TACIT_STACK_AVX2(TACIT_K))
TACIT_DEFINE_WIPE(TACIT_AVX2(wipe_seed), TACIT_STACK_AVX2_SEED(TACIT_K))
#endif
#if TACIT_WITH_AVX512
TACIT_STACKS_AVX512(TACIT_DEFINE_WIDE_WIPE)
#endif

#define TACIT_KEM(name) TACIT_MLKEM(name)
#define TACIT_RUN(result, name, ...) TACIT_RUN_KEM(result, wipe, mlkem_##name, name, __VA_ARGS__)
#include "api_kem.h"

#ifndef TACIT_MLKEM_ONLY
#define TACIT_KEM(name) TACIT_JOIN(tacit_kyber, TACIT_SET, _##name)
#define TACIT_RUN(result, name, ...)                                                               \
  TACIT_RUN_KEM(result, wipe, kyber_##name, kyber_##name, __VA_ARGS__)
#include "api_kem.h"
#endif

// Keys in seed form

int TACIT_MLKEM(keypair_seed)(uint8_t *pk, uint8_t *seed, tacit_random rng, void *source) {
  int status = tacit_draw(pk && seed, seed, TACIT_MLKEM_SEED_BYTES, rng, source);
  TACIT_RUN_KEM((void), wipe_seed, mlkem_public_key, public_key, pk, seed)
  return tacit_outputs(status, pk, TACIT_PK_BYTES, seed, TACIT_MLKEM_SEED_BYTES);
}

int TACIT_MLKEM(dec_seed)(uint8_t *ss, const uint8_t *ct, size_t ct_len, const uint8_t *seed,
                          size_t seed_len) {
  int status = tacit_first(tacit_check_given(ss), tacit_check_size(ct, ct_len, TACIT_CT_BYTES));
  status = tacit_first(status, tacit_check_size(seed, seed_len, TACIT_MLKEM_SEED_BYTES));
  TACIT_RUN_KEM((void), wipe_seed, mlkem_dec_seed, dec_seed, ss, ct, seed)
  return tacit_output(status, ss, TACIT_SS_BYTES);
}

// Expanded keys. Each path has its own layout of the polynomials, and so its own type for them.

#define TACIT_PARTS(key) (void *)key->polynomials, key->digests
#define TACIT_RUN(result, name, ...) TACIT_RUN_KEM(result, wipe, expanded_##name, name, __VA_ARGS__)

// Fills a key from nothing but zeros, and marks it if that succeeds.
#define TACIT_EXPAND(key, ...)                                                                     \
  tacit_clear_given(key, sizeof *key);                                                             \
  TACIT_RUN(__VA_ARGS__)                                                                           \
  if (status == TACIT_OK) {                                                                        \
    key->ready = TACIT_READY;                                                                      \
  }

#define TACIT_CHECK_READY(key)                                                                     \
  (key ? tacit_check(key->ready == TACIT_READY, TACIT_ERROR_STATE) : TACIT_ERROR_NULL)

int TACIT_MLKEM(expand_public)(TACIT_MLKEM(public_key) * key, const uint8_t *pk, size_t pk_len) {
  int status = tacit_first(tacit_check_given(key), tacit_check_size(pk, pk_len, TACIT_PK_BYTES));
  TACIT_EXPAND(key, status = (int), expand_public, TACIT_PARTS(key), pk)
  return tacit_output(status, key, sizeof *key);
}

int TACIT_MLKEM(expand_secret)(TACIT_MLKEM(secret_key) * key, const uint8_t *sk, size_t sk_len) {
  int status = tacit_first(tacit_check_given(key), tacit_check_size(sk, sk_len, TACIT_SK_BYTES));
  TACIT_EXPAND(key, status = (int), expand_secret, TACIT_PARTS(key), sk)
  return tacit_output(status, key, sizeof *key);
}

int TACIT_MLKEM(expand_seed)(uint8_t *pk, TACIT_MLKEM(secret_key) * key, const uint8_t *seed,
                             size_t seed_len) {
  int status = tacit_check_given(pk && key);
  status = tacit_first(status, tacit_check_size(seed, seed_len, TACIT_MLKEM_SEED_BYTES));
  TACIT_EXPAND(key, (void), keypair_expanded, pk, TACIT_PARTS(key), seed)
  return tacit_output(status, pk, TACIT_PK_BYTES);
}

int TACIT_MLKEM(keypair_expanded)(uint8_t *pk, TACIT_MLKEM(secret_key) * key, tacit_random rng,
                                  void *source) {
  uint8_t seed[TACIT_MLKEM_SEED_BYTES];
  int status = tacit_draw(pk && key, seed, sizeof seed, rng, source);
  if (status == TACIT_OK) {
    status = TACIT_MLKEM(expand_seed)(pk, key, seed, sizeof seed);
  }
  tacit_clear(seed, sizeof seed);
  return tacit_outputs(status, pk, TACIT_PK_BYTES, key, sizeof *key);
}

int TACIT_MLKEM(enc_expanded_derand)(uint8_t *ct, uint8_t *ss, const TACIT_MLKEM(public_key) * key,
                                     const uint8_t *coins) {
  int status = tacit_first(tacit_check_given(ct && ss && coins), TACIT_CHECK_READY(key));
  TACIT_RUN((void), enc_expanded, ct, ss, TACIT_PARTS(key), coins)
  return tacit_outputs(status, ct, TACIT_CT_BYTES, ss, TACIT_SS_BYTES);
}

int TACIT_MLKEM(enc_expanded)(uint8_t *ct, uint8_t *ss, const TACIT_MLKEM(public_key) * key,
                              tacit_random rng, void *source) {
  uint8_t coins[TACIT_MLKEM_ENC_COINS_BYTES];
  int status = tacit_draw(ct && ss && key, coins, sizeof coins, rng, source);
  if (status == TACIT_OK) {
    status = TACIT_MLKEM(enc_expanded_derand)(ct, ss, key, coins);
  }
  tacit_clear(coins, sizeof coins);
  return tacit_outputs(status, ct, TACIT_CT_BYTES, ss, TACIT_SS_BYTES);
}

int TACIT_MLKEM(dec_expanded)(uint8_t *ss, const uint8_t *ct, size_t ct_len,
                              const TACIT_MLKEM(secret_key) * key) {
  int status = tacit_first(tacit_check_given(ss), tacit_check_size(ct, ct_len, TACIT_CT_BYTES));
  status = tacit_first(status, TACIT_CHECK_READY(key));
  TACIT_RUN((void), dec_expanded, ss, ct, TACIT_PARTS(key))
  return tacit_output(status, ss, TACIT_SS_BYTES);
}

#undef TACIT_RUN
#undef TACIT_SET
#undef TACIT_K
