#include "compiler/plan/ScalarPorts.h"

#include "dialects/graph/GraphOps.h"
#include "dialects/program/ProgramOps.h"

namespace mlir::precast {

using namespace program;

static bool suitsPort(Attribute scalar, Type type) {
  auto tensor = cast<RankedTensorType>(type);
  Type element = tensor.getElementType();
  if (tensor.getRank() != 0 || !(element.isSignlessInteger(64) ||
                                 element.isF64() || element.isInteger(1)))
    return false;
  if (auto range = dyn_cast<DenseI64ArrayAttr>(scalar))
    return element.isInteger(64) && range.size() == 2 && range[0] <= range[1];
  return isa<UnitAttr>(scalar) ||
         (isa<FloatAttr, IntegerAttr>(scalar) &&
          cast<TypedAttr>(scalar).getType() == element);
}

LogicalResult verifyScalarPorts(func::FuncOp function) {
  StringRef key = graph::GraphDialect::kScalarAttrName;
  auto verify = [&](Attribute scalar, Type type) -> LogicalResult {
    if (!scalar || suitsPort(scalar, type))
      return success();
    return function.emitError()
           << key << " = " << scalar << " does not suit a port of " << type;
  };
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (failed(verify(function.getArgAttr(index, key), type)))
      return failure();
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (failed(verify(function.getResultAttr(index, key), type)))
      return failure();
  return success();
}

static ScalarKind getKind(Type elementType) {
  if (elementType.isF64())
    return ScalarKind::Float;
  return elementType.isInteger(1) ? ScalarKind::Bool : ScalarKind::Int;
}

Value buildScalarInput(OpBuilder &builder, Value argument, StringAttr name,
                       Attribute scalar, Value buffer) {
  Location loc = argument.getLoc();
  IntegerAttr fixed;
  if (auto real = dyn_cast<FloatAttr>(scalar))
    fixed = builder.getI64IntegerAttr(
        real.getValue().bitcastToAPInt().getZExtValue());
  else if (auto integer = dyn_cast<IntegerAttr>(scalar))
    fixed = builder.getI64IntegerAttr(integer.getValue().getZExtValue());
  auto input =
      ScalarInputOp::create(builder, loc, builder.getI64Type(), name.getValue(),
                            getKind(graph::getElementType(argument)), fixed,
                            dyn_cast<DenseI64ArrayAttr>(scalar));
  if (buffer)
    KernelOp::create(builder, loc, TypeRange(), "fill_scalar", ValueRange(),
                     buffer, input.getResult(), ArrayRef<int64_t>(),
                     ArrayRef<float>());
  return input;
}

void buildScalarOutput(OpBuilder &builder, Value buffer, StringAttr name,
                       size_t position) {
  Location loc = buffer.getLoc();
  auto read = KernelOp::create(
      builder, loc, builder.getI64Type(), "read_scalar", buffer, ValueRange(),
      ValueRange(), ArrayRef<int64_t>(), ArrayRef<float>());
  Type type = cast<BufferType>(buffer.getType()).getTensor().getElementType();
  ScalarOutputOp::create(builder, loc, name.getValue(), getKind(type),
                         read.getResult(0),
                         builder.getI64IntegerAttr(position));
}

} // namespace mlir::precast
