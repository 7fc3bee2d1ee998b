// Which `graph` ops the NPU can run, and as what.

#ifndef PRECAST_COMPILER_BACKENDS_QNN_OPSUPPORT_H
#define PRECAST_COMPILER_BACKENDS_QNN_OPSUPPORT_H

#include "compiler/backends/qnn/Soc.h"
#include "dialects/graph/GraphOps.h"
#include "dialects/qnn/Shapes.h"

namespace mlir::precast::qnn {

/// Nothing if `op` converts to a valid `qnn` op that `soc` can run.
Objection checkSupport(Operation *op, const Soc &soc);

/// The encoding that the NPU imposes on the result of `op`, or null.
quant::UniformQuantizedType getFixedEncoding(Operation *op, unsigned bits);

/// Whether the second operand is one constant matrix, and any bias constant.
bool isFullyConnected(graph::MatMulOp op);

/// The rounding under which QNN gives `pool` its shape, if there is one.
std::optional<RoundingMode> findRoundingMode(Operation *pool,
                                             const graph::Window &window);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_OPSUPPORT_H
