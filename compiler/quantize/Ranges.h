#ifndef PRECAST_COMPILER_QUANTIZE_RANGES_H
#define PRECAST_COMPILER_QUANTIZE_RANGES_H

#include "compiler/backends/EncodingRules.h"
#include "compiler/quantize/Recipe.h"

namespace mlir::precast {

/// How many ops may lie between a mask and its softmax.
constexpr int kMaxMaskDepth = 16;

/// Whether calibration must observe `value`. The range of some tensors follows
/// from their neighbours'.
bool needsRange(Value value);

/// False for a mask, whose infinite or huge entries must not set a scale.
bool isEncodable(Interval range);

/// The op that alone uses `value`, if it is an `Op`.
template <typename Op>
Op getOnlyUser(Value value) {
  return value.hasOneUse() ? dyn_cast<Op>(*value.user_begin()) : nullptr;
}

/// The range of each float tensor of a calibrated module.
class Ranges {
public:
  Ranges(const Recipe &recipe, const NodeNames &names)
      : recipe(recipe), names(names) {}

  /// All that calibration saw and that can matter, or nothing if it did not see
  /// the tensor.
  std::optional<Interval> lookup(Value value);

  /// For a tensor that has a range.
  Type chooseEncoding(Value value, OperandFormat format);

private:
  /// As the recipe has it.
  std::optional<TensorRecipe> findWhole(Value value);
  /// The same, less what lies below its floor.
  std::optional<TensorRecipe> find(Value value);
  /// Values below this only reach softmaxes, and get no share there either way.
  /// That is how a mask saturates, and does not set the scale.
  float getFloor(Value value, int depth = 0);
  float getFloor(OpOperand &use, int depth);

  const Recipe &recipe;
  const NodeNames &names;
  DenseMap<Value, Interval> constants;
  DenseMap<Value, float> floors;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_RANGES_H
