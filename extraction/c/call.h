// One call of a function that computes with a hash. It is told of each argument in turn, and keeps
// the first error.
//
// The generated code allows no overlap. So outputs of a hash's length are computed in `values` and
// copied out at the end, and where an output has another length, the secret is copied in first.

typedef struct {
  int status;
  size_t size;   // The bytes of a hash, or 0 if the hash is unknown.
  bool has_text; // Whether an HkdfLabel may need its full room on the stack.
  size_t output_count, value_count;
  struct {
    uint8_t *buffer;
    size_t len;
    const uint8_t *value; // Null if the buffer is written directly.
  } outputs[3];
  uint8_t values[3][TACIT_MAX_HASH_BYTES];
} tacit_call;

static inline void tacit_note(tacit_call *call, int status) {
  call->status = tacit_first(call->status, status);
}

// The shortest calls would feel the cost of tacit_bind, which a process needs only once.
static inline void tacit_bind_once(void) {
#if TACIT_WITH_X86
  static int bound;
  if (!__atomic_load_n(&bound, __ATOMIC_ACQUIRE)) {
    tacit_bind();
    __atomic_store_n(&bound, 1, __ATOMIC_RELEASE);
  }
#else
  tacit_bind();
#endif
}

// `unknown` is the error if the hash is none of ours.
static inline void tacit_begin(tacit_call *call, tacit_hash hash, int unknown) {
  tacit_bind_once();
  call->size = hash == TACIT_SHA256   ? TACIT_SHA256_BYTES
               : hash == TACIT_SHA384 ? TACIT_SHA384_BYTES
                                      : 0;
  call->status = tacit_check(call->size != 0, unknown);
  call->has_text = false;
  call->output_count = call->value_count = 0;
}

// Sizes that the compiler knows make a few moves. Inlined, those could spill a secret to the frame
// of the public function, which no wipe reaches.
static TACIT_NEVER_INLINE void tacit_copy_value(const tacit_call *call, uint8_t *to,
                                                const uint8_t *from) {
  if (call->size == TACIT_SHA256_BYTES) {
    memcpy(to, from, TACIT_SHA256_BYTES);
  } else {
    memcpy(to, from, TACIT_SHA384_BYTES);
  }
}

static inline uint8_t *tacit_new_value(tacit_call *call) {
  return call->values[call->value_count++];
}

static inline void tacit_add_output(tacit_call *call, uint8_t *buffer, size_t len,
                                    const uint8_t *value) {
  call->outputs[call->output_count].buffer = buffer;
  call->outputs[call->output_count].len = len;
  call->outputs[call->output_count++].value = value;
}

// An input of any length.
static inline void tacit_bytes_in(tacit_call *call, const uint8_t *buffer, size_t len) {
  tacit_note(call, tacit_check_span(buffer, len));
}

// A pre-shared key or a shared secret. An empty one would leave the stage with no secret.
static inline void tacit_key_in(tacit_call *call, const uint8_t *buffer, size_t len) {
  tacit_bytes_in(call, buffer, len);
  tacit_note(call, tacit_check(len != 0, TACIT_ERROR_LENGTH));
}

static inline void tacit_label_in(tacit_call *call, const uint8_t *buffer, size_t len) {
  tacit_bytes_in(call, buffer, len);
  tacit_note(call, tacit_check(hkdf_label_fits(len), TACIT_ERROR_LABEL));
  call->has_text = true;
}

static inline void tacit_context_in(tacit_call *call, const uint8_t *buffer, size_t len) {
  tacit_bytes_in(call, buffer, len);
  tacit_note(call, tacit_check(hkdf_context_fits(len), TACIT_ERROR_LENGTH));
  call->has_text = true;
}

// An input of a hash's length.
static inline void tacit_value_in(tacit_call *call, const uint8_t *buffer, size_t len) {
  tacit_note(call, tacit_check_size(buffer, len, call->size));
}

// The same, as a copy that no output overlaps.
static inline const uint8_t *tacit_copy_in(tacit_call *call, const uint8_t *buffer, size_t len) {
  uint8_t *value = tacit_new_value(call);
  tacit_value_in(call, buffer, len);
  if (call->status == TACIT_OK) {
    tacit_copy_value(call, value, buffer);
  }
  return value;
}

// An output of a hash's length. The result is where to compute it.
static inline uint8_t *tacit_value_out(tacit_call *call, uint8_t *buffer, size_t len) {
  uint8_t *value = tacit_new_value(call);
  tacit_value_in(call, buffer, len);
  tacit_add_output(call, buffer, len, value);
  return value;
}

// An output of HKDF-Expand, which is computed where it is.
static inline void tacit_bytes_out(tacit_call *call, uint8_t *buffer, size_t len) {
  bool fits = call->size == TACIT_SHA256_BYTES ? hkdf_output_fits_sha256(len)
                                               : hkdf_output_fits_sha384(len);
  tacit_bytes_in(call, buffer, len);
  tacit_note(call, tacit_check(fits, TACIT_ERROR_LENGTH));
  tacit_add_output(call, buffer, len, NULL);
  call->has_text = call->has_text || len > call->size;
}

static inline int tacit_end(tacit_call *call) {
  for (size_t i = 0; i < call->output_count; i++) {
    if (call->status != TACIT_OK) {
      tacit_clear_given(call->outputs[i].buffer, call->outputs[i].len);
    } else if (call->outputs[i].value != NULL) {
      tacit_copy_value(call, call->outputs[i].buffer, call->outputs[i].value);
    }
  }
  for (size_t i = 0; i < call->value_count; i++) {
    tacit_clear(call->values[i], TACIT_MAX_HASH_BYTES);
  }
  return call->status;
}

#define TACIT_IS_SHA256 (call.size == TACIT_SHA256_BYTES)

TACIT_DEFINE_WIPE(tacit_wipe_hashes, TACIT_STACK_HASHES)
#if TACIT_WITH_X86
TACIT_DEFINE_WIPE(tacit_wipe_sha_ni, TACIT_STACK_SHA_NI)
TACIT_DEFINE_WIPE(tacit_wipe_text, TACIT_STACK_SHA_NI_TEXT)
TACIT_DEFINE_WIPE(tacit_wipe_sha384, TACIT_STACK_SHA384_AVX2)

// Runs the Jasmin function in `fast` for the hash of `call`, or else evaluates `otherwise`.
#define TACIT_FAST_OR(fast, otherwise)                                                             \
  (TACIT_IS_SHA256 && TACIT_HAS_SHA_NI                                                             \
       ? TACIT_THEN_WIPE_VECTORS(shani_##fast,                                                     \
                                 (call.has_text ? tacit_wipe_text : tacit_wipe_sha_ni))            \
   : !TACIT_IS_SHA256 && TACIT_HAS_AVX2                                                            \
       ? TACIT_THEN_WIPE_VECTORS(avx2_sha384_##fast, tacit_wipe_sha384)                            \
       : (otherwise))
#else
#define TACIT_FAST_OR(fast, otherwise) (otherwise)
#endif

#define TACIT_PORTABLE_HASH(name, ...)                                                             \
  TACIT_THEN_WIPE(TACIT_IS_SHA256 ? name##_sha256(__VA_ARGS__) : name##_sha384(__VA_ARGS__),       \
                  tacit_wipe_hashes)

// Each of these runs a generated function for the hash of `call`, unless that has failed.

// One that has no form in Jasmin.
#define TACIT_RUN_PORTABLE(name, ...)                                                              \
  if (call.status == TACIT_OK) {                                                                   \
    TACIT_PORTABLE_HASH(name, __VA_ARGS__);                                                        \
  }

// One whose form in Jasmin is the call `fast`.
#define TACIT_RUN_OR(fast, name, ...)                                                              \
  if (call.status == TACIT_OK) {                                                                   \
    TACIT_FAST_OR(fast, TACIT_PORTABLE_HASH(name, __VA_ARGS__));                                   \
  }

// One whose form in Jasmin has the same name and arguments.
#define TACIT_RUN(name, ...) TACIT_RUN_OR(name(__VA_ARGS__), name, __VA_ARGS__)
