#ifndef PRECAST_COMPILER_IMPORT_ONNX_SUPPORT_H
#define PRECAST_COMPILER_IMPORT_ONNX_SUPPORT_H

#include "compiler/import/onnx/Functions.h"

namespace mlir::precast::onnx {

/// Reports, in one error, every node that has no converter: those of `graph`,
/// of its subgraphs, and of the functions that any of them call.
LogicalResult verifyOpsAreSupported(const GraphProto &graph, int64_t opset,
                                    const FunctionTable &functions,
                                    Location loc);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_SUPPORT_H
