// Threads race to make the process's first calls, and then share one expanded key.

#define _DEFAULT_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tacit.h"

enum { THREADS = 8 };

static pthread_barrier_t barrier;
static tacit_mlkem768_secret_key shared_key;
static const uint8_t seed[TACIT_MLKEM_SEED_BYTES] = {1};

static struct result {
  uint8_t pk[TACIT_MLKEM768_PUBLIC_KEY_BYTES], sk[TACIT_MLKEM768_SECRET_KEY_BYTES];
  uint8_t ct[TACIT_MLKEM768_CIPHERTEXT_BYTES], sent[32], received[32], digest[32];
} results[THREADS];

static void check(int status) {
  if (status != TACIT_OK) {
    abort();
  }
}

static void *work(void *result) {
  struct result *r = result;
  pthread_barrier_wait(&barrier);
  check(tacit_digest(TACIT_SHA256, r->digest, sizeof r->digest, seed, sizeof seed));
  check(tacit_mlkem768_keypair_derand(r->pk, r->sk, seed));
  check(tacit_mlkem768_enc_derand(r->ct, r->sent, r->pk, r->digest));
  if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) {
    check(tacit_mlkem768_expand_secret(&shared_key, r->sk, sizeof r->sk));
  }
  pthread_barrier_wait(&barrier);
  check(tacit_mlkem768_dec_expanded(r->received, r->ct, sizeof r->ct, &shared_key));
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  check(pthread_barrier_init(&barrier, NULL, THREADS));
  for (int i = 0; i < THREADS; i++) {
    check(pthread_create(&threads[i], NULL, work, &results[i]));
  }
  for (int i = 0; i < THREADS; i++) {
    check(pthread_join(threads[i], NULL));
    check(memcmp(&results[i], &results[0], sizeof results[0]));
  }
  return memcmp(results[0].sent, results[0].received, 32) != 0;
}
