// Tacit: ML-KEM, Kyber, and the key schedules of TLS 1.3 and its signature-free variants.
// SPDX-License-Identifier: Apache-2.0 OR MIT
//
// Errors. A function returns TACIT_OK or an error. After an error each output that is not null is
// all zeros, over the length that the caller stated or else its fixed size, and nothing else has
// changed. A pointer may be null only if its stated length is zero.
//
// Overlap. In the functions for hashes and key schedules, an output may overlap any input but
// `info`, `label` and `context`, so a secret can be updated in place. In those for ML-KEM, Kyber
// and groups, an output overlaps no input. Nowhere may it overlap another output or a struct.
//
// Buffers may have any alignment. There is no heap and no global state to set up. Threads may share
// whatever they pass as const.
//
// The structs are opaque and may be copied, but only within a process: never store or send one.
// Clear those that hold secrets with tacit_wipe.

#ifndef TACIT_H
#define TACIT_H

#include <stddef.h>
#include <stdint.h>

#define TACIT_VERSION "0.1.0"
#define TACIT_VERSION_NUMBER 0x000100 // 0xMMmmpp

// With -DTACIT_PREFIX=my_, for the library and its callers alike, each symbol begins with my_.
#ifdef TACIT_PREFIX
#include "tacit-prefix.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define TACIT_STATUS __attribute__((warn_unused_result)) int
#else
#define TACIT_STATUS int
#endif

#define TACIT_OK 0
#define TACIT_ERROR_PUBLIC_KEY 1  // A coefficient is out of range (FIPS 203, 7.2).
#define TACIT_ERROR_SECRET_KEY 2  // The key does not hold its public key's hash (FIPS 203, 7.3).
#define TACIT_ERROR_LENGTH 3      // A buffer is too long or too short.
#define TACIT_ERROR_NULL 4        // A pointer is null.
#define TACIT_ERROR_LABEL 5       // A label is empty or over 249 bytes.
#define TACIT_ERROR_RANDOM 6      // The random source failed.
#define TACIT_ERROR_STATE 7       // A call is out of order, or its struct was never set up.
#define TACIT_ERROR_UNSUPPORTED 8 // The hash or the group is unknown, or was left out of the build.
#define TACIT_ERROR_CURVE 9       // A point is not in uncompressed form, or X25519 gave all zeros.
#define TACIT_ERROR_MISMATCH 10   // Two MACs differ.

// What a status means, as a phrase. A build with TACIT_MLKEM_ONLY leaves the phrases out.
const char *tacit_strerror(int status);

// The code that ML-KEM runs on this machine: "avx512", "avx2" or "portable".
const char *tacit_mlkem_path(void);

// Overwrites memory with zeros, in a way that the compiler keeps. It ignores a null pointer.
void tacit_wipe(void *memory, size_t size);

// A random source fills `out` with fresh, secret bytes and returns 0, or fails with anything else.
typedef int (*tacit_random)(void *source, uint8_t *out, size_t out_len);

// The operating system's, which ignores `source`. On a system that has none it always fails.
TACIT_STATUS tacit_system_random(void *source, uint8_t *out, size_t out_len);

// ML-KEM (FIPS 203)
//
// Each parameter set has the same functions, which are described for ML-KEM-512. A buffer with no
// length has the size that these macros give. Check the length of a key or a ciphertext from a peer
// before passing it to such a function: that is the type check of FIPS 203, 7.2 and 7.3.

#define TACIT_MLKEM_SHARED_SECRET_BYTES 32
#define TACIT_MLKEM_SEED_BYTES 64 // d || z: the coins of key generation, and a key in seed form
#define TACIT_MLKEM_ENC_COINS_BYTES 32

#define TACIT_MLKEM512_PUBLIC_KEY_BYTES 800
#define TACIT_MLKEM512_SECRET_KEY_BYTES 1632
#define TACIT_MLKEM512_CIPHERTEXT_BYTES 768
#define TACIT_MLKEM768_PUBLIC_KEY_BYTES 1184
#define TACIT_MLKEM768_SECRET_KEY_BYTES 2400
#define TACIT_MLKEM768_CIPHERTEXT_BYTES 1088
#define TACIT_MLKEM1024_PUBLIC_KEY_BYTES 1568
#define TACIT_MLKEM1024_SECRET_KEY_BYTES 3168
#define TACIT_MLKEM1024_CIPHERTEXT_BYTES 1568

// An expanded key is checked and unpacked once, so that each use of it is faster.
typedef struct {
  uint32_t ready;
  uint8_t digests[32];
  int16_t polynomials[2176];
} tacit_mlkem512_public_key;

typedef struct {
  uint32_t ready;
  uint8_t digests[64];
  int16_t polynomials[2720];
} tacit_mlkem512_secret_key;

// Makes a key pair: from the system's random source, from the caller's, or from a seed.
TACIT_STATUS tacit_mlkem512_keypair(uint8_t *pk, uint8_t *sk);
TACIT_STATUS tacit_mlkem512_keypair_rng(uint8_t *pk, uint8_t *sk, tacit_random rng, void *source);
TACIT_STATUS tacit_mlkem512_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins);

// Checks a public key, and encapsulates a secret to it. Coins must be fresh and secret.
TACIT_STATUS tacit_mlkem512_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
TACIT_STATUS tacit_mlkem512_enc_rng(uint8_t *ct, uint8_t *ss, const uint8_t *pk, tacit_random rng,
                                    void *source);
TACIT_STATUS tacit_mlkem512_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                       const uint8_t *coins);

// Checks a secret key, and decapsulates. A bad ciphertext is no error, and gives a junk secret.
TACIT_STATUS tacit_mlkem512_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

// The same with a secret key in seed form, which is the one to store.
TACIT_STATUS tacit_mlkem512_keypair_seed(uint8_t *pk, uint8_t *seed, tacit_random rng,
                                         void *source);
TACIT_STATUS tacit_mlkem512_dec_seed(uint8_t *ss, const uint8_t *ct, size_t ct_len,
                                     const uint8_t *seed, size_t seed_len);

// Checks and expands a key, such as a KEMTLS server's long-term one. A seed gives its pk too.
TACIT_STATUS tacit_mlkem512_expand_public(tacit_mlkem512_public_key *key, const uint8_t *pk,
                                          size_t pk_len);
TACIT_STATUS tacit_mlkem512_expand_secret(tacit_mlkem512_secret_key *key, const uint8_t *sk,
                                          size_t sk_len);
TACIT_STATUS tacit_mlkem512_expand_seed(uint8_t *pk, tacit_mlkem512_secret_key *key,
                                        const uint8_t *seed, size_t seed_len);

// Makes a key that is never stored, such as a client's ephemeral one.
TACIT_STATUS tacit_mlkem512_keypair_expanded(uint8_t *pk, tacit_mlkem512_secret_key *key,
                                             tacit_random rng, void *source);

// Encapsulation and decapsulation with an expanded key.
TACIT_STATUS tacit_mlkem512_enc_expanded(uint8_t *ct, uint8_t *ss,
                                         const tacit_mlkem512_public_key *key, tacit_random rng,
                                         void *source);
TACIT_STATUS tacit_mlkem512_enc_expanded_derand(uint8_t *ct, uint8_t *ss,
                                                const tacit_mlkem512_public_key *key,
                                                const uint8_t *coins);
TACIT_STATUS tacit_mlkem512_dec_expanded(uint8_t *ss, const uint8_t *ct, size_t ct_len,
                                         const tacit_mlkem512_secret_key *key);

// ML-KEM-768

typedef struct {
  uint32_t ready;
  uint8_t digests[32];
  int16_t polynomials[3264];
} tacit_mlkem768_public_key;

typedef struct {
  uint32_t ready;
  uint8_t digests[64];
  int16_t polynomials[4080];
} tacit_mlkem768_secret_key;

TACIT_STATUS tacit_mlkem768_keypair(uint8_t *pk, uint8_t *sk);
TACIT_STATUS tacit_mlkem768_keypair_rng(uint8_t *pk, uint8_t *sk, tacit_random rng, void *source);
TACIT_STATUS tacit_mlkem768_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins);
TACIT_STATUS tacit_mlkem768_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
TACIT_STATUS tacit_mlkem768_enc_rng(uint8_t *ct, uint8_t *ss, const uint8_t *pk, tacit_random rng,
                                    void *source);
TACIT_STATUS tacit_mlkem768_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                       const uint8_t *coins);
TACIT_STATUS tacit_mlkem768_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
TACIT_STATUS tacit_mlkem768_keypair_seed(uint8_t *pk, uint8_t *seed, tacit_random rng,
                                         void *source);
TACIT_STATUS tacit_mlkem768_dec_seed(uint8_t *ss, const uint8_t *ct, size_t ct_len,
                                     const uint8_t *seed, size_t seed_len);
TACIT_STATUS tacit_mlkem768_expand_public(tacit_mlkem768_public_key *key, const uint8_t *pk,
                                          size_t pk_len);
TACIT_STATUS tacit_mlkem768_expand_secret(tacit_mlkem768_secret_key *key, const uint8_t *sk,
                                          size_t sk_len);
TACIT_STATUS tacit_mlkem768_expand_seed(uint8_t *pk, tacit_mlkem768_secret_key *key,
                                        const uint8_t *seed, size_t seed_len);
TACIT_STATUS tacit_mlkem768_keypair_expanded(uint8_t *pk, tacit_mlkem768_secret_key *key,
                                             tacit_random rng, void *source);
TACIT_STATUS tacit_mlkem768_enc_expanded(uint8_t *ct, uint8_t *ss,
                                         const tacit_mlkem768_public_key *key, tacit_random rng,
                                         void *source);
TACIT_STATUS tacit_mlkem768_enc_expanded_derand(uint8_t *ct, uint8_t *ss,
                                                const tacit_mlkem768_public_key *key,
                                                const uint8_t *coins);
TACIT_STATUS tacit_mlkem768_dec_expanded(uint8_t *ss, const uint8_t *ct, size_t ct_len,
                                         const tacit_mlkem768_secret_key *key);

// ML-KEM-1024

typedef struct {
  uint32_t ready;
  uint8_t digests[32];
  int16_t polynomials[5984];
} tacit_mlkem1024_public_key;

typedef struct {
  uint32_t ready;
  uint8_t digests[64];
  int16_t polynomials[7072];
} tacit_mlkem1024_secret_key;

TACIT_STATUS tacit_mlkem1024_keypair(uint8_t *pk, uint8_t *sk);
TACIT_STATUS tacit_mlkem1024_keypair_rng(uint8_t *pk, uint8_t *sk, tacit_random rng, void *source);
TACIT_STATUS tacit_mlkem1024_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins);
TACIT_STATUS tacit_mlkem1024_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
TACIT_STATUS tacit_mlkem1024_enc_rng(uint8_t *ct, uint8_t *ss, const uint8_t *pk, tacit_random rng,
                                     void *source);
TACIT_STATUS tacit_mlkem1024_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                        const uint8_t *coins);
TACIT_STATUS tacit_mlkem1024_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);
TACIT_STATUS tacit_mlkem1024_keypair_seed(uint8_t *pk, uint8_t *seed, tacit_random rng,
                                          void *source);
TACIT_STATUS tacit_mlkem1024_dec_seed(uint8_t *ss, const uint8_t *ct, size_t ct_len,
                                      const uint8_t *seed, size_t seed_len);
TACIT_STATUS tacit_mlkem1024_expand_public(tacit_mlkem1024_public_key *key, const uint8_t *pk,
                                           size_t pk_len);
TACIT_STATUS tacit_mlkem1024_expand_secret(tacit_mlkem1024_secret_key *key, const uint8_t *sk,
                                           size_t sk_len);
TACIT_STATUS tacit_mlkem1024_expand_seed(uint8_t *pk, tacit_mlkem1024_secret_key *key,
                                         const uint8_t *seed, size_t seed_len);
TACIT_STATUS tacit_mlkem1024_keypair_expanded(uint8_t *pk, tacit_mlkem1024_secret_key *key,
                                              tacit_random rng, void *source);
TACIT_STATUS tacit_mlkem1024_enc_expanded(uint8_t *ct, uint8_t *ss,
                                          const tacit_mlkem1024_public_key *key, tacit_random rng,
                                          void *source);
TACIT_STATUS tacit_mlkem1024_enc_expanded_derand(uint8_t *ct, uint8_t *ss,
                                                 const tacit_mlkem1024_public_key *key,
                                                 const uint8_t *coins);
TACIT_STATUS tacit_mlkem1024_dec_expanded(uint8_t *ss, const uint8_t *ct, size_t ct_len,
                                          const tacit_mlkem1024_secret_key *key);

// Kyber, as submitted to round 3 and used in the KEMTLS papers. It has the sizes, the key checks
// and the calls of ML-KEM, and does not interoperate with it.

TACIT_STATUS tacit_kyber512_keypair(uint8_t *pk, uint8_t *sk);
TACIT_STATUS tacit_kyber512_keypair_rng(uint8_t *pk, uint8_t *sk, tacit_random rng, void *source);
TACIT_STATUS tacit_kyber512_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins);
TACIT_STATUS tacit_kyber512_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
TACIT_STATUS tacit_kyber512_enc_rng(uint8_t *ct, uint8_t *ss, const uint8_t *pk, tacit_random rng,
                                    void *source);
TACIT_STATUS tacit_kyber512_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                       const uint8_t *coins);
TACIT_STATUS tacit_kyber512_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

TACIT_STATUS tacit_kyber768_keypair(uint8_t *pk, uint8_t *sk);
TACIT_STATUS tacit_kyber768_keypair_rng(uint8_t *pk, uint8_t *sk, tacit_random rng, void *source);
TACIT_STATUS tacit_kyber768_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins);
TACIT_STATUS tacit_kyber768_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
TACIT_STATUS tacit_kyber768_enc_rng(uint8_t *ct, uint8_t *ss, const uint8_t *pk, tacit_random rng,
                                    void *source);
TACIT_STATUS tacit_kyber768_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                       const uint8_t *coins);
TACIT_STATUS tacit_kyber768_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

TACIT_STATUS tacit_kyber1024_keypair(uint8_t *pk, uint8_t *sk);
TACIT_STATUS tacit_kyber1024_keypair_rng(uint8_t *pk, uint8_t *sk, tacit_random rng, void *source);
TACIT_STATUS tacit_kyber1024_keypair_derand(uint8_t *pk, uint8_t *sk, const uint8_t *coins);
TACIT_STATUS tacit_kyber1024_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
TACIT_STATUS tacit_kyber1024_enc_rng(uint8_t *ct, uint8_t *ss, const uint8_t *pk, tacit_random rng,
                                     void *source);
TACIT_STATUS tacit_kyber1024_enc_derand(uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                                        const uint8_t *coins);
TACIT_STATUS tacit_kyber1024_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

// The key shares of TLS 1.3's ML-KEM groups
//
// These do ML-KEM's half and lay out both halves. The host stack supplies the elliptic curve: a
// `point` is its public value, and `ecdh` its shared secret with leading zeros kept. In the pure
// groups both are empty. A bad share from the peer gives TACIT_ERROR_LENGTH, _PUBLIC_KEY or _CURVE,
// and calls for illegal_parameter. The host must still check that a point is on its curve.

#define TACIT_GROUP_MLKEM512 0x0200
#define TACIT_GROUP_MLKEM768 0x0201
#define TACIT_GROUP_MLKEM1024 0x0202
#define TACIT_GROUP_SECP256R1MLKEM768 0x11eb
#define TACIT_GROUP_X25519MLKEM768 0x11ec
#define TACIT_GROUP_SECP384R1MLKEM1024 0x11ed

#define TACIT_GROUP_MAX_SHARE_BYTES 1665
#define TACIT_GROUP_MAX_SECRET_BYTES 80
#define TACIT_GROUP_MAX_POINT_BYTES 97

// The lengths of a group's buffers. This struct is not opaque.
typedef struct {
  size_t client_share, server_share, secret, point, ecdh;
} tacit_group_sizes;

// The client's ephemeral ML-KEM key, with its group.
typedef struct {
  uint32_t group;
  union {
    tacit_mlkem512_secret_key mlkem512;
    tacit_mlkem768_secret_key mlkem768;
    tacit_mlkem1024_secret_key mlkem1024;
  } kem;
} tacit_group_key;

TACIT_STATUS tacit_group_get_sizes(uint16_t group, tacit_group_sizes *sizes);

// The client makes its share.
TACIT_STATUS tacit_group_client_share(uint16_t group, uint8_t *client_share,
                                      size_t client_share_len, tacit_group_key *key,
                                      const uint8_t *point, size_t point_len, tacit_random rng,
                                      void *source);

// The server takes the client's point out of it, does its ECDH, and makes its own share.
TACIT_STATUS tacit_group_client_point(uint16_t group, uint8_t *point, size_t point_len,
                                      const uint8_t *client_share, size_t client_share_len);
TACIT_STATUS tacit_group_server_share(uint16_t group, uint8_t *server_share,
                                      size_t server_share_len, uint8_t *secret, size_t secret_len,
                                      const uint8_t *client_share, size_t client_share_len,
                                      const uint8_t *point, size_t point_len, const uint8_t *ecdh,
                                      size_t ecdh_len, tacit_random rng, void *source);

// The client takes the server's point out of that, does its ECDH, and gets the same secret.
TACIT_STATUS tacit_group_server_point(uint16_t group, uint8_t *point, size_t point_len,
                                      const uint8_t *server_share, size_t server_share_len);
TACIT_STATUS tacit_group_client_secret(uint16_t group, uint8_t *secret, size_t secret_len,
                                       const tacit_group_key *key, const uint8_t *server_share,
                                       size_t server_share_len, const uint8_t *ecdh,
                                       size_t ecdh_len);

// Hashes, HMAC and HKDF
//
// From here on every buffer has a length. A digest, a MAC, a `transcript` and each secret that is
// derived are exactly as long as the hash.

typedef int tacit_hash;
#define TACIT_SHA256 256
#define TACIT_SHA384 384

#define TACIT_SHA256_BYTES 32
#define TACIT_SHA384_BYTES 48
#define TACIT_MAX_HASH_BYTES 48

// The code that SHA-256 runs on this machine: "sha-ni" or "portable". SHA-384 has code for AVX2,
// which runs unless tacit_mlkem_path gives "portable".
const char *tacit_sha256_path(void);

TACIT_STATUS tacit_digest(tacit_hash hash, uint8_t *digest, size_t digest_len,
                          const uint8_t *message, size_t message_len);
TACIT_STATUS tacit_hmac(tacit_hash hash, uint8_t *mac, size_t mac_len, const uint8_t *key,
                        size_t key_len, const uint8_t *text, size_t text_len);
TACIT_STATUS tacit_hkdf_extract(tacit_hash hash, uint8_t *prk, size_t prk_len, const uint8_t *salt,
                                size_t salt_len, const uint8_t *ikm, size_t ikm_len);

// The output is at most 255 hashes long.
TACIT_STATUS tacit_hkdf_expand(tacit_hash hash, uint8_t *okm, size_t okm_len, const uint8_t *prk,
                               size_t prk_len, const uint8_t *info, size_t info_len);

// Likewise, with a label of 1 to 249 bytes, without "tls13 ", and a context of at most 255. The
// context is taken as it is: Derive-Secret of no messages needs the digest of nothing here.
TACIT_STATUS tacit_hkdf_expand_label(tacit_hash hash, uint8_t *out, size_t out_len,
                                     const uint8_t *secret, size_t secret_len, const uint8_t *label,
                                     size_t label_len, const uint8_t *context, size_t context_len);

// Compares a MAC with the peer's in constant time. Lengths that differ, or are zero, are an error.
TACIT_STATUS tacit_verify_mac(const uint8_t *expected, size_t expected_len, const uint8_t *received,
                              size_t received_len);

// The running hash of a handshake's messages.
typedef struct {
  tacit_hash hash;
  uint64_t hashed;
  uint64_t state[25];
} tacit_transcript;

TACIT_STATUS tacit_transcript_start(tacit_transcript *running, tacit_hash hash);
TACIT_STATUS tacit_transcript_update(tacit_transcript *running, const uint8_t *message,
                                     size_t message_len);

// The hash of the messages so far. More may follow.
TACIT_STATUS tacit_transcript_digest(const tacit_transcript *running, uint8_t *digest,
                                     size_t digest_len);

// Replaces the first ClientHello by its message_hash. Call it before adding a HelloRetryRequest.
TACIT_STATUS tacit_transcript_retry(tacit_transcript *running);

// Key schedules
//
// A schedule moves through its protocol's stages, in the order in which the calls stand here. Any
// other order is TACIT_ERROR_STATE, and a call that fails leaves the schedule as it was. It holds
// only what later calls need, and nothing after the last call. Starting it again discards it.
//
// `client` and `server` are traffic secrets. A `transcript` is the hash of the messages that the
// comment names. A pre-shared key or a shared secret may have any length but zero.

typedef struct {
  tacit_hash hash;
  uint32_t stage;
  uint64_t secrets[16];
} tacit_schedule;

// TLS 1.3 (RFC 8446, section 7)

// Either of these.
TACIT_STATUS tacit_tls13_start(tacit_schedule *schedule, tacit_hash hash);
TACIT_STATUS tacit_tls13_start_psk(tacit_schedule *schedule, tacit_hash hash, const uint8_t *psk,
                                   size_t psk_len);

// With a PSK, any of these: a binder over the truncated ClientHello, and 0-RTT over all of it.
TACIT_STATUS tacit_tls13_external_binder(tacit_schedule *schedule, uint8_t *binder,
                                         size_t binder_len, const uint8_t *transcript,
                                         size_t transcript_len);
TACIT_STATUS tacit_tls13_resumption_binder(tacit_schedule *schedule, uint8_t *binder,
                                           size_t binder_len, const uint8_t *transcript,
                                           size_t transcript_len);
TACIT_STATUS tacit_tls13_early(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                               uint8_t *exporter, size_t exporter_len, const uint8_t *transcript,
                               size_t transcript_len);

// Either of these, over ClientHello..ServerHello. The second is for a PSK with no key exchange.
TACIT_STATUS tacit_tls13_handshake(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                                   uint8_t *server, size_t server_len, const uint8_t *shared,
                                   size_t shared_len, const uint8_t *transcript,
                                   size_t transcript_len);
TACIT_STATUS tacit_tls13_psk_handshake(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                                       uint8_t *server, size_t server_len,
                                       const uint8_t *transcript, size_t transcript_len);

TACIT_STATUS tacit_tls13_master(tacit_schedule *schedule);

// ClientHello..server Finished
TACIT_STATUS tacit_tls13_application(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                                     uint8_t *server, size_t server_len, uint8_t *exporter,
                                     size_t exporter_len, const uint8_t *transcript,
                                     size_t transcript_len);

// ClientHello..client Finished. A stack with no tickets wipes the schedule instead.
TACIT_STATUS tacit_tls13_resumption(tacit_schedule *schedule, uint8_t *resumption,
                                    size_t resumption_len, const uint8_t *transcript,
                                    size_t transcript_len);

// What follows from the secrets above, with no schedule. KEMTLS uses the first two as well.

// The key and the IV of a record layer (7.3).
TACIT_STATUS tacit_tls13_traffic_keys(tacit_hash hash, uint8_t *key, size_t key_len, uint8_t *iv,
                                      size_t iv_len, const uint8_t *traffic, size_t traffic_len);
// The traffic secret after a KeyUpdate (7.2).
TACIT_STATUS tacit_tls13_traffic_update(tacit_hash hash, uint8_t *next, size_t next_len,
                                        const uint8_t *traffic, size_t traffic_len);
// The contents of a Finished message, from its sender's handshake traffic secret (4.4.4).
TACIT_STATUS tacit_tls13_finished(tacit_hash hash, uint8_t *mac, size_t mac_len,
                                  const uint8_t *traffic, size_t traffic_len,
                                  const uint8_t *transcript, size_t transcript_len);
// The PSK of a ticket, whose nonce is at most 255 bytes (4.6.1).
TACIT_STATUS tacit_tls13_resumption_psk(tacit_hash hash, uint8_t *psk, size_t psk_len,
                                        const uint8_t *resumption, size_t resumption_len,
                                        const uint8_t *nonce, size_t nonce_len);
// Exported keying material (7.5). The context is hashed, so it may have any length.
TACIT_STATUS tacit_tls13_export(tacit_hash hash, uint8_t *out, size_t out_len,
                                const uint8_t *exporter, size_t exporter_len, const uint8_t *label,
                                size_t label_len, const uint8_t *context, size_t context_len);

// Semi-static Diffie-Hellman is TLS 1.3 with these calls after tacit_tls13_handshake. `ss` is the
// shared value of the client's ephemeral key and the server's certified key.

// The MAC in CertificateVerify, over ClientHello..Certificate.
TACIT_STATUS tacit_semistatic_verify(tacit_schedule *schedule, uint8_t *mac, size_t mac_len,
                                     const uint8_t *ss, size_t ss_len, const uint8_t *transcript,
                                     size_t transcript_len);
// In the place of tacit_tls13_master, for the individual drafts but not the working group's.
TACIT_STATUS tacit_semistatic_mixed_master(tacit_schedule *schedule, const uint8_t *ss,
                                           size_t ss_len);

// KEMTLS. ss_e, ss_s and ss_c were encapsulated to the ephemeral, server and client keys.

TACIT_STATUS tacit_kemtls_start(tacit_schedule *schedule, tacit_hash hash);
// Stages 1 and 2: ClientHello..ServerHello
TACIT_STATUS tacit_kemtls_handshake(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                                    uint8_t *server, size_t server_len, const uint8_t *ss_e,
                                    size_t ss_e_len, const uint8_t *transcript,
                                    size_t transcript_len);
// Stages 3 and 4: ClientHello..the client's KEM ciphertext
TACIT_STATUS tacit_kemtls_authenticate(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                                       uint8_t *server, size_t server_len, const uint8_t *ss_s,
                                       size_t ss_s_len, const uint8_t *transcript,
                                       size_t transcript_len);
// Either of these.
TACIT_STATUS tacit_kemtls_master(tacit_schedule *schedule);
TACIT_STATUS tacit_kemtls_mutual_master(tacit_schedule *schedule, const uint8_t *ss_c,
                                        size_t ss_c_len);
// All that precedes the client's Finished
TACIT_STATUS tacit_kemtls_client_finished(tacit_schedule *schedule, uint8_t *mac, size_t mac_len,
                                          const uint8_t *transcript, size_t transcript_len);
// Stage 5, and the server's Finished: both ClientHello..client Finished
TACIT_STATUS tacit_kemtls_client_application(tacit_schedule *schedule, uint8_t *client,
                                             size_t client_len, const uint8_t *transcript,
                                             size_t transcript_len);
TACIT_STATUS tacit_kemtls_server_finished(tacit_schedule *schedule, uint8_t *mac, size_t mac_len,
                                          const uint8_t *transcript, size_t transcript_len);
// Stage 6: ClientHello..server Finished
TACIT_STATUS tacit_kemtls_server_application(tacit_schedule *schedule, uint8_t *server,
                                             size_t server_len, const uint8_t *transcript,
                                             size_t transcript_len);

// KEMTLS-PDK. To fall back from a stale key, start the schedule again as KEMTLS.

TACIT_STATUS tacit_pdk_start(tacit_schedule *schedule, tacit_hash hash, const uint8_t *ss_s,
                             size_t ss_s_len);
// Stage 1, which may be left out: ClientHello
TACIT_STATUS tacit_pdk_early(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                             const uint8_t *transcript, size_t transcript_len);
// Stages 2 and 3: ClientHello..ServerHello
TACIT_STATUS tacit_pdk_handshake(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                                 uint8_t *server, size_t server_len, const uint8_t *ss_e,
                                 size_t ss_e_len, const uint8_t *transcript, size_t transcript_len);
// Either of these.
TACIT_STATUS tacit_pdk_master(tacit_schedule *schedule);
TACIT_STATUS tacit_pdk_mutual_master(tacit_schedule *schedule, const uint8_t *ss_c,
                                     size_t ss_c_len);
// All that precedes the server's Finished
TACIT_STATUS tacit_pdk_server_finished(tacit_schedule *schedule, uint8_t *mac, size_t mac_len,
                                       const uint8_t *transcript, size_t transcript_len);
// Stage 4, and the client's Finished: both ClientHello..server Finished
TACIT_STATUS tacit_pdk_server_application(tacit_schedule *schedule, uint8_t *server,
                                          size_t server_len, const uint8_t *transcript,
                                          size_t transcript_len);
TACIT_STATUS tacit_pdk_client_finished(tacit_schedule *schedule, uint8_t *mac, size_t mac_len,
                                       const uint8_t *transcript, size_t transcript_len);
// Stage 5: ClientHello..client Finished
TACIT_STATUS tacit_pdk_client_application(tacit_schedule *schedule, uint8_t *client,
                                          size_t client_len, const uint8_t *transcript,
                                          size_t transcript_len);

// OPTLS, as in draft-ietf-tls-tls13-09. The static and ephemeral secrets (ss, es) are (g^xs, g^xy)
// in 1-RTT and 0-RTT, (psk, psk) with a PSK, and (psk, g^xy) with PSK-DHE. A `block` is at most 255
// hashes long, and holds the client's key, the server's key, the client's IV and the server's IV.

// The draft's handshake_hash, which each `hh` below is. The transcript leaves out Finished.
// The configuration is empty, except in 0-RTT.
TACIT_STATUS tacit_optls_handshake_hash(tacit_hash hash, uint8_t *hh, size_t hh_len,
                                        const uint8_t *transcript, size_t transcript_len,
                                        const uint8_t *configuration, size_t configuration_len);

TACIT_STATUS tacit_optls_start(tacit_schedule *schedule, tacit_hash hash);
// This may also come after tacit_optls_handshake, for a client that has yet to learn g^s.
TACIT_STATUS tacit_optls_static(tacit_schedule *schedule, const uint8_t *ss, size_t ss_len);
// After tacit_optls_static, and may be left out: ClientHello
TACIT_STATUS tacit_optls_early(tacit_schedule *schedule, uint8_t *block, size_t block_len,
                               const uint8_t *hh, size_t hh_len);
// ClientHello..ServerKeyShare
TACIT_STATUS tacit_optls_handshake(tacit_schedule *schedule, uint8_t *block, size_t block_len,
                                   const uint8_t *es, size_t es_len, const uint8_t *hh,
                                   size_t hh_len);
// The client's first flight and the server's flight
TACIT_STATUS tacit_optls_master(tacit_schedule *schedule, const uint8_t *hh, size_t hh_len);
// All that precedes each Finished
TACIT_STATUS tacit_optls_server_finished(tacit_schedule *schedule, uint8_t *mac, size_t mac_len,
                                         const uint8_t *hh, size_t hh_len);
TACIT_STATUS tacit_optls_client_finished(tacit_schedule *schedule, uint8_t *mac, size_t mac_len,
                                         const uint8_t *hh, size_t hh_len);
// The whole handshake
TACIT_STATUS tacit_optls_application(tacit_schedule *schedule, uint8_t *block, size_t block_len,
                                     uint8_t *resumption, size_t resumption_len, uint8_t *exporter,
                                     size_t exporter_len, const uint8_t *hh, size_t hh_len);

#ifdef __cplusplus
}
#endif

#endif
