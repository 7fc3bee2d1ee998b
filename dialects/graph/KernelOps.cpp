// What all the ops that have a portable kernel share.

#include "dialects/graph/Agreement.h"
#include "dialects/graph/Expansion.h"
#include "dialects/graph/GraphOps.h"
#include "dialects/graph/KernelInvocation.h"

namespace mlir::precast::graph {

FailureOr<Extents> inferResultShape(Operation *op) {
  SmallVector<ShapedTypeComponents, 1> results;
  if (failed(cast<InferShapedTypeOpInterface>(op).inferReturnTypeComponents(
          op->getContext(), op->getLoc(), op->getOperands(),
          op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
          op->getRegions(), results)))
    return failure();
  auto extents =
      dyn_cast_if_present<ExtentsAttr>(results.front().getAttribute());
  return extents ? extents.getValues() : Extents(results.front().getDims());
}

/// `type`, as it is when each symbol is greatest.
static Type fixAtMax(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  return RankedTensorType::get(
      llvm::map_to_vector(getExtents(tensor),
                          [](const Extent &each) {
                            return std::max<int64_t>(each.evaluateAtMax(), 0);
                          }),
      tensor.getElementType());
}

/// The kernel of a broadcast would take any extent that is equal at the bounds.
static LogicalResult verifyBroadcast(BroadcastOp op) {
  Extents from = getExtents(op.getInput()), to = getExtents(op.getType());
  if (detail::broadcast(from, to) == to)
    return success();
  return op.emitError() << "cannot broadcast " << formatShape(from) << " to "
                        << formatShape(to);
}

LogicalResult detail::verifyKernelOp(Operation *op) {
  if (isa<InferShapedTypeOpInterface>(op)) {
    FailureOr<Extents> expected = inferResultShape(op);
    if (failed(expected))
      return failure();
    Extents found = getExtents(op->getResult(0));
    if (found != *expected)
      return op->emitOpError()
             << "expected a result of shape " << formatShape(*expected)
             << ", found " << formatShape(found);
  }
  SmallVector<Type> operands(op->getOperandTypes()),
      results(op->getResultTypes());
  if (needsExpansion(op))
    for (Type &type : llvm::concat<Type>(operands, results))
      type = getRealType(cast<RankedTensorType>(type));
  if (hasVaryingTypes(op)) {
    if (isa<ReshapeOp>(op))
      return success();
    if (failed(isa<BroadcastOp>(op) ? verifyBroadcast(cast<BroadcastOp>(op))
                                    : verifyAgreement(op)))
      return failure();
    for (Type &type : llvm::concat<Type>(operands, results))
      type = fixAtMax(type);
  }
  return KernelInvocation(cast<KernelOp>(op).getKernel(), operands, results)
      .check([&] { return op->emitError(); });
}

LogicalResult detail::verifyAxis(int64_t axis, const Extents &shape,
                                 std::optional<Location> loc) {
  if (axis >= 0 && axis < static_cast<int64_t>(shape.size()))
    return success();
  return emitOptionalError(loc, "there is no axis ", axis, " in ",
                           formatShape(shape));
}

OpFoldResult detail::foldIfSameType(Operation *op) {
  Value input = op->getOperand(0);
  return input.getType() == op->getResult(0).getType() ? input : nullptr;
}

} // namespace mlir::precast::graph
