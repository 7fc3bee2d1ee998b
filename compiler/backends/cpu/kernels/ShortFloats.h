// Between f32 and the bits of f16 or bf16, as the portable cast converts them.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SHORTFLOATS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SHORTFLOATS_H

#include "compiler/backends/cpu/kernels/KernelBuilder.h"

namespace mlir::precast::cpu {

/// From a vector of i16.
Floats widenShort(KernelBuilder &kernel, Value bits, Type type);
/// To a vector of i16, rounding half to even.
Value narrowToShort(KernelBuilder &kernel, Floats values, Type type);

/// The narrowest type that holds each value of a constant of f32 exactly.
Type findExactType(Value constant);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SHORTFLOATS_H
