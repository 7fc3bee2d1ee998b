#include "runtime/backends/qnn/sim/Ops.h"

namespace precast::runtime::qnn {

static const SimulatedOp *findOp(const schema::qnn::Node &node) {
  if (toView(node.package()) != "qti.aisw")
    return nullptr;
  for (Span<const SimulatedOp> family :
       {getElementwiseOps(), getImageOps(), getIndexingOps(), getLinearOps(),
        getMovementOps(), getNormalizationOps(), getReductionOps()})
    for (const SimulatedOp &op : family)
      if (op.type == toView(node.type()))
        return &op;
  return nullptr;
}

Status lowerNode(const schema::qnn::Node &node, Span<const GraphTensor> tensors,
                 Plan &plan) {
  const SimulatedOp *op = findOp(node);
  if (!op)
    return Status(StatusCode::Unsupported, "the simulator has no op {} in {}",
                  node.type()->c_str(), node.package()->c_str());
  size_t inputs = node.inputs()->size(), outputs = node.outputs()->size();
  PRECAST_RETURN_IF_ERROR(kernels::checkCount(
      "inputs", inputs, std::clamp(inputs, op->minInputs, op->maxInputs)));
  PRECAST_RETURN_IF_ERROR(
      kernels::checkCount("outputs", outputs, outputs == 0 ? 1 : op->outputs));

  Lowering lowering(node, tensors, plan);
  op->lower(lowering);
  // A bad parameter is the cause of whatever else went wrong.
  PRECAST_RETURN_IF_ERROR(lowering.parameters.getStatus());
  PRECAST_RETURN_IF_ERROR(lowering.getStatus());
  return lowering.parameters.finish();
}

} // namespace precast::runtime::qnn
