#ifndef PRECAST_COMPILER_EXPORT_OPERATORS_H
#define PRECAST_COMPILER_EXPORT_OPERATORS_H

#include "compiler/export/OnnxGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

/// Adds a method whose ops compute in float, where a `quantize` only marks a
/// tensor's encoding. It leaves unused constants in the method.
LogicalResult addMethod(func::FuncOp method, OnnxGraph &onnx);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_EXPORT_OPERATORS_H
