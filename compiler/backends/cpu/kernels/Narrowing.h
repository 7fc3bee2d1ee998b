// From floats in registers to the integers that a tensor stores.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_NARROWING_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_NARROWING_H

#include "compiler/backends/cpu/kernels/KernelBuilder.h"

namespace mlir::precast::cpu {

/// Rounds half to even, adds the zero point of `tensor` if it has one, and
/// gives its stored integers. The values must be within its range, or else
/// `saturatesBelow` must hold.
Value roundToStored(KernelBuilder &kernel, Floats values, Value tensor);

/// Whether, for `width` elements of a quantized tensor, NaN and values below
/// its range become its lowest at no cost.
bool saturatesBelow(const Target &target, Value tensor, int64_t width);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_NARROWING_H
