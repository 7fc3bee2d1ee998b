// What the ops that have subgraphs share.

#ifndef PRECAST_COMPILER_IMPORT_ONNX_OPS_BODIES_H
#define PRECAST_COMPILER_IMPORT_ONNX_OPS_BODIES_H

#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

/// Inlines a subgraph that has `extra` outputs before one for each of the
/// node's.
FailureOr<SmallVector<Value>> inlineBody(Node &node, StringRef name,
                                         ArrayRef<Value> arguments,
                                         size_t extra = 0);

LogicalResult addResults(Node &node, ArrayRef<Value> values);

/// Each value that a loop carries must be given, and have an output.
LogicalResult verifyCarried(Node &node, ArrayRef<Value> initial);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_OPS_BODIES_H
