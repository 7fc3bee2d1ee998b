// usage: precast-check-allocations PROGRAM
//
// Replaces glibc's allocator for the whole process. Checks that running never
// allocates, that each other allocation may fail with no leak, and that the
// application's own pool gives the same bytes. Prints its counts as JSON.

#include "precast/runtime.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming): the C library's names.
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

static atomic_long calls, live;
static long failing = -1;

void *aligned_alloc(size_t alignment, size_t size) {
  void *memory = calls++ == failing ? NULL : __libc_memalign(alignment, size);
  if (memory)
    ++live;
  else
    errno = ENOMEM;
  return memory;
}

void *malloc(size_t size) { return aligned_alloc(16, size); }

void *calloc(size_t count, size_t size) {
  void *memory = aligned_alloc(16, count * size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

void *realloc(void *memory, size_t size) {
  if (!memory)
    return malloc(size);
  return calls++ == failing ? NULL : __libc_realloc(memory, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
  *memory = aligned_alloc(alignment, size);
  return *memory ? 0 : ENOMEM;
}

void free(void *memory) {
  live -= memory != NULL;
  __libc_free(memory);
}
// NOLINTEND(readability-identifier-naming)

enum { Workers = 3, OutputBytes = 1 << 16 };
static long callsWhileRunning, jobs;
static precast_error error;

/// Backwards and one item at a time, unlike the bundled pool.
static void runBackwards(void *context, int64_t items, precast_task task,
                         void *taskContext) {
  ++*(long *)context;
  while (items-- > 0)
    task(taskContext, items, items + 1, items % Workers);
}

static precast_status loadAndRun(const char *path,
                                 const precast_session_options *options,
                                 void *output) {
  precast_program *program = NULL;
  precast_session *session = NULL;
  precast_inputs *inputs = NULL;
  precast_input_options fill = {.struct_size = sizeof(fill),
                                .fill = PRECAST_FILL_RANDOM};
  precast_status status = precast_program_load_file(path, 0, &program, &error);
  if (!status)
    status = precast_session_create(program, options, &session, &error);
  if (!status)
    status = precast_session_prepare_inputs(session, 0, &fill, &inputs, &error);
  long before = calls;
  if (!status)
    status =
        precast_session_bind_output(session, 0, 0, output, OutputBytes, &error);
  if (!status)
    status = precast_session_run(session, 0, &error);
  callsWhileRunning += calls - before;
  precast_inputs_release(inputs);
  precast_program_release(program);
  precast_session_release(session);
  return status;
}

static void require(bool condition, const char *what) {
  if (condition)
    return;
  fprintf(stderr, "error: %s (allocation %ld; last message: %s)\n", what,
          failing, error.message);
  exit(1);
}

int main(int argc, char **argv) {
  require(argc == 2, "expected a program");
  static int64_t expected[OutputBytes / 8], actual[OutputBytes / 8];
  precast_session_options options = {.struct_size = sizeof(options),
                                     .threads = Workers,
                                     .qnn_driver = PRECAST_QNN_DRIVER_SIM};
  // The first threads leave their stacks in glibc's cache.
  require(!loadAndRun(argv[1], &options, expected), "cannot run");
  long baseline = live;
  calls = 0;
  require(!loadAndRun(argv[1], &options, actual), "cannot run again");
  long total = calls;

  for (long index = 0; index < total; ++index) {
    calls = 0;
    failing = index;
    precast_status status = loadAndRun(argv[1], &options, actual);
    require(status == PRECAST_OUT_OF_MEMORY || status == PRECAST_SYSTEM_ERROR,
            "a failed allocation was not reported");
    require(live == baseline, "a failed allocation leaked");
  }
  failing = -1;

  memset(actual, 0, sizeof(actual));
  options.parallel_for = runBackwards;
  options.parallel_context = &jobs;
  require(!loadAndRun(argv[1], &options, actual),
          "cannot run on the application's pool");
  require(memcmp(expected, actual, sizeof(actual)) == 0, "the pools disagree");
  options.flags = PRECAST_SESSION_REFUSE_MACHINE_CODE;
  precast_status withoutCode = loadAndRun(argv[1], &options, actual);
  require(live == baseline, "a run leaked");
  printf("{\"allocations\": %ld, \"while_running\": %ld, \"jobs\": %ld, "
         "\"needs_code\": %d}\n",
         total, callsWhileRunning, jobs, withoutCode != PRECAST_OK);
  return 0;
}
