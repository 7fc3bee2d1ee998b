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
  ArrayRef<int64_t> found = getShape(op->getResult(0));
  if (found == expected)
    return success();
  return op->emitOpError() << "expected a result of shape "
                           << formatShape(expected) << ", found "
                           << formatShape(found);
}

} // namespace mlir::precast::qnn
