// The staged key schedules. Each call names its step in hacspec/spec/src/order.rs, which says when it
// may come, and the function that computes it.

// The portable code keeps the present stage's secret, and the code from Jasmin a prepared HMAC key.
// Only OPTLS has two secrets: xSS, then finished_secret, and xES, then the master.
#define TACIT_SECRET (void *)schedule->secrets
#define TACIT_SECOND_SECRET (void *)(schedule->secrets + TACIT_MAX_HASH_BYTES / 8)

// Gives the stage after the step.
static inline uint32_t tacit_begin_step(tacit_call *call, const tacit_schedule *schedule,
                                        uint32_t (*order)(uint32_t)) {
  tacit_begin(call, schedule ? schedule->hash : 0, schedule ? TACIT_ERROR_STATE : TACIT_ERROR_NULL);
  uint32_t stage = call->status == TACIT_OK ? order(schedule->stage) : REFUSED;
  tacit_note(call, tacit_check(stage != REFUSED, TACIT_ERROR_STATE));
  return stage;
}

static inline int tacit_end_step(tacit_call *call, tacit_schedule *schedule, uint32_t stage) {
  if (call->status == TACIT_OK) {
    schedule->stage = stage;
    if (stage == ENDED) {
      tacit_memset(schedule->secrets, 0, sizeof schedule->secrets);
    }
  }
  return tacit_end(call);
}

static inline void tacit_begin_start(tacit_call *call, const tacit_schedule *schedule,
                                     tacit_hash hash) {
  tacit_begin(call, hash, TACIT_ERROR_UNSUPPORTED);
  tacit_note(call, tacit_check_given(schedule));
}

// Discards what the schedule held, once the arguments have passed.
static inline void tacit_reset(const tacit_call *call, tacit_schedule *schedule, tacit_hash hash) {
  if (call->status == TACIT_OK) {
    tacit_memset(schedule, 0, sizeof *schedule);
    schedule->hash = hash;
  }
}

// The shapes that several steps have.

#define TACIT_START(name)                                                                          \
  int tacit_##name(tacit_schedule *schedule, tacit_hash hash) {                                    \
    tacit_call call;                                                                               \
    tacit_begin_start(&call, schedule, hash);                                                      \
    tacit_reset(&call, schedule, hash);                                                            \
    return tacit_end_step(&call, schedule, order_##name());                                        \
  }

#define TACIT_START_WITH_KEY(name, function)                                                       \
  int tacit_##name(tacit_schedule *schedule, tacit_hash hash, const uint8_t *key,                  \
                   size_t key_len) {                                                               \
    tacit_call call;                                                                               \
    tacit_begin_start(&call, schedule, hash);                                                      \
    tacit_key_in(&call, key, key_len);                                                             \
    tacit_reset(&call, schedule, hash);                                                            \
    TACIT_RUN_OR(tls13_early_secret(TACIT_SECRET, key, key_len), function, TACIT_SECRET, key,      \
                 key_len)                                                                          \
    return tacit_end_step(&call, schedule, order_##name());                                        \
  }

// The next stage, with both of its traffic secrets. With no pre-shared key, TLS 1.3's is KEMTLS's.
#define TACIT_EXCHANGE(name, function)                                                             \
  int tacit_##name(tacit_schedule *schedule, uint8_t *client, size_t client_len, uint8_t *server,  \
                   size_t server_len, const uint8_t *shared, size_t shared_len,                    \
                   const uint8_t *transcript, size_t transcript_len) {                             \
    tacit_call call;                                                                               \
    uint32_t stage = tacit_begin_step(&call, schedule, order_##name);                              \
    uint8_t *c = tacit_value_out(&call, client, client_len);                                       \
    uint8_t *s = tacit_value_out(&call, server, server_len);                                       \
    tacit_key_in(&call, shared, shared_len);                                                       \
    tacit_value_in(&call, transcript, transcript_len);                                             \
    if (call.status == TACIT_OK && schedule->stage == order_tls13_start()) {                       \
      TACIT_RUN(steps_kemtls_handshake, c, s, TACIT_SECRET, shared, shared_len, transcript)        \
    } else {                                                                                       \
      TACIT_RUN(function, c, s, TACIT_SECRET, shared, shared_len, transcript)                      \
    }                                                                                              \
    return tacit_end_step(&call, schedule, stage);                                                 \
  }

// Replaces the secret. The portable function cannot do that in place.
#define TACIT_ADVANCE(fast, name, ...)                                                             \
  if (call.status == TACIT_OK) {                                                                   \
    uint8_t *next = tacit_new_value(&call);                                                        \
    TACIT_FAST_OR(fast, (TACIT_PORTABLE_HASH(name, next, __VA_ARGS__),                             \
                         tacit_copy_value(&call, TACIT_SECRET, next)));                            \
  }

// The master secret, with nothing mixed in, and with a key.
#define TACIT_MASTER(name, function)                                                               \
  int tacit_##name(tacit_schedule *schedule) {                                                     \
    tacit_call call;                                                                               \
    uint32_t stage = tacit_begin_step(&call, schedule, order_##name);                              \
    TACIT_ADVANCE(tls13_master_secret(TACIT_SECRET), function, TACIT_SECRET)                       \
    return tacit_end_step(&call, schedule, stage);                                                 \
  }

#define TACIT_MASTER_WITH_KEY(name, order, function)                                               \
  int tacit_##name(tacit_schedule *schedule, const uint8_t *key, size_t key_len) {                 \
    tacit_call call;                                                                               \
    uint32_t stage = tacit_begin_step(&call, schedule, order_##order);                             \
    tacit_key_in(&call, key, key_len);                                                             \
    TACIT_ADVANCE(kemtls_mutual_master_secret(TACIT_SECRET, key, key_len), function, TACIT_SECRET, \
                  key, key_len)                                                                    \
    return tacit_end_step(&call, schedule, stage);                                                 \
  }

// One value from the stage's secret and a transcript. `run` is TACIT_RUN or TACIT_RUN_PORTABLE.
#define TACIT_DERIVE(name, order, run, function)                                                   \
  int tacit_##name(tacit_schedule *schedule, uint8_t *out, size_t out_len,                         \
                   const uint8_t *transcript, size_t transcript_len) {                             \
    tacit_call call;                                                                               \
    uint32_t stage = tacit_begin_step(&call, schedule, order_##order);                             \
    uint8_t *value = tacit_value_out(&call, out, out_len);                                         \
    tacit_value_in(&call, transcript, transcript_len);                                             \
    run(function, value, TACIT_SECRET, transcript) return tacit_end_step(&call, schedule, stage);  \
  }

// TLS 1.3

TACIT_START(tls13_start)
TACIT_START_WITH_KEY(tls13_start_psk, tls13_early_secret)
TACIT_DERIVE(tls13_external_binder, tls13_early, TACIT_RUN, steps_external_binder)
TACIT_DERIVE(tls13_resumption_binder, tls13_early, TACIT_RUN, steps_resumption_binder)
TACIT_EXCHANGE(tls13_handshake, steps_handshake)
TACIT_MASTER(tls13_master, tls13_master_secret)
TACIT_DERIVE(tls13_resumption, tls13_resumption, TACIT_RUN, tls13_resumption_master_secret)

int tacit_tls13_early(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                      uint8_t *exporter, size_t exporter_len, const uint8_t *transcript,
                      size_t transcript_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_tls13_early);
  uint8_t *c = tacit_value_out(&call, client, client_len);
  uint8_t *e = tacit_value_out(&call, exporter, exporter_len);
  tacit_value_in(&call, transcript, transcript_len);
  TACIT_RUN(steps_early, c, e, TACIT_SECRET, transcript)
  return tacit_end_step(&call, schedule, stage);
}

int tacit_tls13_psk_handshake(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                              uint8_t *server, size_t server_len, const uint8_t *transcript,
                              size_t transcript_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_tls13_psk_handshake);
  uint8_t *c = tacit_value_out(&call, client, client_len);
  uint8_t *s = tacit_value_out(&call, server, server_len);
  tacit_value_in(&call, transcript, transcript_len);
  static const uint8_t zeros[TACIT_MAX_HASH_BYTES] = {0};
  TACIT_RUN(steps_handshake, c, s, TACIT_SECRET, zeros, call.size, transcript)
  return tacit_end_step(&call, schedule, stage);
}

int tacit_tls13_application(tacit_schedule *schedule, uint8_t *client, size_t client_len,
                            uint8_t *server, size_t server_len, uint8_t *exporter,
                            size_t exporter_len, const uint8_t *transcript, size_t transcript_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_tls13_application);
  uint8_t *c = tacit_value_out(&call, client, client_len);
  uint8_t *s = tacit_value_out(&call, server, server_len);
  uint8_t *e = tacit_value_out(&call, exporter, exporter_len);
  tacit_value_in(&call, transcript, transcript_len);
  TACIT_RUN(steps_application, c, s, e, TACIT_SECRET, transcript)
  return tacit_end_step(&call, schedule, stage);
}

// Semi-static Diffie-Hellman

TACIT_MASTER_WITH_KEY(semistatic_mixed_master, semistatic_mixed_master,
                      semistatic_mixed_master_secret)

int tacit_semistatic_verify(tacit_schedule *schedule, uint8_t *mac, size_t mac_len,
                            const uint8_t *ss, size_t ss_len, const uint8_t *transcript,
                            size_t transcript_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_semistatic_verify);
  uint8_t *out = tacit_value_out(&call, mac, mac_len);
  tacit_key_in(&call, ss, ss_len);
  tacit_value_in(&call, transcript, transcript_len);
  TACIT_RUN(steps_semistatic_verify, out, ss, ss_len, transcript)
  return tacit_end_step(&call, schedule, stage);
}

// KEMTLS

TACIT_START(kemtls_start)
TACIT_EXCHANGE(kemtls_handshake, steps_kemtls_handshake)
TACIT_EXCHANGE(kemtls_authenticate, steps_kemtls_authenticate)
TACIT_MASTER(kemtls_master, kemtls_master_secret)
TACIT_MASTER_WITH_KEY(kemtls_mutual_master, kemtls_master, kemtls_mutual_master_secret)
TACIT_DERIVE(kemtls_client_finished, kemtls_client_finished, TACIT_RUN, kemtls_client_finished)
TACIT_DERIVE(kemtls_client_application, kemtls_client_application, TACIT_RUN,
             kemtls_client_application_traffic_secret)
TACIT_DERIVE(kemtls_server_finished, kemtls_server_finished, TACIT_RUN, kemtls_server_finished)
TACIT_DERIVE(kemtls_server_application, kemtls_server_application, TACIT_RUN,
             kemtls_server_application_traffic_secret)

// KEMTLS-PDK

TACIT_START_WITH_KEY(pdk_start, pdk_early_secret)
TACIT_DERIVE(pdk_early, pdk_early, TACIT_RUN, pdk_early_traffic_secret)
TACIT_EXCHANGE(pdk_handshake, steps_handshake)
TACIT_MASTER(pdk_master, pdk_master_secret)
TACIT_MASTER_WITH_KEY(pdk_mutual_master, pdk_master, pdk_mutual_master_secret)
TACIT_DERIVE(pdk_server_finished, pdk_server_finished, TACIT_RUN, kemtls_server_finished)
TACIT_DERIVE(pdk_server_application, pdk_server_application, TACIT_RUN,
             kemtls_server_application_traffic_secret)
TACIT_DERIVE(pdk_client_finished, pdk_client_finished, TACIT_RUN, kemtls_client_finished)
TACIT_DERIVE(pdk_client_application, pdk_client_application, TACIT_RUN,
             kemtls_client_application_traffic_secret)

// OPTLS

TACIT_START(optls_start)
TACIT_DERIVE(optls_server_finished, optls_server_finished, TACIT_RUN_PORTABLE,
             optls_server_finished)
TACIT_DERIVE(optls_client_finished, optls_client_finished, TACIT_RUN_PORTABLE,
             optls_client_finished)

int tacit_optls_static(tacit_schedule *schedule, const uint8_t *ss, size_t ss_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_optls_static);
  tacit_key_in(&call, ss, ss_len);
  TACIT_RUN_PORTABLE(optls_extracted_static_secret, TACIT_SECRET, ss, ss_len)
  return tacit_end_step(&call, schedule, stage);
}

int tacit_optls_early(tacit_schedule *schedule, uint8_t *block, size_t block_len, const uint8_t *hh,
                      size_t hh_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_optls_early);
  tacit_bytes_out(&call, block, block_len);
  const uint8_t *hash = tacit_copy_in(&call, hh, hh_len);
  TACIT_RUN_PORTABLE(optls_early_key_block, block, block_len, TACIT_SECRET, hash)
  return tacit_end_step(&call, schedule, stage);
}

int tacit_optls_handshake(tacit_schedule *schedule, uint8_t *block, size_t block_len,
                          const uint8_t *es, size_t es_len, const uint8_t *hh, size_t hh_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_optls_handshake);
  tacit_bytes_out(&call, block, block_len);
  tacit_key_in(&call, es, es_len);
  const uint8_t *hash = tacit_copy_in(&call, hh, hh_len);
  TACIT_RUN_PORTABLE(optls_extracted_ephemeral_secret, TACIT_SECOND_SECRET, es, es_len)
  TACIT_RUN_PORTABLE(optls_handshake_key_block, block, block_len, TACIT_SECOND_SECRET, hash)
  return tacit_end_step(&call, schedule, stage);
}

int tacit_optls_master(tacit_schedule *schedule, const uint8_t *hh, size_t hh_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_optls_master);
  tacit_value_in(&call, hh, hh_len);
  TACIT_RUN_PORTABLE(steps_optls_master, TACIT_SECRET, TACIT_SECOND_SECRET, hh)
  return tacit_end_step(&call, schedule, stage);
}

int tacit_optls_application(tacit_schedule *schedule, uint8_t *block, size_t block_len,
                            uint8_t *resumption, size_t resumption_len, uint8_t *exporter,
                            size_t exporter_len, const uint8_t *hh, size_t hh_len) {
  tacit_call call;
  uint32_t stage = tacit_begin_step(&call, schedule, order_optls_application);
  tacit_bytes_out(&call, block, block_len);
  uint8_t *r = tacit_value_out(&call, resumption, resumption_len);
  uint8_t *e = tacit_value_out(&call, exporter, exporter_len);
  const uint8_t *hash = tacit_copy_in(&call, hh, hh_len);
  TACIT_RUN_PORTABLE(steps_optls_application, block, block_len, r, e, TACIT_SECOND_SECRET, hash)
  return tacit_end_step(&call, schedule, stage);
}
