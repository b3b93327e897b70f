// Calls the library for harness/backends.py, over standard input and output.
//
// All buffers and structs lie in one block of memory, which the harness lays out. A request writes
// a window of it, may make a call, and reads the window back. Numbers are 64-bit, little-endian.
//
// Nothing here calls memcpy or memset, so the library's calls are the first that the linker binds.

#define _DEFAULT_SOURCE 1
#include <stdlib.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "server.h"

#include "registers.h"
#include "taint.h"

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

#if __has_feature(memory_sanitizer)
#include <sys/random.h>

// The MSan of clang 14 knows that getrandom initialises its buffer, but not that getentropy does.
int getentropy(void *buffer, size_t size) {
  return size <= 256 && getrandom(buffer, size, 0) == (ssize_t)size ? 0 : -1;
}
#endif

enum { MEMORY = 1 << 20, STACK = 1 << 17, MOST_ARGUMENTS = 8, PATIENCE_SECONDS = 600 };
enum action { COPY, CALL, CALL_AND_WATCH_REGISTERS, CALL_ON_OWN_STACK, CALL_AND_TRACE, FORK, EXIT };

typedef uint8_t number[8];

static struct {
  number action, function, window, sent, returned;
  struct {
    number offset, size, secret; // An offset of zero is a null pointer.
  } arguments[MOST_ARGUMENTS];
} request;

static struct {
  number status, report, tainted; // `tainted` has a bit for each argument.
} reply;

static uint8_t *memory;
static struct argument arguments[MOST_ARGUMENTS];
static int (*function)(struct argument *);
static int status;
void *volatile frame;

static size_t get(const number from) {
  uint64_t value = 0;
  for (int i = 0; i < 8; i++) {
    value |= (uint64_t)from[i] << 8 * i;
  }
  return (size_t)value;
}

static void put(number to, uint64_t value) {
  for (int i = 0; i < 8; i++) {
    to[i] = (uint8_t)(value >> 8 * i);
  }
}

static void receive(void *buffer, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = read(0, (char *)buffer + done, size - done);
    if (count <= 0) {
      exit(count < 0);
    }
    done += (size_t)count;
  }
}

int replay(void *source, uint8_t *out, size_t out_len) {
  struct argument *bytes = source;
  for (size_t i = 0; i < out_len; i++, bytes->size--) {
    if (bytes->size == 0) {
      return 1;
    }
    out[i] = *(volatile uint8_t *)bytes->at;
    bytes->at = (uint8_t *)bytes->at + 1;
  }
  return 0;
}

int spell(struct argument *to, const char *text) {
  volatile char *letters = to->at;
  for (size_t i = 0; i < to->size; i++) {
    letters[i] = *text ? *text++ : 0;
  }
  return *text != 0;
}

static void call(void) {
  status = function(arguments);
}

// The stack is the start of the memory. Gives the offset of the call's frame.
static size_t call_on_own_stack(void) {
  static ucontext_t caller, callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = memory;
  callee.uc_stack.ss_size = STACK;
  callee.uc_link = &caller;
  makecontext(&callee, call, 0);
  swapcontext(&caller, &callee);
  return (size_t)((uint8_t *)frame - memory);
}

// Under ASan, the arguments are all of the memory that the call may touch.
static void prepare_arguments(void) {
  ASAN_POISON_MEMORY_REGION(memory, MEMORY);
  for (int i = 0; i < MOST_ARGUMENTS; i++) {
    size_t offset = get(request.arguments[i].offset);
    arguments[i].at = offset ? memory + offset : NULL;
    arguments[i].size = get(request.arguments[i].size);
    if (offset) {
      ASAN_UNPOISON_MEMORY_REGION(arguments[i].at, arguments[i].size);
    }
    if (offset && get(request.arguments[i].secret)) {
      CLASSIFY(arguments[i].at, arguments[i].size);
    }
  }
}

static uint64_t tainted_arguments(void) {
  uint64_t bits = 0;
  for (int i = 0; i < MOST_ARGUMENTS; i++) {
    size_t offset = get(request.arguments[i].offset), size = get(request.arguments[i].size);
    if (offset && size && (is_tainted(memory + offset) || is_tainted(memory + offset + size - 1))) {
      bits |= 1u << i;
    }
  }
  return bits;
}

static void serve_call(enum action action) {
  function = calls[get(request.function)];
  prepare_arguments();
  if (action == CALL_ON_OWN_STACK) {
    put(reply.report, call_on_own_stack());
  } else if (action == CALL_AND_WATCH_REGISTERS) {
    put(reply.report, watch_registers(call));
#ifdef TRACED
  } else if (action == CALL_AND_TRACE) {
    size_t trace(void (*call)(void)); // of tracer.c
    put(reply.report, trace(call));
#endif
  } else {
    call();
  }
  ASAN_UNPOISON_MEMORY_REGION(memory, MEMORY);
  put(reply.status, (uint64_t)status); // It is not declassified: a status must be public.
  put(reply.tainted, tainted_arguments());
}

// The child serves until it is told to exit. Its parent then answers that request.
static void serve_in_child(void) {
  static int outcome;
  if (fork() != 0 && (wait(&outcome) < 0 || outcome != 0)) {
    abort();
  }
}

int main(void) {
  static uint8_t *block;
  block = calloc(MEMORY + 64, 1);
  memory = block + -(uintptr_t)block % 64;
  for (;;) {
    alarm(PATIENCE_SECONDS);
    receive(&request, sizeof request);
    uint8_t *window = memory + get(request.window);
    size_t returned = get(request.returned);
    receive(window, get(request.sent));
    enum action action = (enum action)get(request.action);
    if (action == EXIT) {
      _exit(0);
    } else if (action == FORK) {
      serve_in_child();
    } else if (action != COPY) {
      serve_call(action);
    }
    TACIT_DECLASSIFY(window, returned);
    struct iovec parts[2];
    parts[0].iov_base = &reply;
    parts[0].iov_len = sizeof reply;
    parts[1].iov_base = window;
    parts[1].iov_len = returned;
    if (writev(1, parts, 2) != (ssize_t)(sizeof reply + returned)) {
      abort();
    }
  }
}
