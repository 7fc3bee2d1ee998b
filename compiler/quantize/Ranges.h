#ifndef PRECAST_COMPILER_QUANTIZE_RANGES_H
#define PRECAST_COMPILER_QUANTIZE_RANGES_H

#include "compiler/quantize/Encodings.h"
#include "dialects/graph/GraphOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

/// Whether calibration must observe `value`. The range of some tensors follows
/// from their neighbours'.
bool needsRange(Value value);

/// The op that alone uses `value`, if it is an `Op`.
template <typename Op>
Op getOnlyUser(Value value) {
  return value.hasOneUse() ? dyn_cast<Op>(*value.user_begin()) : nullptr;
}

/// The range of each float tensor of a calibrated method.
class Ranges {
public:
  /// Takes the `graph.range` ops out of `method`.
  explicit Ranges(func::FuncOp method);

  /// Nothing if calibration did not see it.
  std::optional<Interval> lookup(Value value);

private:
  DenseMap<Value, Interval> known;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_RANGES_H
