// The functions that ML-KEM and Kyber both have. api_mlkem.h includes this once for each, with
// TACIT_KEM for the public names, and TACIT_RUN for the generated functions.

int TACIT_KEM(keypair_derand)(uint8_t *pk, uint8_t *sk, const uint8_t *coins) {
  int status = tacit_check_given(pk && sk && coins);
  TACIT_RUN((void), keypair, pk, sk, coins)
  return tacit_outputs(status, pk, TACIT_PK_BYTES, sk, TACIT_SK_BYTES);
}

int TACIT_KEM(keypair_rng)(uint8_t *pk, uint8_t *sk, tacit_random rng, void *source) {
  uint8_t coins[TACIT_MLKEM_SEED_BYTES];
  int status = tacit_draw(pk && sk, coins, sizeof coins, rng, source);
  if (status == TACIT_OK) {
    status = TACIT_KEM(keypair_derand)(pk, sk, coins);
  }
  tacit_clear(coins, sizeof coins);
  return tacit_outputs(status, pk, TACIT_PK_BYTES, sk, TACIT_SK_BYTES);
}

int TACIT_KEM(keypair)(uint8_t *pk, uint8_t *sk) {
  return TACIT_KEM(keypair_rng)(pk, sk, tacit_system_random, NULL);
}

int TACIT_KEM(enc_derand)(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *coins) {
  int status = tacit_check_given(ct && ss && pk && coins);
  TACIT_RUN(status = (int), enc, ct, ss, pk, coins)
  return tacit_outputs(status, ct, TACIT_CT_BYTES, ss, TACIT_SS_BYTES);
}

int TACIT_KEM(enc_rng)(uint8_t *ct, uint8_t *ss, const uint8_t *pk, tacit_random rng,
                       void *source) {
  uint8_t coins[TACIT_MLKEM_ENC_COINS_BYTES];
  int status = tacit_draw(ct && ss && pk, coins, sizeof coins, rng, source);
  if (status == TACIT_OK) {
    status = TACIT_KEM(enc_derand)(ct, ss, pk, coins);
  }
  tacit_clear(coins, sizeof coins);
  return tacit_outputs(status, ct, TACIT_CT_BYTES, ss, TACIT_SS_BYTES);
}

int TACIT_KEM(enc)(uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
  return TACIT_KEM(enc_rng)(ct, ss, pk, tacit_system_random, NULL);
}

int TACIT_KEM(dec)(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
  int status = tacit_check_given(ss && ct && sk);
  TACIT_RUN(status = (int), dec, ss, ct, sk)
  return tacit_output(status, ss, TACIT_SS_BYTES);
}

#undef TACIT_KEM
#undef TACIT_RUN
