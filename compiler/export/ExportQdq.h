#ifndef PRECAST_COMPILER_EXPORT_EXPORTQDQ_H
#define PRECAST_COMPILER_EXPORT_EXPORTQDQ_H

#include "dialects/graph/GraphOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast {

/// The bytes of an ONNX model in QDQ form, which means what the module's one
/// method does and has its inputs and outputs. The module is left as it is.
FailureOr<std::string> exportQdq(ModuleOp module);

/// The same for one partition, with `inputs` in that order. They are all that
/// it uses, other than constants.
FailureOr<std::string> exportQdq(graph::PartitionOp partition,
                                 ArrayRef<Value> inputs);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EXPORT_EXPORTQDQ_H
