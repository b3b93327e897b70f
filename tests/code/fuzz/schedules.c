// Any sequence of calls on one key schedule.
// Input: the hash, then for each call its number, three output lengths, a secret and a transcript.

#include "fuzz.h"

#define A OUT(len[0])
#define B OUT(len[1])
#define C OUT(len[2])
#define SECRET IN(secret)
#define HASHED IN(transcript)

// Steps are numbered from 0, as they stand here. LAST marks a protocol's last.
#define STEP(name, ...)                                                                            \
  if (number-- == 0)                                                                               \
  return tacit_##name(__VA_ARGS__)
#define LAST(...)                                                                                  \
  *last = number == 0;                                                                             \
  STEP(__VA_ARGS__)

static int step(tacit_schedule *s, tacit_hash hash, size_t n, int *last) {
  int number = take_byte() % 40;
  size_t len[3];
  for (int i = 0; i < 3; i++)
    len[i] = take_length(n);
  buffer secret = take(4), transcript = take(n);

  STEP(tls13_start, s, hash);
  STEP(tls13_start_psk, s, hash, SECRET);
  STEP(tls13_external_binder, s, A, HASHED);
  STEP(tls13_resumption_binder, s, A, HASHED);
  STEP(tls13_early, s, A, B, HASHED);
  STEP(tls13_handshake, s, A, B, SECRET, HASHED);
  STEP(tls13_psk_handshake, s, A, B, HASHED);
  STEP(semistatic_verify, s, A, SECRET, HASHED);
  STEP(semistatic_mixed_master, s, SECRET);
  STEP(tls13_master, s);
  STEP(tls13_application, s, A, B, C, HASHED);
  LAST(tls13_resumption, s, A, HASHED);

  STEP(kemtls_start, s, hash);
  STEP(kemtls_handshake, s, A, B, SECRET, HASHED);
  STEP(kemtls_authenticate, s, A, B, SECRET, HASHED);
  STEP(kemtls_master, s);
  STEP(kemtls_mutual_master, s, SECRET);
  STEP(kemtls_client_finished, s, A, HASHED);
  STEP(kemtls_client_application, s, A, HASHED);
  STEP(kemtls_server_finished, s, A, HASHED);
  LAST(kemtls_server_application, s, A, HASHED);

  STEP(pdk_start, s, hash, SECRET);
  STEP(pdk_early, s, A, HASHED);
  STEP(pdk_handshake, s, A, B, SECRET, HASHED);
  STEP(pdk_master, s);
  STEP(pdk_mutual_master, s, SECRET);
  STEP(pdk_server_finished, s, A, HASHED);
  STEP(pdk_server_application, s, A, HASHED);
  STEP(pdk_client_finished, s, A, HASHED);
  LAST(pdk_client_application, s, A, HASHED);

  STEP(optls_start, s, hash);
  STEP(optls_static, s, SECRET);
  STEP(optls_early, s, A, HASHED);
  STEP(optls_handshake, s, A, SECRET, HASHED);
  STEP(optls_master, s, HASHED);
  STEP(optls_server_finished, s, A, HASHED);
  STEP(optls_client_finished, s, A, HASHED);
  LAST(optls_application, s, A, B, C, HASHED);

  tacit_wipe(s, sizeof *s);
  return TACIT_OK;
}

TARGET {
  static const tacit_schedule blank;
  tacit_schedule schedule = blank;
  size_t n;
  tacit_hash hash = take_hash(&n);
  for (int calls = 0; calls < 32 && more_input(); calls++) {
    tacit_schedule before = schedule;
    int last = 0;
    if (settle(step(&schedule, hash, n, &last)) != TACIT_OK)
      REQUIRE(memcmp(&schedule, &before, sizeof before) == 0);
    else if (last)
      REQUIRE(memcmp(schedule.secrets, blank.secrets, sizeof blank.secrets) == 0);
  }
}
