// What driver.c gives a target. A target is compiled twice, for the library's default_ copy and for
// its portable_ copy, and the driver requires the same results of both.

#ifndef FUZZ_H
#define FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tacit.h"

#define REQUIRE(property)                                                                          \
  ((property) ? (void)0 : (fprintf(stderr, "%s: violated: %s\n", __FILE__, #property), abort()))

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define TARGET void JOIN(TACIT_PREFIX, target)(void)

// Each buffer is an allocation of its own, so that ASan sees a step beyond it.
typedef struct {
  uint8_t *bytes;
  size_t len;
} buffer;

#define IN(b) (b).bytes, (b).len
#define OUT(len) output(len), (len)

// These read the fuzzer's input, and zeros after its end. A length is one byte for the usual one,
// or 0xf0 or more and then two bytes, low first. A buffer is a length and its bytes.
int more_input(void);
uint8_t take_byte(void);
size_t take_length(size_t usual);
buffer take(size_t usual);

// Mostly a hash that exists, and its size.
tacit_hash take_hash(size_t *size);

// An output of the next call, filled with stale bytes.
void *output(size_t len);
// The same for a struct. It is not compared, since each code path has its own layout.
void *opaque_output(size_t len);

// Takes a call's status, and returns it. After an error, its outputs must be all zeros.
int settle(int status);

// A random source that repeats the buffer at `source`, and fails if that is empty.
int replay(void *source, uint8_t *out, size_t out_len);

#endif
