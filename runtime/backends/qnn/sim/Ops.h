// What QNN's ops are as calls of the portable kernels.

#ifndef PRECAST_RUNTIME_BACKENDS_QNN_SIM_OPS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_SIM_OPS_H

#include "runtime/backends/qnn/sim/Lowering.h"

namespace precast::runtime::qnn {

/// Adds the steps of a node whose ids index `tensors`.
Status lowerNode(const schema::qnn::Node &node, Span<const GraphTensor> tensors,
                 Plan &plan);

struct SimulatedOp {
  static constexpr size_t kAny = SIZE_MAX;

  std::string_view type;
  void (*lower)(Lowering &);
  size_t minInputs = 1;
  size_t maxInputs = minInputs;
  size_t outputs = 1;
};

/// Each family has a file in ops/.
Span<const SimulatedOp> getElementwiseOps();
Span<const SimulatedOp> getImageOps();
Span<const SimulatedOp> getIndexingOps();
Span<const SimulatedOp> getLinearOps();
Span<const SimulatedOp> getMovementOps();
Span<const SimulatedOp> getNormalizationOps();
Span<const SimulatedOp> getReductionOps();

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_SIM_OPS_H
