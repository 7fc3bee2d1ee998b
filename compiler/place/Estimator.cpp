#include "compiler/place/Estimator.h"

namespace mlir::precast {

using namespace graph;

bool onlyMovesOrConverts(Operation *op) {
  return isa<BitcastOp, BroadcastOp, CastOp, ConcatOp, DequantizeOp,
             GatherElementsOp, GatherOp, PadOp, QuantizeOp, ReshapeOp, SliceOp,
             TransposeOp>(op);
}

int64_t Estimator::getBytes(Value value) const {
  return getElementType(value).isF32() ? getElementCount(value) * floatBits / 8
                                       : getByteSize(getTensorType(value));
}

static double countMultiplies(Operation *op) {
  double results = getElementCount(op->getResult(0));
  if (auto conv = dyn_cast<ConvOp>(op))
    return results * llvm::product_of(getShape(conv.getFilter()).drop_back());
  if (isa<BlockMatMulOp, MatMulOp>(op))
    return results * getShape(op->getOperand(0)).back();
  if (auto attention = dyn_cast<AttentionOp>(op))
    return (getElementCount(attention.getQuery()) + results) *
           getShape(attention.getKey()).end()[-2];
  return 0;
}

double Estimator::getSeconds(Operation *op, const Speeds &speeds) const {
  if (isView(op))
    return 0;
  // These read no more than they write.
  bool picks = isa<GatherElementsOp, GatherOp, SliceOp>(op);
  double bytes = getBytes(op->getResult(0));
  for (Value operand :
       picks ? ValueRange(op->getResults()) : ValueRange(op->getOperands()))
    bytes += getBytes(operand);

  Type element = getElementType(op->getOperand(0));
  unsigned bits = element.isF32() ? floatBits : 8 * getElementBytes(element);
  double multipliesPerSecond =
      bits < 32 ? speeds.integerMultipliesPerSecond * 8 / bits
                : speeds.floatMultipliesPerSecond;
  return std::max(countMultiplies(op) / multipliesPerSecond,
                  bytes / speeds.bytesPerSecond);
}

} // namespace mlir::precast
