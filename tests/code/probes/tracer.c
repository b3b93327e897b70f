// Steps through a call with the trap flag, for harness/traces.py. It needs x86-64 Linux, AVX-512
// and a static program. The two share the file that the variable TRACE_FILE names.

#define _GNU_SOURCE 1
#include <cpuid.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { ADDRESSES = 1 << 23, MOST_STEPS = 1 << 20, TRAP_FLAG = 0x100 };
// The parts of the XSAVE area, and its word that says which of them are not all zeros.
enum { XMM = 1, YMM_UPPER = 2, MASKS = 5, ZMM_UPPER = 6, ZMM_16_TO_31 = 7, PARTS_IN_USE = 64 };

static struct {
  // Once a function returns with `sought` on the stack, `substitute` takes its place.
  uint8_t is_seeking, unused[7], sought[32], substitute[32];
  // By address. A register is 0 for none, or 1 + its index in `gregs`, or its number + 32 for XMM,
  // 64 for YMM and 96 for ZMM.
  struct operands {
    uint8_t is_return, registers[2], mask;
  } instructions[ADDRESSES];
  struct step {
    uint64_t instruction, stack, registers[2], mask;
  } steps[MOST_STEPS];
} * shared;

static size_t steps;
static uint8_t *stack_top;
static unsigned int offsets[8] = {[XMM] = 160};

static uint64_t saved_word(const ucontext_t *context, int part, int i) {
  const uint64_t *saved = (const uint64_t *)context->uc_mcontext.fpregs;
  return saved[PARTS_IN_USE] >> part & 1 ? saved[offsets[part] / 8 + i] : 0;
}

static uint64_t vector_word(const ucontext_t *context, int number, int i) {
  return number >= 16 ? saved_word(context, ZMM_16_TO_31, 8 * (number - 16) + i)
         : i >= 4     ? saved_word(context, ZMM_UPPER, 4 * number + i - 4)
                      : saved_word(context, i >= 2 ? YMM_UPPER : XMM, 2 * number + i % 2);
}

// For the indices of a gather or a scatter, a hash of them.
static uint64_t value_of(const ucontext_t *context, int code) {
  if (code < 32) {
    return code ? (uint64_t)context->uc_mcontext.gregs[code - 1] : 0;
  }
  uint64_t hash = 0;
  for (int i = 0; i < 1 << code / 32; i++) {
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 + vector_word(context, code % 32, i);
  }
  return hash;
}

static void substitute(uint8_t *stack) {
  void *found = memmem(stack, (size_t)(stack_top - stack), shared->sought, sizeof shared->sought);
  if (found) {
    memcpy(found, shared->substitute, sizeof shared->substitute);
    shared->is_seeking = 0;
  }
}

static void before_instruction(int signal, siginfo_t *information, void *interrupted) {
  const ucontext_t *context = interrupted;
  const greg_t *values = context->uc_mcontext.gregs;
  if (values[REG_RIP] >= ADDRESSES || steps == MOST_STEPS) {
    abort();
  }
  struct operands operands = shared->instructions[values[REG_RIP]];
  struct step step = {values[REG_RIP], values[REG_RSP]};
  for (int i = 0; i < 2; i++) {
    step.registers[i] = value_of(context, operands.registers[i]);
  }
  step.mask = operands.mask ? saved_word(context, MASKS, operands.mask) : 0;
  shared->steps[steps++] = step;
  if (operands.is_return && shared->is_seeking) {
    substitute((uint8_t *)values[REG_RSP]);
  }
}

static void prepare(void) {
  unsigned int size, ecx, edx;
  for (int part = YMM_UPPER; part <= ZMM_16_TO_31; part++) {
    __cpuid_count(13, part, size, offsets[part], ecx, edx);
  }
  int file = open(getenv("TRACE_FILE"), O_RDWR);
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  struct sigaction action = {.sa_sigaction = before_instruction, .sa_flags = SA_SIGINFO};
  if (shared == MAP_FAILED || sigaction(SIGTRAP, &action, NULL) != 0) {
    abort();
  }
}

// Gives the number of steps.
size_t trace(void (*call)(void)) {
  if (!shared) {
    prepare();
  }
  steps = 0;
  stack_top = __builtin_frame_address(0);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
  call();
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~(uint64_t)TRAP_FLAG);
  return steps;
}
