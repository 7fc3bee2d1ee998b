#ifndef PRECAST_COMPILER_QUANTIZE_ELIGIBILITY_H
#define PRECAST_COMPILER_QUANTIZE_ELIGIBILITY_H

#include "compiler/quantize/Ranges.h"
#include "compiler/quantize/Widths.h"
#include "dialects/graph/States.h"

namespace mlir::precast {

/// Whether the elements of the result of `op` are those of its operands.
bool onlyMovesData(Operation *op);

/// Finds the ops that one 8-bit encoding for each tensor would ruin.
class Eligibility {
public:
  Eligibility(func::FuncOp method, Ranges &ranges, const Widths &widths);

  /// Empty if the float op `op` can be quantized, and else a reason for the
  /// user.
  StringRef whyNotQuantized(Operation *op) const;

private:
  void findReadByCaller(Operation *op);
  void findMixed(Operation *op);
  void findSensitive(Operation *op);
  void findAccumulated(const graph::StateUse &state);
  bool hasUnlikeParts(Operation *op) const;
  float getLeeway(Operation *op) const;
  StringRef checkTensor(Value value) const;

  Ranges &ranges;
  const Widths &widths;
  /// Tensors whose parts reach an output without being summed together.
  DenseSet<Value> readByCaller;
  /// Tensors that hold parts of very different ranges.
  DenseSet<Value> mixed;
  /// Tensors in which a user would magnify a small error, and how.
  DenseMap<Value, StringRef> sensitive;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_ELIGIBILITY_H
