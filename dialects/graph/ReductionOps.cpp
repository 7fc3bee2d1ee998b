#include "dialects/graph/GraphOps.h"
#include "dialects/graph/Window.h"

namespace mlir::precast::graph {

static KernelSpec withWindow(KernelSpec spec, const Window &window) {
  llvm::append_range(spec.ints, window.size);
  window.appendTo(spec.ints);
  return spec;
}

FailureOr<Extents> MaxPoolOp::inferShape(Adaptor op,
                                         std::optional<Location> loc) {
  return Window::ofPool(op).inferShape(getExtents(op.getInput()), loc);
}

KernelSpec MaxPoolOp::getKernel() {
  return withWindow({"max_pool"}, Window::ofPool(*this));
}

FailureOr<Extents> AvgPoolOp::inferShape(Adaptor op,
                                         std::optional<Location> loc) {
  return Window::ofPool(op).inferShape(getExtents(op.getInput()), loc);
}

KernelSpec AvgPoolOp::getKernel() {
  return withWindow({"avg_pool", {getCountPads()}}, Window::ofPool(*this));
}

static FailureOr<Extents> inferReducedShape(Value input, ArrayRef<int64_t> axes,
                                            std::optional<Location> loc) {
  Extents result = getExtents(input);
  int64_t previous = -1;
  for (int64_t axis : axes) {
    if (failed(detail::verifyAxis(axis, getExtents(input), loc)))
      return failure();
    if (axis <= std::exchange(previous, axis))
      return emitOptionalError(loc, "expected ascending axes, found ",
                               formatShape(axes));
    result[axis] = 1;
  }
  return result;
}

FailureOr<Extents> ReduceOp::inferShape(Adaptor op,
                                        std::optional<Location> loc) {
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

FailureOr<Extents> ReduceMeanOp::inferShape(Adaptor op,
                                            std::optional<Location> loc) {
  return inferReducedShape(op.getInput(), op.getAxes(), loc);
}

KernelSpec ReduceMeanOp::getKernel() {
  return {"reduce_mean", llvm::to_vector(getAxes())};
}

OpFoldResult ReduceMeanOp::fold(FoldAdaptor) {
  return detail::foldIfSameType(*this);
}

static FailureOr<Extents> inferShapeAlong(Value input, int64_t axis,
                                          std::optional<Location> loc) {
  if (failed(detail::verifyAxis(axis, getExtents(input), loc)))
    return failure();
  return getExtents(input);
}

FailureOr<Extents> CumSumOp::inferShape(Adaptor op,
                                        std::optional<Location> loc) {
  return inferShapeAlong(op.getInput(), op.getAxis(), loc);
}

KernelSpec CumSumOp::getKernel() {
  return {"cum_sum", {static_cast<int64_t>(getAxis())}};
}

FailureOr<Extents> TopKOp::inferShape(Adaptor op, std::optional<Location> loc) {
  FailureOr<Extents> result = inferShapeAlong(op.getInput(), op.getAxis(), loc);
  if (failed(result))
    return failure();
  Extent &extent = (*result)[op.getAxis()];
  extent = extent.varies() ? min(extent, op.getK()) : op.getK();
  return result;
}

KernelSpec TopKOp::getKernel() {
  return {"top_k", {static_cast<int64_t>(getAxis()), getLargest()}};
}

FailureOr<Extents> OrderRowsOp::inferShape(Adaptor op,
                                           std::optional<Location>) {
  return getExtents(op.getInput()).take_front();
}

KernelSpec OrderRowsOp::getKernel() { return {"order_rows"}; }

FailureOr<Extents> SuppressBoxesOp::inferShape(Adaptor op,
                                               std::optional<Location>) {
  return getExtents(op.getScores());
}

KernelSpec SuppressBoxesOp::getKernel() { return {"suppress_boxes"}; }

FailureOr<Extents> SoftmaxOp::inferShape(Adaptor op,
                                         std::optional<Location> loc) {
  return inferShapeAlong(op.getInput(), op.getAxis(), loc);
}

KernelSpec SoftmaxOp::getKernel() {
  return {"softmax", {static_cast<int64_t>(getAxis())}};
}

} // namespace mlir::precast::graph
