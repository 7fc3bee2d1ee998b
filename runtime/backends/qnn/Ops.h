// What QNN's ops are as calls of the portable kernels.

#ifndef PRECAST_RUNTIME_BACKENDS_QNN_OPS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_OPS_H

#include "runtime/core/Kernel.h"
#include "runtime/schema/qnn_generated.h"

namespace precast::runtime::qnn {

/// The kernel call of one node.
struct Step {
  KernelCall getCall() const;
  Tensor &getOutput() const { return operands[operands.size() - 1]; }

  /// The inputs, then the output. They are the step's own copies, since a
  /// kernel may need another shape for the same elements.
  Span<Tensor> operands;
  const Kernel *kernel = nullptr;
  /// A slice has the most: two for each axis.
  int64_t ints[2 * kMaxRank] = {};
  size_t intCount = 0;
  float floats[2] = {};
  size_t floatCount = 0;
};

/// Completes a step that has only its operands, at least one of them an input.
/// After a success its kernel has checked the call, and so is safe to run.
Status prepareStep(const schema::qnn::Node &node, Step &step);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_OPS_H
