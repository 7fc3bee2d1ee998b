#include "dialects/qnn/Shapes.h"

namespace mlir::precast::qnn {

template <typename Op>
static LogicalResult verifyPool(Op op) {
  static constexpr int64_t undilated[] = {1, 1};
  SmallVector<int64_t> before = getColumn(op.getPadAmount(), 0);
  SmallVector<int64_t> after = getColumn(op.getPadAmount(), 1);
  graph::Window window{op.getFilterSize(), op.getStride(), undilated, before,
                       after};
  window.ceilMode = op.getRoundingMode() == RoundingMode::Ceil;
  ArrayRef<int64_t> input = getShape(op.getInput());
  if (failed(window.inferShape(input, op.getLoc())))
    return failure();
  return verifyResultShape(op,
                           getPooledShape(window, input, op.getRoundingMode()));
}

LogicalResult PoolMax2dOp::verify() { return verifyPool(*this); }

LogicalResult PoolAvg2dOp::verify() { return verifyPool(*this); }

template <typename Op>
static LogicalResult verifyReduction(Op op, ArrayRef<int64_t> axes) {
  ArrayRef<int64_t> input = getShape(op.getInput());
  Shape expected(input);
  // From the last, so that removing an axis does not move those to come.
  auto limit = static_cast<int64_t>(input.size());
  for (int64_t axis : llvm::reverse(axes)) {
    if (axis < 0 || axis >= std::exchange(limit, axis))
      return op.emitOpError()
             << "expected ascending axes of " << formatShape(input)
             << ", found " << formatShape(axes);
    if (op.getKeepDims())
      expected[axis] = 1;
    else
      expected.erase(expected.begin() + axis);
  }
  return verifyResultShape(op, expected);
}

LogicalResult ReduceMeanOp::verify() {
  return verifyReduction(*this, getAxes());
}

LogicalResult ReduceSumOp::verify() {
  return verifyReduction(*this, getAxes());
}

LogicalResult ReduceMaxOp::verify() {
  return verifyReduction(*this, getAxes());
}

LogicalResult ReduceMinOp::verify() {
  return verifyReduction(*this, getAxes());
}

LogicalResult ArgmaxOp::verify() {
  return verifyReduction(*this, getAxisAttr().getInt());
}

LogicalResult ArgminOp::verify() {
  return verifyReduction(*this, getAxisAttr().getInt());
}

LogicalResult TopKOp::verify() {
  Shape expected(getShape(getInput()));
  int64_t count = getK();
  if (expected.empty() || count < 1 || count > expected.back())
    return emitOpError() << "cannot take " << count << " from the last axis of "
                         << formatShape(expected);
  expected.back() = count;
  return verifyResultShape(*this, expected);
}

} // namespace mlir::precast::qnn
