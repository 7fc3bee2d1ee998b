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

LogicalResult ReduceMeanOp::verify() {
  ArrayRef<int64_t> input = getShape(getInput());
  Shape expected(input);
  // From the last, so that removing an axis does not move those to come.
  auto limit = static_cast<int64_t>(input.size());
  for (int64_t axis : llvm::reverse(getAxes())) {
    if (axis < 0 || axis >= std::exchange(limit, axis))
      return emitOpError() << "expected ascending axes of "
                           << formatShape(input) << ", found "
                           << formatShape(getAxes());
    if (getKeepDims())
      expected[axis] = 1;
    else
      expected.erase(expected.begin() + axis);
  }
  return verifyResultShape(*this, expected);
}

LogicalResult SoftmaxOp::verify() {
  int64_t axis = getAxis();
  if (axis < 0 || axis != getType().getRank() - 1)
    return emitOpError() << "expected the last axis of "
                         << formatShape(getType().getShape()) << ", found axis "
                         << axis;
  return success();
}

} // namespace mlir::precast::qnn
