// From stored elements to the numbers that kernels compute with.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_CENTERING_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_CENTERING_H

#include "compiler/backends/cpu/kernels/KernelBuilder.h"

namespace mlir::precast::cpu {

/// Stored elements of a tensor, less any zero point. A bool is 0 or 1, and a
/// plain integer is rounded to f32.
Floats center(KernelBuilder &kernel, Value tensor, Value stored);
Floats loadCentered(KernelBuilder &kernel, Value tensor, const Index &offset,
                    int64_t width);

/// The zero point of a quantized tensor, as integers of `bits` bits.
Value getZeroPoint(KernelBuilder &kernel, Value tensor, int64_t width,
                   unsigned bits);

/// Stored elements of a quantized tensor, less its zero point, as i32.
Value centerIntegers(KernelBuilder &kernel, Value tensor, Value stored);

/// What takes the `operand` of a quantized op to units of its result's scale.
Floats getRescale(KernelBuilder &kernel, Operation *op, unsigned operand,
                  int64_t width);

/// 1 where `mask` is set and 0 elsewhere, as wide as `like`.
Floats toTruth(Value mask, Floats like);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_CENTERING_H
