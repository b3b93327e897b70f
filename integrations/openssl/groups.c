// The six groups, and how libssl learns of them.

#include "provider.h"

#include <openssl/prov_ssl.h>

#define DEFINE_SET(n, strength, nist_category)                                                     \
  static int expand_seed_##n(uint8_t *pk, void *expanded, Bytes seed) {                            \
    return tacit_mlkem##n##_expand_seed(pk, expanded, seed.at, seed.len);                          \
  }                                                                                                \
  static int expand_secret_##n(void *expanded, Bytes sk) {                                         \
    return tacit_mlkem##n##_expand_secret(expanded, sk.at, sk.len);                                \
  }                                                                                                \
  static int decapsulate_##n(uint8_t *ss, Bytes ct, const void *expanded) {                        \
    return tacit_mlkem##n##_dec_expanded(ss, ct.at, ct.len, expanded);                             \
  }                                                                                                \
  static const Set set_##n = {                                                                     \
      .bits = n,                                                                                   \
      .security_bits = strength,                                                                   \
      .category = nist_category,                                                                   \
      .public_len = TACIT_MLKEM##n##_PUBLIC_KEY_BYTES,                                             \
      .secret_len = TACIT_MLKEM##n##_SECRET_KEY_BYTES,                                             \
      .expanded_len = sizeof(tacit_mlkem##n##_secret_key),                                         \
      .keypair = tacit_mlkem##n##_keypair_derand,                                                  \
      .expand_seed = expand_seed_##n,                                                              \
      .expand_secret = expand_secret_##n,                                                          \
      .decapsulate = decapsulate_##n,                                                              \
  }

DEFINE_SET(512, 128, 1);
DEFINE_SET(768, 192, 3);
DEFINE_SET(1024, 256, 5);

static const Curve x25519 = {"X25519", NULL}, p256 = {"EC", "P-256"}, p384 = {"EC", "P-384"};

const Group X25519MLKEM768 = {"X25519MLKEM768", TACIT_GROUP_X25519MLKEM768, &set_768, &x25519, 0};
const Group SecP256r1MLKEM768 = {"SecP256r1MLKEM768", TACIT_GROUP_SECP256R1MLKEM768, &set_768,
                                 &p256, 65};
const Group SecP384r1MLKEM1024 = {"SecP384r1MLKEM1024", TACIT_GROUP_SECP384R1MLKEM1024, &set_1024,
                                  &p384, 97};
const Group MLKEM512 = {"MLKEM512", TACIT_GROUP_MLKEM512, &set_512, NULL, 0};
const Group MLKEM768 = {"MLKEM768", TACIT_GROUP_MLKEM768, &set_768, NULL, 0};
const Group MLKEM1024 = {"MLKEM1024", TACIT_GROUP_MLKEM1024, &set_1024, NULL, 0};

static int describe(const Group *group, OSSL_CALLBACK *callback, void *argument) {
  char *name = (char *)group->name;
  unsigned id = group->id, security_bits = (unsigned)group->set->security_bits, is_kem = 1;
  int tls13 = TLS1_3_VERSION, no_limit = 0, never = -1;
  const OSSL_PARAM params[] = {
      OSSL_PARAM_utf8_string(OSSL_CAPABILITY_TLS_GROUP_NAME, name, strlen(name)),
      OSSL_PARAM_utf8_string(OSSL_CAPABILITY_TLS_GROUP_NAME_INTERNAL, name, strlen(name)),
      OSSL_PARAM_utf8_string(OSSL_CAPABILITY_TLS_GROUP_ALG, name, strlen(name)),
      OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_ID, &id),
      OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_SECURITY_BITS, &security_bits),
      OSSL_PARAM_uint(OSSL_CAPABILITY_TLS_GROUP_IS_KEM, &is_kem),
      OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_TLS, &tls13),
      OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_TLS, &no_limit),
      OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MIN_DTLS, &never),
      OSSL_PARAM_int(OSSL_CAPABILITY_TLS_GROUP_MAX_DTLS, &never),
      OSSL_PARAM_END,
  };
  return callback(params, argument);
}

int describe_groups(OSSL_CALLBACK *callback, void *argument) {
#define DESCRIBE(group, names) describe(&group, callback, argument) &&
  return EACH_GROUP(DESCRIBE) true;
}
