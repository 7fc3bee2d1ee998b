#include "dialects/qnn/Shapes.h"

namespace mlir::precast::qnn {

DenseIntElementsAttr getMatrixAttr(MLIRContext *context,
                                   ArrayRef<ArrayRef<int64_t>> columns) {
  int64_t rows = columns.front().size();
  SmallVector<int64_t> values;
  for (int64_t row : llvm::seq(rows))
    for (ArrayRef<int64_t> column : columns)
      values.push_back(column[row]);
  auto type =
      RankedTensorType::get({rows, static_cast<int64_t>(columns.size())},
                            IntegerType::get(context, 64));
  return DenseIntElementsAttr::get(type, values);
}

SmallVector<int64_t> getColumn(DenseIntElementsAttr matrix, int64_t column) {
  ArrayRef<int64_t> shape = matrix.getType().getShape();
  auto values = matrix.getValues<int64_t>();
  return llvm::map_to_vector(llvm::seq(shape[0]), [&](int64_t row) -> int64_t {
    return values[row * shape[1] + column];
  });
}

Shape getPooledShape(const graph::Window &window, ArrayRef<int64_t> input,
                     RoundingMode rounding) {
  Shape result(input);
  for (auto [axis, stride] : llvm::enumerate(window.strides)) {
    int64_t slack = window.padsBefore[axis] + input[axis + 1] +
                    window.padsAfter[axis] - window.getSpan(axis);
    result[axis + 1] = 1 + (rounding == RoundingMode::Ceil
                                ? llvm::divideCeilSigned(slack, stride)
                                : llvm::divideFloorSigned(slack, stride));
  }
  return result;
}

LogicalResult verifyResultShape(Operation *op, ArrayRef<int64_t> expected) {
  for (Value result : op->getResults())
    if (getShape(result) != expected)
      return op->emitOpError()
             << "expected a result of shape " << formatShape(expected)
             << ", found " << formatShape(getShape(result));
  return success();
}

LogicalResult verifyAxis(Operation *op, int64_t axis, Value value) {
  if (axis < 0 || axis >= graph::getTensorType(value).getRank())
    return op->emitOpError() << "there is no axis " << axis << " in "
                             << formatShape(getShape(value));
  return success();
}

LogicalResult verifyLastAxis(Operation *op, int64_t axis) {
  ArrayRef<int64_t> shape = getShape(op->getOperand(0));
  if (axis < 0 || axis != static_cast<int64_t>(shape.size()) - 1)
    return op->emitOpError() << "expected the last axis of "
                             << formatShape(shape) << ", found axis " << axis;
  return success();
}

LogicalResult verifyCounts(Operation *op, StringRef name,
                           ArrayRef<int64_t> values, size_t size) {
  if (values.size() != size || llvm::any_of(values, [](int64_t value) {
        return value < 1 || value > kMaxExtent;
      }))
    return op->emitOpError()
           << "expected " << name << " to be " << size
           << " positive counts, found " << formatShape(values);
  return success();
}

} // namespace mlir::precast::qnn
