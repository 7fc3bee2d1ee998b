#include "dialects/qnn/Shapes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast::qnn {

static OpFoldResult foldIfSameType(Operation *op) {
  Value input = op->getOperand(0);
  return input.getType() == op->getResult(0).getType() ? input : nullptr;
}

static LogicalResult verifyRowForEachAxis(Operation *op,
                                          DenseIntElementsAttr matrix,
                                          int64_t columns) {
  int64_t expected[] = {graph::getTensorType(op->getOperand(0)).getRank(),
                        columns};
  ArrayRef<int64_t> found = matrix.getType().getShape();
  if (found != ArrayRef(expected))
    return op->emitOpError()
           << "expected a parameter of shape " << formatShape(expected)
           << ", found " << formatShape(found);
  return success();
}

LogicalResult ReshapeOp::verify() {
  if (getInput().getType().getNumElements() != getType().getNumElements())
    return emitOpError() << "cannot reshape "
                         << formatShape(getShape(getInput())) << " to "
                         << formatShape(getType().getShape());
  return success();
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  auto inner = getInput().getDefiningOp<ReshapeOp>();
  if (!inner)
    return foldIfSameType(*this);
  getInputMutable().assign(inner.getInput());
  return getResult();
}

LogicalResult TransposeOp::verify() {
  ArrayRef<int64_t> input = getShape(getInput());
  auto axes = llvm::to_vector(llvm::seq<int64_t>(input.size()));
  if (!std::is_permutation(axes.begin(), axes.end(), getPerm().begin(),
                           getPerm().end()))
    return emitOpError() << formatShape(getPerm())
                         << " is not a permutation of the axes of "
                         << formatShape(input);
  return verifyResultShape(*this, applyPermutation(input, getPerm()));
}

OpFoldResult TransposeOp::fold(FoldAdaptor) {
  auto inner = getInput().getDefiningOp<TransposeOp>();
  if (!inner)
    return isIdentityPermutation(getPerm()) ? foldIfSameType(*this) : nullptr;
  setPerm(applyPermutation(inner.getPerm(), getPerm()));
  getInputMutable().assign(inner.getInput());
  return getResult();
}

LogicalResult ConcatOp::verify() {
  Shape expected(getType().getShape());
  uint64_t axis = getAxis();
  if (axis >= expected.size())
    return emitOpError() << "there is no axis " << static_cast<int64_t>(axis)
                         << " in " << formatShape(expected);
  expected[axis] = 0;
  for (Value input : getInputs()) {
    ArrayRef<int64_t> shape = getShape(input);
    if (shape.size() != expected.size() ||
        shape.take_front(axis) != ArrayRef(expected).take_front(axis) ||
        shape.drop_front(axis + 1) != ArrayRef(expected).drop_front(axis + 1))
      return emitOpError() << formatShape(shape) << " is not a part of "
                           << formatShape(getType().getShape())
                           << " along axis " << axis;
    expected[axis] += shape[axis];
  }
  return verifyResultShape(*this, expected);
}

OpFoldResult ConcatOp::fold(FoldAdaptor) { return foldIfSameType(*this); }

LogicalResult StridedSliceOp::verify() {
  if (failed(verifyRowForEachAxis(*this, getRanges(), 3)))
    return failure();
  Shape expected;
  for (auto [extent, begin, end, stride] :
       llvm::zip(getShape(getInput()), getColumn(getRanges(), 0),
                 getColumn(getRanges(), 1), getColumn(getRanges(), 2))) {
    if (begin < 0 || begin >= extent || end < -1 || end > extent ||
        stride == 0 || stride < -kMaxExtent || stride > kMaxExtent)
      return emitOpError() << "the range " << formatShape({begin, end, stride})
                           << " does not suit an axis of " << extent;
    expected.push_back(llvm::divideCeilSigned(end - begin, stride));
  }
  return verifyResultShape(*this, expected);
}

OpFoldResult StridedSliceOp::fold(FoldAdaptor) {
  if (llvm::any_of(getColumn(getRanges(), 2),
                   [](int64_t stride) { return stride < 0; }))
    return nullptr;
  return foldIfSameType(*this);
}

LogicalResult PadOp::verify() {
  if (failed(verifyRowForEachAxis(*this, getPadAmount(), 2)))
    return failure();
  Shape expected(getShape(getInput()));
  for (auto [index, pad] :
       llvm::enumerate(getPadAmount().getValues<int64_t>())) {
    if (pad < 0 || pad > kMaxExtent)
      return emitOpError() << "cannot pad by " << pad;
    expected[index / 2] += pad;
  }
  return verifyResultShape(*this, expected);
}

OpFoldResult PadOp::fold(FoldAdaptor) { return foldIfSameType(*this); }

} // namespace mlir::precast::qnn
