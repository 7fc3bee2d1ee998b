// runtime/kernels/Exponential.h as vector code, operation for operation. MLIR's
// own approximations round differently, which a quantized result would show.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_TRANSCENDENTALS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_TRANSCENDENTALS_H

#include "compiler/backends/cpu/kernels/Floats.h"

namespace mlir::precast::cpu {

Floats emitExponential(Floats x);
Floats emitGelu(Floats x);
Floats emitGeluByTanh(Floats x);
Floats emitSigmoid(Floats x);
Floats emitTanh(Floats x);

/// The exponential of what is not positive, for a softmax. It is as accurate,
/// but its bits are its own, and it gives zero for the least subnormals.
Floats emitFastDecay(Floats x);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_TRANSCENDENTALS_H
