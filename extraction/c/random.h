// Random sources: the system's, and drawing coins from any.

#if __STDC_HOSTED__ && (defined(__unix__) || defined(__APPLE__)) && !defined(TACIT_NO_SYSTEM_RANDOM)

// From POSIX.1-2024. Older systems have it too, but not all in the same header.
int getentropy(void *buffer, size_t length);

static bool tacit_get_entropy(uint8_t *out, size_t len) {
  const size_t most = 256;
  tacit_clear_given(out, len); // Or Clang 14's MSan would take the bytes for unwritten.
  for (size_t done = 0; done < len; done += most) {
    if (getentropy(out + done, len - done < most ? len - done : most) != 0) {
      return false;
    }
  }
  return true;
}

#else
#define tacit_get_entropy(out, len) false
#endif

int tacit_system_random(void *source, uint8_t *out, size_t out_len) {
  (void)source;
  int status = tacit_check_span(out, out_len);
  if (status == TACIT_OK && !tacit_get_entropy(out, out_len)) {
    status = TACIT_ERROR_RANDOM;
  }
  return tacit_output(status, out, out_len);
}

// Draws nothing for a call with a null pointer.
static int tacit_draw(bool given, uint8_t *coins, size_t len, tacit_random rng, void *source) {
  if (!given || rng == NULL) {
    return TACIT_ERROR_NULL;
  }
  return tacit_check(rng(source, coins, len) == 0, TACIT_ERROR_RANDOM);
}
