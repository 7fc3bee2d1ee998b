#include "dialects/qnn/QnnOps.h"
#include "mlir/Interfaces/FunctionImplementation.h"

namespace mlir::precast::qnn {

ParseResult GraphOp::parse(OpAsmParser &parser, OperationState &result) {
  auto buildType = [](Builder &builder, ArrayRef<Type> inputs,
                      ArrayRef<Type> outputs,
                      function_interface_impl::VariadicFlag, std::string &) {
    return builder.getFunctionType(inputs, outputs);
  };
  return function_interface_impl::parseFunctionOp(
      parser, result, /*allowVariadic=*/false,
      getFunctionTypeAttrName(result.name), buildType,
      getArgAttrsAttrName(result.name), getResAttrsAttrName(result.name));
}

void GraphOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

LogicalResult GraphOp::verify() {
  for (Type type : getArgumentTypes())
    if (!isValidTensor(type))
      return emitOpError() << "expected QNN tensors as inputs, found " << type;
  for (Operation &op : getOps())
    if (!isa_and_present<QnnDialect>(op.getDialect()) || isa<GraphOp>(op))
      return op.emitOpError("cannot be in a QNN graph");
  return success();
}

FunctionType GraphOp::getDispatchType() {
  SmallVector<Type> inputs(getArgumentTypes());
  for (StaticOp tensor : getOps<StaticOp>())
    inputs.push_back(graph::getStorageType(tensor.getType()));
  return FunctionType::get(getContext(), inputs, getResultTypes());
}

LogicalResult ReturnOp::verify() {
  TypeRange expected = getParentOp().getResultTypes();
  if (TypeRange(getOperandTypes()) != expected)
    return emitOpError() << "expected values of types (" << expected
                         << "), found (" << getOperandTypes() << ")";
  return success();
}

} // namespace mlir::precast::qnn
