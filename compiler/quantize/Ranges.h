#ifndef PRECAST_COMPILER_QUANTIZE_RANGES_H
#define PRECAST_COMPILER_QUANTIZE_RANGES_H

#include "compiler/quantize/Recipe.h"

namespace mlir::precast {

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

  /// All that calibration saw, or nothing if it did not see the tensor.
  std::optional<Interval> lookup(Value value);

  /// An unsigned encoding for a tensor that has a range.
  Type chooseEncoding(Value value, unsigned bits);

private:
  std::optional<TensorRecipe> find(Value value);

  const Recipe &recipe;
  const NodeNames &names;
  DenseMap<Value, Interval> constants;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_RANGES_H
