// Key management, as in provider-keymgmt(7). The parameters are those of EVP_PKEY-ML-KEM(7).

#include "provider.h"

#define PUBLIC OSSL_KEYMGMT_SELECT_PUBLIC_KEY
#define PRIVATE OSSL_KEYMGMT_SELECT_PRIVATE_KEY

// OpenSSL 3.0's headers lack these names.
#define SEED "seed"
#define SECURITY_CATEGORY "security-category"

enum { Q = 3329, RHO_BYTES = 32 };

static size_t expanded_len(const Key *key) {
  return key->group->curve ? sizeof(tacit_group_key) : key->group->set->expanded_len;
}

static void empty(Key *key) {
  EVP_PKEY_free(key->curve);
  release(key->expanded, expanded_len(key));
  release(key->kept, key->kept_len);
  key->has_public = false;
  key->curve = NULL;
  key->expanded = key->kept = NULL;
  key->kept_len = 0;
}

static void free_key(void *key) {
  if (key != NULL) {
    empty(key);
    OPENSSL_free(key);
  }
}

// The key if all went well with it. Otherwise it is freed.
static Key *finished(Key *key, bool done) {
  if (!done) {
    free_key(key);
  }
  return done ? key : NULL;
}

static Key *new_key(const Provider *provider, const Group *group) {
  Key *key = allocate(provider, sizeof *key);
  if (key == NULL) {
    return NULL;
  }
  key->provider = provider;
  key->group = group;
  return finished(key, RUN(provider, tacit_group_get_sizes(group->id, &key->sizes)));
}

// Filling a key

// FIPS 203, 7.2. The library checks this again when it encapsulates, but early releases of
// OpenSSL 3.0 answer a failure there with internal_error. One here always gives illegal_parameter.
static bool is_in_range(const uint8_t *pk, size_t len) {
  int margins = 0;
  for (size_t i = 0; i < len - RHO_BYTES; i += 3) {
    int pair = pk[i] | pk[i + 1] << 8 | pk[i + 2] << 16;
    margins |= (Q - 1 - (pair & 0xfff)) | (Q - 1 - (pair >> 12));
  }
  return margins >= 0;
}

static bool set_public(Key *key, Bytes share) {
  const Provider *provider = key->provider;
  const Group *group = key->group;
  uint8_t point[TACIT_GROUP_MAX_POINT_BYTES];
  if (!RUN(provider,
           tacit_group_client_point(group->id, point, key->sizes.point, share.at, share.len)) ||
      !REQUIRE(provider, is_in_range(share.at + group->kem_offset, group->set->public_len),
               TACIT_ERROR_PUBLIC_KEY) ||
      (group->curve &&
       !(key->curve = curve_import(provider, group->curve, point, key->sizes.point)))) {
    return false;
  }
  memcpy(key->share, share.at, share.len);
  return key->has_public = true;
}

static bool keep(Key *key, Bytes secret) {
  key->kept_len = secret.len;
  return (key->kept = duplicate(key->provider, secret.at, secret.len)) != NULL;
}

// The library writes all of this memory, so it is not zeroed first.
static bool make_room(Key *key) {
  key->expanded = OPENSSL_malloc(expanded_len(key));
  return REQUIRE(key->provider, key->expanded != NULL, REASON_MEMORY);
}

static bool set_seed(Key *key, Bytes seed) {
  key->has_public =
      make_room(key) &&
      RUN(key->provider, key->group->set->expand_seed(key->share, key->expanded, seed)) &&
      keep(key, seed);
  return key->has_public;
}

// The public key follows the secret vector, which is as long as its own.
static bool set_private(Key *key, Bytes sk) {
  const Set *set = key->group->set;
  return make_room(key) && RUN(key->provider, set->expand_secret(key->expanded, sk)) &&
         set_public(key, (Bytes){sk.at + set->public_len - RHO_BYTES, set->public_len}) &&
         keep(key, sk) && is_a_pair(key);
}

static bool generate_pure(Key *key) {
  uint8_t seed[TACIT_MLKEM_SEED_BYTES];
  bool done = RUN(key->provider, tacit_system_random(NULL, seed, sizeof seed)) &&
              set_seed(key, (Bytes){seed, sizeof seed});
  tacit_wipe(seed, sizeof seed);
  return done;
}

static bool generate_hybrid(Key *key) {
  uint8_t point[TACIT_GROUP_MAX_POINT_BYTES];
  key->curve = curve_generate(key->provider, key->group->curve, point, key->sizes.point);
  key->has_public =
      key->curve != NULL && make_room(key) &&
      RUN(key->provider, tacit_group_client_share(key->group->id, key->share,
                                                  key->sizes.client_share, key->expanded, point,
                                                  key->sizes.point, tacit_system_random, NULL));
  return key->has_public;
}

// Generation

typedef struct {
  const Provider *provider;
  const Group *group;
  int selection;
  bool has_seed;
  uint8_t seed[TACIT_MLKEM_SEED_BYTES];
} Generation;

static const OSSL_PARAM *gen_settable_params(void *generation, void *provider) {
  static const OSSL_PARAM params[] = {
      OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, NULL, 0),
      OSSL_PARAM_octet_string(SEED, NULL, 0),
      OSSL_PARAM_END,
  };
  return params;
}

// libssl names the group, and the name is empty where it comes from OpenSSL's own list.
static bool names_group(const OSSL_PARAM *param, const Group *group) {
  char buffer[32], *name = buffer;
  return OSSL_PARAM_get_utf8_string(param, &name, sizeof buffer) &&
         (name[0] == '\0' || strcasecmp(name, group->name) == 0);
}

static int gen_set_params(void *context, const OSSL_PARAM params[]) {
  Generation *generation = context;
  const Provider *provider = generation->provider;
  const OSSL_PARAM *name = OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_GROUP_NAME);
  Bytes seed;
  if (!REQUIRE(provider, name == NULL || names_group(name, generation->group), REASON_PARAMETER) ||
      !read_bytes(provider, OSSL_PARAM_locate_const(params, SEED), &seed)) {
    return false;
  }
  if (seed.at != NULL) {
    if (!REQUIRE(provider, generation->group->curve == NULL, REASON_EPHEMERAL) ||
        !REQUIRE(provider, seed.len == sizeof generation->seed, TACIT_ERROR_LENGTH)) {
      return false;
    }
    memcpy(generation->seed, seed.at, seed.len);
    generation->has_seed = true;
  }
  return true;
}

static void gen_cleanup(void *generation) {
  release(generation, sizeof(Generation));
}

static void *gen_init(const Provider *provider, const Group *group, int selection,
                      const OSSL_PARAM params[]) {
  Generation wanted = {.provider = provider, .group = group, .selection = selection};
  Generation *generation = duplicate(provider, &wanted, sizeof wanted);
  if (generation != NULL && !gen_set_params(generation, params)) {
    gen_cleanup(generation);
    return NULL;
  }
  return generation;
}

// A group has no parameters to take from a template.
static int gen_set_template(void *generation, void *model) {
  return true;
}

// A server asks for parameters alone, and puts the client's share into the empty key that it gets.
static void *gen(void *context, OSSL_CALLBACK *progress, void *argument) {
  Generation *generation = context;
  Key *key = new_key(generation->provider, generation->group);
  if (key == NULL || !(generation->selection & (PUBLIC | PRIVATE))) {
    return key;
  }
  bool done = key->group->curve ? generate_hybrid(key)
              : generation->has_seed
                  ? set_seed(key, (Bytes){generation->seed, sizeof generation->seed})
                  : generate_pure(key);
  // As in OpenSSL's own ML-KEM, a seed makes one key.
  tacit_wipe(generation->seed, sizeof generation->seed);
  generation->has_seed = false;
  return finished(key, done && trace(key->provider, key->group->name, "keygen"));
}

// Questions about keys

static int has(const void *data, int selection) {
  const Key *key = data;
  return key != NULL && (key->has_public || !(selection & PUBLIC)) &&
         (key->expanded != NULL || !(selection & PRIVATE));
}

// Equal public parts imply equal private parts.
static int match(const void *first, const void *second, int selection) {
  const Key *a = first, *b = second;
  return a->group == b->group &&
         (!(selection & (PUBLIC | PRIVATE)) ||
          (a->has_public && b->has_public && !memcmp(a->share, b->share, a->sizes.client_share)));
}

// Each part was checked when it was set.
static int validate(const void *data, int selection, int depth) {
  const Key *key = data;
  return REQUIRE(key->provider, has(key, selection), REASON_NO_KEY) &&
         (!(selection & PUBLIC) || !(selection & PRIVATE) || is_a_pair(key));
}

static void *dup_key(const void *data, int selection) {
  const Key *from = data;
  Key *key = new_key(from->provider, from->group);
  if (key == NULL || !from->has_public || !(selection & (PUBLIC | PRIVATE))) {
    return key;
  }
  if (from->expanded == NULL || !(selection & PRIVATE)) {
    return finished(key, set_public(key, (Bytes){from->share, from->sizes.client_share}));
  }
  memcpy(key->share, from->share, sizeof key->share);
  key->has_public = true;
  key->expanded = duplicate(key->provider, from->expanded, expanded_len(key));
  if (from->curve != NULL && EVP_PKEY_up_ref(from->curve)) {
    key->curve = from->curve;
  }
  return finished(key, key->expanded != NULL && key->curve == from->curve &&
                           (from->kept == NULL || keep(key, (Bytes){from->kept, from->kept_len})));
}

// Parameters, import and export

#define KEY_PARAMS                                                                                 \
  OSSL_PARAM_octet_string(SEED, NULL, 0),                                                          \
      OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, NULL, 0),                                  \
      OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, NULL, 0), OSSL_PARAM_END

static const OSSL_PARAM *key_types(int selection) {
  static const OSSL_PARAM params[] = {KEY_PARAMS};
  return &params[selection & PRIVATE ? 0 : selection & PUBLIC ? 2 : 3];
}

static const OSSL_PARAM *gettable_params(void *provider) {
  static const OSSL_PARAM params[] = {
      OSSL_PARAM_int(OSSL_PKEY_PARAM_BITS, NULL),
      OSSL_PARAM_int(OSSL_PKEY_PARAM_SECURITY_BITS, NULL),
      OSSL_PARAM_int(OSSL_PKEY_PARAM_MAX_SIZE, NULL),
      OSSL_PARAM_int(SECURITY_CATEGORY, NULL),
      OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, NULL, 0),
      KEY_PARAMS,
  };
  return params;
}

static bool has_seed(const Key *key) {
  return key->kept_len == TACIT_MLKEM_SEED_BYTES;
}

typedef uint8_t SecretKey[TACIT_MLKEM1024_SECRET_KEY_BYTES];

// FIPS 203's form of the private part. The caller wipes it.
static bool get_private(const Key *key, SecretKey sk) {
  uint8_t pk[TACIT_MLKEM1024_PUBLIC_KEY_BYTES];
  if (has_seed(key)) {
    return RUN(key->provider, key->group->set->keypair(pk, sk, key->kept));
  }
  if (!REQUIRE(key->provider, key->kept != NULL, REASON_EPHEMERAL)) {
    return false;
  }
  memcpy(sk, key->kept, key->kept_len);
  return true;
}

// What the key lacks, or what is unknown here, is left unanswered.
static bool get_param(const Key *key, OSSL_PARAM *param) {
  const Set *set = key->group->set;
  const char *name = param->key;
  if (!strcmp(name, OSSL_PKEY_PARAM_BITS)) {
    return OSSL_PARAM_set_int(param, set->bits);
  }
  if (!strcmp(name, OSSL_PKEY_PARAM_SECURITY_BITS)) {
    return OSSL_PARAM_set_int(param, set->security_bits);
  }
  if (!strcmp(name, SECURITY_CATEGORY)) {
    return OSSL_PARAM_set_int(param, set->category);
  }
  if (!strcmp(name, OSSL_PKEY_PARAM_MAX_SIZE)) {
    return OSSL_PARAM_set_int(param, (int)key->sizes.server_share);
  }
  if (!strcmp(name, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY) || !strcmp(name, OSSL_PKEY_PARAM_PUB_KEY)) {
    return !key->has_public ||
           OSSL_PARAM_set_octet_string(param, key->share, key->sizes.client_share);
  }
  if (!strcmp(name, SEED) && has_seed(key)) {
    return OSSL_PARAM_set_octet_string(param, key->kept, key->kept_len);
  }
  if (!strcmp(name, OSSL_PKEY_PARAM_PRIV_KEY) && key->expanded != NULL) {
    SecretKey sk;
    bool done = get_private(key, sk) && OSSL_PARAM_set_octet_string(param, sk, set->secret_len);
    tacit_wipe(sk, sizeof sk);
    return done;
  }
  return true;
}

static int get_params(void *key, OSSL_PARAM params[]) {
  for (OSSL_PARAM *param = params; param != NULL && param->key != NULL; param++) {
    if (!get_param(key, param)) {
      return false;
    }
  }
  return true;
}

static const OSSL_PARAM *settable_params(void *provider) {
  static const OSSL_PARAM params[] = {
      OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, NULL, 0),
      OSSL_PARAM_END,
  };
  return params;
}

static bool find(const Key *key, const OSSL_PARAM params[], const char *name, Bytes *bytes) {
  return read_bytes(key->provider, OSSL_PARAM_locate_const(params, name), bytes);
}

static int set_params(void *data, const OSSL_PARAM params[]) {
  Key *key = data;
  Bytes share;
  return find(key, params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, &share) &&
         (share.at == NULL ||
          (REQUIRE(key->provider, !key->has_public, REASON_KEY_IS_SET) && set_public(key, share)));
}

// Whether a part that came with a key, if it did, is the one that the key has.
static bool agrees(const Key *key, Bytes given, const uint8_t *own, size_t len) {
  return REQUIRE(key->provider,
                 !given.at || (given.len == len && !CRYPTO_memcmp(given.at, own, len)),
                 REASON_KEY_MISMATCH);
}

static bool import_pair(Key *key, Bytes seed, Bytes sk, Bytes pk) {
  SecretKey own;
  bool done =
      REQUIRE(key->provider, key->group->curve == NULL, REASON_EPHEMERAL) &&
      (seed.at ? set_seed(key, seed) : set_private(key, sk)) &&
      agrees(key, pk, key->share, key->sizes.client_share) &&
      (!sk.at || (get_private(key, own) && agrees(key, sk, own, key->group->set->secret_len)));
  tacit_wipe(own, sizeof own);
  return done;
}

static int import_key(void *data, int selection, const OSSL_PARAM params[]) {
  Key *key = data;
  Bytes seed = {NULL, 0}, sk = {NULL, 0}, pk;
  if (!(selection & (PUBLIC | PRIVATE))) {
    return true;
  }
  if (!REQUIRE(key->provider, !key->has_public, REASON_KEY_IS_SET) ||
      !find(key, params, OSSL_PKEY_PARAM_PUB_KEY, &pk) ||
      ((selection & PRIVATE) &&
       !(find(key, params, SEED, &seed) && find(key, params, OSSL_PKEY_PARAM_PRIV_KEY, &sk)))) {
    return false;
  }
  bool done = seed.at || sk.at
                  ? import_pair(key, seed, sk, pk)
                  : REQUIRE(key->provider, pk.at, REASON_NO_KEY) && set_public(key, pk);
  if (!done) {
    empty(key);
  }
  return done;
}

// A hybrid key pair is refused, not cut down to its public part. OpenSSL then uses it here.
static int export_key(void *data, int selection, OSSL_CALLBACK *callback, void *argument) {
  Key *key = data;
  SecretKey sk;
  OSSL_PARAM params[4], *next = params;
  bool done =
      REQUIRE(key->provider, key->has_public || !(selection & (PUBLIC | PRIVATE)), REASON_NO_KEY);
  if (selection & PUBLIC) {
    *next++ = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, key->share,
                                                key->sizes.client_share);
  }
  if ((selection & PRIVATE) && key->expanded != NULL) {
    done = get_private(key, sk);
    *next++ = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, sk,
                                                key->group->set->secret_len);
    if (has_seed(key)) {
      *next++ = OSSL_PARAM_construct_octet_string(SEED, key->kept, key->kept_len);
    }
  }
  *next = OSSL_PARAM_construct_end();
  done = done && callback(params, argument);
  tacit_wipe(sk, sizeof sk);
  return done;
}

// OpenSSL does not tell a constructor which algorithm it serves, so each group has its own two.
#define DEFINE_MANAGER(group, names)                                                               \
  static void *new_##group(void *provider) {                                                       \
    return new_key(provider, &group);                                                              \
  }                                                                                                \
  static void *gen_init_##group(void *provider, int selection, const OSSL_PARAM params[]) {        \
    return gen_init(provider, &group, selection, params);                                          \
  }                                                                                                \
  static const OSSL_DISPATCH manager_##group[] = {                                                 \
      FUNCTION(KEYMGMT_NEW, new_##group),                                                          \
      FUNCTION(KEYMGMT_FREE, free_key),                                                            \
      FUNCTION(KEYMGMT_DUP, dup_key),                                                              \
      FUNCTION(KEYMGMT_GEN_INIT, gen_init_##group),                                                \
      FUNCTION(KEYMGMT_GEN_SET_TEMPLATE, gen_set_template),                                        \
      FUNCTION(KEYMGMT_GEN_SETTABLE_PARAMS, gen_settable_params),                                  \
      FUNCTION(KEYMGMT_GEN_SET_PARAMS, gen_set_params),                                            \
      FUNCTION(KEYMGMT_GEN, gen),                                                                  \
      FUNCTION(KEYMGMT_GEN_CLEANUP, gen_cleanup),                                                  \
      FUNCTION(KEYMGMT_HAS, has),                                                                  \
      FUNCTION(KEYMGMT_MATCH, match),                                                              \
      FUNCTION(KEYMGMT_VALIDATE, validate),                                                        \
      FUNCTION(KEYMGMT_GETTABLE_PARAMS, gettable_params),                                          \
      FUNCTION(KEYMGMT_GET_PARAMS, get_params),                                                    \
      FUNCTION(KEYMGMT_SETTABLE_PARAMS, settable_params),                                          \
      FUNCTION(KEYMGMT_SET_PARAMS, set_params),                                                    \
      FUNCTION(KEYMGMT_IMPORT_TYPES, key_types),                                                   \
      FUNCTION(KEYMGMT_IMPORT, import_key),                                                        \
      FUNCTION(KEYMGMT_EXPORT_TYPES, key_types),                                                   \
      FUNCTION(KEYMGMT_EXPORT, export_key),                                                        \
      {0, NULL},                                                                                   \
  };
EACH_GROUP(DEFINE_MANAGER)

#define MANAGER(group, names) {names, PROPERTIES, manager_##group, "Tacit's " #group},
const OSSL_ALGORITHM key_managers[] = {EACH_GROUP(MANAGER){NULL, NULL, NULL, NULL}};
