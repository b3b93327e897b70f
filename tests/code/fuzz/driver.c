// Runs a target on both copies of the library, and compares every status and output.

#include "fuzz.h"

void default_target(void);
void portable_target(void);

#define MAX_LENGTH 13000 // Beyond 255 hashes of either size

static const uint8_t *input;
static size_t input_len;

typedef struct allocation {
  struct allocation *next;
  buffer memory;
  enum { SETTLED, OUTPUT, OPAQUE_OUTPUT } role;
} allocation;

static allocation *allocations;
static FILE *record;

static void *allocate(size_t len, int role) {
  allocation *first = malloc(sizeof *first);
  // ASan lets a byte of an empty allocation be read, so an empty buffer is a null pointer.
  *first = (allocation){allocations, {len ? memset(malloc(len), 0xa5, len) : NULL, len}, role};
  allocations = first;
  return first->memory.bytes;
}

int more_input(void) {
  return input_len > 0;
}

uint8_t take_byte(void) {
  if (input_len == 0)
    return 0;
  input_len--;
  return *input++;
}

size_t take_length(size_t usual) {
  if (take_byte() < 0xf0)
    return usual;
  size_t low = take_byte();
  return (low + 256 * (size_t)take_byte()) % MAX_LENGTH;
}

buffer take(size_t usual) {
  size_t len = take_length(usual);
  buffer taken = {allocate(len, SETTLED), len};
  for (size_t i = 0; i < len; i++)
    taken.bytes[i] = take_byte();
  return taken;
}

tacit_hash take_hash(size_t *size) {
  uint8_t choice = take_byte();
  *size = choice & 1 ? TACIT_SHA384_BYTES : TACIT_SHA256_BYTES;
  return choice >= 0xf0 ? choice - 0xf0 : choice & 1 ? TACIT_SHA384 : TACIT_SHA256;
}

void *output(size_t len) {
  return allocate(len, OUTPUT);
}

void *opaque_output(size_t len) {
  return allocate(len, OPAQUE_OUTPUT);
}

static int is_zero(buffer b) {
  return b.len == 0 || (b.bytes[0] == 0 && memcmp(b.bytes, b.bytes + 1, b.len - 1) == 0);
}

int settle(int status) {
  REQUIRE(status >= TACIT_OK && status <= TACIT_ERROR_MISMATCH);
  fputc(status, record);
  for (allocation *a = allocations; a != NULL; a = a->next) {
    if (a->role != SETTLED)
      REQUIRE(status == TACIT_OK || is_zero(a->memory));
    if (a->role == OUTPUT && a->memory.len > 0)
      fwrite(a->memory.bytes, 1, a->memory.len, record);
    a->role = SETTLED;
  }
  return status;
}

int replay(void *source, uint8_t *out, size_t out_len) {
  const buffer *coins = source;
  for (size_t i = 0; i < out_len; i++)
    out[i] = coins->len ? coins->bytes[i % coins->len] : 0x5a;
  return coins->len == 0;
}

static char *run(void (*target)(void), const uint8_t *data, size_t size, size_t *results_len) {
  char *results;
  input = data;
  input_len = size;
  record = open_memstream(&results, results_len);
  target();
  fclose(record);
  while (allocations != NULL) {
    allocation *first = allocations;
    allocations = first->next;
    free(first->memory.bytes);
    free(first);
  }
  return results;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t len, portable_len;
  char *results = run(default_target, data, size, &len);
  char *portable = run(portable_target, data, size, &portable_len);
  int paths_agree = len == portable_len && memcmp(results, portable, len) == 0;
  REQUIRE(paths_agree);
  free(results);
  free(portable);
  return 0;
}
