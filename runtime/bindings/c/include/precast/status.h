// What all of the C API shares.
//
// A struct that begins with `struct_size` may grow at its end: zero it, and set
// that field to its sizeof. Whatever releases a handle accepts null. A handle
// that a function gives is null after a failure.

#ifndef PRECAST_STATUS_H
#define PRECAST_STATUS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming): C's own convention.

/// Raised when something is added. Nothing is ever changed or removed.
#define PRECAST_ABI_VERSION 1

/// That of the library, which serves every header up to its own.
uint32_t precast_abi_version(void);

typedef int32_t precast_status;
enum {
  PRECAST_OK = 0,
  PRECAST_INVALID_ARGUMENT = 1,
  /// Foreign, cut short, damaged or inconsistent.
  PRECAST_INVALID_FILE = 2,
  PRECAST_WRONG_WEIGHTS = 3,
  /// Well formed, but beyond this runtime or this machine.
  PRECAST_UNSUPPORTED = 4,
  PRECAST_NOT_FOUND = 5,
  PRECAST_OUT_OF_MEMORY = 6,
  /// The data stopped a run: a failed check, or an index out of range.
  PRECAST_RUN_FAILED = 7,
  PRECAST_SYSTEM_ERROR = 8
};

/// The last parameter of whatever can fail. It may be null, and is written only
/// on a failure.
typedef struct precast_error {
  char message[512];
} precast_error;

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
}
#endif

#endif // PRECAST_STATUS_H
