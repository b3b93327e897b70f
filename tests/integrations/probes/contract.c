// Holds the provider to OpenSSL's manual pages, and compares it with OpenSSL's own algorithms.
//
//   contract CONFIG CASE

#include "pair.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <openssl/kdf.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define OURS "provider=tacit"
#define THEIRS "provider=default"
#define END OSSL_PARAM_END

// The call fails, and the provider has put this reason on the error queue.
#define REFUSED(call, reason) (ERR_clear_error(), CHECK((call) <= 0 && was_reported(reason)))

static bool was_reported(const char *reason) {
  bool found = false;
  for (unsigned long error; (error = ERR_get_error()) != 0;) {
    const char *text = ERR_reason_error_string(error), *source = ERR_lib_error_string(error);
    found |= text && source && !strcmp(text, reason) && strstr(source, "tacit");
  }
  return found;
}

typedef struct {
  const char *name;
  size_t client_share, server_share, secret;
  int security_bits;
} Group;

static const Group groups[] = {
    {"MLKEM512", 800, 768, 32, 128},
    {"MLKEM768", 1184, 1088, 32, 192},
    {"MLKEM1024", 1568, 1568, 32, 256},
    {"X25519MLKEM768", 1216, 1120, 64, 192},
    {"SecP256r1MLKEM768", 1249, 1153, 64, 192},
    {"SecP384r1MLKEM1024", 1665, 1665, 80, 256},
};
#define EACH(g) for (const Group *g = groups; g < groups + COUNT(groups); g++)
#define EACH_PURE(g) for (const Group *g = groups; g < groups + 3; g++)
#define EACH_HYBRID(g) for (const Group *g = groups + 3; g < groups + COUNT(groups); g++)

static const char *config;
static OSSL_LIB_CTX *library;

typedef struct {
  size_t len;
  uint8_t at[3200];
} Value;

#define OCTETS(name, value) OSSL_PARAM_octet_string(name, (value).at, (value).len)
#define TEXT(name, text) OSSL_PARAM_utf8_string(name, (char *)(text), strlen(text))

static bool same(const Value *a, const Value *b) {
  return a->len == b->len && memcmp(a->at, b->at, a->len) == 0;
}

static Value filled(int byte, size_t len) {
  Value value = {len, {0}};
  memset(value.at, byte, len);
  return value;
}

// These give null or false on a failure.

static EVP_PKEY *generate(const Group *g, const char *provider, const OSSL_PARAM params[]) {
  EVP_PKEY *key = NULL;
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, g->name, provider);
  if (context && EVP_PKEY_keygen_init(context) > 0 &&
      (!params || EVP_PKEY_CTX_set_params(context, params) > 0)) {
    EVP_PKEY_generate(context, &key);
  }
  EVP_PKEY_CTX_free(context);
  return key;
}

static EVP_PKEY *from_data(const Group *g, const char *provider, OSSL_PARAM params[]) {
  EVP_PKEY *key = NULL;
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(library, g->name, provider);
  if (context && EVP_PKEY_fromdata_init(context) > 0) {
    EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, params);
  }
  EVP_PKEY_CTX_free(context);
  return key;
}
#define GENERATE(g, provider, ...) generate(g, provider, (OSSL_PARAM[]){__VA_ARGS__, END})
#define FROM_DATA(g, provider, ...) from_data(g, provider, (OSSL_PARAM[]){__VA_ARGS__, END})

static bool get(EVP_PKEY *key, const char *name, Value *value) {
  return EVP_PKEY_get_octet_string_param(key, name, value->at, sizeof value->at, &value->len);
}

static bool encapsulate(EVP_PKEY *key, const char *provider, const OSSL_PARAM params[], Value *ct,
                        Value *ss) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(library, key, provider);
  ct->len = ss->len = sizeof ct->at;
  bool done = context && EVP_PKEY_encapsulate_init(context, params) > 0 &&
              EVP_PKEY_encapsulate(context, ct->at, &ct->len, ss->at, &ss->len) > 0;
  EVP_PKEY_CTX_free(context);
  return done;
}

static bool decapsulate(EVP_PKEY *key, const char *provider, const Value *ct, Value *ss) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(library, key, provider);
  ss->len = sizeof ss->at;
  bool done = context && EVP_PKEY_decapsulate_init(context, NULL) > 0 &&
              EVP_PKEY_decapsulate(context, ss->at, &ss->len, ct->at, ct->len) > 0;
  EVP_PKEY_CTX_free(context);
  return done;
}

static bool agree(EVP_PKEY *public, const char *sender, EVP_PKEY *private, const char *receiver) {
  Value ct, sent, received;
  if (!encapsulate(public, sender, NULL, &ct, &sent) ||
      !decapsulate(private, receiver, &ct, &received)) {
    return false;
  }
  CHECK(same(&sent, &received));
  return true;
}

static EVP_KDF_CTX *new_kdf(const char *provider) {
  EVP_KDF *kdf = EVP_KDF_fetch(library, "TLS13-KDF", provider);
  EVP_KDF_CTX *context = kdf ? EVP_KDF_CTX_new(kdf) : NULL;
  EVP_KDF_free(kdf);
  return context;
}

static bool derive(const char *provider, const OSSL_PARAM params[], uint8_t *out, size_t len) {
  EVP_KDF_CTX *context = new_kdf(provider);
  bool done = context && EVP_KDF_derive(context, out, len, params) > 0;
  EVP_KDF_CTX_free(context);
  return done;
}

#define EXPANSION(digest, key)                                                                     \
  TEXT("mode", "EXPAND_ONLY"), TEXT("digest", digest), OCTETS("key", key),                         \
      OSSL_PARAM_octet_string("prefix", "tls13 ", 6), OSSL_PARAM_octet_string("label", "key", 3)

// The cases

static void size_queries(void) {
  EACH(g) {
    EVP_PKEY *key = generate(g, NULL, NULL);
    CHECK(key && !strcmp(OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(key)), "tacit"));
    CHECK(EVP_PKEY_get_size(key) == (int)g->server_share);
    CHECK(EVP_PKEY_get_security_bits(key) == g->security_bits && EVP_PKEY_get_bits(key) >= 512);
    Value ct, ss;
    CHECK(EVP_PKEY_get_raw_public_key(key, NULL, &ct.len) && ct.len == g->client_share);
    CHECK(!EVP_PKEY_get_octet_string_param(key, "pub", ct.at, ct.len - 1, NULL));

    EVP_PKEY_CTX *c = EVP_PKEY_CTX_new_from_pkey(library, key, NULL);
    CHECK(EVP_PKEY_encapsulate_init(c, NULL) > 0);
    CHECK(EVP_PKEY_encapsulate(c, NULL, &ct.len, NULL, NULL) > 0 && ct.len == g->server_share);
    CHECK(EVP_PKEY_encapsulate(c, NULL, NULL, NULL, &ss.len) > 0 && ss.len == g->secret);
    REFUSED(EVP_PKEY_encapsulate(c, ct.at, &(size_t){ct.len - 1}, ss.at, &ss.len), "wrong length");
    REFUSED(EVP_PKEY_encapsulate(c, ct.at, &ct.len, ss.at, &(size_t){ss.len - 1}), "wrong length");
    REFUSED(EVP_PKEY_encapsulate(c, ct.at, NULL, ss.at, &ss.len), "null pointer");
    CHECK(EVP_PKEY_encapsulate(c, ct.at, &ct.len, ss.at, &ss.len) > 0);

    Value got = {0, {0}};
    CHECK(EVP_PKEY_decapsulate_init(c, NULL) > 0);
    CHECK(EVP_PKEY_decapsulate(c, NULL, &got.len, ct.at, ct.len) > 0 && got.len == g->secret);
    REFUSED(EVP_PKEY_decapsulate(c, got.at, &(size_t){got.len - 1}, ct.at, ct.len), "wrong length");
    REFUSED(EVP_PKEY_decapsulate(c, got.at, &got.len, ct.at, ct.len - 1), "wrong length");
    REFUSED(EVP_PKEY_decapsulate(c, got.at, &got.len, ct.at, ct.len + 1), "wrong length");
    CHECK(EVP_PKEY_decapsulate(c, got.at, &got.len, ct.at, ct.len) > 0 && same(&got, &ss));
    EVP_PKEY_CTX_free(c);
    EVP_PKEY_free(key);
  }
  EVP_KDF_CTX *kdf = new_kdf(NULL);
  CHECK(EVP_KDF_CTX_get_kdf_size(kdf) == SIZE_MAX);
  CHECK(EVP_KDF_CTX_set_params(kdf, (OSSL_PARAM[]){TEXT("mode", "EXTRACT_ONLY"), END}));
  CHECK(EVP_KDF_CTX_get_kdf_size(kdf) == 0);
  CHECK(EVP_KDF_CTX_set_params(kdf, (OSSL_PARAM[]){TEXT("digest", "sha384"), END}));
  CHECK(EVP_KDF_CTX_get_kdf_size(kdf) == 48);
  CHECK(EVP_KDF_CTX_set_params(kdf, (OSSL_PARAM[]){TEXT("digest", "SHA512"), END}));
  CHECK(EVP_KDF_CTX_get_kdf_size(kdf) == 64);
  EVP_KDF_CTX_free(kdf);
}

// Each copy is used after its original is gone.
static void duplicates(void) {
  EACH(g) {
    EVP_PKEY *key = generate(g, OURS, NULL), *other = generate(g, OURS, NULL);
    EVP_PKEY *copy = EVP_PKEY_dup(key);
    CHECK(copy && EVP_PKEY_eq(key, copy) == 1 && EVP_PKEY_eq(key, other) == 0);
    EVP_PKEY_CTX *first = EVP_PKEY_CTX_new_from_pkey(library, key, OURS);
    CHECK(EVP_PKEY_encapsulate_init(first, NULL) > 0);
    EVP_PKEY_CTX *second = EVP_PKEY_CTX_dup(first);
    EVP_PKEY_CTX_free(first);
    EVP_PKEY_free(key);
    Value ct = {g->server_share, {0}}, sent = {g->secret, {0}}, received;
    CHECK(second && EVP_PKEY_encapsulate(second, ct.at, &ct.len, sent.at, &sent.len) > 0);
    EVP_PKEY_CTX_free(second);
    CHECK(decapsulate(copy, OURS, &ct, &received) && same(&sent, &received));
    EVP_PKEY_free(copy);
    EVP_PKEY_free(other);
  }
  Value key = filled(1, 32), data = filled(2, 200), wanted = filled(0, 16), got = wanted;
  OSSL_PARAM params[] = {EXPANSION("SHA256", key), OCTETS("data", data), END};
  EVP_KDF_CTX *first = new_kdf(OURS);
  CHECK(derive(THEIRS, params, wanted.at, 16) && EVP_KDF_CTX_set_params(first, params));
  memset(key.at, 9, key.len); // The context has its own copy.
  EVP_KDF_CTX *second = EVP_KDF_CTX_dup(first);
  EVP_KDF_CTX_reset(first);
  REFUSED(EVP_KDF_derive(first, got.at, 16, NULL), "invalid or missing parameter");
  EVP_KDF_CTX_free(first);
  CHECK(second && EVP_KDF_derive(second, got.at, 16, NULL) > 0 && same(&got, &wanted));
  EVP_KDF_CTX_free(second);
}

static void public_keys(void) {
  EACH(g) {
    EVP_PKEY *key = generate(g, OURS, NULL), *peer = NULL;
    Value share, ct, ss;
    CHECK(get(key, "encoded-pub-key", &share) && share.len == g->client_share);
    EVP_PKEY_CTX *c = EVP_PKEY_CTX_new_from_name(library, g->name, OURS);
    CHECK(EVP_PKEY_paramgen_init(c) > 0);
    REFUSED(EVP_PKEY_CTX_set_group_name(c, "P-256"), "invalid or missing parameter");
    CHECK(EVP_PKEY_CTX_set_group_name(c, g->name) > 0 && EVP_PKEY_paramgen(c, &peer) > 0);
    EVP_PKEY_CTX_free(c);
    CHECK(!get(peer, "pub", &ct) && EVP_PKEY_eq(key, peer) != 1);
    REFUSED(encapsulate(peer, OURS, NULL, &ct, &ss), "missing key");
    REFUSED(EVP_PKEY_set1_encoded_public_key(peer, share.at, share.len - 1), "wrong length");

    // The first and the last coefficient, at q and just below it.
    size_t point = g->client_share % 384 - 32, start = point > 32 ? point : 0;
    size_t places[] = {start, start + g->client_share - point - 32 - 3};
    for (int last = 0; last < 2; last++) {
      for (int value = 3328; value <= 3329; value++) {
        Value edge = share;
        int pair = value << 12 * last;
        memcpy(edge.at + places[last], (uint8_t[]){pair & 255, pair >> 8 & 255, pair >> 16}, 3);
        ERR_clear_error();
        EVP_PKEY *imported = FROM_DATA(g, OURS, OCTETS("pub", edge));
        CHECK(imported ? value == 3328
                       : value == 3329 && was_reported("public key is out of range"));
        EVP_PKEY_free(imported);
      }
    }

    CHECK(EVP_PKEY_set1_encoded_public_key(peer, share.at, share.len) > 0);
    REFUSED(EVP_PKEY_set1_encoded_public_key(peer, share.at, share.len), "key is already set");
    EVP_PKEY *copy = EVP_PKEY_dup(peer);
    CHECK(EVP_PKEY_eq(key, peer) == 1 && agree(peer, OURS, key, OURS) &&
          agree(copy, OURS, key, OURS));
    REFUSED(agree(key, OURS, peer, OURS), "missing key");
    c = EVP_PKEY_CTX_new_from_pkey(library, peer, OURS);
    CHECK(EVP_PKEY_public_check(c) == 1);
    REFUSED(EVP_PKEY_check(c), "missing key");
    EVP_PKEY_CTX_free(c);
    c = EVP_PKEY_CTX_new_from_pkey(library, key, OURS);
    CHECK(EVP_PKEY_pairwise_check(c) == 1);
    EVP_PKEY_CTX_free(c);
    EVP_PKEY_free(copy);
    EVP_PKEY_free(peer);
    EVP_PKEY_free(key);
  }
}

static void private_keys(void) {
  Value seed, sk, pk, wrong, other = filled(1, 64);
  EACH_PURE(g) {
    EVP_PKEY *key = generate(g, OURS, NULL);
    CHECK(get(key, "seed", &seed) && get(key, "priv", &sk) && get(key, "pub", &pk));
    OSSL_PARAM *all = NULL;
    CHECK(EVP_PKEY_todata(key, EVP_PKEY_KEYPAIR, &all));
    EVP_PKEY *again[] = {GENERATE(g, OURS, OCTETS("seed", seed)),
                         FROM_DATA(g, OURS, OCTETS("seed", seed)),
                         FROM_DATA(g, OURS, OCTETS("priv", sk)), from_data(g, OURS, all)};
    for (size_t i = 0; i < COUNT(again); i++) {
      CHECK(again[i] && agree(key, OURS, again[i], OURS));
      CHECK(get(again[i], "priv", &wrong) && same(&wrong, &sk));
      EVP_PKEY_free(again[i]);
    }
    OSSL_PARAM_free(all);
    EVP_PKEY_free(key);

    const char *mismatch = "parts of the key do not match";
    REFUSED(!!FROM_DATA(g, OURS, OCTETS("seed", other), OCTETS("priv", sk)), mismatch);
    REFUSED(!!FROM_DATA(g, OURS, OCTETS("seed", other), OCTETS("pub", pk)), mismatch);
    wrong = sk, memset(wrong.at, 0, 384);
    REFUSED(!!FROM_DATA(g, OURS, OCTETS("priv", wrong)), mismatch);
    wrong = sk, wrong.at[sk.len - 33] ^= 1;
    REFUSED(!!FROM_DATA(g, OURS, OCTETS("priv", wrong)), "private key fails its hash check");
    REFUSED(!!FROM_DATA(g, OURS, OCTETS("priv", seed)), "wrong length");
    REFUSED(!!FROM_DATA(g, OURS, OCTETS("seed", sk)), "wrong length");
    REFUSED(!!GENERATE(g, OURS, OCTETS("seed", sk)), "wrong length");
    REFUSED(!!FROM_DATA(g, OURS, TEXT("pub", "text")), "invalid or missing parameter");
    REFUSED(!!FROM_DATA(g, OURS, TEXT("unknown", "")), "missing key");
  }
  EACH_HYBRID(g) {
    const char *ephemeral = "hybrid private keys cannot be imported or exported";
    EVP_PKEY *key = generate(g, OURS, NULL);
    REFUSED(get(key, "priv", &sk), ephemeral);
    REFUSED(!!FROM_DATA(g, OURS, OCTETS("priv", other)), ephemeral);
    REFUSED(!!GENERATE(g, OURS, OCTETS("seed", other)), ephemeral);
    EVP_PKEY_free(key);
  }
}

static void coins_serve_once(void) {
  Value coins = filled(3, 32), ct[3], ss;
  OSSL_PARAM params[] = {OCTETS("ikme", coins), END};
  EVP_PKEY *key = generate(groups, OURS, NULL);
  CHECK(encapsulate(key, OURS, params, &ct[0], &ss));
  EVP_PKEY_CTX *c = EVP_PKEY_CTX_new_from_pkey(library, key, OURS);
  CHECK(EVP_PKEY_encapsulate_init(c, NULL) > 0 && EVP_PKEY_CTX_set_params(c, params) > 0);
  for (int i = 1; i < 3; i++) {
    ct[i].len = ct[0].len;
    CHECK(EVP_PKEY_encapsulate(c, ct[i].at, &ct[i].len, ss.at, &ss.len) > 0);
  }
  CHECK(same(&ct[0], &ct[1]) && !same(&ct[1], &ct[2]));
  params[0].data_size = 31;
  REFUSED(EVP_PKEY_CTX_set_params(c, params), "wrong length");
  EVP_PKEY_CTX_free(c);
  EVP_PKEY_free(key);
}

// This one needs OpenSSL 3.5.
static void same_as_openssl_kem(void) {
  EACH(g) {
    const char *sides[] = {OURS, THEIRS};
    for (int i = 0; i < 2; i++) {
      EVP_PKEY *key = generate(g, sides[i], NULL);
      Value share;
      CHECK(get(key, "encoded-pub-key", &share));
      EVP_PKEY *peer = FROM_DATA(g, sides[1 - i], OCTETS("pub", share));
      CHECK(peer && agree(peer, sides[1 - i], key, sides[i]));
      CHECK(EVP_PKEY_get_bits(key) == EVP_PKEY_get_bits(peer));
      CHECK(EVP_PKEY_get_size(key) == EVP_PKEY_get_size(peer));
      // A key works wherever the preference lies, whether or not it can move there.
      CHECK(agree(key, "?" OURS, key, "?" OURS) && agree(key, "?" THEIRS, key, "?" THEIRS));
      EVP_PKEY_free(peer);
      EVP_PKEY_free(key);
    }
  }
  EACH_PURE(g) {
    Value seed = filled(4, 64), coins = filled(5, 32), sk[2], ct[2], ss[2], junk[2];
    for (int i = 0; i < 2; i++) {
      const char *side = i ? OURS : THEIRS;
      EVP_PKEY *key = GENERATE(g, side, OCTETS("seed", seed));
      CHECK(key && get(key, "priv", &sk[i]));
      CHECK(encapsulate(key, side, (OSSL_PARAM[]){OCTETS("ikme", coins), END}, &ct[i], &ss[i]));
      ct[i].at[0] ^= 1;
      CHECK(decapsulate(key, side, &ct[i], &junk[i]) && !same(&junk[i], &ss[i]));
      EVP_PKEY_free(key);
    }
    CHECK(same(sk, sk + 1) && same(ct, ct + 1) && same(ss, ss + 1) && same(junk, junk + 1));
  }
}

// Seeded calls, valid and not, must give the same bytes or fail alike.
static void same_as_openssl_kdf(void) {
#define PICK(...) ((int[]){__VA_ARGS__}[(size_t)rand() % COUNT(((int[]){__VA_ARGS__}))])
  static const char *digests[] = {"SHA256", "SHA2-256", "sha-384", "SHA2-384", "SHA512"};
  static uint8_t bytes[2048], out[2][255 * 64 + 1];
  srand(1);
  for (size_t i = 0; i < sizeof bytes; i++) {
    bytes[i] = (uint8_t)rand();
  }
  int derived = 0;
  for (int i = 0; i < 3000; i++) {
    int which = rand() % 5, size = 32 + 16 * (which / 2), mode = PICK(1, 1, 1, 2, 2, 2, 0);
    const char *prefix = rand() % 10 ? "tls13 " : "dtls13";
    OSSL_PARAM params[8] = {OSSL_PARAM_int("mode", &mode), TEXT("digest", digests[which]),
                            OSSL_PARAM_octet_string("prefix", (char *)prefix, 6)};
    const char *names[] = {"key", "salt", "label", "data"};
    int lens[] = {PICK(size, size, size, size, -1, 1, 80, 81, 1024), PICK(size, size, -1),
                  PICK(0, 1, 7, 7, 12, 249), PICK(-1, 0, size, size, 255)};
    for (int n = 0, count = 3; n < 4; n++) {
      if (lens[n] >= 0) {
        params[count++] =
            OSSL_PARAM_construct_octet_string(names[n], bytes + rand() % 999, (size_t)lens[n]);
      }
    }
    size_t len = (size_t)PICK(size, size, size, size, 12, size + 1, 255 * size, 255 * size + 1);
    bool done = derive(OURS, params, out[0], len);
    CHECK(done == derive(THEIRS, params, out[1], len) && (!done || !memcmp(out[0], out[1], len)));
    derived += done;
  }
  CHECK(derived > 1000 && derived < 2500);
  Value key = filled(1, 32), too_long = filled(1, 256);
  REFUSED(derive(OURS, (OSSL_PARAM[]){EXPANSION("SHA256", key), OCTETS("data", too_long), END},
                 *out, 32),
          "wrong length");
  too_long.len = 250;
  REFUSED(derive(OURS, (OSSL_PARAM[]){EXPANSION("SHA256", key), OCTETS("label", too_long), END},
                 *out, 32),
          "label is too long");
  REFUSED(derive(OURS, (OSSL_PARAM[]){EXPANSION("none", key), END}, *out, 32),
          "invalid or missing parameter");
}

static void *use_keys(void *keys) {
  for (size_t i = 0; i < 2 * COUNT(groups); i++) {
    EVP_PKEY *shared = ((EVP_PKEY **)keys)[i / 2], *copy = EVP_PKEY_dup(shared);
    CHECK(copy && agree(copy, NULL, shared, NULL) && agree(shared, NULL, copy, NULL));
    EVP_PKEY_free(copy);
  }
  return NULL;
}

static void threads_share_keys(void) {
  EVP_PKEY *keys[COUNT(groups)];
  pthread_t threads[4];
  EACH(g) {
    keys[g - groups] = generate(g, NULL, NULL);
  }
  for (size_t i = 0; i < COUNT(threads); i++) {
    CHECK(pthread_create(&threads[i], NULL, use_keys, keys) == 0);
  }
  for (size_t i = 0; i < COUNT(threads); i++) {
    CHECK(pthread_join(threads[i], NULL) == 0);
  }
  EACH(g) {
    EVP_PKEY_free(keys[g - groups]);
  }
}

// After a fork, both halves of a new key and of a ciphertext differ between parent and child.
static void forks_do_not_repeat(void) {
  const Group *g = &groups[3];
  EVP_PKEY *old = generate(g, NULL, NULL);
  Value own[2], other[2], ss;
  int ends[2], status;
  CHECK(agree(old, NULL, old, NULL) && pipe(ends) == 0);
  pid_t child = fork();
  EVP_PKEY *key = generate(g, NULL, NULL);
  CHECK(get(key, "pub", &own[0]) && encapsulate(old, NULL, NULL, &own[1], &ss));
  CHECK(child >= 0 && agree(old, NULL, old, NULL));
  if (child == 0) {
    _Exit(write(ends[1], own, sizeof own) != sizeof own);
  }
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK(read(ends[0], other, sizeof other) == sizeof other);
  for (int i = 0; i < 2; i++) {
    size_t point = own[i].len - 32;
    CHECK(memcmp(own[i].at, other[i].at, 32) && memcmp(own[i].at + point, other[i].at + point, 32));
  }
  EVP_PKEY_free(key);
  EVP_PKEY_free(old);
}

static bool is_mapped(const char *module) {
  void *handle = dlopen(module, RTLD_NOW | RTLD_NOLOAD);
  return handle != NULL && dlclose(handle) == 0;
}

static void unloading(void) {
  char module[4096];
  snprintf(module, sizeof module, "%.*sso", (int)(strlen(config) - strlen("cnf")), config);
  CHECK(is_mapped(module));
  for (int round = 0; round < 3; round++) {
    OSSL_LIB_CTX_free(library);
    CHECK(!is_mapped(module));
    library = open_library(NULL);
    OSSL_PROVIDER *tacit = OSSL_PROVIDER_load(library, module);
    CHECK(tacit != NULL);
    REFUSED(!!generate(&groups[3], OURS, NULL), "no other provider could do its part");
    OSSL_PROVIDER *curves = OSSL_PROVIDER_load(library, "default");
    EVP_PKEY *key = generate(&groups[3], OURS, NULL);
    CHECK(key != NULL && agree(key, OURS, key, OURS));
    CHECK(OSSL_PROVIDER_unload(tacit) && generate(groups, OURS, NULL) == NULL);
    EVP_PKEY_free(key); // It outlives the provider's handle.
    CHECK(OSSL_PROVIDER_unload(curves));
    ERR_clear_error();
  }
}

static void *outlive(void *barrier) {
  EVP_PKEY_free(generate(&groups[3], OURS, NULL));
  OPENSSL_thread_stop_ex(library);
  pthread_barrier_wait(barrier);
  pthread_barrier_wait(barrier);
  return NULL;
}

// A thread that has let go of the library context, as the manual asks, may end after it is freed.
static void a_thread_outlives_the_provider(void) {
  pthread_barrier_t barrier;
  pthread_t thread;
  CHECK(pthread_barrier_init(&barrier, NULL, 2) == 0);
  CHECK(pthread_create(&thread, NULL, outlive, &barrier) == 0);
  pthread_barrier_wait(&barrier);
  OSSL_LIB_CTX_free(library);
  library = NULL;
  pthread_barrier_wait(&barrier);
  CHECK(pthread_join(thread, NULL) == 0);
}

// OpenSSL's allocator, which can fail once in the provider, and looks at what is freed.

enum { MARK = 0xa7, HEADER = 16 };
static int failure_in = -1, unwiped;

static void *watched_malloc(size_t size, const char *file, int line) {
  if (failure_in >= 0 && file && strstr(file, "integrations/openssl/") && failure_in-- == 0) {
    return NULL;
  }
  uint8_t *block = calloc(1, HEADER + size);
  CHECK(block != NULL);
  memcpy(block, &size, sizeof size);
  return block + HEADER;
}

static size_t size_of(const uint8_t *memory) {
  return memory ? *(const size_t *)(memory - HEADER) : 0;
}

static void watched_free(void *memory, const char *file, int line) {
  uint8_t *bytes = memory;
  for (size_t i = 0, run = 0, size = size_of(bytes); i < size; i++) {
    run = bytes[i] == MARK ? run + 1 : 0;
    unwiped += run == 32;
  }
  free(bytes ? bytes - HEADER : NULL);
}

static void *watched_realloc(void *old, size_t size, const char *file, int line) {
  void *memory = watched_malloc(size, file, line);
  if (old != NULL) {
    memcpy(memory, old, size < size_of(old) ? size : size_of(old));
  }
  watched_free(old, file, line);
  return memory;
}

// Takes secrets that consist of MARK through every kind of object.
static bool use_secrets(const Group *g) {
  Value seed = filled(MARK, 64), coins = filled(MARK, 32), key = filled(MARK, 200), sk, ct, ss;
  bool is_pure = g->secret == 32;
  EVP_PKEY *first = is_pure ? GENERATE(g, OURS, OCTETS("seed", seed)) : generate(g, OURS, NULL);
  EVP_PKEY *copy = first ? EVP_PKEY_dup(first) : NULL, *read = NULL;
  EVP_KDF_CTX *kdf = NULL, *kdf_copy = NULL;
  EVP_PKEY_CTX *unused = NULL;
  OSSL_PARAM with_coins[] = {OCTETS("ikme", coins), END};
  bool done =
      copy && encapsulate(copy, OURS, with_coins, &ct, &ss) && decapsulate(copy, OURS, &ct, &ss) &&
      (!is_pure || (get(copy, "priv", &sk) && (read = FROM_DATA(g, OURS, OCTETS("priv", sk))))) &&
      (unused = EVP_PKEY_CTX_new_from_pkey(library, copy, OURS)) &&
      EVP_PKEY_encapsulate_init(unused, with_coins) > 0 && (kdf = new_kdf(OURS)) &&
      EVP_KDF_CTX_set_params(kdf, (OSSL_PARAM[]){OCTETS("key", key), OCTETS("salt", coins), END}) &&
      (kdf_copy = EVP_KDF_CTX_dup(kdf)) &&
      EVP_KDF_derive(kdf, ss.at, 32, (OSSL_PARAM[]){EXPANSION("SHA256", coins), END}) > 0;
  EVP_KDF_CTX_free(kdf_copy);
  EVP_KDF_CTX_free(kdf);
  EVP_PKEY_CTX_free(unused);
  EVP_PKEY_free(read);
  EVP_PKEY_free(copy);
  EVP_PKEY_free(first);
  return done;
}

static void memory_is_wiped_and_may_run_out(void) {
  for (const Group *g = &groups[2]; g <= &groups[3]; g++) {
    int failures = 0;
    for (; ERR_clear_error(), failure_in = failures, !use_secrets(g); failures++) {
      CHECK(failure_in < 0 && was_reported("out of memory"));
    }
    CHECK(failures >= 10 && failure_in == 0 && unwiped == 0);
  }
  failure_in = -1;
  OPENSSL_free(OPENSSL_memdup(filled(MARK, 32).at, 32));
  CHECK(unwiped == 1);
}

#define CASE(name)                                                                                 \
  { #name, name }
static const struct {
  const char *name;
  void (*run)(void);
} cases[] = {
    CASE(size_queries),
    CASE(duplicates),
    CASE(public_keys),
    CASE(private_keys),
    CASE(coins_serve_once),
    CASE(same_as_openssl_kem),
    CASE(same_as_openssl_kdf),
    CASE(threads_share_keys),
    CASE(forks_do_not_repeat),
    CASE(unloading),
    CASE(a_thread_outlives_the_provider),
    CASE(memory_is_wiped_and_may_run_out),
};

int main(int argc, char **argv) {
  CHECK(argc == 3);
  size_t i = 0;
  for (; strcmp(argv[2], cases[i].name) != 0; i++) {
    CHECK(i + 1 < COUNT(cases));
  }
  if (cases[i].run == memory_is_wiped_and_may_run_out) {
    CHECK(CRYPTO_set_mem_functions(watched_malloc, watched_realloc, watched_free));
  }
  CHECK(OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_LOAD_CRYPTO_STRINGS, NULL));
  config = argv[1];
  library = open_library(config);
  cases[i].run();
  OSSL_LIB_CTX_free(library);
  puts("passed");
  return 0;
}
