#include "compiler/backends/EncodingRules.h"

#include "compiler/quantize/numerics/Rounding.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

Type coverRange(MLIRContext *context, float low, float high,
                OperandFormat format) {
  low = std::min(low, 0.0f);
  high = std::max(high, 0.0f);
  int64_t steps = format.isSymmetric ? llvm::maxIntN(format.bits)
                                     : llvm::maxUIntN(format.bits);
  float width = format.isSymmetric ? std::max(-low, high) : high - low;
  // Any scale holds zeros. This one is kind to values that calibration missed.
  float scale = std::max((width > 0 ? width : 1) / steps, kMinScale);
  int64_t zeroPoint = format.isSymmetric
                          ? 0
                          : std::min<int64_t>(std::lround(-low / scale), steps);
  return Encoding{{scale}, {static_cast<int32_t>(zeroPoint)}}.toType(
      IntegerType::get(context, format.bits,
                       format.isSymmetric ? IntegerType::Signless
                                          : IntegerType::Unsigned));
}

static std::pair<float, float> getExtremes(TypedAttr constant) {
  float low = 0, high = 0;
  if (FailureOr<ConstantData> data = evaluate(constant, std::nullopt);
      succeeded(data))
    for (float value : data->getValues<float>())
      if (std::isfinite(value))
        std::tie(low, high) =
            std::pair(std::min(low, value), std::max(high, value));
  return {low, high};
}

SmallVector<Value> encodeNormOperands(graph::Builder &builder, Operation *norm,
                                      Value input, OperandFormat scaleFormat) {
  TypedAttr scale = getRealConstant(norm->getOperand(1));
  auto [low, high] = getExtremes(scale);
  Type scaleType = coverRange(norm->getContext(), low, high, scaleFormat);
  SmallVector<Value> operands = {
      input, builder.convert<QuantizeOp>(builder.constant(scale), scaleType)};
  if (norm->getNumOperands() == 2)
    return operands;

  // The bias has a layer's usual scale, unless it would then overflow.
  TypedAttr bias = getRealConstant(norm->getOperand(2));
  std::tie(low, high) = getExtremes(bias);
  float unit = std::max(
      {Encoding::get(input).getScale() * Encoding::get(scaleType).getScale(),
       std::max(-low, high) * 0x1p-30f, kMinScale});
  operands.push_back(builder.convert<QuantizeOp>(
      builder.constant(bias),
      Encoding{{unit}, {0}}.toType(builder.getOpBuilder().getI32Type())));
  return operands;
}

} // namespace mlir::precast
