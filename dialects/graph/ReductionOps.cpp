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

static FailureOr<Shape> inferReducedShape(Value input, ArrayRef<int64_t> axes,
                                          std::optional<Location> loc) {
  Shape result(getShape(input));
  int64_t previous = -1;
  for (int64_t axis : axes) {
    if (failed(detail::verifyAxis(axis, getShape(input), loc)))
      return failure();
    if (axis <= std::exchange(previous, axis))
      return emitOptionalError(loc, "expected ascending axes, found ",
                               formatShape(axes));
    result[axis] = 1;
  }
  return result;
}

FailureOr<Shape> ReduceOp::inferShape(Adaptor op, std::optional<Location> loc) {
  return inferReducedShape(op.getInput(), op.getAxes(), loc);
}

KernelSpec ReduceOp::getKernel() {
  KernelSpec spec{"reduce", {static_cast<int64_t>(getKind())}};
  llvm::append_range(spec.ints, getAxes());
  return spec;
}

OpFoldResult ReduceOp::fold(FoldAdaptor) {
  return detail::foldIfSameType(*this);
}

FailureOr<Shape> ReduceMeanOp::inferShape(Adaptor op,
                                          std::optional<Location> loc) {
  return inferReducedShape(op.getInput(), op.getAxes(), loc);
}

KernelSpec ReduceMeanOp::getKernel() {
  return {"reduce_mean", llvm::to_vector(getAxes())};
}

OpFoldResult ReduceMeanOp::fold(FoldAdaptor) {
  return detail::foldIfSameType(*this);
}

static FailureOr<Shape> inferShapeAlong(Value input, int64_t axis,
                                        std::optional<Location> loc) {
  if (failed(detail::verifyAxis(axis, getShape(input), loc)))
    return failure();
  return Shape(getShape(input));
}

FailureOr<Shape> CumSumOp::inferShape(Adaptor op, std::optional<Location> loc) {
  return inferShapeAlong(op.getInput(), op.getAxis(), loc);
}

KernelSpec CumSumOp::getKernel() {
  return {"cum_sum", {static_cast<int64_t>(getAxis())}};
}

FailureOr<Shape> TopKOp::inferShape(Adaptor op, std::optional<Location> loc) {
  FailureOr<Shape> result = inferShapeAlong(op.getInput(), op.getAxis(), loc);
  if (succeeded(result))
    (*result)[op.getAxis()] = op.getK();
  return result;
}

KernelSpec TopKOp::getKernel() {
  return {"top_k", {static_cast<int64_t>(getAxis()), getLargest()}};
}

FailureOr<Shape> SoftmaxOp::inferShape(Adaptor op,
                                       std::optional<Location> loc) {
  return inferShapeAlong(op.getInput(), op.getAxis(), loc);
}

KernelSpec SoftmaxOp::getKernel() {
  return {"softmax", {static_cast<int64_t>(getAxis())}};
}

} // namespace mlir::precast::graph
