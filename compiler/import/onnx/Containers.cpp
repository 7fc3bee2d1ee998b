#include "compiler/import/onnx/Containers.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast::onnx {

static Value buildPlaceholder(graph::Builder &builder, Type type,
                              ValueRange tensors) {
  return UnrealizedConversionCastOp::create(builder.getOpBuilder(),
                                            builder.getLoc(), type, tensors)
      .getResult(0);
}

Value buildSequence(graph::Builder &builder, ValueRange tensors) {
  if (llvm::is_contained(tensors, Value()))
    return nullptr;
  return buildPlaceholder(builder, builder.getOpBuilder().getTupleType({}),
                          tensors);
}

Value buildEmptyOptional(graph::Builder &builder) {
  return buildPlaceholder(builder, builder.getOpBuilder().getNoneType(), {});
}

LogicalResult expectTensors(ArrayRef<Value> values, const Twine &role,
                            Location loc) {
  for (Value value : values)
    if (value && (isSequence(value) || isEmptyOptional(value)))
      return emitError(loc)
             << "expected only tensors as " << role << ", found "
             << (isSequence(value) ? "a sequence" : "an empty optional");
  return success();
}

void eraseContainers(Operation *root) {
  root->walk(
      [](UnrealizedConversionCastOp placeholder) { placeholder.erase(); });
}

} // namespace mlir::precast::onnx
