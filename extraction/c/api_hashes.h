// What computes with a hash and needs no schedule: digests, HMAC, HKDF, and the steps that
// start from a secret that the caller holds.

const char *tacit_sha256_path(void) {
#if TACIT_WITH_X86
  if (TACIT_HAS_SHA_NI) {
    return "sha-ni";
  }
#endif
  return "portable";
}

#if TACIT_WITH_X86
// An export of Jasmin has six arguments at most, so it takes a label with its length in front.
static const uint8_t *tacit_with_length(uint8_t vector[256], const uint8_t *label, size_t len) {
  vector[0] = (uint8_t)len;
  memcpy(vector + 1, label, len);
  return vector;
}
#define TACIT_LABEL tacit_with_length((uint8_t[256]){0}, label, label_len)
#endif

int tacit_digest(tacit_hash hash, uint8_t *digest, size_t digest_len, const uint8_t *message,
                 size_t message_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  uint8_t *out = tacit_value_out(&call, digest, digest_len);
  tacit_bytes_in(&call, message, message_len);
  TACIT_RUN(hash_digest, out, message, message_len)
  return tacit_end(&call);
}

int tacit_hmac(tacit_hash hash, uint8_t *mac, size_t mac_len, const uint8_t *key, size_t key_len,
               const uint8_t *text, size_t text_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  uint8_t *out = tacit_value_out(&call, mac, mac_len);
  tacit_bytes_in(&call, key, key_len);
  tacit_bytes_in(&call, text, text_len);
  TACIT_RUN(hmac_mac, out, key, key_len, text, text_len)
  return tacit_end(&call);
}

int tacit_hkdf_extract(tacit_hash hash, uint8_t *prk, size_t prk_len, const uint8_t *salt,
                       size_t salt_len, const uint8_t *ikm, size_t ikm_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  uint8_t *out = tacit_value_out(&call, prk, prk_len);
  tacit_bytes_in(&call, salt, salt_len);
  tacit_bytes_in(&call, ikm, ikm_len);
  TACIT_RUN_OR(hmac_mac(out, salt, salt_len, ikm, ikm_len), hkdf_extract, out, salt, salt_len, ikm,
               ikm_len)
  return tacit_end(&call);
}

int tacit_hkdf_expand(tacit_hash hash, uint8_t *okm, size_t okm_len, const uint8_t *prk,
                      size_t prk_len, const uint8_t *info, size_t info_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  tacit_bytes_out(&call, okm, okm_len);
  const uint8_t *key = tacit_copy_in(&call, prk, prk_len);
  tacit_bytes_in(&call, info, info_len);
  TACIT_RUN(hkdf_expand, okm, okm_len, key, info, info_len)
  return tacit_end(&call);
}

int tacit_hkdf_expand_label(tacit_hash hash, uint8_t *out, size_t out_len, const uint8_t *secret,
                            size_t secret_len, const uint8_t *label, size_t label_len,
                            const uint8_t *context, size_t context_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  tacit_bytes_out(&call, out, out_len);
  const uint8_t *key = tacit_copy_in(&call, secret, secret_len);
  tacit_label_in(&call, label, label_len);
  tacit_context_in(&call, context, context_len);
  TACIT_RUN_OR(hkdf_expand_label(out, out_len, key, TACIT_LABEL, context, context_len),
               hkdf_expand_label, out, out_len, key, label, label_len, context, context_len)
  return tacit_end(&call);
}

int tacit_verify_mac(const uint8_t *expected, size_t expected_len, const uint8_t *received,
                     size_t received_len) {
  int status = tacit_check_span(expected, expected_len);
  status = tacit_first(status, tacit_check_size(received, received_len, expected_len));
  status = tacit_first(status, tacit_check(expected_len != 0, TACIT_ERROR_LENGTH));
  if (status == TACIT_OK) {
    bool equal;
    tacit_bind();
    TACIT_THEN_WIPE(equal = compare_equal(expected, expected_len, received, received_len),
                    tacit_wipe_hashes);
    status = tacit_check(equal, TACIT_ERROR_MISMATCH);
  }
  return status;
}

int tacit_tls13_traffic_keys(tacit_hash hash, uint8_t *key, size_t key_len, uint8_t *iv,
                             size_t iv_len, const uint8_t *traffic, size_t traffic_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  tacit_bytes_out(&call, key, key_len);
  tacit_bytes_out(&call, iv, iv_len);
  const uint8_t *secret = tacit_copy_in(&call, traffic, traffic_len);
  TACIT_RUN(steps_traffic_keys, key, key_len, iv, iv_len, secret)
  return tacit_end(&call);
}

int tacit_tls13_traffic_update(tacit_hash hash, uint8_t *next, size_t next_len,
                               const uint8_t *traffic, size_t traffic_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  uint8_t *out = tacit_value_out(&call, next, next_len);
  tacit_value_in(&call, traffic, traffic_len);
  TACIT_RUN(tls13_next_traffic_secret, out, traffic)
  return tacit_end(&call);
}

int tacit_tls13_finished(tacit_hash hash, uint8_t *mac, size_t mac_len, const uint8_t *traffic,
                         size_t traffic_len, const uint8_t *transcript, size_t transcript_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  uint8_t *out = tacit_value_out(&call, mac, mac_len);
  tacit_value_in(&call, traffic, traffic_len);
  tacit_value_in(&call, transcript, transcript_len);
  TACIT_RUN(tls13_finished, out, traffic, transcript)
  return tacit_end(&call);
}

int tacit_tls13_resumption_psk(tacit_hash hash, uint8_t *psk, size_t psk_len,
                               const uint8_t *resumption, size_t resumption_len,
                               const uint8_t *nonce, size_t nonce_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  uint8_t *out = tacit_value_out(&call, psk, psk_len);
  tacit_value_in(&call, resumption, resumption_len);
  tacit_context_in(&call, nonce, nonce_len);
  TACIT_RUN(tls13_resumption_psk, out, resumption, nonce, nonce_len)
  return tacit_end(&call);
}

int tacit_tls13_export(tacit_hash hash, uint8_t *out, size_t out_len, const uint8_t *exporter,
                       size_t exporter_len, const uint8_t *label, size_t label_len,
                       const uint8_t *context, size_t context_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  tacit_bytes_out(&call, out, out_len);
  const uint8_t *key = tacit_copy_in(&call, exporter, exporter_len);
  tacit_label_in(&call, label, label_len);
  tacit_bytes_in(&call, context, context_len);
  TACIT_RUN_OR(tls13_exporter(out, out_len, key, TACIT_LABEL, context, context_len), tls13_exporter,
               out, out_len, key, label, label_len, context, context_len)
  return tacit_end(&call);
}

int tacit_optls_handshake_hash(tacit_hash hash, uint8_t *hh, size_t hh_len,
                               const uint8_t *transcript, size_t transcript_len,
                               const uint8_t *configuration, size_t configuration_len) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  uint8_t *out = tacit_value_out(&call, hh, hh_len);
  tacit_value_in(&call, transcript, transcript_len);
  tacit_bytes_in(&call, configuration, configuration_len);
  TACIT_RUN_PORTABLE(optls_handshake_hash, out, transcript, configuration, configuration_len)
  return tacit_end(&call);
}
