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

LogicalResult RepeatOp::verify() {
  TypeRange carried = getOperandTypes();
  SmallVector<Type> arguments = {
      RankedTensorType::get({}, IntegerType::get(getContext(), 64))};
  llvm::append_range(arguments, carried);
  if (TypeRange(arguments) != TypeRange(getBody()->getArgumentTypes()) ||
      TypeRange(getResultTypes()).take_front(carried.size()) != carried)
    return emitOpError() << "expected a step's number and then arguments, and "
                            "first results, of types ("
                         << carried << ")";
  for (Value stacked : getResults().drop_front(carried.size()))
    if (getShape(stacked).take_front() != ArrayRef<int64_t>(getCount()) ||
        getExtents(stacked).front() !=
            getExtents(getResults().back()).front() ||
        isPacked(getElementType(stacked)))
      return emitOpError() << "cannot stack " << getCount() << " steps as "
                           << stacked.getType();
  return success();
}

SmallVector<Type> RepeatOp::getYieldedTypes() {
  SmallVector<Type> types(getOperandTypes());
  for (Value stacked : getResults().drop_front(types.size()))
    types.push_back(getTensorType(getExtents(stacked).drop_front(),
                                  getElementType(stacked)));
  return types;
}

} // namespace mlir::precast::graph
