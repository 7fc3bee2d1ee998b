#ifndef PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H
#define PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H

#include "compiler/backends/Backend.h"
#include "compiler/quantize/Encodings.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

/// Whether calibration must observe `value`. The range of some tensors follows
/// from their neighbours'.
bool needsRange(Value value);

/// Decides which ops of a float method are quantized, and to what encodings.
class EncodingPlan {
public:
  /// Takes the `graph.range` ops out of `method`.
  EncodingPlan(func::FuncOp method, ArrayRef<NamedBackend> backends);

  /// In the order of the method.
  ArrayRef<Operation *> getQuantizedOps() const { return quantizedOps; }

  /// For an operand or result of a quantized op, other than weights and biases.
  quant::UniformQuantizedType getEncoding(Value value) const {
    return encodings.at(value);
  }

private:
  void decide(Operation *op, ArrayRef<NamedBackend> backends);
  bool canQuantize(Operation *op);
  bool canShareEncoding(graph::ConcatOp concat);
  std::optional<Interval> getRange(Value value);
  Interval getRangeToEncode(Value value);

  DenseMap<Value, Interval> ranges;
  /// Results that are float because no one encoding would serve them.
  DenseSet<Value> keptFloat;
  DenseMap<Value, quant::UniformQuantizedType> encodings;
  SmallVector<Operation *> quantizedOps;
};

/// Whether `op` is a conv or matmul whose other operands are weights and a
/// bias.
bool hasWeights(Operation *op);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H
