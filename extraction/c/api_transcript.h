// The running transcript hash.

// The portable code keeps its state in a struct, which may not alias the public one.
#define TACIT_DEFINE_RUNNING(hash, State)                                                          \
  typedef char                                                                                     \
      tacit_##hash##_fits[sizeof(State) <= sizeof((tacit_transcript *)0)->state ? 1 : -1];         \
  static TACIT_NEVER_INLINE void running_start_##hash(uint64_t *words) {                           \
    State state;                                                                                   \
    transcript_start_##hash(&state);                                                               \
    memcpy(words, &state, sizeof state);                                                           \
  }                                                                                                \
  static TACIT_NEVER_INLINE void running_update_##hash(uint64_t *words, const uint8_t *message,    \
                                                       size_t len) {                               \
    State state;                                                                                   \
    memcpy(&state, words, sizeof state);                                                           \
    transcript_update_##hash(&state, message, len);                                                \
    memcpy(words, &state, sizeof state);                                                           \
  }                                                                                                \
  static TACIT_NEVER_INLINE void running_digest_##hash(uint8_t *digest, const uint64_t *words) {   \
    State state;                                                                                   \
    memcpy(&state, words, sizeof state);                                                           \
    transcript_digest_##hash(digest, &state);                                                      \
  }

TACIT_DEFINE_RUNNING(sha256, Sha256)
TACIT_DEFINE_RUNNING(sha384, Sha384)

// The code from Jasmin keeps a chain, and then a buffer.
#define TACIT_STREAM (void *)running->state, (uint8_t *)(running->state + 8)

static inline void tacit_begin_running(tacit_call *call, const tacit_transcript *running) {
  tacit_begin(call, running ? running->hash : 0, running ? TACIT_ERROR_STATE : TACIT_ERROR_NULL);
}

int tacit_transcript_start(tacit_transcript *running, tacit_hash hash) {
  tacit_call call;
  tacit_begin(&call, hash, TACIT_ERROR_UNSUPPORTED);
  tacit_note(&call, tacit_check_given(running));
  if (call.status == TACIT_OK) {
    tacit_memset(running, 0, sizeof *running);
    running->hash = hash;
  }
  TACIT_RUN_OR(transcript_start(TACIT_STREAM), running_start, running->state)
  return tacit_end(&call);
}

int tacit_transcript_update(tacit_transcript *running, const uint8_t *message, size_t message_len) {
  tacit_call call;
  tacit_begin_running(&call, running);
  tacit_bytes_in(&call, message, message_len);
  TACIT_RUN_OR(transcript_update(TACIT_STREAM, running->hashed, message, message_len),
               running_update, running->state, message, message_len)
  if (call.status == TACIT_OK) {
    running->hashed += message_len;
  }
  return tacit_end(&call);
}

int tacit_transcript_digest(const tacit_transcript *running, uint8_t *digest, size_t digest_len) {
  tacit_call call;
  tacit_begin_running(&call, running);
  uint8_t *out = tacit_value_out(&call, digest, digest_len);
  TACIT_RUN_OR(transcript_digest(out, TACIT_STREAM, running->hashed), running_digest, out,
               running->state)
  return tacit_end(&call);
}

int tacit_transcript_retry(tacit_transcript *running) {
  tacit_call call;
  tacit_begin_running(&call, running);
  uint8_t *digest = tacit_new_value(&call), message[4 + TACIT_MAX_HASH_BYTES];
  tacit_note(&call, tacit_transcript_digest(running, digest, call.size));
  TACIT_RUN_PORTABLE(transcript_message_hash, message, digest)
  if (call.status == TACIT_OK) {
    tacit_note(&call, tacit_transcript_start(running, running->hash));
    tacit_note(&call, tacit_transcript_update(running, message, 4 + call.size));
  }
  tacit_clear(message, sizeof message);
  return tacit_end(&call);
}
