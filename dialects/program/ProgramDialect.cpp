#include "dialects/graph/Constants.h"
#include "dialects/program/ProgramOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialects/program/ProgramDialect.cpp.inc"
#include "dialects/program/ProgramEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/program/ProgramAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/program/ProgramTypes.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/program/ProgramOps.cpp.inc"

namespace mlir::precast::program {

void ProgramDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/program/ProgramAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "dialects/program/ProgramTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/program/ProgramOps.cpp.inc"
      >();
}

Operation *ProgramDialect::materializeConstant(OpBuilder &builder,
                                               Attribute value, Type type,
                                               Location loc) {
  auto integer = dyn_cast<IntegerAttr>(value);
  return integer ? ScalarOp::create(builder, loc, type, integer) : nullptr;
}

LogicalResult MethodOp::verifyRegions() {
  llvm::StringSet<> inputs, outputs;
  for (Block &block : getBody()) {
    for (BlockArgument argument : block.getArguments())
      if (!argument.getType().isSignlessInteger(64))
        return emitOpError() << "expected block arguments of type i64, found "
                             << argument.getType();
    for (Operation &op : block) {
      if (op.getDialect() != (*this)->getDialect())
        return op.emitOpError("is not an instruction");
      bool isInput = isa<InputOp, ScalarInputOp>(op);
      if (!isInput && !isa<OutputOp, ScalarOutputOp>(op))
        continue;
      auto name = op.getAttrOfType<StringAttr>("name");
      if (!(isInput ? inputs : outputs).insert(name).second)
        return op.emitOpError() << "repeats the name " << name;
    }
  }
  return success();
}

void DelegateOp::build(OpBuilder &builder, OperationState &state,
                       StringRef name, StringRef backend,
                       ArrayRef<uint8_t> blob, ArrayRef<uint8_t> data) {
  auto copy = [&](ArrayRef<uint8_t> bytes) {
    return graph::copyToAttr(
        RankedTensorType::get(bytes.size(), builder.getI8Type()),
        {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
  };
  build(builder, state, name, backend, copy(blob), /*code_alignment=*/nullptr,
        data.empty() ? TypedAttr() : copy(data));
}

static bool holdsBytes(TypedAttr attribute) {
  return graph::isConstantAttr(attribute) &&
         cast<ShapedType>(attribute.getType()).getElementType().isInteger(8);
}

LogicalResult DelegateOp::verify() {
  if (!holdsBytes(getBlob()))
    return emitOpError("expected a blob of bytes");
  if (getDataAttr() && !holdsBytes(getDataAttr()))
    return emitOpError("expected bytes as data");
  return success();
}

} // namespace mlir::precast::program
