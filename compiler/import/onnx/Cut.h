#ifndef PRECAST_COMPILER_IMPORT_ONNX_CUT_H
#define PRECAST_COMPILER_IMPORT_ONNX_CUT_H

#include "compiler/import/onnx/proto/Messages.h"
#include "mlir/IR/Location.h"

namespace mlir::precast::onnx {

/// Makes the named tensors the outputs of `graph`, and drops the nodes and the
/// inputs that they do not need. The graph borrows the names.
LogicalResult cutGraph(GraphProto &graph, ArrayRef<std::string> outputs,
                       Location loc);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_CUT_H
