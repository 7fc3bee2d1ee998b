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
  if (failed(verifyAxis(*this, axis, getResult())))
    return failure();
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
  auto has = [](std::optional<uint32_t> mask, size_t axis) {
    return (mask.value_or(0) >> axis & 1) != 0;
  };
  Shape expected;
  auto addNewAxes = [&] {
    while (expected.size() < runtime::kMaxRank &&
           has(getNewAxesMask(), expected.size()))
      expected.push_back(1);
  };
  for (auto [axis, extent, begin, end, stride] :
       llvm::enumerate(getShape(getInput()), getColumn(getRanges(), 0),
                       getColumn(getRanges(), 1), getColumn(getRanges(), 2))) {
    if (has(getBeginMask(), axis))
      begin = stride > 0 ? 0 : extent - 1;
    if (has(getEndMask(), axis))
      end = stride > 0 ? extent : -1;
    if (begin < 0 || begin >= extent || end < -1 || end > extent ||
        stride == 0 || stride < -kMaxExtent || stride > kMaxExtent)
      return emitOpError() << "the range " << formatShape({begin, end, stride})
                           << " does not suit an axis of " << extent;
    addNewAxes();
    if (!has(getShrinkAxes(), axis))
      expected.push_back(llvm::divideCeilSigned(end - begin, stride));
  }
  addNewAxes();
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
    int64_t extent = getShape(getInput())[index / 2];
    if ((getScheme() == PadScheme::Reflect && pad >= extent) ||
        (getScheme() == PadScheme::Symmetric && pad > extent))
      return emitOpError() << "cannot mirror " << pad
                           << " elements of an axis of " << extent;
    expected[index / 2] += pad;
  }
  return verifyResultShape(*this, expected);
}

OpFoldResult PadOp::fold(FoldAdaptor) { return foldIfSameType(*this); }

LogicalResult TileOp::verify() {
  Shape expected(getShape(getInput()));
  if (failed(verifyCounts(*this, "multiples", getMultiples(), expected.size())))
    return failure();
  for (auto [extent, multiple] : llvm::zip(expected, getMultiples()))
    extent *= multiple;
  return verifyResultShape(*this, expected);
}

OpFoldResult TileOp::fold(FoldAdaptor) { return foldIfSameType(*this); }

static LogicalResult verifyStack(Operation *op, Value whole, ValueRange slices,
                                 int64_t axis) {
  if (failed(verifyAxis(op, axis, whole)))
    return failure();
  Shape expected(getShape(whole));
  int64_t count = expected[axis];
  expected.erase(expected.begin() + axis);
  if (static_cast<int64_t>(slices.size()) != count ||
      llvm::any_of(slices, [&](Value slice) {
        return getShape(slice) != ArrayRef(expected);
      }))
    return op->emitOpError() << "expected " << count << " slices of shape "
                             << formatShape(expected);
  return success();
}

LogicalResult PackOp::verify() {
  return verifyStack(*this, getResult(), getInputs(), getAxis());
}

LogicalResult UnPackOp::verify() {
  return verifyStack(*this, getInput(), getParts(), getAxis());
}

LogicalResult SplitOp::verify() {
  if (failed(verifyAxis(*this, getAxis(), getInput())))
    return failure();
  Shape expected(getShape(getInput()));
  SmallVector<int64_t> ends(getSplitIndex());
  ends.push_back(expected[getAxis()]);
  if (ends.size() != getParts().size())
    return emitOpError() << "expected " << ends.size() << " parts, found "
                         << getParts().size();
  int64_t start = 0;
  for (auto [part, end] : llvm::zip(getParts(), ends)) {
    expected[getAxis()] = std::clamp<int64_t>(end, 0, kMaxExtent + 1) - start;
    if (getShape(part) != ArrayRef(expected))
      return emitOpError() << "expected a part of shape "
                           << formatShape(expected) << ", found "
                           << formatShape(getShape(part));
    start = end;
  }
  return success();
}

} // namespace mlir::precast::qnn
