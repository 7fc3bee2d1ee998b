#include "dialects/graph/GraphOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::precast::graph {

static SmallVector<int64_t> join(ArrayRef<int64_t> first,
                                 ArrayRef<int64_t> second) {
  return llvm::to_vector(llvm::concat<const int64_t>(first, second));
}

KernelSpec ReshapeOp::getKernel() { return {"copy"}; }

LogicalResult ReshapeOp::verify() {
  // Its kernel copies stored values under any encoding.
  if (getElementType(getInput()) != getType().getElementType())
    return emitOpError() << "expected elements of type "
                         << getElementType(getInput()) << ", found "
                         << getType().getElementType();
  return success();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  auto inner = getInput().getDefiningOp<ReshapeOp>();
  if (!inner)
    return detail::foldIfSameType(*this);
  if (inner.getInput().getType() == getType())
    return inner.getInput();
  getInputMutable().assign(inner.getInput());
  return getResult();
}

KernelSpec BitcastOp::getKernel() { return {"bitcast"}; }

OpFoldResult BitcastOp::fold(FoldAdaptor) {
  return detail::foldIfSameType(*this);
}

bool isView(Operation *op) {
  if (auto conversion = dyn_cast_if_present<CastOp>(op))
    return getStorageType(conversion.getInput().getType()) ==
           getStorageType(conversion.getType());
  // The bounds of equal counts may differ.
  if (auto reshape = dyn_cast_if_present<ReshapeOp>(op))
    return getElementCount(reshape) <= getElementCount(reshape.getInput());
  return isa_and_present<BitcastOp>(op);
}

bool keepsElementOrder(ArrayRef<int64_t> shape, ArrayRef<int64_t> permutation) {
  return llvm::is_sorted(llvm::filter_to_vector(
      permutation, [&](int64_t axis) { return shape[axis] != 1; }));
}

FailureOr<Extents> TransposeOp::inferShape(Adaptor op,
                                           std::optional<Location> loc) {
  Extents shape = getExtents(op.getInput());
  ArrayRef<int64_t> permutation = op.getPermutation();
  auto axes = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  if (!std::is_permutation(axes.begin(), axes.end(), permutation.begin(),
                           permutation.end()))
    return emitOptionalError(loc, formatShape(permutation),
                             " is not a permutation of the axes of ",
                             formatShape(shape));
  return Extents(applyPermutation(ArrayRef<Extent>(shape), permutation));
}

KernelSpec TransposeOp::getKernel() {
  return {"transpose", llvm::to_vector(getPermutation())};
}

OpFoldResult TransposeOp::fold(FoldAdaptor) {
  auto inner = getInput().getDefiningOp<TransposeOp>();
  if (!inner)
    return isIdentityPermutation(getPermutation()) ? getInput() : nullptr;
  SmallVector<int64_t> both =
      applyPermutation(inner.getPermutation(), getPermutation());
  if (isIdentityPermutation(both))
    return inner.getInput();
  getInputMutable().assign(inner.getInput());
  setPermutation(both);
  return getResult();
}

LogicalResult TransposeOp::canonicalize(TransposeOp op,
                                        PatternRewriter &rewriter) {
  if (!keepsElementOrder(getShape(op.getInput()), op.getPermutation()))
    return failure();
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, op.getType(), op.getInput());
  return success();
}

FailureOr<Extents> ConcatOp::inferShape(Adaptor op,
                                        std::optional<Location> loc) {
  if (op.getInputs().empty())
    return emitOptionalError(loc, "expected at least one input");
  Extents first = getExtents(op.getInputs().front());
  int64_t axis = op.getAxis();
  if (failed(detail::verifyAxis(axis, first, loc)))
    return failure();
  Extents result(first);
  for (Value input : op.getInputs().drop_front()) {
    Extents shape = getExtents(input);
    if (shape.size() != first.size() ||
        shape.take_front(axis) != first.take_front(axis) ||
        shape.drop_front(axis + 1) != first.drop_front(axis + 1))
      return emitOptionalError(loc, "cannot join ", formatShape(first), " and ",
                               formatShape(shape), " along axis ", axis);
    result[axis] = result[axis] + shape[axis];
  }
  return result;
}

KernelSpec ConcatOp::getKernel() {
  return {"concat", {static_cast<int64_t>(getAxis())}};
}

OpFoldResult ConcatOp::fold(FoldAdaptor) {
  return detail::foldIfSameType(*this);
}

KernelSpec SliceOp::getKernel() {
  return {"slice", join(getStarts(), getSteps())};
}

OpFoldResult SliceOp::fold(FoldAdaptor) {
  if (llvm::any_of(getSteps(), [](int64_t step) { return step < 0; }))
    return nullptr;
  return detail::foldIfSameType(*this);
}

FailureOr<Extents> PadOp::inferShape(Adaptor op, std::optional<Location> loc) {
  Extents result = getExtents(op.getInput());
  for (ArrayRef<int64_t> pads : {op.getBefore(), op.getAfter()}) {
    if (pads.size() != result.size() || llvm::any_of(pads, [](int64_t pad) {
          return pad < 0 || pad > kMaxElements;
        }))
      return emitOptionalError(loc, "cannot pad ",
                               formatShape(getExtents(op.getInput())), " by ",
                               formatShape(pads));
    for (auto [extent, pad] : llvm::zip(result, pads))
      extent = extent + pad;
  }
  return result;
}

KernelSpec PadOp::getKernel() {
  return {"pad", join(getBefore(), getAfter()), {getValue().convertToFloat()}};
}

OpFoldResult PadOp::fold(FoldAdaptor) { return detail::foldIfSameType(*this); }

FailureOr<Extents> GatherOp::inferShape(Adaptor op,
                                        std::optional<Location> loc) {
  Extents shape = getExtents(op.getInput());
  int64_t axis = op.getAxis();
  if (failed(detail::verifyAxis(axis, shape, loc)))
    return failure();
  Extents result(shape.take_front(axis));
  result.append(getExtents(op.getIndices()));
  llvm::append_range(result, shape.drop_front(axis + 1));
  return result;
}

KernelSpec GatherOp::getKernel() {
  return {"gather", {static_cast<int64_t>(getAxis())}};
}

KernelSpec BroadcastOp::getKernel() { return {"broadcast"}; }

OpFoldResult BroadcastOp::fold(FoldAdaptor) {
  return detail::foldIfSameType(*this);
}

FailureOr<Extents> GatherElementsOp::inferShape(Adaptor op,
                                                std::optional<Location>) {
  return getExtents(op.getIndices());
}

KernelSpec GatherElementsOp::getKernel() {
  return {"gather_elements", {static_cast<int64_t>(getAxis())}};
}

FailureOr<Extents> ScatterElementsOp::inferShape(Adaptor op,
                                                 std::optional<Location>) {
  return getExtents(op.getInput());
}

KernelSpec ScatterElementsOp::getKernel() {
  return {"scatter_elements",
          {static_cast<int64_t>(getAxis()), static_cast<int64_t>(getKind())}};
}

} // namespace mlir::precast::graph
