#include "dialects/qnn/QnnOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialects/qnn/QnnDialect.cpp.inc"
#include "dialects/qnn/QnnEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/qnn/QnnAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/qnn/QnnOps.cpp.inc"

namespace mlir::precast::qnn {

void QnnDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/qnn/QnnAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/qnn/QnnOps.cpp.inc"
      >();
}

LogicalResult detail::verifyOnePrecision(Operation *op) {
  Type result = graph::getElementType(op->getResult(0));
  for (Value operand : op->getOperands()) {
    Type found = graph::getElementType(operand);
    if (result.isF32() ? !found.isF32() : !graph::isQuantized(operand))
      return op->emitOpError()
             << "expected tensors that are all f32 or all fixed-point, found "
             << found << " and " << result;
  }
  return success();
}

LogicalResult detail::verifySharedEncoding(Operation *op) {
  Type result = graph::getElementType(op->getResult(0));
  for (Value operand : op->getOperands())
    if (!isSameEncoding(graph::getElementType(operand), result))
      return op->emitOpError()
             << "expected its inputs and its result to share an encoding, "
                "found "
             << graph::getElementType(operand) << " and " << result;
  return success();
}

LogicalResult detail::verifyFixedEncoding(Operation *op) {
  if (Objection objection =
          checkFixedEncoding(op->getName().getStringRef(), op->getResult(0)))
    return op->emitOpError(*objection);
  return success();
}

} // namespace mlir::precast::qnn
