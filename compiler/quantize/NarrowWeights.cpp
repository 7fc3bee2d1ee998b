#include "compiler/quantize/NarrowWeights.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

static constexpr float kMaxHalf = 65504;

/// Half of an i32, which leaves the rest for the sum of products.
static constexpr float kMaxBias = 1 << 30;

static bool areWithin(const FailureOr<ConstantData> &data, float limit) {
  return succeeded(data) &&
         llvm::all_of(data->getValues<float>(),
                      [&](float value) { return std::abs(value) <= limit; });
}

std::optional<RoundedWeights> NarrowWeights::round(Value weights,
                                                   WeightFormat format) {
  auto [entry, isNew] = known.try_emplace(
      {getConstantAttr(weights), format.bits, format.groupSize});
  if (isNew)
    if (FailureOr<ConstantData> data = evaluate(weights);
        areWithin(data, kMaskMagnitude))
      entry->second = RoundedWeights::adopt(
          roundToNearest(data->getValues<float>(), getShape(weights).back(),
                         format),
          format, getTensorType(weights));
  return entry->second;
}

Value NarrowWeights::toHalves(graph::Builder &builder, Value weights) {
  if (!areWithin(evaluate(weights), kMaxHalf))
    return nullptr;
  return builder.convert<CastOp>(weights, builder.getOpBuilder().getF16Type());
}

Value NarrowWeights::getStored(graph::Builder &builder,
                               const RoundedWeights &weights) {
  return builder.convert<CastOp>(
      builder.constant(weights.values),
      builder.getOpBuilder().getIntegerType(weights.format.bits));
}

Value NarrowWeights::getEncoded(graph::Builder &builder,
                                const RoundedWeights &weights) {
  Value stored = getStored(builder, weights);
  Encoding encoding;
  llvm::append_range(encoding.scales, weights.scales);
  encoding.zeroPoints.resize(weights.scales.size());
  encoding.axis = getShape(stored).size() - 1;
  return builder.convert<CastOp>(stored,
                                 encoding.toType(getElementType(stored)));
}

Value NarrowWeights::getScales(graph::Builder &builder,
                               const RoundedWeights &weights) {
  int64_t columns =
      cast<ShapedType>(weights.values.getType()).getShape().back();
  return builder.constant(weights.scales,
                          {int64_t(weights.scales.size()) / columns, columns});
}

RoundedWeights NarrowWeights::makeRoomFor(ArrayRef<float> bias,
                                          float inputScale,
                                          RoundedWeights weights) {
  // The bias is in units of both scales. If it would not fit, the weights
  // hardly matter beside it, so they can lose precision.
  std::vector<float> scales = weights.scales;
  for (auto [scale, value] : llvm::zip(scales, bias))
    scale = std::max(scale, std::abs(value) / (inputScale * kMaxBias));
  FailureOr<ConstantData> data = evaluate(weights.values, std::nullopt);
  if (scales == weights.scales || failed(data))
    return weights;
  Rounding rounding{{}, scales, weights.biasCorrection};
  for (auto [index, value] : llvm::enumerate(data->getValues<int8_t>())) {
    size_t column = index % scales.size();
    rounding.values.push_back(
        std::lround(value * (weights.scales[column] / scales[column])));
  }
  return RoundedWeights::adopt(
      std::move(rounding), weights.format,
      cast<RankedTensorType>(weights.values.getType()));
}

} // namespace mlir::precast
