#ifndef PRECAST_COMPILER_IMPORT_ONNX_GRAPHIMPORTER_H
#define PRECAST_COMPILER_IMPORT_ONNX_GRAPHIMPORTER_H

#include "compiler/import/aimet/GivenEncodings.h"
#include "compiler/import/onnx/Functions.h"
#include "compiler/import/onnx/TensorLoader.h"
#include "mlir/IR/Builders.h"

namespace mlir::precast::onnx {

/// The inputs that a caller gives. Those with an initializer are constants.
SmallVector<const ValueInfoProto *> getArguments(const GraphProto &graph);

/// Converts the nodes of `graph`, which must all be supported, at the insertion
/// point of `builder`, inlining functions and subgraphs. `arguments` has a
/// value for each of `getArguments`. The result has one for each output.
FailureOr<SmallVector<Value>> importGraph(
    const GraphProto &graph, int64_t opset, ValueRange arguments,
    const FunctionTable &functions, const aimet::GivenEncodings &encodings,
    const ImportOptions &options, TensorLoader &tensors, OpBuilder &builder);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_GRAPHIMPORTER_H
