// Two abbreviations for the examples.

#include <stdio.h>
#include <stdlib.h>

#include <tacit.h>

// An array and its length, as two arguments.
#define ALL(array) (array), sizeof(array)

// A real stack would wipe its secrets and send an alert.
static void check(int status) {
  if (status != TACIT_OK) {
    fprintf(stderr, "%s\n", tacit_strerror(status));
    exit(EXIT_FAILURE);
  }
}
