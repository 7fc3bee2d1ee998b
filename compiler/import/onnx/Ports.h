#ifndef PRECAST_COMPILER_IMPORT_ONNX_PORTS_H
#define PRECAST_COMPILER_IMPORT_ONNX_PORTS_H

#include "compiler/import/Import.h"
#include "compiler/import/onnx/proto/Messages.h"

namespace mlir::precast::onnx {

/// Binds the inputs' dimensions, and restates the `dims` of `options` by the
/// names that the nodes look for.
FailureOr<SmallVector<Type>>
importInputTypes(const GraphProto &graph, ImportOptions &options, Location loc);

/// Checks what was computed against what the model declares.
LogicalResult verifyOutputs(ArrayRef<ValueInfoProto> outputs,
                            ValueRange results, Location loc);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_PORTS_H
