// Which ops have generated code.

#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUPPORT_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUPPORT_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast::cpu {

/// Nothing if a kernel can compute `op`, and else the reason.
std::optional<std::string> whyNoKernel(Operation *op);

/// Whether it is f32, or quantized per tensor to 8 or 16 bits.
bool isActivation(Value value);

/// Whether there is one matrix or filter that can be packed ahead of time.
bool hasPackableWeights(Operation *op);

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_SUPPORT_H
