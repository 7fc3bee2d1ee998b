#ifndef PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H
#define PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H

#include "compiler/backends/Backend.h"
#include "compiler/quantize/Eligibility.h"

namespace mlir::precast {

/// Decides which ops of a float method are quantized, and to what encodings.
class EncodingPlan {
public:
  /// Takes the `graph.range` ops out of `method`, and marks each op that has to
  /// stay in float with the reason.
  EncodingPlan(func::FuncOp method, ArrayRef<NamedBackend> backends);

  /// In the order of the method.
  ArrayRef<Operation *> getQuantizedOps() const {
    return quantizedOps.getArrayRef();
  }

  /// For an operand or result of a quantized op, other than weights and biases.
  quant::UniformQuantizedType getEncoding(Value value) const {
    return encodings.at(value);
  }

private:
  void selectOps(func::FuncOp method);
  void chooseEncodings(Operation *op, ArrayRef<NamedBackend> backends);
  Interval getRangeToEncode(Value value);

  Ranges ranges;
  llvm::SetVector<Operation *> quantizedOps;
  DenseMap<Value, quant::UniformQuantizedType> encodings;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H
