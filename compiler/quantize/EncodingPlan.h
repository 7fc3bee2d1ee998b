#ifndef PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H
#define PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H

#include "compiler/quantize/Eligibility.h"
#include "compiler/quantize/Widths.h"

namespace mlir::precast {

/// What becomes of one float op.
struct OpPlan {
  /// For each operand other than weights and a bias: its encoding, or null if
  /// it stays as it is.
  SmallVector<Type, 2> operands;
  /// Null for f32.
  Type result;
  bool scalesTokens = false;
  /// For a layer or a table lookup.
  WeightFormat weights = {kFloatBits};
  /// For an integer norm.
  std::optional<OperandFormat> normScale = std::nullopt;
  /// Whether a layer's kernel may round a float input, as it may unless the
  /// scheme gives activations a width.
  bool mayRoundInput = false;
};

/// Decides which ops of a float method are quantized, and to what encodings.
class EncodingPlan {
public:
  /// Marks each op that has to stay in float with the reason.
  EncodingPlan(func::FuncOp method, const Recipe &recipe,
               const NodeNames &names, ArrayRef<NamedBackend> backends);

  /// The ops that change, in the order of the method.
  const llvm::MapVector<Operation *, OpPlan> &getOps() const { return plans; }

private:
  void keepFloat(Operation *op, const Twine &reason);
  void selectIntegerOps(func::FuncOp method);
  OpPlan planIntegerOp(Operation *op);
  unsigned getResultBits(Operation *op) const;
  Type getOperandEncoding(Value value, unsigned bits);
  Type chooseEncoding(Value value, unsigned bits);

  const Recipe &recipe;
  const NodeNames &names;
  Ranges ranges;
  Widths widths;
  /// Those whose operands get encodings that are fixed ahead of time.
  DenseSet<Operation *> integerOps;
  DenseSet<Operation *> keptFloat;
  llvm::MapVector<Operation *, OpPlan> plans;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_ENCODINGPLAN_H
