// Sequences and optionals, which exist only while a model is imported. Each is
// a placeholder op whose operands are its tensors. An optional that holds a
// value is that value.

#ifndef PRECAST_COMPILER_IMPORT_ONNX_CONTAINERS_H
#define PRECAST_COMPILER_IMPORT_ONNX_CONTAINERS_H

#include "dialects/graph/Builder.h"

namespace mlir::precast::onnx {

Value buildSequence(graph::Builder &builder, ValueRange tensors);
Value buildEmptyOptional(graph::Builder &builder);

inline bool isSequence(Value value) { return isa<TupleType>(value.getType()); }
inline bool isEmptyOptional(Value value) {
  return isa<NoneType>(value.getType());
}
inline ValueRange getTensors(Value sequence) {
  return sequence.getDefiningOp()->getOperands();
}

/// Refuses any of `values` that is a container. They may be null. `role` names
/// them in an error.
LogicalResult expectTensors(ArrayRef<Value> values, const Twine &role,
                            Location loc);

/// Erases the placeholders within `root`, which nothing may use.
void eraseContainers(Operation *root);

} // namespace mlir::precast::onnx

#endif // PRECAST_COMPILER_IMPORT_ONNX_CONTAINERS_H
