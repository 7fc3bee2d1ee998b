// What a session keeps in its memory. Internal to the core.

#ifndef PRECAST_RUNTIME_CORE_MACHINE_H
#define PRECAST_RUNTIME_CORE_MACHINE_H

#include "runtime/core/SchemaViews.h"
#include "runtime/core/Session.h"

namespace precast::runtime {

/// What the caller bound to a port, and what a run left there. All zeros is an
/// unbound port.
struct Binding {
  uint8_t *data;
  size_t bytes;
  int64_t extents[kMaxRank];
  /// A scalar, as a register holds it.
  int64_t scalar;
  bool isBound;
  bool hasResult;
};

struct LoadedDelegate {
  /// Whether the session can start after a step of loading this delegate. It
  /// leaves out an optional one that the device cannot run.
  bool survives(const schema::Delegate &delegate, const Status &outcome);

  /// Null if it is left out, and `instance` is then the Status that says why.
  const Backend *backend;
  void *instance;
  uint32_t entryCount;
  bool isInitialized;
};

struct Machine {
  const schema::Program *program = nullptr;
  const uint8_t *weights = nullptr;
  Environment environment;

  // These follow the program's own tables.
  const Kernel **kernels = nullptr;
  LoadedDelegate *delegates = nullptr;
  uint8_t **states = nullptr;
  /// For each method: its inputs, then its outputs.
  Binding **bindings = nullptr;

  Span<uint8_t> allState;
  uint8_t *arena = nullptr;
  uint8_t *scratch = nullptr;
  size_t scratchStride = 0;

  // For the running method; sized for the greatest.
  int64_t *registers = nullptr;
  /// Indexed by tensor, and set only for inputs and outputs.
  uint32_t *portOfTensor = nullptr;

  // For the running call; sized for the greatest.
  Tensor *callTensors = nullptr;
  void **callBuffers = nullptr;
  int64_t *callScalars = nullptr;
};

/// Divides `memory` among the fields of a Machine, which it builds at the
/// start, and finds the program's kernels and backends. If `memory` is null it
/// only measures; otherwise it has the size measured, zeroed up to the scratch.
Result<MemoryNeeds> layOutMachine(const Program &program,
                                  const Environment &environment,
                                  uint8_t *memory);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_MACHINE_H
