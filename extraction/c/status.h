// Checks on arguments, which each give a status, and what an error does to the outputs.

static inline int tacit_first(int status, int next) {
  return status != TACIT_OK ? status : next;
}

static inline int tacit_check(bool holds, int error) {
  return holds ? TACIT_OK : error;
}

static inline int tacit_check_given(bool no_pointer_is_null) {
  return tacit_check(no_pointer_is_null, TACIT_ERROR_NULL);
}

// A buffer of any length.
static inline int tacit_check_span(const void *buffer, size_t len) {
  return tacit_check_given(buffer != NULL || len == 0);
}

// A buffer of one length only.
static inline int tacit_check_size(const void *buffer, size_t len, size_t wanted) {
  return tacit_first(tacit_check_span(buffer, len), tacit_check(len == wanted, TACIT_ERROR_LENGTH));
}

// Passes the status on, and zeroes an output if it is an error.
static TACIT_NEVER_INLINE int tacit_output(int status, void *output, size_t len) {
  if (status != TACIT_OK) {
    tacit_clear_given(output, len);
  }
  return status;
}

static TACIT_NEVER_INLINE int tacit_outputs(int status, void *first, size_t first_len, void *second,
                                            size_t second_len) {
  return tacit_output(tacit_output(status, first, first_len), second, second_len);
}

#ifndef TACIT_MLKEM_ONLY
const char *tacit_strerror(int status) {
  static const char *const phrases[] = {
      [TACIT_OK] = "success",
      [TACIT_ERROR_PUBLIC_KEY] = "public key coefficient out of range",
      [TACIT_ERROR_SECRET_KEY] = "secret key fails its hash check",
      [TACIT_ERROR_LENGTH] = "wrong length",
      [TACIT_ERROR_NULL] = "null pointer",
      [TACIT_ERROR_LABEL] = "label empty or too long",
      [TACIT_ERROR_RANDOM] = "random source failed",
      [TACIT_ERROR_STATE] = "call out of order",
      [TACIT_ERROR_UNSUPPORTED] = "unsupported hash or group",
      [TACIT_ERROR_CURVE] = "bad point or all-zero ECDH secret",
      [TACIT_ERROR_MISMATCH] = "MACs differ",
  };
  return (size_t)status < sizeof phrases / sizeof *phrases ? phrases[status] : "unknown status";
}
#endif
