#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADTRANSFORMS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADTRANSFORMS_H

#include "compiler/backends/cpu/kernels/KernelBuilder.h"

namespace mlir::precast::cpu {

/// Winograd's F(m, 3) along one axis: `m` outputs from `m + 2` products, in
/// place of `3 * m`. The vectors hold f32, or for m = 2 integers.
///
///     output(input(pixels) * weights(taps))
class WinogradTransforms {
public:
  using Vectors = SmallVector<Value, 6>;

  /// Integers stay whole, and so give twice the true result along each axis.
  static constexpr int64_t kIntegerGain = 2;

  WinogradTransforms(KernelBuilder &kernel, int64_t outputs)
      : kernel(kernel), outputs(outputs) {}

  Vectors input(ArrayRef<Value> pixels) const;
  /// The cheapest of the three, since a kernel repeats it for each block.
  Vectors weights(ArrayRef<Value> taps) const;
  Vectors output(ArrayRef<Value> products) const;

private:
  Value add(Value lhs, Value rhs) const;
  Value subtract(Value lhs, Value rhs) const;
  Value scale(Value vector, float factor) const;
  /// sum + vector * factor, in f32.
  Value addScaled(Value sum, Value vector, float factor) const;

  KernelBuilder &kernel;
  int64_t outputs;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADTRANSFORMS_H
