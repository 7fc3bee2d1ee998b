#include "compiler/simplify/Matchers.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

std::optional<float> matchScalar(Value value) {
  // It does not fold if its extents vary.
  if (auto spread = value.getDefiningOp<BroadcastOp>())
    return matchScalar(spread.getInput());
  Attribute attribute = getConstantAttr(value);
  // A large constant is a recipe, which may only spread a small one out.
  while (auto deferred = dyn_cast_if_present<DeferredAttr>(attribute)) {
    if (!llvm::is_contained({"broadcast", "copy", "transpose"},
                            deferred.getKernel().getValue()))
      break;
    attribute = deferred.getOperands()[0];
  }
  auto constant = dyn_cast_if_present<SplatElementsAttr>(attribute);
  if (constant && constant.getElementType().isF64())
    return static_cast<float>(constant.getSplatValue<double>());
  if (!constant || !constant.getElementType().isF32())
    return std::nullopt;
  return constant.getSplatValue<float>();
}

Value getDequantized(Value value) {
  auto dequantize = value.getDefiningOp<DequantizeOp>();
  return dequantize ? dequantize.getInput() : nullptr;
}

bool isActivationEncoding(Type type) {
  auto quantized = dyn_cast<quant::UniformQuantizedType>(type);
  return quantized &&
         llvm::is_contained({8u, 16u}, quantized.getStorageTypeIntegralWidth());
}

Value getQuantizedWeights(Operation *op) {
  Value weights = getDequantized(op->getOperand(1));
  if (!weights || getElementBytes(getElementType(weights)) > 2)
    return nullptr;
  int32_t axis = Encoding::get(weights).axis;
  return axis < 0 || axis == getTensorType(weights).getRank() - 1 ? weights
                                                                  : nullptr;
}

} // namespace mlir::precast
