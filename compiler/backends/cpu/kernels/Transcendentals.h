// runtime/kernels/Exponential.h as vector code, operation for operation. MLIR's
// own approximations round differently, which a quantized result would show.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_TRANSCENDENTALS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_TRANSCENDENTALS_H

#include "compiler/backends/cpu/kernels/Floats.h"

namespace mlir::precast::cpu {

/// Whether a result must have the bits of the portable kernels. A float need
/// not, and may fuse a multiply with an add.
enum class Bits : uint8_t { Portable, Any };

Floats emitDecay(Floats x, Bits bits);
Floats emitExponential(Floats x);
Floats emitGelu(Floats x, Bits bits);
Floats emitGeluByTanh(Floats x, Bits bits);
Floats emitSigmoid(Floats x, Bits bits);
Floats emitTanh(Floats x);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_TRANSCENDENTALS_H
