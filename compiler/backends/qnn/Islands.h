#ifndef PRECAST_COMPILER_BACKENDS_QNN_ISLANDS_H
#define PRECAST_COMPILER_BACKENDS_QNN_ISLANDS_H

#include "compiler/backends/qnn/Soc.h"

namespace mlir::precast::qnn {

/// Whether ops that the NPU cannot run cut `op` off from all arithmetic that it
/// can, so that the data would travel there and back only to be rearranged.
bool isOnIdleIsland(Operation *op, const Soc &soc);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_ISLANDS_H
