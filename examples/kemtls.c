// The cryptography of a KEMTLS handshake with server authentication. Keys and ciphertexts stand in
// for messages, and nothing is encrypted.

#include "example.h"

#define N TACIT_SHA256_BYTES

typedef struct {
  tacit_schedule schedule;
  tacit_transcript transcript;
  uint8_t digest[N];            // Of the messages so far
  uint8_t client[N], server[N]; // The latest traffic secrets
  uint8_t ss[TACIT_MLKEM_SHARED_SECRET_BYTES];
  uint8_t mac[N];
} party;

static party c, s;

#define BOTH(p) for (party *p = &c; p != NULL; p = p == &c ? &s : NULL)

static void transmit(const uint8_t *message, size_t message_len) {
  BOTH(p) {
    check(tacit_transcript_update(&p->transcript, message, message_len));
    check(tacit_transcript_digest(&p->transcript, ALL(p->digest)));
  }
}

int main(void) {
  static tacit_mlkem768_secret_key long_term, ephemeral;
  uint8_t pk_s[TACIT_MLKEM768_PUBLIC_KEY_BYTES], pk_e[TACIT_MLKEM768_PUBLIC_KEY_BYTES];
  uint8_t seed[TACIT_MLKEM_SEED_BYTES], ct[TACIT_MLKEM768_CIPHERTEXT_BYTES];

  // The server stores its key as a seed, and expands it once for all its handshakes.
  check(tacit_mlkem768_keypair_seed(pk_s, seed, tacit_system_random, NULL));
  check(tacit_mlkem768_expand_seed(pk_s, &long_term, ALL(seed)));
  tacit_wipe(ALL(seed));

  BOTH(p) {
    check(tacit_kemtls_start(&p->schedule, TACIT_SHA256));
    check(tacit_transcript_start(&p->transcript, TACIT_SHA256));
  }

  // ClientHello and ServerHello
  check(tacit_mlkem768_keypair_expanded(pk_e, &ephemeral, tacit_system_random, NULL));
  transmit(ALL(pk_e));
  check(tacit_mlkem768_enc(ct, s.ss, pk_e));
  transmit(ALL(ct));
  check(tacit_mlkem768_dec_expanded(c.ss, ALL(ct), &ephemeral));
  tacit_wipe(&ephemeral, sizeof ephemeral);
  BOTH(p) {
    check(tacit_kemtls_handshake(&p->schedule, ALL(p->client), ALL(p->server), ALL(p->ss),
                                 ALL(p->digest)));
  }

  // The server's certificate, which a real client must validate, and the client's ciphertext
  transmit(ALL(pk_s));
  check(tacit_mlkem768_enc(ct, c.ss, pk_s));
  transmit(ALL(ct));
  check(tacit_mlkem768_dec_expanded(s.ss, ALL(ct), &long_term));
  BOTH(p) {
    check(tacit_kemtls_authenticate(&p->schedule, ALL(p->client), ALL(p->server), ALL(p->ss),
                                    ALL(p->digest)));
    check(tacit_kemtls_master(&p->schedule));
    check(tacit_kemtls_client_finished(&p->schedule, ALL(p->mac), ALL(p->digest)));
  }

  // The client's Finished
  check(tacit_verify_mac(ALL(s.mac), ALL(c.mac)));
  transmit(ALL(c.mac));
  BOTH(p) {
    check(tacit_kemtls_client_application(&p->schedule, ALL(p->client), ALL(p->digest)));
    check(tacit_kemtls_server_finished(&p->schedule, ALL(p->mac), ALL(p->digest)));
  }

  // The server's Finished
  check(tacit_verify_mac(ALL(c.mac), ALL(s.mac)));
  transmit(ALL(s.mac));
  BOTH(p) {
    check(tacit_kemtls_server_application(&p->schedule, ALL(p->server), ALL(p->digest)));
    tacit_wipe(p, sizeof *p);
  }

  tacit_wipe(&long_term, sizeof long_term);
  puts("agreed");
  return 0;
}
