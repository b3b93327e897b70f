// Encapsulation and decapsulation, as in provider-kem(7).

#include "provider.h"

// The coins of a known-answer test, as in EVP_KEM-ML-KEM(7). OpenSSL 3.0's headers lack the name.
#define IKME "ikme"

typedef struct {
  const Provider *provider;
  const Key *key; // The EVP_PKEY_CTX keeps it alive.
  bool has_coins;
  uint8_t coins[TACIT_MLKEM_ENC_COINS_BYTES];
} Kem;

static bool encapsulate_to(const Key *key, uint8_t *share, uint8_t *secret, tacit_random rng,
                           void *source) {
  const Provider *provider = key->provider;
  const Group *group = key->group;
  const tacit_group_sizes *sizes = &key->sizes;
  uint8_t point[TACIT_GROUP_MAX_POINT_BYTES], ecdh[TACIT_GROUP_MAX_SECRET_BYTES];
  bool done = true;
  if (group->curve != NULL) {
    EVP_PKEY *own = curve_generate(provider, group->curve, point, sizes->point);
    done = own != NULL && curve_derive(provider, ecdh, sizes->ecdh, own, key->curve);
    EVP_PKEY_free(own);
  }
  done = done && RUN(provider,
                     tacit_group_server_share(group->id, share, sizes->server_share, secret,
                                              sizes->secret, key->share, sizes->client_share, point,
                                              sizes->point, ecdh, sizes->ecdh, rng, source));
  tacit_wipe(ecdh, sizeof ecdh);
  return done;
}

static bool decapsulate_with(const Key *key, uint8_t *secret, Bytes share) {
  const Provider *provider = key->provider;
  const Group *group = key->group;
  const tacit_group_sizes *sizes = &key->sizes;
  if (group->curve == NULL) {
    return RUN(provider, group->set->decapsulate(secret, share, key->expanded));
  }
  uint8_t point[TACIT_GROUP_MAX_POINT_BYTES], ecdh[TACIT_GROUP_MAX_SECRET_BYTES];
  EVP_PKEY *peer = NULL;
  bool done =
      RUN(provider,
          tacit_group_server_point(group->id, point, sizes->point, share.at, share.len)) &&
      (peer = curve_import(provider, group->curve, point, sizes->point)) != NULL &&
      curve_derive(provider, ecdh, sizes->ecdh, key->curve, peer) &&
      RUN(provider, tacit_group_client_secret(group->id, secret, sizes->secret, key->expanded,
                                              share.at, share.len, ecdh, sizes->ecdh));
  EVP_PKEY_free(peer);
  tacit_wipe(ecdh, sizeof ecdh);
  return done;
}

bool is_a_pair(const Key *key) {
  uint8_t share[TACIT_GROUP_MAX_SHARE_BYTES], secrets[2][TACIT_GROUP_MAX_SECRET_BYTES];
  bool done = encapsulate_to(key, share, secrets[0], tacit_system_random, NULL) &&
              decapsulate_with(key, secrets[1], (Bytes){share, key->sizes.server_share}) &&
              REQUIRE(key->provider, CRYPTO_memcmp(secrets[0], secrets[1], key->sizes.secret) == 0,
                      REASON_KEY_MISMATCH);
  tacit_wipe(secrets, sizeof secrets);
  return done;
}

static void *new_context(void *provider) {
  return duplicate(provider, &(Kem){.provider = provider}, sizeof(Kem));
}

static void *dup_context(void *context) {
  const Kem *kem = context;
  return duplicate(kem->provider, kem, sizeof *kem);
}

static void free_context(void *context) {
  release(context, sizeof(Kem));
}

static void forget_coins(Kem *kem) {
  tacit_wipe(kem->coins, sizeof kem->coins);
  kem->has_coins = false;
}

// A random source. Coins that the caller gave serve once.
static int draw(void *context, uint8_t *out, size_t len) {
  Kem *kem = context;
  if (!kem->has_coins) {
    return tacit_system_random(NULL, out, len);
  }
  if (len != sizeof kem->coins) {
    return TACIT_ERROR_LENGTH;
  }
  memcpy(out, kem->coins, len);
  forget_coins(kem);
  return TACIT_OK;
}

static const OSSL_PARAM *settable_params(void *context, void *provider) {
  static const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(IKME, NULL, 0), OSSL_PARAM_END};
  return params;
}

static int set_params(void *context, const OSSL_PARAM params[]) {
  Kem *kem = context;
  Bytes coins;
  if (!read_bytes(kem->provider, OSSL_PARAM_locate_const(params, IKME), &coins) ||
      !REQUIRE(kem->provider, !coins.at || coins.len == sizeof kem->coins, TACIT_ERROR_LENGTH)) {
    return false;
  }
  if (coins.at != NULL) {
    memcpy(kem->coins, coins.at, coins.len);
    kem->has_coins = true;
  }
  return true;
}

static bool start(Kem *kem, const Key *key, bool is_usable, const OSSL_PARAM params[]) {
  kem->key = key;
  forget_coins(kem);
  return REQUIRE(kem->provider, is_usable, REASON_NO_KEY) && set_params(kem, params);
}

static int encapsulate_init(void *context, void *data, const OSSL_PARAM params[]) {
  const Key *key = data;
  return start(context, key, key != NULL && key->has_public, params);
}

static int decapsulate_init(void *context, void *data, const OSSL_PARAM params[]) {
  const Key *key = data;
  return start(context, key, key != NULL && key->expanded != NULL, params);
}

// On entry `*len` is the size of the buffer.
static bool has_room(const Kem *kem, const uint8_t *buffer, const size_t *len, size_t needed) {
  return REQUIRE(kem->provider, buffer != NULL && len != NULL, TACIT_ERROR_NULL) &&
         REQUIRE(kem->provider, *len >= needed, TACIT_ERROR_LENGTH);
}

static void give_length(size_t *out, size_t len) {
  if (out != NULL) {
    *out = len;
  }
}

// With no output buffer, each of these two gives only the lengths.

static int encapsulate(void *context, uint8_t *share, size_t *share_len, uint8_t *secret,
                       size_t *secret_len) {
  Kem *kem = context;
  const Key *key = kem->key;
  if (share != NULL && !(has_room(kem, share, share_len, key->sizes.server_share) &&
                         has_room(kem, secret, secret_len, key->sizes.secret) &&
                         encapsulate_to(key, share, secret, draw, kem) &&
                         trace(kem->provider, key->group->name, "encapsulate"))) {
    return false;
  }
  give_length(share_len, key->sizes.server_share);
  give_length(secret_len, key->sizes.secret);
  return true;
}

static int decapsulate(void *context, uint8_t *secret, size_t *secret_len, const uint8_t *share,
                       size_t share_len) {
  const Kem *kem = context;
  const Key *key = kem->key;
  if (secret != NULL && !(has_room(kem, secret, secret_len, key->sizes.secret) &&
                          decapsulate_with(key, secret, (Bytes){share, share_len}) &&
                          trace(kem->provider, key->group->name, "decapsulate"))) {
    return false;
  }
  give_length(secret_len, key->sizes.secret);
  return true;
}

static const OSSL_DISPATCH functions[] = {
    FUNCTION(KEM_NEWCTX, new_context),        FUNCTION(KEM_DUPCTX, dup_context),
    FUNCTION(KEM_FREECTX, free_context),      FUNCTION(KEM_SETTABLE_CTX_PARAMS, settable_params),
    FUNCTION(KEM_SET_CTX_PARAMS, set_params), FUNCTION(KEM_ENCAPSULATE_INIT, encapsulate_init),
    FUNCTION(KEM_ENCAPSULATE, encapsulate),   FUNCTION(KEM_DECAPSULATE_INIT, decapsulate_init),
    FUNCTION(KEM_DECAPSULATE, decapsulate),   {0, NULL},
};

#define KEM(group, names) {names, PROPERTIES, functions, "Tacit's " #group},
const OSSL_ALGORITHM kems[] = {EACH_GROUP(KEM){NULL, NULL, NULL, NULL}};
