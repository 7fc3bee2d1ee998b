#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADTRANSFORMS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADTRANSFORMS_H

#include "compiler/backends/cpu/kernels/KernelBuilder.h"

namespace mlir::precast::cpu {

/// Winograd's F(m, 3) along one axis: `m` outputs from `m + 2` products, in
/// place of `3 * m`. The vectors hold f32, or integers: 16 bits for the
/// transforms of bytes, and 32 for those of their products.
///
///     output(input(pixels) * weights(taps))
class WinogradTransforms {
public:
  using Vectors = SmallVector<Value, 6>;

  /// Integers stay whole, and so give a multiple of the true result, modulo
  /// 2^32. Up to this magnitude, `removeGain` recovers it.
  static int64_t getGreatestInteger(int64_t outputs);

  WinogradTransforms(KernelBuilder &kernel, int64_t outputs)
      : kernel(kernel), outputs(outputs) {}

  Vectors input(ArrayRef<Value> pixels) const;
  /// The cheapest of the three, since a kernel repeats it for each block.
  Vectors weights(ArrayRef<Value> taps) const;
  Vectors output(ArrayRef<Value> products) const;
  /// For an integer that was transformed along both axes.
  Value removeGain(Value sum) const;

  Value add(Value lhs, Value rhs) const;

private:
  Vectors inputOfIntegers(ArrayRef<Value> pixels) const;
  Vectors outputOfIntegers(ArrayRef<Value> products) const;
  Value subtract(Value lhs, Value rhs) const;
  Value scale(Value vector, float factor) const;
  /// sum + vector * factor
  Value addScaled(Value sum, Value vector, float factor) const;

  KernelBuilder &kernel;
  int64_t outputs;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADTRANSFORMS_H
