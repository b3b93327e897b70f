// What server.c shares with the table of calls that harness/programs.py generates from tacit.h.

#include "tacit.h"

// A buffer or a struct, or with `size` alone a number.
struct argument {
  void *at;
  size_t size;
};

// An entry is null if the build leaves its function out.
extern int (*const calls[])(struct argument *);

// Each entry notes where its frame begins, so that the server's own frames are not measured.
extern void *volatile frame;

// A random source that gives the bytes of an argument, and fails when they run out.
int replay(void *source, uint8_t *out, size_t out_len);

// Copies a string into an argument.
int spell(struct argument *to, const char *text);
