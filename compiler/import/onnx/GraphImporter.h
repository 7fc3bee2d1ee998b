#ifndef PRECAST_COMPILER_IMPORT_ONNX_GRAPHIMPORTER_H
#define PRECAST_COMPILER_IMPORT_ONNX_GRAPHIMPORTER_H

#include "compiler/import/onnx/TensorLoader.h"
#include "mlir/IR/Builders.h"

namespace mlir::precast::onnx {

/// Reports, in one error, every node of `graph` that has no converter.
LogicalResult verifyOpsAreSupported(const GraphProto &graph, int64_t opset,
                                    Location loc);

/// The inputs that a caller gives. Those with an initializer are constants.
SmallVector<const ValueInfoProto *> getArguments(const GraphProto &graph);

/// Converts the nodes of `graph`, which must all be supported, at the insertion
/// point of `builder`. `arguments` has a value for each of `getArguments`. The
/// result has one for each output.
FailureOr<SmallVector<Value>> importGraph(const GraphProto &graph,
                                          int64_t opset, ValueRange arguments,
                                          TensorLoader &tensors,
                                          OpBuilder &builder);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_GRAPHIMPORTER_H
