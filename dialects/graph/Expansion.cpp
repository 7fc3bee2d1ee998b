#include "dialects/graph/Expansion.h"

namespace mlir::precast::graph {

RankedTensorType getRealType(RankedTensorType type) {
  return isa<quant::QuantizedType>(type.getElementType())
             ? type.clone(Float32Type::get(type.getContext()))
             : type;
}

bool hasQuantizedTypes(Operation *op) {
  return llvm::any_of(op->getOperands(), isQuantized) ||
         llvm::any_of(op->getResults(), isQuantized);
}

SmallVector<Operation *> expandToFloat(Operation *op) {
  SmallVector<Operation *> conversions;
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands()) {
    Value stored = operand.get();
    if (!isQuantized(stored))
      continue;
    auto real = DequantizeOp::create(
        builder, op->getLoc(), getRealType(getTensorType(stored)), stored);
    operand.set(real);
    conversions.push_back(real);
  }
  Value result = op->getResult(0);
  if (!isQuantized(result))
    return conversions;
  builder.setInsertionPointAfter(op);
  auto stored =
      QuantizeOp::create(builder, op->getLoc(), result.getType(), result);
  result.replaceAllUsesExcept(stored, stored);
  result.setType(getRealType(getTensorType(result)));
  conversions.push_back(stored);
  return conversions;
}

} // namespace mlir::precast::graph
