// Handshakes on eight threads, a tenth of them malformed. It prints the resident memory ten times.
//
//   load CONFIG HANDSHAKES

#include "pair.h"

#include <pthread.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 10, GROUPS = 6, SERVER_HELLO = 2, KEY_SHARE = 51 };

// They take turns, and the slow P-384 gets one in 31.
static const char *names[GROUPS] = {"X25519MLKEM768", "SecP256r1MLKEM768", "MLKEM512",
                                    "MLKEM768",       "MLKEM1024",         "SecP384r1MLKEM1024"};
static SSL_CTX *contexts[GROUPS];
static pthread_barrier_t barrier;
static long each;

typedef enum {
  TOO_SHORT,
  OUT_OF_RANGE,
  BAD_POINT,
  SERVER_TOO_SHORT,
  SERVER_BAD_POINT,
  FAULTS
} Fault;

static size_t number(const uint8_t *at) {
  return (size_t)at[0] << 8 | at[1];
}

// Passes over a length of two bytes, and keeps its place.
static uint8_t *note(uint8_t **lengths[], uint8_t *at) {
  *(*lengths)++ = at;
  return at + 2;
}

// Damages the key share in the hello that waits in `wire`, and drops what follows the hello.
static void damage(BIO *wire, int group, Fault fault) {
  uint8_t record[8192], *lengths[8], **next = lengths;
  CHECK(BIO_read(wire, record, sizeof record) > 0 && BIO_pending(wire) == 0);
  size_t len = 5 + number(record + 3);
  bool is_server = record[5] == SERVER_HELLO;
  uint8_t *at = note(&next, note(&next, record + 3) + 2) + 2 + 32; // To the session's id.
  at += 1 + *at;
  at += is_server ? 3 : 2 + number(at) + 2;
  for (at = note(&next, at); number(at) != KEY_SHARE; at += 4 + number(at + 2)) {
  }
  at = note(&next, at + 2);
  uint8_t *share = note(&next, (is_server ? at : note(&next, at)) + 2);
  uint8_t *end = share + number(share - 2);

  bool is_pure = names[group][0] == 'M';
  if ((fault == BAD_POINT || fault == SERVER_BAD_POINT) && !is_pure) {
    memset(group == 0 ? end - 32 : share + 1, 0, 32);
  } else if (fault == OUT_OF_RANGE || fault == BAD_POINT) {
    memset(share + 200, 0xff, 3);
  } else {
    memmove(end - 1, end, len-- - (size_t)(end - record));
    while (next-- != lengths) {
      size_t shorter = number(*next) - 1;
      memcpy(*next, (uint8_t[]){(uint8_t)(shorter >> 8), (uint8_t)shorter}, 2);
    }
  }
  CHECK(BIO_write(wire, record, (int)len) == (int)len);
}

static void malformed(int group, Fault fault) {
  Pair pair = new_pair(contexts[group]);
  SSL *sender = pair.client, *receiver = pair.server;
  SSL_do_handshake(pair.client);
  if (fault >= SERVER_TOO_SHORT) {
    sender = pair.server, receiver = pair.client;
    SSL_do_handshake(pair.server);
  }
  damage(SSL_get_wbio(sender), group, fault);
  CHECK(SSL_get_error(receiver, SSL_do_handshake(receiver)) == SSL_ERROR_SSL);
  const char *source = NULL;
  for (unsigned long error;
       (error = ERR_get_error()) != 0 && !(source && !strcmp(source, "tacit"));) {
    source = ERR_lib_error_string(error);
  }
  CHECK(source != NULL && strcmp(source, "tacit") == 0);
  ERR_clear_error();
  uint8_t alert[16];
  CHECK(BIO_read(SSL_get_wbio(receiver), alert, sizeof alert) == 7 && alert[0] == SSL3_RT_ALERT);
  CHECK(alert[6] == SSL_AD_ILLEGAL_PARAMETER || receiver == pair.client);
  free_pair(pair);
}

// Most resume, which has the same key exchange and spares OpenSSL's slow parsing of certificates.
static void honest(int group, SSL_SESSION **session, bool resumes) {
  Pair pair = new_pair(contexts[group]);
  resumes = resumes && *session != NULL;
  CHECK(resumes ? SSL_set_session(pair.client, *session) && SSL_set_num_tickets(pair.server, 0)
                : SSL_set_num_tickets(pair.server, 1));
  shake_hands(pair);
  CHECK(SSL_session_reused(pair.client) == resumes);
  uint8_t material[2][32];
  for (int i = 0; i < 2; i++) {
    SSL *side = i ? pair.client : pair.server;
    CHECK(SSL_export_keying_material(side, material[i], 32, "EXPORTER-tacit", 14, NULL, 0, 0) > 0);
  }
  CHECK(memcmp(material[0], material[1], 32) == 0);
  if (!resumes) {
    SSL_read(pair.client, material, 1); // Takes the ticket.
    SSL_SESSION_free(*session);
    *session = SSL_get1_session(pair.client);
  }
  free_pair(pair);
}

static long resident_bytes(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  CHECK(file != NULL && fscanf(file, "%*d %ld", &pages) == 1 && fclose(file) == 0);
  return pages * sysconf(_SC_PAGESIZE);
}

static void *work(void *thread) {
  SSL_SESSION *sessions[GROUPS] = {NULL};
  long n = (long)thread * each * ROUNDS;
  for (long round = 1; round <= ROUNDS; round++) {
    for (long i = 0; i < each; i++, n++) {
      int group = n % 31 == 30 ? 5 : (int)(n % 31 % 5);
      if (n % 10 == 9) {
        malformed(group, (Fault)(n / 10 % FAULTS));
      } else {
        honest(group, &sessions[group], n % 10 != 0);
      }
    }
    if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) {
      printf("%ld handshakes, %ld resident\n", round * each * THREADS, resident_bytes());
    }
    pthread_barrier_wait(&barrier);
  }
  for (int i = 0; i < GROUPS; i++) {
    SSL_SESSION_free(sessions[i]);
  }
  return NULL;
}

int main(int argc, char **argv) {
  CHECK(argc == 3 &&
        OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_LOAD_SSL_STRINGS, NULL));
  OSSL_LIB_CTX *library = open_library(argv[1]);
  each = atol(argv[2]) / THREADS / ROUNDS;
  for (int i = 0; i < GROUPS; i++) {
    contexts[i] = new_tls(library, names[i]);
    SSL_CTX_clear_options(contexts[i], SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
  }
  pthread_t threads[THREADS];
  CHECK(pthread_barrier_init(&barrier, NULL, THREADS) == 0);
  for (long i = 0; i < THREADS; i++) {
    CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
  }
  for (int i = 0; i < THREADS; i++) {
    CHECK(pthread_join(threads[i], NULL) == 0);
  }
  for (int i = 0; i < GROUPS; i++) {
    SSL_CTX_free(contexts[i]);
  }
  OSSL_LIB_CTX_free(library);
  return 0;
}
