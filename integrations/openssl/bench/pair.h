// A client and a server that shake hands in memory, for the benchmark and the tests' probes.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/provider.h>
#include <openssl/ssl.h>

#define CHECK(condition) ((condition) ? (void)0 : failed(__FILE__, __LINE__, #condition))

static inline void failed(const char *file, int line, const char *condition) {
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  ERR_print_errors_fp(stderr);
  _Exit(1);
}

// A library context with this configuration file, or with OpenSSL's defaults if that is null.
static inline OSSL_LIB_CTX *open_library(const char *config) {
  OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
  CHECK(library != NULL && (config == NULL || OSSL_LIB_CTX_load_config(library, config)));
  return library;
}

// Serves both roles, with one group. It reads cert.pem and key.pem from the current folder.
static inline SSL_CTX *new_tls(OSSL_LIB_CTX *library, const char *group) {
  SSL_CTX *tls = SSL_CTX_new_ex(library, NULL, TLS_method());
  CHECK(tls != NULL && SSL_CTX_set_min_proto_version(tls, TLS1_3_VERSION));
  CHECK(SSL_CTX_set1_groups_list(tls, group));
  CHECK(SSL_CTX_use_certificate_file(tls, "cert.pem", SSL_FILETYPE_PEM));
  CHECK(SSL_CTX_use_PrivateKey_file(tls, "key.pem", SSL_FILETYPE_PEM));
  SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
  return tls;
}

typedef struct {
  SSL *client, *server;
} Pair;

// The client writes to the buffer that the server reads, and the other way round.
static inline Pair new_pair(SSL_CTX *tls) {
  Pair pair = {SSL_new(tls), SSL_new(tls)};
  BIO *up = BIO_new(BIO_s_mem()), *down = BIO_new(BIO_s_mem());
  CHECK(pair.client && pair.server && up && down && BIO_up_ref(up) && BIO_up_ref(down));
  SSL_set_bio(pair.client, down, up);
  SSL_set_bio(pair.server, up, down);
  SSL_set_connect_state(pair.client);
  SSL_set_accept_state(pair.server);
  return pair;
}

static inline void shake_hands(Pair pair) {
  SSL_do_handshake(pair.client);
  SSL_do_handshake(pair.server);
  CHECK(SSL_do_handshake(pair.client) == 1 && SSL_do_handshake(pair.server) == 1);
}

static inline void free_pair(Pair pair) {
  SSL_set_shutdown(pair.client, SSL_SENT_SHUTDOWN); // Or its session could not be resumed.
  SSL_free(pair.client);
  SSL_free(pair.server);
}
