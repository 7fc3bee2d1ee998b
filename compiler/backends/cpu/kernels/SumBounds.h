#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUMBOUNDS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUMBOUNDS_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::cpu {

/// The greatest magnitude of a quantized tensor's values, less a zero point.
int64_t getGreatestCentered(Value tensor);

/// How large the sums of a conv or matmul of quantized values can be.
struct SumBounds {
  /// Up to here, f32 has every whole number.
  static constexpr int64_t kMaxExactInF32 = 1 << 24;

  static SumBounds get(Operation *op);

  /// Whether no sum, without its bias, can pass `limit`. If need be, it looks
  /// at the weights themselves.
  static bool areProductsWithin(Operation *op, int64_t limit);

  int64_t getProducts() const { return input * weight * depth; }
  /// Plain i32 sums are defined to wrap, so they never are.
  bool isWide() const { return !wraps && getProducts() + bias > INT32_MAX; }

  /// The greatest magnitudes.
  int64_t input, weight, bias;
  /// How many products a sum has.
  int64_t depth;
  bool wraps;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUMBOUNDS_H
