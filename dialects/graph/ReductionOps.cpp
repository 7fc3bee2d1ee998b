#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Window.h"

namespace mlir::precast::graph {

static KernelSpec withWindow(KernelSpec spec, const Window &window) {
  llvm::append_range(spec.ints, window.size);
  window.appendTo(spec.ints);
  return spec;
}

FailureOr<Shape> MaxPoolOp::inferShape(Adaptor op,
                                       std::optional<Location> loc) {
  return Window::ofPool(op).inferShape(getShape(op.getInput()), loc);
}

KernelSpec MaxPoolOp::getKernel() {
  return withWindow({"max_pool"}, Window::ofPool(*this));
}

FailureOr<Shape> AvgPoolOp::inferShape(Adaptor op,
                                       std::optional<Location> loc) {
  return Window::ofPool(op).inferShape(getShape(op.getInput()), loc);
}

KernelSpec AvgPoolOp::getKernel() {
  return withWindow({"avg_pool", {getCountPads()}}, Window::ofPool(*this));
}

FailureOr<Shape> ReduceMeanOp::inferShape(Adaptor op,
                                          std::optional<Location> loc) {
  Shape result(getShape(op.getInput()));
  int64_t previous = -1;
  for (int64_t axis : op.getAxes()) {
    if (failed(detail::verifyAxis(axis, getShape(op.getInput()), loc)))
      return failure();
    if (axis <= std::exchange(previous, axis))
      return emitOptionalError(loc, "expected ascending axes, found ",
                               formatShape(op.getAxes()));
    result[axis] = 1;
  }
  return result;
}

KernelSpec ReduceMeanOp::getKernel() {
  return {"reduce_mean", llvm::to_vector(getAxes())};
}

OpFoldResult ReduceMeanOp::fold(FoldAdaptor) {
  return detail::foldIfSameType(*this);
}

FailureOr<Shape> SoftmaxOp::inferShape(Adaptor op,
                                       std::optional<Location> loc) {
  ArrayRef<int64_t> shape = getShape(op.getInput());
  if (failed(detail::verifyAxis(op.getAxis(), shape, loc)))
    return failure();
  return Shape(shape);
}

KernelSpec SoftmaxOp::getKernel() {
  return {"softmax", {static_cast<int64_t>(getAxis())}};
}

} // namespace mlir::precast::graph
