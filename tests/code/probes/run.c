// Reads an operation's number and its inputs, and writes its outputs, as often as argv[1] says.
// Then it writes the name of the code path.
//
// With -DTAINT, under valgrind, the secrets count as uninitialised, so that a branch or an address
// that depends on one is reported.

#ifdef TAINT
#include <valgrind/memcheck.h>
#define TACIT_DECLASSIFY(address, size) ((void)VALGRIND_MAKE_MEM_DEFINED(address, size))
#define CLASSIFY(address, size) ((void)VALGRIND_MAKE_MEM_UNDEFINED(address, size))
#else
#define CLASSIFY(address, size) ((void)0)
#endif

#include <stdio.h>

#include "tacit.c"

#include "operations.h"

int main(int argc, char **argv) {
  static struct inputs in;
  static struct outputs out;
  for (int left = argc == 2 ? atoi(argv[1]) : 0; left > 0; left--) {
    uint8_t operation;
    receive(&operation, 1);
    receive(&in, sizeof in);
    CLASSIFY(in.secret, sizeof in.secret);
    CLASSIFY(in.sk, sizeof in.sk);
    memset(&out, 0, sizeof out);
    operate(operation, &out, &in);
    TACIT_DECLASSIFY(out.bytes, sizeof out.bytes);
    fwrite(&out, sizeof out, 1, stdout);

    // Code that leaves the MMX registers in use breaks this.
    volatile long double three = 3;
    if (three * three != 9) {
      return 1;
    }
  }
  fputs(tacit_mlkem_path(), stdout);
  return 0;
}
