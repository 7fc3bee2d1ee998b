#include "dialects/qnn/Shapes.h"

namespace mlir::precast::qnn {

/// Verifies all that follows the input: the weights, and a bias if there is
/// one.
static LogicalResult verifyWeights(Operation *op, int64_t channelAxis) {
  Value weights = op->getOperand(1);
  Value bias = op->getNumOperands() > 2 ? op->getOperand(2) : nullptr;
  int64_t channels = getShape(weights)[channelAxis];
  if (bias && getShape(bias) != ArrayRef(channels))
    return op->emitOpError() << "expected a bias of shape [" << channels
                             << "], found " << formatShape(getShape(bias));
  if (Objection objection =
          checkWeightEncodings(op->getOperand(0), weights, bias, channelAxis))
    return op->emitOpError(*objection);
  return success();
}

static LogicalResult verifyGroups(Operation *op, int64_t groups) {
  ArrayRef<int64_t> input = getShape(op->getOperand(0));
  ArrayRef<int64_t> weights = getShape(op->getOperand(1));
  if (groups < 1 || weights[3] % groups != 0 || weights[2] * groups != input[3])
    return op->emitOpError()
           << "cannot apply weights of " << formatShape(weights) << " to "
           << formatShape(input) << " in " << groups << " groups";
  return success();
}

template <typename Op>
static LogicalResult verifyConvolution(Op op, int64_t groups) {
  if (failed(verifyGroups(op, groups)))
    return failure();
  ArrayRef<int64_t> input = getShape(op.getInput());
  ArrayRef<int64_t> weights = getShape(op.getWeights());
  SmallVector<int64_t> before = getColumn(op.getPadAmount(), 0);
  SmallVector<int64_t> after = getColumn(op.getPadAmount(), 1);
  graph::Window window{weights.take_front(2), op.getStride(), op.getDilation(),
                       before, after};
  FailureOr<graph::Extents> expected = window.inferShape(input, op.getLoc());
  if (failed(expected))
    return failure();
  expected->back() = weights[3];
  if (failed(verifyResultShape(op, graph::getBounds(*expected))))
    return failure();
  return verifyWeights(op, /*channelAxis=*/3);
}

LogicalResult Conv2dOp::verify() {
  return verifyConvolution(*this, getGroup());
}

LogicalResult DepthWiseConv2dOp::verify() {
  return verifyConvolution(*this, getShape(getInput()).back());
}

LogicalResult TransposeConv2dOp::verify() {
  if (failed(verifyGroups(*this, getGroup())) ||
      failed(verifyCounts(*this, "stride", getStride(), 2)))
    return failure();
  ArrayRef<int64_t> extra = getOutputPadding();
  auto pads = getPadAmount().getValues<int64_t>();
  ArrayRef<int64_t> weights = getShape(getWeights());
  Shape expected(getShape(getInput()));
  expected.back() = weights.back();
  for (auto [axis, stride] : llvm::enumerate(getStride())) {
    if (extra.size() != 2 || extra[axis] < 0 || extra[axis] >= stride)
      return emitOpError() << "expected an output_padding below the stride, "
                           << formatShape(getStride()) << ", found "
                           << formatShape(extra);
    int64_t &extent = expected[axis + 1];
    extent = (extent - 1) * stride + weights[axis] + extra[axis];
    for (int64_t pad : {pads[2 * axis], pads[2 * axis + 1]}) {
      if (pad < 0 || pad > kMaxExtent)
        return emitOpError() << "cannot pad by " << pad;
      extent -= pad;
    }
  }
  if (failed(verifyResultShape(*this, expected)))
    return failure();
  return verifyWeights(*this, /*channelAxis=*/3);
}

LogicalResult FullyConnectedOp::verify() {
  ArrayRef<int64_t> input = getShape(getInput());
  ArrayRef<int64_t> weights = getShape(getWeights());
  if (input.empty() || input.back() != weights[1])
    return emitOpError() << "cannot apply weights of " << formatShape(weights)
                         << " to " << formatShape(input);
  Shape expected(input.drop_back());
  if (!getKeepDims())
    expected = {ShapedType::getNumElements(expected)};
  expected.push_back(weights[0]);
  if (failed(verifyResultShape(*this, expected)))
    return failure();
  return verifyWeights(*this, /*channelAxis=*/0);
}

static Shape getMultipliedShape(Value operand, bool isTransposed) {
  Shape shape(getShape(operand));
  if (isTransposed && shape.size() >= 2)
    std::swap(shape.back(), shape[shape.size() - 2]);
  return shape;
}

LogicalResult MatMulOp::verify() {
  Shape lhs = getMultipliedShape(getLhs(), getTransposeIn0());
  Shape rhs = getMultipliedShape(getRhs(), getTransposeIn1());
  size_t rank = lhs.size();
  Shape expected;
  if (rank < 2 || rhs.size() != rank || lhs.back() != rhs[rank - 2] ||
      !OpTrait::util::getBroadcastedShape(ArrayRef(lhs).drop_back(2),
                                          ArrayRef(rhs).drop_back(2), expected))
    return emitOpError() << "cannot multiply " << formatShape(lhs) << " by "
                         << formatShape(rhs);
  expected.append({lhs[rank - 2], rhs.back()});
  if (failed(verifyResultShape(*this, expected)))
    return failure();
  return verifyWeights(*this, getTransposeIn1() ? rank - 2 : rank - 1);
}

} // namespace mlir::precast::qnn
