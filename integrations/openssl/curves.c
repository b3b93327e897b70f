// The elliptic half of the hybrid groups, by the application's other providers.

#include "provider.h"

enum { X25519_BYTES = 32 };

// X25519 gives zeros exactly when the peer's point has an order that divides 8, whatever the
// private key. These are all such values below 2^255, with p = 2^255 - 19. With them, a server
// refuses the share while libssl parses it, where every release sends illegal_parameter.
#define ONES "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
static const char small_order[][X25519_BYTES + 1] = {
    "\x00",
    "\x01",
    "\xec" ONES ONES ONES "\x7f", // p - 1
    "\xed" ONES ONES ONES "\x7f", // p
    "\xee" ONES ONES ONES "\x7f", // p + 1
    "\xe0\xeb\x7a\x7c\x3b\x41\xb8\xae\x16\x56\xe3\xfa\xf1\x9f\xc4\x6a"
    "\xda\x09\x8d\xeb\x9c\x32\xb1\xfd\x86\x62\x05\x16\x5f\x49\xb8\x00",
    "\x5f\x9c\x95\xbc\xa3\x50\x8c\x24\xb1\xd0\xb1\x55\x9c\x83\xef\x5b"
    "\x04\x44\x5c\xc4\x58\x1c\x8e\x86\xd8\x22\x4e\xdd\xd0\x9f\x11\x57",
};

static bool has_small_order(const uint8_t *point) {
  uint8_t u[X25519_BYTES];
  memcpy(u, point, sizeof u);
  u[sizeof u - 1] &= 0x7f; // RFC 7748, section 5
  for (size_t i = 0; i < sizeof small_order / sizeof *small_order; i++) {
    if (memcmp(u, small_order[i], sizeof u) == 0) {
      return true;
    }
  }
  return false;
}

// This ends a list of parameters if the curve has no name.
static OSSL_PARAM name_of(const Curve *curve) {
  return curve->name == NULL
             ? OSSL_PARAM_construct_end()
             : OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, (char *)curve->name, 0);
}

EVP_PKEY *curve_generate(const Provider *provider, const Curve *curve, uint8_t *point, size_t len) {
  const OSSL_PARAM params[] = {name_of(curve), OSSL_PARAM_END};
  EVP_PKEY *key = NULL;
  size_t written = 0;
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(provider->host, curve->type, NULL);
  bool done = context != NULL && EVP_PKEY_keygen_init(context) > 0 &&
              EVP_PKEY_CTX_set_params(context, params) > 0 &&
              EVP_PKEY_generate(context, &key) > 0 &&
              EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, point, len,
                                              &written);
  EVP_PKEY_CTX_free(context);
  if (!REQUIRE(provider, done && written == len, REASON_HOST)) {
    EVP_PKEY_free(key);
    return NULL;
  }
  return key;
}

EVP_PKEY *curve_import(const Provider *provider, const Curve *curve, uint8_t *point, size_t len) {
  OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point, len),
                         name_of(curve), OSSL_PARAM_END};
  EVP_PKEY *key = NULL;
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(provider->host, curve->type, NULL);
  bool done =
      REQUIRE(provider, context != NULL && EVP_PKEY_fromdata_init(context) > 0, REASON_HOST) &&
      REQUIRE(provider, curve->name != NULL || !has_small_order(point), TACIT_ERROR_CURVE) &&
      REQUIRE(provider, EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, params) > 0,
              TACIT_ERROR_CURVE);
  EVP_PKEY_CTX_free(context);
  return done ? key : NULL;
}

// The import has checked that the point is on the curve, and the NIST curves have prime order. So
// OpenSSL's further check of the peer, a whole scalar multiplication, is left out.
bool curve_derive(const Provider *provider, uint8_t *secret, size_t len, EVP_PKEY *own,
                  EVP_PKEY *peer) {
  size_t written = len;
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(provider->host, own, NULL);
  bool done = context != NULL && EVP_PKEY_derive_init(context) > 0 &&
              EVP_PKEY_derive_set_peer_ex(context, peer, 0) > 0 &&
              EVP_PKEY_derive(context, secret, &written) > 0;
  EVP_PKEY_CTX_free(context);
  return REQUIRE(provider, done && written == len, REASON_HOST);
}
