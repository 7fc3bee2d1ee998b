#include "dialects/graph/GraphOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::precast::graph {

std::optional<Extents> detail::broadcast(const Extents &lhs,
                                         const Extents &rhs) {
  if (lhs.size() != rhs.size())
    return std::nullopt;
  Extents result;
  for (auto [left, right] : llvm::zip(lhs, rhs)) {
    if (left != right && left != 1 && right != 1)
      return std::nullopt;
    result.push_back(left == 1 ? right : left);
  }
  return result;
}

FailureOr<Extents> detail::inferPointwiseShape(ValueRange operands,
                                               std::optional<Location> loc) {
  Extents result = getExtents(operands.front());
  for (Value operand : operands.drop_front()) {
    std::optional<Extents> both = broadcast(result, getExtents(operand));
    if (!both)
      return emitOptionalError(loc, "the shapes ", formatShape(result), " and ",
                               formatShape(getExtents(operand)),
                               " do not broadcast");
    result = std::move(*both);
  }
  return result;
}

OpFoldResult SelectOp::fold(FoldAdaptor operands) {
  auto condition =
      dyn_cast_if_present<SplatElementsAttr>(operands.getCondition());
  if (!condition)
    return nullptr;
  Value chosen = condition.getSplatValue<bool>() ? getIfTrue() : getIfFalse();
  return chosen.getType() == getType() ? chosen : nullptr;
}

OpFoldResult ClampOp::fold(FoldAdaptor) {
  float low = getMin().convertToFloat();
  float high = getMax().convertToFloat();
  bool changesNothing = low == -INFINITY && high == INFINITY;
  if (isQuantized(getInput())) {
    Encoding encoding = Encoding::get(getInput());
    changesNothing = encoding.quantize(low) == encoding.lowest &&
                     encoding.quantize(high) == encoding.highest;
  }
  return changesNothing ? detail::foldIfSameType(*this) : nullptr;
}

/// Merges two clamps, by passing the inner one's bounds through the outer one.
LogicalResult ClampOp::canonicalize(ClampOp op, PatternRewriter &rewriter) {
  auto inner = op.getInput().getDefiningOp<ClampOp>();
  // Quantized, the inner one may round.
  if (!inner || isQuantized(op))
    return failure();
  auto apply = [&](const APFloat &bound) {
    return llvm::minimum(llvm::maximum(bound, op.getMin()), op.getMax());
  };
  APFloat low = apply(inner.getMin());
  APFloat high = apply(inner.getMax());
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(inner.getInput());
    op.setMin(low);
    op.setMax(high);
  });
  return success();
}

OpFoldResult CastOp::fold(FoldAdaptor operands) {
  if (Attribute constant = operands.getInput(); constant && isView(*this))
    return constant;
  auto inner = getInput().getDefiningOp<CastOp>();
  // These lose nothing on the way.
  bool widens = inner && inner.getType().getElementType().isF64() &&
                isa<FloatType>(getElementType(inner.getInput()));
  if (!widens && !isView(inner))
    return detail::foldIfSameType(*this);
  if (inner.getInput().getType() == getType())
    return inner.getInput();
  getInputMutable().assign(inner.getInput());
  return getResult();
}

OpFoldResult QuantizeOp::fold(FoldAdaptor) {
  if (auto dequantize = getInput().getDefiningOp<DequantizeOp>())
    if (dequantize.getInput().getType() == getType())
      return dequantize.getInput();
  return detail::foldIfSameType(*this);
}

FailureOr<Extents> DequantizeBlocksOp::inferShape(Adaptor op,
                                                  std::optional<Location>) {
  return getExtents(op.getInput());
}

KernelSpec DequantizeBlocksOp::getKernel() {
  return {"dequantize_blocks", llvm::to_vector(getBlock())};
}

} // namespace mlir::precast::graph
