#include "dialects/graph/GraphOps.h"

namespace mlir::precast::graph {

bool isCondition(Value value) {
  return getElementType(value).isInteger(1) && getElementCount(value) == 1;
}

LogicalResult IfOp::verify() {
  if (!isCondition(getCondition()))
    return emitOpError() << "expected one i1 as the condition, found "
                         << getCondition().getType();
  return success();
}

LogicalResult WhileOp::verify() {
  if (getInitial().empty() || !isCondition(getInitial().front()))
    return emitOpError("expected one i1 as the first operand");
  TypeRange types = getOperandTypes();
  if (types != TypeRange(getResultTypes()) ||
      types != TypeRange(getBody()->getArgumentTypes()))
    return emitOpError() << "expected arguments and results of types (" << types
                         << ")";
  return success();
}

} // namespace mlir::precast::graph
