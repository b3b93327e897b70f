// TLS 1.3 with the group MLKEM768, up to the server's Finished. The shares stand in for the hellos.
// In a hybrid group, each `NULL, 0` is the point or the shared secret from the stack's own ECDH.

#include "example.h"

#define GROUP TACIT_GROUP_MLKEM768
#define HASH TACIT_SHA256
#define N TACIT_SHA256_BYTES

static uint8_t client_share[TACIT_MLKEM768_PUBLIC_KEY_BYTES];
static uint8_t server_share[TACIT_MLKEM768_CIPHERTEXT_BYTES];

// What either side does with its shared secret.
static void server_finished(uint8_t mac[N], uint8_t *shared, size_t shared_len) {
  tacit_transcript transcript;
  uint8_t digest[N];
  check(tacit_transcript_start(&transcript, HASH));
  check(tacit_transcript_update(&transcript, ALL(client_share)));
  check(tacit_transcript_update(&transcript, ALL(server_share)));
  check(tacit_transcript_digest(&transcript, ALL(digest)));

  tacit_schedule schedule;
  uint8_t client[N], server[N];
  check(tacit_tls13_start(&schedule, HASH));
  check(
      tacit_tls13_handshake(&schedule, ALL(client), ALL(server), shared, shared_len, ALL(digest)));
  check(tacit_tls13_finished(HASH, mac, N, ALL(server), ALL(digest)));

  tacit_wipe(shared, shared_len);
  tacit_wipe(ALL(client));
  tacit_wipe(ALL(server));
  tacit_wipe(&schedule, sizeof schedule);
}

int main(void) {
  tacit_group_key key;
  uint8_t shared[TACIT_MLKEM_SHARED_SECRET_BYTES], sent[N], expected[N];

  // The client
  check(
      tacit_group_client_share(GROUP, ALL(client_share), &key, NULL, 0, tacit_system_random, NULL));

  // The server
  check(tacit_group_server_share(GROUP, ALL(server_share), ALL(shared), ALL(client_share), NULL, 0,
                                 NULL, 0, tacit_system_random, NULL));
  server_finished(sent, ALL(shared));

  // The client
  check(tacit_group_client_secret(GROUP, ALL(shared), &key, ALL(server_share), NULL, 0));
  tacit_wipe(&key, sizeof key);
  server_finished(expected, ALL(shared));
  check(tacit_verify_mac(ALL(expected), ALL(sent)));

  puts("agreed");
  return 0;
}
