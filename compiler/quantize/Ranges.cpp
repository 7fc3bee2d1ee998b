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

std::optional<TensorRecipe> Ranges::findWhole(Value value) {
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
    return findWhole(clamp);
  return std::nullopt;
}

float Ranges::getFloor(OpOperand &use, int depth) {
  Operation *user = use.getOwner();
  if (isa<SoftmaxOp>(user)) {
    std::optional<TensorRecipe> scores = findWhole(use.get());
    return scores ? std::min(scores->observed.min, scores->range.min)
                  : -INFINITY;
  }
  if (isa<ConcatOp, PadOp, SelectOp>(user) || user->hasTrait<KeepsEncoding>())
    return getFloor(user->getResult(0), depth + 1);
  if (!isa<AddOp>(user))
    return -INFINITY;
  float floor = getFloor(user->getResult(0), depth + 1);
  std::optional<TensorRecipe> other =
      std::isinf(floor)
          ? std::nullopt
          : findWhole(user->getOperand(1 - use.getOperandNumber()));
  return other ? floor - std::max(other->observed.max, other->range.max)
               : -INFINITY;
}

float Ranges::getFloor(Value value, int depth) {
  if (auto known = floors.find(value); known != floors.end())
    return known->second;
  float floor = depth > kMaxMaskDepth || value.use_empty() ? -INFINITY : 0;
  for (OpOperand &use : value.getUses())
    if (!std::isinf(floor))
      floor = std::min(floor, getFloor(use, depth));
  return floors[value] = floor;
}

std::optional<TensorRecipe> Ranges::find(Value value) {
  std::optional<TensorRecipe> tensor = findWhole(value);
  if (float floor = tensor ? getFloor(value) : -INFINITY;
      tensor && tensor->observed.min < floor) {
    tensor->observed.min = floor;
    tensor->range = {floor, std::max(tensor->range.max, tensor->observed.max)};
  }
  return tensor;
}

std::optional<Interval> Ranges::lookup(Value value) {
  std::optional<TensorRecipe> tensor = find(value);
  return tensor ? std::optional(tensor->observed) : std::nullopt;
}

Type Ranges::chooseEncoding(Value value, OperandFormat format) {
  TensorRecipe tensor = *find(value);
  Interval range = tensor.range;
  // What was clipped for the sake of fewer bits need not be.
  if (format.bits > recipe.scheme->activationBits)
    range.include(tensor.observed);
  return coverRange(value.getContext(), range.min, range.max, format);
}

} // namespace mlir::precast
