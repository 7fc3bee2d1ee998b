#ifndef PRECAST_RUNTIME_BINDINGS_C_PROGRAMS_H
#define PRECAST_RUNTIME_BINDINGS_C_PROGRAMS_H

#include "precast/runtime.h"
#include "runtime/extensions/LoadedProgram.h"

#include <atomic>

// NOLINTNEXTLINE(readability-identifier-naming): a name of the C API.
struct precast_program {
  precast::runtime::Result<precast::runtime::Method>
  getMethod(size_t index) const;

  precast::runtime::LoadedProgram loaded;
  /// The caller, and each session.
  std::atomic<size_t> owners = 1;
};

#endif // PRECAST_RUNTIME_BINDINGS_C_PROGRAMS_H
