#include "dialects/qnn/QnnOps.h"

namespace mlir::precast::qnn {

LogicalResult ReluMinMaxOp::verify() {
  if (!(getMinValue() <= getMaxValue()))
    return emitOpError("expected min_value to be at most max_value");
  return success();
}

LogicalResult ReluMinMaxOp::canonicalize(ReluMinMaxOp op,
                                         PatternRewriter &rewriter) {
  if (!op.getMinValue().isPosZero() || !op.getMaxValue().isPosInfinity())
    return failure();
  rewriter.replaceOpWithNewOp<ReluOp>(op, op.getType(), op.getInput());
  return success();
}

OpFoldResult QuantizeOp::fold(FoldAdaptor) {
  auto dequantize = getInput().getDefiningOp<DequantizeOp>();
  if (dequantize && dequantize.getInput().getType() == getType())
    return dequantize.getInput();
  return nullptr;
}

OpFoldResult ConvertOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() ? getInput() : nullptr;
}

OpFoldResult CastOp::fold(FoldAdaptor) {
  if (getInput().getType() == getType())
    return getInput();
  // Indices widen to be what a model calls them, and then narrow again.
  auto inner = getInput().getDefiningOp<CastOp>();
  if (inner && inner.getInput().getType() == getType() &&
      getType().getElementType().isInteger(32) &&
      inner.getType().getElementType().isInteger(64))
    return inner.getInput();
  return nullptr;
}

} // namespace mlir::precast::qnn
