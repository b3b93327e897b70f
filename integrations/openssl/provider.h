// What the parts of the OpenSSL provider share. See docs/integrating.md.

#ifndef TACIT_PROVIDER_H
#define TACIT_PROVIDER_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include <tacit.h>

// provider.c

// Nothing in it changes between loading and unloading, so threads share it without a lock.
typedef struct {
  const OSSL_CORE_HANDLE *handle;
  OSSL_LIB_CTX *host; // A mirror of the application's providers, which have the curves.
  int trace;          // A file descriptor, or -1.
  OSSL_FUNC_core_new_error_fn *new_error;
  OSSL_FUNC_core_set_error_debug_fn *set_error_debug;
  OSSL_FUNC_core_vset_error_fn *vset_error;
} Provider;

// The reason for an error is one of these, or a status of the library.
enum {
  REASON_MEMORY = 100,
  REASON_PARAMETER,
  REASON_NO_KEY,
  REASON_KEY_IS_SET,
  REASON_KEY_MISMATCH,
  REASON_EPHEMERAL,
  REASON_HOST,
};

// Puts an error on OpenSSL's queue, and returns false.
bool report(const Provider *provider, int reason, const char *file, int line, const char *function);
#define FAIL(provider, reason) report(provider, reason, __FILE__, __LINE__, __func__)
#define REQUIRE(provider, condition, reason) ((condition) || FAIL(provider, reason))

// Whether a call of the library succeeded. If not, that is reported.
bool succeeded(const Provider *provider, int status, const char *file, int line,
               const char *function);
#define RUN(provider, call) succeeded(provider, call, __FILE__, __LINE__, __func__)

// Adds a line to the trace, if there is one, and returns true.
bool trace(const Provider *provider, const char *algorithm, const char *operation);

// Zeroed memory, which is wiped when it is released.
void *allocate(const Provider *provider, size_t size);
void *duplicate(const Provider *provider, const void *memory, size_t size);
void release(void *memory, size_t size);

// An octet string that belongs to someone else. `at` is null if it was not given.
typedef struct {
  const uint8_t *at;
  size_t len;
} Bytes;

// Reads a parameter, which may be null. Fails if it is of another type.
bool read_bytes(const Provider *provider, const OSSL_PARAM *param, Bytes *bytes);

#define FUNCTION(id, function)                                                                     \
  { OSSL_FUNC_##id, (void (*)(void))function }

// groups.c

typedef struct {
  const char *type, *name; // As OpenSSL calls them. X25519 is a type with no name.
} Curve;

// A parameter set of ML-KEM, with the library's functions on its expanded secret keys.
typedef struct {
  int bits, security_bits, category;
  size_t public_len, secret_len, expanded_len;
  int (*keypair)(uint8_t *pk, uint8_t *sk, const uint8_t *seed);
  int (*expand_seed)(uint8_t *pk, void *expanded, Bytes seed);
  int (*expand_secret)(void *expanded, Bytes sk);
  int (*decapsulate)(uint8_t *ss, Bytes ct, const void *expanded);
} Set;

typedef struct {
  const char *name;
  uint16_t id;
  const Set *set;
  const Curve *curve; // Null in a pure group.
  size_t kem_offset;  // Of ML-KEM's key in the client's share.
} Group;

// Each group with the names of its algorithm. They are those of OpenSSL 3.5, whose own list of
// groups then leads to this provider wherever it is preferred.
#define EACH_GROUP(X)                                                                              \
  X(X25519MLKEM768, "X25519MLKEM768")                                                              \
  X(SecP256r1MLKEM768, "SecP256r1MLKEM768")                                                        \
  X(SecP384r1MLKEM1024, "SecP384r1MLKEM1024")                                                      \
  X(MLKEM512, "ML-KEM-512:MLKEM512:id-alg-ml-kem-512:2.16.840.1.101.3.4.4.1")                      \
  X(MLKEM768, "ML-KEM-768:MLKEM768:id-alg-ml-kem-768:2.16.840.1.101.3.4.4.2")                      \
  X(MLKEM1024, "ML-KEM-1024:MLKEM1024:id-alg-ml-kem-1024:2.16.840.1.101.3.4.4.3")

#define DECLARE_GROUP(group, names) extern const Group group;
EACH_GROUP(DECLARE_GROUP)

// Gives libssl the TLS-GROUP capability.
int describe_groups(OSSL_CALLBACK *callback, void *argument);

// curves.c. Each of these reports its failure.

// A fresh key, and its public point.
EVP_PKEY *curve_generate(const Provider *provider, const Curve *curve, uint8_t *point, size_t len);

// The peer's key, unless its point is off the curve or would give a secret of zeros.
EVP_PKEY *curve_import(const Provider *provider, const Curve *curve, uint8_t *point, size_t len);

bool curve_derive(const Provider *provider, uint8_t *secret, size_t len, EVP_PKEY *own,
                  EVP_PKEY *peer);

// keys.c

// A key is empty, or has a public part, or has both. A part never changes once it is there.
typedef struct {
  const Provider *provider;
  const Group *group;
  tacit_group_sizes sizes;
  bool has_public;
  uint8_t share[TACIT_GROUP_MAX_SHARE_BYTES]; // The public part, as a client sends it.
  EVP_PKEY *curve;                            // In a hybrid group.
  void *expanded; // The private part: a tacit_group_key if hybrid, or else the set's secret key.
  uint8_t *kept;  // In a pure group, what that was made from: a seed, or FIPS 203's secret key.
  size_t kept_len;
} Key;

extern const OSSL_ALGORITHM key_managers[];

// kem.c

// Whether the private part of a key recovers what is encapsulated to the public part.
bool is_a_pair(const Key *key);

extern const OSSL_ALGORITHM kems[];

// kdf.c

extern const OSSL_ALGORITHM kdfs[];

#define PROPERTIES "provider=tacit"

#endif
