// Keys and ciphertexts of ML-KEM and Kyber.
// Input: the set, the family, then a public key, a secret key, a ciphertext, a seed and coins.

#include "fuzz.h"

#define SS TACIT_MLKEM_SHARED_SECRET_BYTES

// The modulus check of FIPS 203, 7.2.
static int expected_of(buffer pk, size_t size) {
  if (pk.len != size)
    return TACIT_ERROR_LENGTH;
  for (const uint8_t *b = pk.bytes; b < pk.bytes + pk.len - 32; b += 3)
    if ((b[0] | (b[1] & 15) << 8) >= 3329 || (b[1] >> 4 | b[2] << 4) >= 3329)
      return TACIT_ERROR_PUBLIC_KEY;
  return TACIT_OK;
}

// A key does the same whether it is in bytes or expanded.
#define SET(n)                                                                                     \
  static void set##n(void) {                                                                       \
    const size_t PK = TACIT_MLKEM##n##_PUBLIC_KEY_BYTES;                                           \
    const size_t SK = TACIT_MLKEM##n##_SECRET_KEY_BYTES;                                           \
    const size_t CT = TACIT_MLKEM##n##_CIPHERTEXT_BYTES;                                           \
    int kyber = take_byte() & 1;                                                                   \
    buffer pk = take(PK), sk = take(SK), ct = take(CT);                                            \
    buffer seed = take(TACIT_MLKEM_SEED_BYTES), coins = take(TACIT_MLKEM_ENC_COINS_BYTES);         \
    int expected = expected_of(pk, PK);                                                            \
                                                                                                   \
    tacit_mlkem##n##_public_key *public = opaque_output(sizeof *public);                           \
    REQUIRE(settle(tacit_mlkem##n##_expand_public(public, IN(pk))) == expected);                   \
    uint8_t *ss = output(SS);                                                                      \
    int status = settle(tacit_mlkem##n##_enc_expanded(output(CT), ss, public, replay, &coins));    \
    REQUIRE((status == TACIT_OK) == (expected == TACIT_OK && coins.len > 0));                      \
    if (pk.len == PK) {                                                                            \
      uint8_t *again = output(SS);                                                                 \
      status = settle((kyber ? tacit_kyber##n##_enc_rng : tacit_mlkem##n##_enc_rng)(               \
          output(CT), again, pk.bytes, replay, &coins));                                           \
      REQUIRE(coins.len > 0 ? status == expected : status != TACIT_OK);                            \
      REQUIRE(kyber || memcmp(ss, again, SS) == 0);                                                \
    }                                                                                              \
                                                                                                   \
    tacit_mlkem##n##_secret_key *secret = opaque_output(sizeof *secret);                           \
    expected = settle(tacit_mlkem##n##_expand_secret(secret, IN(sk)));                             \
    ss = output(SS);                                                                               \
    status = settle(tacit_mlkem##n##_dec_expanded(ss, IN(ct), secret));                            \
    REQUIRE((status == TACIT_OK) == (expected == TACIT_OK && ct.len == CT));                       \
    if (sk.len == SK && ct.len == CT) {                                                            \
      uint8_t *again = output(SS);                                                                 \
      status = settle(                                                                             \
          (kyber ? tacit_kyber##n##_dec : tacit_mlkem##n##_dec)(again, ct.bytes, sk.bytes));       \
      REQUIRE(status == expected);                                                                 \
      REQUIRE(kyber || memcmp(ss, again, SS) == 0);                                                \
    }                                                                                              \
                                                                                                   \
    status = settle(tacit_mlkem##n##_dec_seed(output(SS), IN(ct), IN(seed)));                      \
    REQUIRE((status == TACIT_OK) == (seed.len == TACIT_MLKEM_SEED_BYTES && ct.len == CT));         \
  }

SET(512)
SET(768)
SET(1024)

TARGET {
  static void (*const sets[])(void) = {set512, set768, set1024};
  sets[take_byte() % 3]();
}
