#include "dialects/qnn/Tensors.h"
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

/// The operands and results of `op`, less its conditions and indices.
static SmallVector<Value> getData(Operation *op) {
  SmallVector<Value> data(op->getOperands());
  llvm::append_range(data, op->getResults());
  if (isa<SelectOp>(op))
    data.erase(data.begin());
  else if (isa<GatherElementsOp, GatherOp, ScatterNdOp>(op))
    data.erase(data.begin() + 1);
  else if (isa<EqualOp, GreaterOp, LessEqualOp, LessOp, TopKOp>(op))
    data.pop_back();
  return data;
}

LogicalResult detail::verifyOnePrecision(Operation *op) {
  SmallVector<Value> data = getData(op);
  Type last = graph::getElementType(data.back());
  for (Value each : data) {
    Type found = graph::getElementType(each);
    if (isFixedPoint(data.back()) ? !isFixedPoint(each) : found != last)
      return op->emitOpError() << "expected tensors that are all fixed-point "
                                  "or all of one type, found "
                               << found << " and " << last;
  }
  return success();
}

LogicalResult detail::verifySharedEncoding(Operation *op) {
  SmallVector<Value> data = getData(op);
  Type last = graph::getElementType(data.back());
  for (Value each : data)
    if (!isSameEncoding(graph::getElementType(each), last))
      return op->emitOpError()
             << "expected its inputs and its result to share an encoding, "
                "found "
             << graph::getElementType(each) << " and " << last;
  return success();
}

LogicalResult detail::verifyFixedEncoding(Operation *op) {
  if (Objection objection =
          checkFixedEncoding(op->getName().getStringRef(), op->getResult(0)))
    return op->emitOpError(*objection);
  return success();
}

} // namespace mlir::precast::qnn
