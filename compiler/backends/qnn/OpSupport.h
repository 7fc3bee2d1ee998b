#ifndef PRECAST_COMPILER_BACKENDS_QNN_OPSUPPORT_H
#define PRECAST_COMPILER_BACKENDS_QNN_OPSUPPORT_H

#include "compiler/backends/qnn/OpTable.h"
#include "compiler/backends/qnn/Soc.h"
#include "dialects/qnn/Shapes.h"

namespace mlir::precast::qnn {

/// Nothing if `op` converts to a valid `qnn` op that each SoC can run.
Objection checkSupport(Operation *op, const Fleet &fleet);

/// Whether `op` only adds an encoding to stored values, or drops it. QNN has no
/// such op, and needs none where the values enter or leave a graph.
bool isRelabeling(Operation *op);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_OPSUPPORT_H
