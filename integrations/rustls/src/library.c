// The library under a prefix of its own, so that a program may link another copy beside it.

#define TACIT_PREFIX tacit_rustls_
#include "tacit.c"

// The key is opaque, so Rust asks for its size. It keeps the key in an array of u64.
const size_t tacit_rustls_key_words = (sizeof(tacit_group_key) + 7) / 8;
_Static_assert(_Alignof(tacit_group_key) <= _Alignof(uint64_t), "the key needs more alignment");
