#include "dialects/qnn/Shapes.h"

namespace mlir::precast::qnn {

LogicalResult SoftmaxOp::verify() { return verifyLastAxis(*this, getAxis()); }

LogicalResult LogSoftmaxOp::verify() {
  return verifyLastAxis(*this, getAxis());
}

static LogicalResult verifyNorm(Operation *op, size_t minRank) {
  ArrayRef<int64_t> input = getShape(op->getOperand(0));
  if (input.size() < minRank)
    return op->emitOpError() << "expected a rank of at least " << minRank
                             << ", found " << formatShape(input);
  for (Value operand : op->getOperands().drop_front())
    if (getShape(operand) != input.take_back())
      return op->emitOpError() << "expected a scale and a bias of shape "
                               << formatShape(input.take_back()) << ", found "
                               << formatShape(getShape(operand));
  return success();
}

static LogicalResult verifyRowNorm(Operation *op, ArrayRef<int64_t> axes) {
  if (axes.size() != 1)
    return op->emitOpError()
           << "expected one axis, found " << formatShape(axes);
  return success(succeeded(verifyLastAxis(op, axes.front())) &&
                 succeeded(verifyNorm(op, 1)));
}

LogicalResult LayerNormOp::verify() { return verifyRowNorm(*this, getAxes()); }

LogicalResult RmsNormOp::verify() { return verifyRowNorm(*this, getAxes()); }

LogicalResult GroupNormOp::verify() {
  if (failed(verifyNorm(*this, 2)))
    return failure();
  int64_t groups = getGroup(), channels = getShape(getInput()).back();
  if (groups < 1 || channels % groups != 0)
    return emitOpError() << "cannot make " << groups << " groups of "
                         << channels << " channels";
  return success();
}

LogicalResult InstanceNormOp::verify() { return verifyNorm(*this, 3); }

LogicalResult BatchnormOp::verify() { return verifyNorm(*this, 1); }

} // namespace mlir::precast::qnn
