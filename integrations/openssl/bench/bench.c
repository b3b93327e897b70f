// Times OpenSSL with and without the provider, and the library alone, in turns.
//
//   bench CONFIG MILLISECONDS
//
// Each line of output is a task, a group, a side and nanoseconds.

#include "pair.h"

#include <time.h>

#include <tacit.h>

// Short, so that most samples see no interruption.
enum { SAMPLE_NANOSECONDS = 500000 };

typedef struct {
  const char *name, *group;
  OSSL_LIB_CTX *library;
  SSL_CTX *tls;
} Side;

// As in a handshake: the keys and contexts are new each time, and the server gets only bytes.
static void exchange(const Side *side) {
  uint8_t ek[TACIT_GROUP_MAX_SHARE_BYTES], ct[TACIT_GROUP_MAX_SHARE_BYTES];
  uint8_t sent[TACIT_GROUP_MAX_SECRET_BYTES], received[TACIT_GROUP_MAX_SECRET_BYTES];
  size_t ek_len, ct_len = sizeof ct, sent_len = sizeof sent, received_len = sizeof received;
  EVP_PKEY *own = NULL, *peer = NULL;

  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(side->library, side->group, NULL);
  CHECK(EVP_PKEY_keygen_init(context) > 0 && EVP_PKEY_generate(context, &own) > 0);
  CHECK(EVP_PKEY_get_octet_string_param(own, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, ek, sizeof ek,
                                        &ek_len));
  EVP_PKEY_CTX_free(context);

  context = EVP_PKEY_CTX_new_from_name(side->library, side->group, NULL);
  CHECK(EVP_PKEY_paramgen_init(context) > 0 && EVP_PKEY_paramgen(context, &peer) > 0);
  CHECK(EVP_PKEY_set1_encoded_public_key(peer, ek, ek_len) > 0);
  EVP_PKEY_CTX_free(context);

  context = EVP_PKEY_CTX_new_from_pkey(side->library, peer, NULL);
  CHECK(EVP_PKEY_encapsulate_init(context, NULL) > 0);
  CHECK(EVP_PKEY_encapsulate(context, ct, &ct_len, sent, &sent_len) > 0);
  EVP_PKEY_CTX_free(context);

  context = EVP_PKEY_CTX_new_from_pkey(side->library, own, NULL);
  CHECK(EVP_PKEY_decapsulate_init(context, NULL) > 0);
  CHECK(EVP_PKEY_decapsulate(context, received, &received_len, ct, ct_len) > 0);
  EVP_PKEY_CTX_free(context);

  CHECK(memcmp(sent, received, sent_len) == 0);
  EVP_PKEY_free(own);
  EVP_PKEY_free(peer);
}

// The same for ML-KEM-768 with no stack around it. The difference is OpenSSL's cost and the glue's.
static void bare_exchange(const Side *side) {
  uint8_t ek[TACIT_MLKEM768_PUBLIC_KEY_BYTES], ct[TACIT_MLKEM768_CIPHERTEXT_BYTES];
  uint8_t sent[TACIT_MLKEM_SHARED_SECRET_BYTES], received[TACIT_MLKEM_SHARED_SECRET_BYTES];
  tacit_mlkem768_secret_key key;
  CHECK(tacit_mlkem768_keypair_expanded(ek, &key, tacit_system_random, NULL) == TACIT_OK);
  CHECK(tacit_mlkem768_enc(ct, sent, ek) == TACIT_OK);
  CHECK(tacit_mlkem768_dec_expanded(received, ct, sizeof ct, &key) == TACIT_OK);
  CHECK(memcmp(sent, received, sizeof sent) == 0);
  tacit_wipe(&key, sizeof key);
}

static void handshake(const Side *side) {
  Pair pair = new_pair(side->tls);
  shake_hands(pair);
  free_pair(pair);
}

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void sample(const char *task, void (*step)(const Side *), const Side *side) {
  step(side); // Warms the caches.
  long long start = now(), count = 0;
  for (; now() - start < SAMPLE_NANOSECONDS; count++) {
    step(side);
  }
  printf("%s %s %s %lld\n", task, side->group, side->name, (now() - start) / count);
}

static Side new_side(const char *name, const char *config, const char *group) {
  Side side = {name, group, open_library(config), NULL};
  side.tls = new_tls(side.library, group);
  CHECK(SSL_CTX_set_num_tickets(side.tls, 0));
  EVP_KEM *kem = EVP_KEM_fetch(side.library, group, NULL);
  CHECK(kem == NULL ||
        !strcmp(OSSL_PROVIDER_get0_name(EVP_KEM_get0_provider(kem)), config ? "tacit" : "default"));
  EVP_KEM_free(kem);
  return side;
}

// OpenSSL 3.0 has no ML-KEM, so there the other side is its X25519.
static void compare(const char *config, const char *group, long long nanoseconds) {
  bool has_own = OPENSSL_version_major() > 3 || OPENSSL_version_minor() >= 5;
  Side ours = new_side("tacit", config, group);
  Side host = new_side("host", NULL, has_own ? group : "X25519");
  for (long long start = now(); has_own && now() - start < nanoseconds;) {
    sample("exchange", exchange, &ours);
    sample("exchange", exchange, &host);
    if (strcmp(group, "MLKEM768") == 0) {
      sample("exchange", bare_exchange, &(Side){.name = "bare", .group = group});
    }
  }
  host.group = group;
  static const char *tasks[] = {"handshake/SHA-256", "handshake/SHA-384"};
  static const char *suites[] = {"TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384"};
  for (int i = 0; i < 2; i++) {
    CHECK(SSL_CTX_set_ciphersuites(ours.tls, suites[i]));
    CHECK(SSL_CTX_set_ciphersuites(host.tls, suites[i]));
    for (long long start = now(); now() - start < nanoseconds;) {
      sample(tasks[i], handshake, &ours);
      sample(tasks[i], handshake, &host);
    }
  }
  SSL_CTX_free(ours.tls);
  SSL_CTX_free(host.tls);
  OSSL_LIB_CTX_free(ours.library);
  OSSL_LIB_CTX_free(host.library);
}

int main(int argc, char **argv) {
  CHECK(argc == 3 && OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL));
  fprintf(stderr, "%s, Tacit with %s and %s\n", OpenSSL_version(OPENSSL_VERSION),
          tacit_mlkem_path(), tacit_sha256_path());
  compare(argv[1], "MLKEM768", atoll(argv[2]) * 1000000);
  compare(argv[1], "X25519MLKEM768", atoll(argv[2]) * 1000000);
  return 0;
}
