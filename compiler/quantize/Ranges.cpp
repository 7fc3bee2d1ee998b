#include "compiler/quantize/Ranges.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

static bool inheritsRange(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->hasTrait<KeepsEncoding>() && !isTableLookup(op);
}

bool needsRange(Value value) {
  return getElementType(value).isF32() && !value.use_empty() &&
         !getConstantAttr(value) && !inheritsRange(value) &&
         !getOnlyUser<ClampOp>(value);
}

bool isEncodable(Interval range) {
  return range.getMagnitude() < kMaskMagnitude;
}

std::optional<TensorRecipe> Ranges::find(Value value) {
  auto known = recipe.tensors.end();
  while ((known = recipe.tensors.find(names.get(value))) ==
             recipe.tensors.end() &&
         inheritsRange(value))
    value = value.getDefiningOp()->getOperand(0);
  if (known != recipe.tensors.end())
    return known->second;
  if (!getElementType(value).isF32())
    return std::nullopt;
  if (getConstantAttr(value)) {
    auto [entry, isNew] = constants.try_emplace(value);
    if (isNew)
      if (FailureOr<ConstantData> data = evaluate(value); succeeded(data))
        entry->second.include(data->getValues<float>());
    return TensorRecipe{entry->second, entry->second};
  }
  // Saturating does the clamp's work, with no rounding in between.
  if (auto clamp = getOnlyUser<ClampOp>(value))
    return find(clamp);
  return std::nullopt;
}

std::optional<Interval> Ranges::lookup(Value value) {
  std::optional<TensorRecipe> tensor = find(value);
  return tensor ? std::optional(tensor->observed) : std::nullopt;
}

Type Ranges::chooseEncoding(Value value, unsigned bits) {
  TensorRecipe tensor = *find(value);
  Interval range = tensor.range;
  // What was clipped for the sake of fewer bits need not be.
  if (bits > recipe.scheme->activationBits)
    range.include(tensor.observed);
  int64_t highest = (int64_t(1) << bits) - 1;
  // Any scale holds zeros. This one is kind to values that calibration missed.
  float width = range.getWidth() > 0 ? range.getWidth() : 1;
  float scale = std::max(width / highest, kMinScale);
  int64_t zeroPoint =
      std::min<int64_t>(std::lround(-range.min / scale), highest);
  return Encoding{{scale}, {static_cast<int32_t>(zeroPoint)}}.toType(
      IntegerType::get(value.getContext(), bits, IntegerType::Unsigned));
}

} // namespace mlir::precast
