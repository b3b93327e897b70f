// The whole library: `cc -O2 -c tacit.c`.
// SPDX-License-Identifier: Apache-2.0 OR MIT
//
// All cryptography is in the generated .inc files. This file gives it its public names, chooses a
// code path, and wipes the stack.

#include "tacit.h"

#include "compiler.h"
#include "primitives.inc"
#include "wipe.h"

#include "key_schedules.inc"
#ifndef TACIT_FORCE_AVX2
#include "mlkem768_portable.inc"
#endif
#if TACIT_WITH_AVX2
#include "cpu.h"
#include "mlkem768_avx2.inc"
#endif

// The body of a public function: it makes a call, wipes, and returns the call's status.
#define TACIT_RUN(wipe, call)                                                                      \
  do {                                                                                             \
    tacit_bind();                                                                                  \
    int status = (int)(call);                                                                      \
    tacit_wipe_##wipe();                                                                           \
    return status;                                                                                 \
  } while (0)

// ML-KEM

#if !TACIT_WITH_AVX2
#define TACIT_DISPATCH(portable_call, avx2_call) TACIT_RUN(portable, portable_call)
#elif defined(TACIT_FORCE_AVX2)
#define TACIT_DISPATCH(portable_call, avx2_call) TACIT_RUN(avx2, avx2_call)
#else
#define TACIT_DISPATCH(portable_call, avx2_call)                                                   \
  if (tacit_has_avx2()) {                                                                          \
    TACIT_RUN(avx2, avx2_call);                                                                    \
  }                                                                                                \
  TACIT_RUN(portable, portable_call)
#endif

const char *tacit_mlkem_path(void) {
#if TACIT_WITH_AVX2
  return tacit_has_avx2() ? "avx2" : "portable";
#else
  return "portable";
#endif
}

int tacit_mlkem768_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins) {
  TACIT_DISPATCH((mlkem768_keypair_derand(pk, sk, coins), TACIT_OK),
                 (avx2_mlkem768_keypair_derand(pk, sk, coins), TACIT_OK));
}

int tacit_mlkem768_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *coins) {
  TACIT_DISPATCH(mlkem768_enc_derand(ct, ss, pk, coins),
                 avx2_mlkem768_enc_derand(ct, ss, pk, coins));
}

int tacit_mlkem768_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
  TACIT_DISPATCH(mlkem768_dec(ss, ct, sk), avx2_mlkem768_dec(ss, ct, sk));
}

// SHA-256, HMAC, HKDF and the key schedules

#define TACIT_ALWAYS(call) TACIT_RUN(key_schedule, (call, TACIT_OK))
#define TACIT_IF_IT_FITS(call) TACIT_RUN(key_schedule, call ? TACIT_OK : TACIT_ERROR_LENGTH)

int tacit_sha256(uint8_t *digest, const uint8_t *message, size_t message_len) {
  TACIT_ALWAYS(hash_digest_sha256(message, message_len, digest));
}

int tacit_hmac_sha256(uint8_t *mac, const uint8_t *key, size_t key_len, const uint8_t *text,
                      size_t text_len) {
  TACIT_ALWAYS(hmac_mac_sha256(key, key_len, text, text_len, mac));
}

int tacit_hkdf_sha256_extract(uint8_t *prk, const uint8_t *salt, size_t salt_len,
                              const uint8_t *ikm, size_t ikm_len) {
  TACIT_ALWAYS(hkdf_extract_sha256(salt, salt_len, ikm, ikm_len, prk));
}

int tacit_hkdf_sha256_expand(uint8_t *okm, size_t okm_len, const uint8_t *prk, const uint8_t *info,
                             size_t info_len) {
  TACIT_IF_IT_FITS(hkdf_try_expand_sha256(okm, okm_len, prk, info, info_len));
}

int tacit_hkdf_sha256_expand_label(uint8_t *out, size_t out_len, const uint8_t *secret,
                                   const uint8_t *label, size_t label_len, const uint8_t *context,
                                   size_t context_len) {
  TACIT_IF_IT_FITS(
      hkdf_try_expand_label_sha256(out, out_len, secret, label, label_len, context, context_len));
}

int tacit_tls13_sha256_early_secret_without_psk(uint8_t *early) {
  TACIT_ALWAYS(tls13_early_secret_without_psk_sha256(early));
}

int tacit_tls13_sha256_resumption_psk(uint8_t *psk, const uint8_t *resumption_master,
                                      const uint8_t *nonce, size_t nonce_len) {
  TACIT_IF_IT_FITS(tls13_resumption_psk_sha256(psk, resumption_master, nonce, nonce_len));
}

int tacit_tls13_sha256_write_key(uint8_t *key, size_t key_len, const uint8_t *traffic) {
  TACIT_IF_IT_FITS(tls13_write_key_sha256(key, key_len, traffic));
}

int tacit_tls13_sha256_write_iv(uint8_t *iv, size_t iv_len, const uint8_t *traffic) {
  TACIT_IF_IT_FITS(tls13_write_iv_sha256(iv, iv_len, traffic));
}

// The other steps have one of four shapes, named after their inputs.

#define TACIT_FROM_KEY(schedule, name)                                                             \
  int tacit_##schedule##_sha256_##name(uint8_t *out, const uint8_t *key, size_t key_len) {         \
    TACIT_ALWAYS(schedule##_##name##_sha256(key, key_len, out));                                   \
  }

#define TACIT_FROM_SECRET(schedule, name)                                                          \
  int tacit_##schedule##_sha256_##name(uint8_t *out, const uint8_t *secret) {                      \
    TACIT_ALWAYS(schedule##_##name##_sha256(secret, out));                                         \
  }

#define TACIT_FROM_SECRET_AND_KEY(schedule, name)                                                  \
  int tacit_##schedule##_sha256_##name(uint8_t *out, const uint8_t *secret, const uint8_t *key,    \
                                       size_t key_len) {                                           \
    TACIT_ALWAYS(schedule##_##name##_sha256(secret, key, key_len, out));                           \
  }

#define TACIT_FROM_TRANSCRIPT(schedule, name)                                                      \
  int tacit_##schedule##_sha256_##name(uint8_t *out, const uint8_t *secret,                        \
                                       const uint8_t *transcript) {                                \
    TACIT_ALWAYS(schedule##_##name##_sha256(secret, transcript, out));                             \
  }

TACIT_FROM_KEY(tls13, early_secret)
TACIT_FROM_SECRET(tls13, external_binder_key)
TACIT_FROM_SECRET(tls13, resumption_binder_key)
TACIT_FROM_TRANSCRIPT(tls13, client_early_traffic_secret)
TACIT_FROM_TRANSCRIPT(tls13, early_exporter_master_secret)
TACIT_FROM_SECRET_AND_KEY(tls13, handshake_secret)
TACIT_FROM_TRANSCRIPT(tls13, client_handshake_traffic_secret)
TACIT_FROM_TRANSCRIPT(tls13, server_handshake_traffic_secret)
TACIT_FROM_SECRET(tls13, master_secret)
TACIT_FROM_TRANSCRIPT(tls13, client_application_traffic_secret)
TACIT_FROM_TRANSCRIPT(tls13, server_application_traffic_secret)
TACIT_FROM_TRANSCRIPT(tls13, exporter_master_secret)
TACIT_FROM_TRANSCRIPT(tls13, resumption_master_secret)
TACIT_FROM_TRANSCRIPT(tls13, finished)
TACIT_FROM_SECRET(tls13, next_traffic_secret)

TACIT_FROM_KEY(kemtls, handshake_secret)
TACIT_FROM_TRANSCRIPT(kemtls, client_handshake_traffic_secret)
TACIT_FROM_TRANSCRIPT(kemtls, server_handshake_traffic_secret)
TACIT_FROM_SECRET_AND_KEY(kemtls, authenticated_secret)
TACIT_FROM_TRANSCRIPT(kemtls, client_authenticated_traffic_secret)
TACIT_FROM_TRANSCRIPT(kemtls, server_authenticated_traffic_secret)
TACIT_FROM_SECRET(kemtls, master_secret)
TACIT_FROM_SECRET_AND_KEY(kemtls, mutual_master_secret)
TACIT_FROM_TRANSCRIPT(kemtls, client_finished)
TACIT_FROM_TRANSCRIPT(kemtls, client_application_traffic_secret)
TACIT_FROM_TRANSCRIPT(kemtls, server_finished)
TACIT_FROM_TRANSCRIPT(kemtls, server_application_traffic_secret)
