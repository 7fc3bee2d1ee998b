#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WIDESUMS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WIDESUMS_H

#include "compiler/backends/cpu/kernels/KernelBuilder.h"

namespace mlir::precast::cpu {

/// A vector of exact sums beyond 32 bits. It is two vectors of i32, since few
/// targets convert vectors of i64 to f32, and a 32-bit CPU not even one.
struct WideSums {
  /// The unit of `coarse`.
  static constexpr int64_t kUnit = 1 << 16;
  /// So that `coarse` is exact in f32, with room for its error.
  static constexpr int64_t kLimit = (kUnit << 24) - (int64_t(1) << 32);
  /// So that its error fits an i32.
  static constexpr int64_t kMaxTerms = INT32_MAX / kUnit;

  /// From a vector of i32 or i64.
  static WideSums from(KernelBuilder &kernel, Value integers);

  WideSums plus(KernelBuilder &kernel, WideSums term) const;
  /// With one rounding, as a conversion from i64 has.
  Floats toFloats(KernelBuilder &kernel) const;

  /// The low 32 bits of each sum.
  Value wrapped;
  /// Each sum in units, wrong by less than one for each term.
  Value coarse;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WIDESUMS_H
