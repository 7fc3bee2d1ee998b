#include "dialects/graph/Constants.h"
#include "dialects/graph/GraphOps.h"

namespace mlir::precast::graph {

LogicalResult ConstantOp::verify() {
  if (!isConstantAttr(getValue()))
    return emitOpError("expected dense, resource or deferred elements");
  Type expected = getStorageType(getType());
  if (getValue().getType() != expected || varies(getResult()))
    return emitOpError() << "expected a value of type " << expected
                         << ", found " << getValue().getType();
  return success();
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult YieldOp::verify() {
  Operation *parent = (*this)->getParentOp();
  auto repeat = dyn_cast<RepeatOp>(parent);
  SmallVector<Type> expected =
      repeat ? repeat.getYieldedTypes()
             : SmallVector<Type>(parent->getResultTypes());
  if (!llvm::equal(getOperandTypes(), expected))
    return emitOpError() << "expected values of types (" << expected
                         << "), found (" << getOperandTypes() << ")";
  return success();
}

LogicalResult DispatchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  if (!symbols.lookupNearestSymbolFrom(*this, getDelegateAttr()))
    return emitOpError() << "refers to an unknown delegate "
                         << getDelegateAttr();
  return success();
}

} // namespace mlir::precast::graph
