// TLS13-KDF, as in provider-kdf(7) and EVP_KDF-TLS13_KDF(7).
//
// Once this provider is preferred it gets every use of that name. What lies outside TLS 1.3 with
// SHA-256 or SHA-384, such as another digest or prefix, goes on to the next provider that has it.

#include "provider.h"

#include <openssl/kdf.h>

enum { DIGEST, PROPERTY_QUERY, KEY, SALT, PREFIX, LABEL, DATA, INPUTS, MODE = INPUTS };

static const OSSL_PARAM settable[] = {
    [DIGEST] = OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, NULL, 0),
    [PROPERTY_QUERY] = OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_PROPERTIES, NULL, 0),
    [KEY] = OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, NULL, 0),
    [SALT] = OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, NULL, 0),
    [PREFIX] = OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PREFIX, NULL, 0),
    [LABEL] = OSSL_PARAM_octet_string(OSSL_KDF_PARAM_LABEL, NULL, 0),
    [DATA] = OSSL_PARAM_octet_string(OSSL_KDF_PARAM_DATA, NULL, 0),
    [MODE] = OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_MODE, NULL, 0),
    OSSL_PARAM_END,
};

// A copy of a parameter, followed by a zero byte. Those of a usual handshake need no allocation.
typedef struct {
  uint8_t *at; // Null if it was never set.
  size_t len;
  uint8_t small[TACIT_GROUP_MAX_SECRET_BYTES + 1];
} Input;

typedef struct {
  const char *names[4];
  tacit_hash id;
  size_t len;
} Hash;

static const Hash hashes[] = {
    {{"SHA2-256", "SHA256", "SHA-256", "2.16.840.1.101.3.4.2.1"}, TACIT_SHA256, TACIT_SHA256_BYTES},
    {{"SHA2-384", "SHA384", "SHA-384", "2.16.840.1.101.3.4.2.2"}, TACIT_SHA384, TACIT_SHA384_BYTES},
};

typedef struct {
  const Provider *provider;
  int mode;         // At first EXTRACT_AND_EXPAND, which this KDF does not have.
  const Hash *hash; // Null unless the digest is one of ours.
  Input inputs[INPUTS];
} Kdf;

static void clear_input(Input *input) {
  if (input->at == input->small) {
    tacit_wipe(input->small, input->len);
  } else if (input->at != NULL) {
    release(input->at, input->len);
  }
  input->at = NULL;
  input->len = 0;
}

static bool set_input(const Kdf *kdf, Input *input, const void *value, size_t len) {
  clear_input(input);
  input->at = len < sizeof input->small ? input->small : allocate(kdf->provider, len + 1);
  if (input->at == NULL) {
    return false;
  }
  memcpy(input->at, value, len);
  input->at[len] = 0;
  input->len = len;
  return true;
}

static void *new_context(void *provider) {
  Kdf *kdf = allocate(provider, sizeof *kdf);
  if (kdf != NULL) {
    kdf->provider = provider;
  }
  return kdf;
}

static void reset(void *context) {
  Kdf *kdf = context;
  kdf->mode = EVP_KDF_HKDF_MODE_EXTRACT_AND_EXPAND;
  kdf->hash = NULL;
  for (int i = 0; i < INPUTS; i++) {
    clear_input(&kdf->inputs[i]);
  }
}

static void free_context(void *context) {
  if (context != NULL) {
    reset(context);
    OPENSSL_free(context);
  }
}

static void *dup_context(void *context) {
  const Kdf *from = context;
  Kdf *kdf = new_context((void *)from->provider);
  if (kdf == NULL) {
    return NULL;
  }
  kdf->mode = from->mode;
  kdf->hash = from->hash;
  for (int i = 0; i < INPUTS; i++) {
    const Input *input = &from->inputs[i];
    if (input->at != NULL && !set_input(kdf, &kdf->inputs[i], input->at, input->len)) {
      free_context(kdf);
      return NULL;
    }
  }
  return kdf;
}

static const char *text(const Kdf *kdf, int input) {
  return (const char *)kdf->inputs[input].at;
}

static const Hash *find_hash(const char *name) {
  for (size_t n = 0; n < sizeof hashes->names / sizeof *hashes->names; n++) {
    for (size_t i = 0; i < sizeof hashes / sizeof *hashes; i++) {
      if (strcasecmp(name, hashes[i].names[n]) == 0) {
        return &hashes[i];
      }
    }
  }
  return NULL;
}

// The bytes of the digest, or 0 if there is none of that name.
static size_t digest_len(const Kdf *kdf) {
  if (kdf->hash != NULL) {
    return kdf->hash->len;
  }
  const char *name = text(kdf, DIGEST);
  EVP_MD *digest = name ? EVP_MD_fetch(kdf->provider->host, name, text(kdf, PROPERTY_QUERY)) : NULL;
  int len = digest ? EVP_MD_get_size(digest) : 0;
  EVP_MD_free(digest);
  return REQUIRE(kdf->provider, len > 0, REASON_PARAMETER) ? (size_t)len : 0;
}

static bool is_a_mode(int mode) {
  return mode == EVP_KDF_HKDF_MODE_EXTRACT_ONLY || mode == EVP_KDF_HKDF_MODE_EXPAND_ONLY;
}

static bool set_mode(Kdf *kdf, const OSSL_PARAM *param) {
  char buffer[16], *name = buffer;
  int mode = -1;
  if (param->data_type != OSSL_PARAM_UTF8_STRING) {
    OSSL_PARAM_get_int(param, &mode);
  } else if (OSSL_PARAM_get_utf8_string(param, &name, sizeof buffer)) {
    mode = !strcasecmp(name, "EXTRACT_ONLY")  ? EVP_KDF_HKDF_MODE_EXTRACT_ONLY
           : !strcasecmp(name, "EXPAND_ONLY") ? EVP_KDF_HKDF_MODE_EXPAND_ONLY
                                              : -1;
  }
  kdf->mode = mode;
  return REQUIRE(kdf->provider, is_a_mode(mode), REASON_PARAMETER);
}

static bool set_param(Kdf *kdf, int which, const OSSL_PARAM *param) {
  Bytes bytes;
  switch (which) {
  case MODE:
    return set_mode(kdf, param);
  case DIGEST:
  case PROPERTY_QUERY:
    return REQUIRE(kdf->provider, param->data_type == OSSL_PARAM_UTF8_STRING && param->data,
                   REASON_PARAMETER) &&
           set_input(kdf, &kdf->inputs[which], param->data, param->data_size);
  default:
    return read_bytes(kdf->provider, param, &bytes) &&
           set_input(kdf, &kdf->inputs[which], bytes.at, bytes.len);
  }
}

static int set_params(void *context, const OSSL_PARAM params[]) {
  Kdf *kdf = context;
  bool done = true;
  for (const OSSL_PARAM *param = params; done && param != NULL && param->key != NULL; param++) {
    for (int i = 0; settable[i].key != NULL; i++) {
      if (param->key[0] == settable[i].key[0] && strcmp(param->key, settable[i].key) == 0) {
        done = set_param(kdf, i, param);
        break;
      }
    }
  }
  const char *digest = text(kdf, DIGEST);
  kdf->hash = digest ? find_hash(digest) : NULL;
  return done && (digest == NULL || digest_len(kdf) != 0);
}

static const OSSL_PARAM *settable_params(void *context, void *provider) {
  return settable;
}

static const OSSL_PARAM *gettable_params(void *context, void *provider) {
  static const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_KDF_PARAM_SIZE, NULL), OSSL_PARAM_END};
  return params;
}

static int get_params(void *context, OSSL_PARAM params[]) {
  const Kdf *kdf = context;
  OSSL_PARAM *param = OSSL_PARAM_locate(params, OSSL_KDF_PARAM_SIZE);
  if (param == NULL) {
    return true;
  }
  size_t len = kdf->mode == EVP_KDF_HKDF_MODE_EXTRACT_ONLY ? digest_len(kdf) : SIZE_MAX;
  return len != 0 && OSSL_PARAM_set_size_t(param, len);
}

// Whether the library expands this secret under the context's prefix and label.
static bool can_expand(const Kdf *kdf, const Input *secret) {
  static const char tls13[] = "tls13 ";
  const Input *prefix = &kdf->inputs[PREFIX];
  return secret->len == kdf->hash->len && kdf->inputs[LABEL].len != 0 &&
         prefix->len == strlen(tls13) && memcmp(prefix->at, tls13, prefix->len) == 0;
}

static bool expand(const Kdf *kdf, uint8_t *out, size_t len, const Input *secret,
                   const uint8_t *context, size_t context_len) {
  const Input *label = &kdf->inputs[LABEL];
  return RUN(kdf->provider,
             tacit_hkdf_expand_label(kdf->hash->id, out, len, secret->at, secret->len, label->at,
                                     label->len, context, context_len));
}

// A whole step of RFC 8446, 7.1. The "salt" is the last stage's secret, from which Derive-Secret
// makes the real one. An input that is absent stands for zeros.
static bool extract(const Kdf *kdf, uint8_t *out, size_t len) {
  static const uint8_t zeros[TACIT_MAX_HASH_BYTES];
  const Hash *hash = kdf->hash;
  const Input *last = &kdf->inputs[SALT], *key = &kdf->inputs[KEY];
  uint8_t nothing[TACIT_MAX_HASH_BYTES], salt[TACIT_MAX_HASH_BYTES] = {0};
  bool done = (last->at == NULL ||
               (RUN(kdf->provider, tacit_digest(hash->id, nothing, hash->len, NULL, 0)) &&
                expand(kdf, salt, hash->len, last, nothing, hash->len))) &&
              RUN(kdf->provider,
                  tacit_hkdf_extract(hash->id, out, len, salt, hash->len, key->at ? key->at : zeros,
                                     key->at ? key->len : hash->len));
  tacit_wipe(salt, sizeof salt);
  return done;
}

static bool pass_on(Kdf *kdf, uint8_t *out, size_t len) {
  OSSL_PARAM params[INPUTS + 2], *next = params;
  for (int i = 0; i < INPUTS; i++) {
    if (kdf->inputs[i].at != NULL) {
      *next = settable[i];
      next->data = kdf->inputs[i].at;
      next++->data_size = kdf->inputs[i].len;
    }
  }
  *next++ = OSSL_PARAM_construct_int(OSSL_KDF_PARAM_MODE, &kdf->mode);
  *next = OSSL_PARAM_construct_end();
  EVP_KDF *other = EVP_KDF_fetch(kdf->provider->host, OSSL_KDF_NAME_TLS1_3_KDF, "provider!=tacit");
  EVP_KDF_CTX *context = other ? EVP_KDF_CTX_new(other) : NULL;
  bool done = context != NULL && EVP_KDF_derive(context, out, len, params) > 0;
  EVP_KDF_CTX_free(context);
  EVP_KDF_free(other);
  return REQUIRE(kdf->provider, done, REASON_HOST);
}

static int derive(void *context, uint8_t *out, size_t len, const OSSL_PARAM params[]) {
  Kdf *kdf = context;
  const Input *key = &kdf->inputs[KEY], *salt = &kdf->inputs[SALT], *data = &kdf->inputs[DATA];
  if (!set_params(kdf, params) ||
      !REQUIRE(kdf->provider, is_a_mode(kdf->mode) && text(kdf, DIGEST), REASON_PARAMETER)) {
    return false;
  }
  bool extracts = kdf->mode == EVP_KDF_HKDF_MODE_EXTRACT_ONLY;
  if (kdf->hash != NULL && extracts && (salt->at == NULL || can_expand(kdf, salt))) {
    return extract(kdf, out, len) && trace(kdf->provider, OSSL_KDF_NAME_TLS1_3_KDF, "extract");
  }
  if (kdf->hash != NULL && !extracts && can_expand(kdf, key)) {
    return expand(kdf, out, len, key, data->at, data->len) &&
           trace(kdf->provider, OSSL_KDF_NAME_TLS1_3_KDF, "expand");
  }
  return pass_on(kdf, out, len) && trace(kdf->provider, OSSL_KDF_NAME_TLS1_3_KDF, "passed on");
}

static const OSSL_DISPATCH functions[] = {
    FUNCTION(KDF_NEWCTX, new_context),
    FUNCTION(KDF_DUPCTX, dup_context),
    FUNCTION(KDF_FREECTX, free_context),
    FUNCTION(KDF_RESET, reset),
    FUNCTION(KDF_SETTABLE_CTX_PARAMS, settable_params),
    FUNCTION(KDF_SET_CTX_PARAMS, set_params),
    FUNCTION(KDF_GETTABLE_CTX_PARAMS, gettable_params),
    FUNCTION(KDF_GET_CTX_PARAMS, get_params),
    FUNCTION(KDF_DERIVE, derive),
    {0, NULL},
};

const OSSL_ALGORITHM kdfs[] = {
    {OSSL_KDF_NAME_TLS1_3_KDF, PROPERTIES, functions, "Tacit's HKDF for TLS 1.3"},
    {NULL, NULL, NULL, NULL},
};
