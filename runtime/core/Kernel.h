#ifndef PRECAST_RUNTIME_CORE_KERNEL_H
#define PRECAST_RUNTIME_CORE_KERNEL_H

#include "runtime/core/Result.h"
#include "runtime/core/Tensor.h"

namespace precast::runtime {

/// The arguments of one call. Outputs come with their type, shape and encoding.
struct KernelCall {
  Span<const Tensor> inputs;
  Span<const Tensor> outputs;
  Span<const int64_t> ints;
  Span<const float> floats;
  /// The registers that the call reads, and those that it writes.
  Span<const int64_t> reads;
  Span<int64_t> writes;
};

/// A portable kernel: the meaning of one op.
struct Kernel {
  const char *name;
  /// Checks counts, types, shapes, encodings and attributes, and touches no
  /// tensor data. It trusts nothing but that each tensor's byte size is valid.
  Status (*check)(const KernelCall &);
  /// Needs a call that passed `check`. Fails only on bad data, such as an index
  /// out of range, and stays within the tensors whatever they hold.
  Status (*run)(const KernelCall &);
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_KERNEL_H
