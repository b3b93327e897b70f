// Runs operation argv[1] on a stack of its own, once for each of two sets of inputs. Prints how many
// bytes of the stack were used, and in how many the two runs left something different.
//
// Each run is the first call of a new process, when the dynamic linker may still be at work.

#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "tacit.h"

#include "operations.h"

enum { SIZE = 1 << 20, PAINT = 0xa5 };

static int operation;
static struct inputs in;
static struct outputs out;
static char *top;

static void start(void) {
  top = __builtin_frame_address(0);
  operate(operation, &out, &in);
  // Keeps the outputs alive under link-time optimisation, and this frame on the stack.
  __asm__ volatile("" : : "r"(&out) : "memory");
}

// Its loops are volatile so that they do not become the process's first memset and memcpy.
static int child(volatile uint8_t *copy, size_t *unused_top) {
  static volatile uint8_t stack[SIZE] __attribute__((aligned(64)));
  static ucontext_t caller, callee;
  for (size_t i = 0; i < SIZE; i++) {
    stack[i] = PAINT;
  }
  receive(&in, sizeof in);
  getcontext(&callee);
  callee.uc_stack.ss_sp = (void *)stack;
  callee.uc_stack.ss_size = SIZE;
  callee.uc_link = &caller;
  makecontext(&callee, start, 0);
  swapcontext(&caller, &callee);
  for (size_t i = 0; i < SIZE; i++) {
    copy[i] = stack[i];
  }
  *unused_top = (size_t)((char *)stack + SIZE - top);
  return out.status;
}

static volatile int runs;
static struct {
  uint8_t stacks[2][SIZE];
  size_t unused_top;
} * shared;

int main(int argc, char **argv) {
  operation = argc == 2 ? atoi(argv[1]) : -1;
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  // Both children must start with the same registers, which their first frames save.
  for (runs = 0; runs < 2; runs++) {
    int status;
    if (fork() == 0) {
      _exit(child(shared->stacks[0], &shared->unused_top));
    }
    if (wait(&status) < 0 || status != 0) {
      return 1;
    }
    for (size_t i = 0; runs == 0 && i < SIZE; i++) {
      ((volatile uint8_t *)shared->stacks[1])[i] = shared->stacks[0][i];
    }
  }
  size_t lowest = 0, differing = 0;
  while (shared->stacks[0][lowest] == PAINT && shared->stacks[1][lowest] == PAINT) {
    lowest++;
  }
  for (size_t i = 0; i < SIZE; i++) {
    differing += shared->stacks[0][i] != shared->stacks[1][i];
  }
  printf("%zu %zu\n", SIZE - shared->unused_top - lowest, differing);
  return 0;
}
