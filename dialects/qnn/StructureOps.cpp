#include "dialects/graph/Constants.h"
#include "dialects/qnn/Shapes.h"
#include "dialects/qnn/Tensors.h"
#include "mlir/Interfaces/FunctionImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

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
    if (!isValidTensor(type) || graph::isPacked(getElementTypeOrSelf(type)))
      return emitOpError() << "expected QNN tensors as inputs, found " << type;
  for (Operation &op : getOps())
    if (!isa_and_present<QnnDialect>(op.getDialect()) || isa<GraphOp>(op))
      return op.emitOpError("cannot be in a QNN graph");
  return success();
}

LogicalResult GraphOp::verifyRegions() {
  DenseSet<Value> updated;
  for (OpOperand &output : front().getTerminator()->getOpOperands()) {
    Value old = getUpdatedArgument(output.getOperandNumber());
    if (!old)
      continue;
    Operation *writer = output.get().getDefiningOp();
    if (!updated.insert(old).second || !isNode(writer) ||
        !llvm::all_of(old.getUsers(), [&](Operation *reader) {
          return reader->isBeforeInBlock(writer);
        }))
      return emitOpError()
             << "expected one node to write result "
             << output.getOperandNumber()
             << ", after all that read the argument that it updates";
  }
  return success();
}

BlockArgument GraphOp::getUpdatedArgument(unsigned result) {
  auto index =
      getResultAttrOfType<IntegerAttr>(result, QnnDialect::kUpdatesAttrName);
  return index ? getArgument(index.getInt()) : nullptr;
}

SmallVector<Value> GraphOp::getDispatchInputs() {
  SmallVector<Value> inputs;
  for (Value argument : getArguments())
    if (getRole(argument) == Role::AppWrite)
      inputs.push_back(argument);
  for (StaticOp tensor : getOps<StaticOp>())
    if (!tensor.getValue())
      inputs.push_back(tensor);
  return inputs;
}

FunctionType GraphOp::getDispatchType() {
  auto inputs =
      llvm::map_to_vector(getDispatchInputs(), [](Value input) -> Type {
        RankedTensorType type = graph::getTensorType(input);
        return input.getDefiningOp() ? graph::getStorageType(type) : type;
      });
  return FunctionType::get(getContext(), inputs, getResultTypes());
}

static LogicalResult verifyEncoding(StaticOp op, BlockAttr blocks) {
  ArrayRef<int64_t> shape = getShape(op);
  if (failed(verifyCounts(op, "a block", blocks.getExtents(), shape.size())))
    return failure();
  int64_t count = 1;
  for (auto [extent, block] :
       llvm::zip(shape, blocks.getExtents().asArrayRef()))
    count *= llvm::divideCeilSigned(extent, block);
  if (op.getBits() || blocks.getScales().size() != count ||
      blocks.getOffsets().size() != count)
    return op.emitOpError()
           << "expected " << count << " scales and offsets, and whole elements";
  return success();
}

static LogicalResult verifyEncoding(StaticOp op, ExpansionAttr expansion) {
  if (failed(verifyAxis(op, expansion.getAxis(), op)))
    return failure();
  int64_t channels = getShape(op)[expansion.getAxis()];
  ArrayRef<int8_t> multipliers = expansion.getMultipliers();
  if (expansion.getScales().size() != channels || multipliers.empty() ||
      multipliers.size() % channels != 0 ||
      graph::getElementCount(op) % multipliers.size() != 0)
    return op.emitOpError()
           << "expected a scale, and equal blocks, for each of " << channels
           << " channels";
  if (llvm::any_of(multipliers,
                   [](int8_t each) { return each < 1 || each > 16; }))
    return op.emitOpError("expected multipliers from 1 to 16");
  return success();
}

LogicalResult StaticOp::verify() {
  RankedTensorType stored = graph::getStorageType(getType());
  if (getValue() &&
      (!graph::isConstantAttr(*getValue()) || getValue()->getType() != stored))
    return emitOpError() << "expected a value of type " << stored;
  if (getBits() && (!isFixedPoint(*this) || *getBits() == 0 ||
                    *getBits() > stored.getElementTypeBitWidth()))
    return emitOpError() << "cannot hold fixed-point values of " << *getBits()
                         << " bits in " << getType().getElementType();
  if (!getEncoding())
    return graph::isPacked(stored.getElementType()) &&
                   !graph::isQuantized(*this)
               ? emitOpError("expected an encoding for its 4-bit values")
               : success();
  if (Type element = getType().getElementType();
      !element.isInteger(4) && !element.isInteger(8))
    return emitOpError()
           << "expected an encoding over plain integers of 4 or 8 bits, found "
           << element;
  return TypeSwitch<Attribute, LogicalResult>(*getEncoding())
      .Case<BlockAttr, ExpansionAttr>(
          [&](auto encoding) { return verifyEncoding(*this, encoding); });
}

LogicalResult ReturnOp::verify() {
  TypeRange expected = getParentOp().getResultTypes();
  if (TypeRange(getOperandTypes()) != expected)
    return emitOpError() << "expected values of types (" << expected
                         << "), found (" << getOperandTypes() << ")";
  return success();
}

} // namespace mlir::precast::qnn
