#ifndef PRECAST_RUNTIME_CORE_BACKEND_H
#define PRECAST_RUNTIME_CORE_BACKEND_H

#include "runtime/core/Executor.h"
#include "runtime/core/Result.h"
#include "runtime/core/Tensor.h"

namespace precast::runtime {

struct DelegateNeeds {
  /// What `init` is given, to keep until `destroy`.
  uint64_t instanceBytes = 0;
  /// What each worker but the first has to itself during a call. The first uses
  /// a workspace, which is planned in the arena.
  uint64_t scratchBytes = 0;
  /// The core refuses a program that calls an entry point beyond these.
  uint32_t entryCount = 0;
};

/// What an instance is made from. Both ranges outlive it.
struct DelegateSource {
  Span<const uint8_t> blob;
  /// Its part of the weights file, aligned to 64 bytes, and not yet examined.
  Span<const uint8_t> data;
  /// Whether machine code in the blob can run where it lies.
  bool isExecutable = false;
};

/// The arguments of one call, valid until it returns. The core has checked that
/// each tensor lies in memory that the call may use, but not that the tensors
/// are the ones the blob expects. A workspace is simply the last output.
struct DelegateCall {
  uint32_t entry = 0;
  Span<const Tensor> inputs;
  Span<const Tensor> outputs;
  /// The data of the inputs, then that of the outputs.
  Span<void *const> buffers;
  /// The registers that the call reads, then those that it writes.
  Span<int64_t> scalars;
  size_t readCount = 0;
  /// Null if the calling thread is the only worker.
  Executor *executor = nullptr;
  /// Worker w + 1 has the 64-byte aligned memory at scratch + w *
  /// scratchStride.
  uint8_t *scratch = nullptr;
  size_t scratchStride = 0;
};

/// Runs the blobs that one compiler backend writes. One object serves any
/// number of sessions at once. A blob is 16-byte aligned and outlives its
/// instances, but nothing else about it may be assumed.
///
/// `checkAvailable` and `init` fail with InvalidFile or InvalidArgument if the
/// program or the application is at fault. Any other code means that this
/// device cannot run the delegate, and a session then starts without it if it
/// is optional.
class Backend {
public:
  /// As `Delegate.backend` spells it.
  virtual const char *getName() const = 0;

  /// Whether the blob is well formed and this machine can run it. The other
  /// functions get only blobs that passed. The answer must not change.
  virtual Status checkAvailable(Span<const uint8_t> blob) const = 0;

  virtual DelegateNeeds getNeeds(Span<const uint8_t> blob) const = 0;

  /// Makes an instance in `instance`: `instanceBytes` of 64-byte aligned zeros.
  /// After a failure `destroy` is not called.
  virtual Status init(const DelegateSource &source, void *instance) const = 0;

  virtual Status execute(void *instance, const DelegateCall &call) const = 0;

  virtual void destroy(void *instance) const = 0;

protected:
  ~Backend() = default;
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_BACKEND_H
