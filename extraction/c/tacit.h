// Tacit: ML-KEM-768, and the key schedules of TLS 1.3 and KEMTLS.
// SPDX-License-Identifier: Apache-2.0 OR MIT
//
// Every function returns TACIT_OK or an error, and after an error its outputs are all zeros.
// Buffers may have any alignment. An output must overlap no other argument. A pointer may be null
// only if its length is zero. Any thread may call any function at any time.

#ifndef TACIT_H
#define TACIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define TACIT_STATUS __attribute__((warn_unused_result)) int
#else
#define TACIT_STATUS int
#endif

#define TACIT_OK 0
// A coefficient of the public key is out of range (FIPS 203, 7.2).
#define TACIT_ERROR_PUBLIC_KEY 1
// The secret key does not hold the hash of its public key (FIPS 203, 7.3).
#define TACIT_ERROR_SECRET_KEY 2
// A label, a context or an output has a length that HKDF or TLS cannot express.
#define TACIT_ERROR_LENGTH 3

// ML-KEM-768 (FIPS 203). The coins must be fresh from a cryptographic random source.

#define TACIT_MLKEM768_PUBLIC_KEY_BYTES 1184
#define TACIT_MLKEM768_SECRET_KEY_BYTES 2400
#define TACIT_MLKEM768_CIPHERTEXT_BYTES 1088
#define TACIT_MLKEM_SHARED_SECRET_BYTES 32
#define TACIT_MLKEM_KEYPAIR_COINS_BYTES 64 // d || z
#define TACIT_MLKEM_ENC_COINS_BYTES 32

TACIT_STATUS tacit_mlkem768_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins);
// May fail with TACIT_ERROR_PUBLIC_KEY.
TACIT_STATUS tacit_mlkem768_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                       const uint8_t *coins);
// May fail with TACIT_ERROR_SECRET_KEY. A bad ciphertext is no error: it gives an unrelated secret.
TACIT_STATUS tacit_mlkem768_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

// The code that ML-KEM runs on this machine: "avx2" or "portable".
const char *tacit_mlkem_path(void);

// SHA-256, HMAC and HKDF. From here on, a buffer with no length has TACIT_SHA256_BYTES bytes.

#define TACIT_SHA256_BYTES 32

TACIT_STATUS tacit_sha256(uint8_t *digest, const uint8_t *message, size_t message_len);
TACIT_STATUS tacit_hmac_sha256(uint8_t *mac, const uint8_t *key, size_t key_len,
                               const uint8_t *text, size_t text_len);
TACIT_STATUS tacit_hkdf_sha256_extract(uint8_t *prk, const uint8_t *salt, size_t salt_len,
                                       const uint8_t *ikm, size_t ikm_len);
// At most 8160 bytes of output.
TACIT_STATUS tacit_hkdf_sha256_expand(uint8_t *okm, size_t okm_len, const uint8_t *prk,
                                      const uint8_t *info, size_t info_len);
// Likewise, with a label of 1 to 249 bytes, without "tls13 ", and a context of at most 255.
TACIT_STATUS tacit_hkdf_sha256_expand_label(uint8_t *out, size_t out_len, const uint8_t *secret,
                                            const uint8_t *label, size_t label_len,
                                            const uint8_t *context, size_t context_len);

// The key schedule of TLS 1.3 (RFC 8446, section 7), one secret at a time. A `transcript` is the
// hash of the messages that the comment names.

TACIT_STATUS tacit_tls13_sha256_early_secret(uint8_t *early, const uint8_t *psk, size_t psk_len);
TACIT_STATUS tacit_tls13_sha256_early_secret_without_psk(uint8_t *early);
TACIT_STATUS tacit_tls13_sha256_external_binder_key(uint8_t *out, const uint8_t *early);
TACIT_STATUS tacit_tls13_sha256_resumption_binder_key(uint8_t *out, const uint8_t *early);
// ClientHello
TACIT_STATUS tacit_tls13_sha256_client_early_traffic_secret(uint8_t *out, const uint8_t *early,
                                                            const uint8_t *transcript);
TACIT_STATUS tacit_tls13_sha256_early_exporter_master_secret(uint8_t *out, const uint8_t *early,
                                                             const uint8_t *transcript);

// With no key exchange, `shared` is 32 zeros.
TACIT_STATUS tacit_tls13_sha256_handshake_secret(uint8_t *handshake, const uint8_t *early,
                                                 const uint8_t *shared, size_t shared_len);
// ClientHello..ServerHello
TACIT_STATUS tacit_tls13_sha256_client_handshake_traffic_secret(uint8_t *out,
                                                                const uint8_t *handshake,
                                                                const uint8_t *transcript);
TACIT_STATUS tacit_tls13_sha256_server_handshake_traffic_secret(uint8_t *out,
                                                                const uint8_t *handshake,
                                                                const uint8_t *transcript);

TACIT_STATUS tacit_tls13_sha256_master_secret(uint8_t *master, const uint8_t *handshake);
// ClientHello..server Finished
TACIT_STATUS tacit_tls13_sha256_client_application_traffic_secret(uint8_t *out,
                                                                  const uint8_t *master,
                                                                  const uint8_t *transcript);
TACIT_STATUS tacit_tls13_sha256_server_application_traffic_secret(uint8_t *out,
                                                                  const uint8_t *master,
                                                                  const uint8_t *transcript);
TACIT_STATUS tacit_tls13_sha256_exporter_master_secret(uint8_t *out, const uint8_t *master,
                                                       const uint8_t *transcript);
// ClientHello..client Finished
TACIT_STATUS tacit_tls13_sha256_resumption_master_secret(uint8_t *out, const uint8_t *master,
                                                         const uint8_t *transcript);

// From a handshake traffic secret, a Finished message's contents. From a binder key, a binder.
TACIT_STATUS tacit_tls13_sha256_finished(uint8_t *verify_data, const uint8_t *base_key,
                                         const uint8_t *transcript);
TACIT_STATUS tacit_tls13_sha256_resumption_psk(uint8_t *psk, const uint8_t *resumption_master,
                                               const uint8_t *nonce, size_t nonce_len);
// These three serve KEMTLS too.
TACIT_STATUS tacit_tls13_sha256_next_traffic_secret(uint8_t *next, const uint8_t *traffic);
TACIT_STATUS tacit_tls13_sha256_write_key(uint8_t *key, size_t key_len, const uint8_t *traffic);
TACIT_STATUS tacit_tls13_sha256_write_iv(uint8_t *iv, size_t iv_len, const uint8_t *traffic);

// The key schedule of KEMTLS. ss_e, ss_s and ss_c were encapsulated to the ephemeral key, the
// server's key and the client's key.

TACIT_STATUS tacit_kemtls_sha256_handshake_secret(uint8_t *hs, const uint8_t *ss_e,
                                                  size_t ss_e_len);
// Stages 1 and 2: ClientHello..ServerHello
TACIT_STATUS tacit_kemtls_sha256_client_handshake_traffic_secret(uint8_t *out, const uint8_t *hs,
                                                                 const uint8_t *transcript);
TACIT_STATUS tacit_kemtls_sha256_server_handshake_traffic_secret(uint8_t *out, const uint8_t *hs,
                                                                 const uint8_t *transcript);

TACIT_STATUS tacit_kemtls_sha256_authenticated_secret(uint8_t *ahs, const uint8_t *hs,
                                                      const uint8_t *ss_s, size_t ss_s_len);
// Stages 3 and 4: ClientHello..the client's KEM ciphertext
TACIT_STATUS tacit_kemtls_sha256_client_authenticated_traffic_secret(uint8_t *out,
                                                                     const uint8_t *ahs,
                                                                     const uint8_t *transcript);
TACIT_STATUS tacit_kemtls_sha256_server_authenticated_traffic_secret(uint8_t *out,
                                                                     const uint8_t *ahs,
                                                                     const uint8_t *transcript);

TACIT_STATUS tacit_kemtls_sha256_master_secret(uint8_t *ms, const uint8_t *ahs);
TACIT_STATUS tacit_kemtls_sha256_mutual_master_secret(uint8_t *ms, const uint8_t *ahs,
                                                      const uint8_t *ss_c, size_t ss_c_len);
// All that precedes the client's Finished
TACIT_STATUS tacit_kemtls_sha256_client_finished(uint8_t *verify_data, const uint8_t *ms,
                                                 const uint8_t *transcript);
// ClientHello..client Finished; the traffic secret is stage 5
TACIT_STATUS tacit_kemtls_sha256_client_application_traffic_secret(uint8_t *out, const uint8_t *ms,
                                                                   const uint8_t *transcript);
TACIT_STATUS tacit_kemtls_sha256_server_finished(uint8_t *verify_data, const uint8_t *ms,
                                                 const uint8_t *transcript);
// Stage 6: ClientHello..server Finished
TACIT_STATUS tacit_kemtls_sha256_server_application_traffic_secret(uint8_t *out, const uint8_t *ms,
                                                                   const uint8_t *transcript);

#ifdef __cplusplus
}
#endif

#endif
