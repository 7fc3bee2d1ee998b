#ifndef PRECAST_COMPILER_BACKENDS_QNN_GRAPHWRITER_H
#define PRECAST_COMPILER_BACKENDS_QNN_GRAPHWRITER_H

#include "compiler/backends/qnn/Soc.h"
#include "dialects/qnn/Tensors.h"

namespace mlir::precast::qnn {

/// Where the NATIVE tensors of a graph lie.
struct Workspace {
  DenseMap<Value, int64_t> offsets;
  int64_t bytes = 0;
};

/// The graph as runtime/schema/qnn.fbs describes it. Its outputs must be
/// distinct results of nodes, and all other results must be in the workspace.
FailureOr<std::vector<uint8_t>> writeGraph(GraphOp op, const Fleet &fleet,
                                           const Workspace &workspace);

} // namespace mlir::precast::qnn

#endif // PRECAST_COMPILER_BACKENDS_QNN_GRAPHWRITER_H
