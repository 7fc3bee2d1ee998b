#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ARITHMETIC_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ARITHMETIC_H

#include "compiler/backends/cpu/kernels/WideSums.h"

namespace mlir::precast::cpu {

/// How the products of a conv or matmul are formed and summed.
struct Arithmetic {
  /// The fastest that is exact, for tiles that multiply a scalar by a vector.
  static Arithmetic forOuterProducts(Operation *op, const Target &target);

  /// The same, with room in the operands for sums of a few bytes.
  static Arithmetic forWideOperands(Operation *op, const Target &target);

  /// For integers that nothing has packed or staged.
  static Arithmetic forPlainIntegers(Operation *op);

  /// The type that the activations must have in memory.
  Type getOperandType(Builder &builder) const {
    return dot ? builder.getIntegerType(dot->operandBits)
               : Type(builder.getF32Type());
  }
  bool is(IntegerDot::Form form) const { return dot && dot->form == form; }
  bool pairsRows() const { return is(IntegerDot::Form::Matrix); }
  int64_t getDepth() const { return dot ? dot->depth : 1; }

  /// Products for each lane and cycle, roughly.
  double getSpeed() const;

  /// Null for fused multiply-adds in f32.
  const IntegerDot *dot = nullptr;

  /// Whether a sum may pass 32 bits. If so, a tile must be flushed before it
  /// has summed more than `maxUnflushed` products.
  bool isWide = false;
  int64_t maxUnflushed = INT64_MAX;

  /// How many steps may be summed in 16 bits before they are widened.
  int64_t shortSteps = 1;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ARITHMETIC_H
