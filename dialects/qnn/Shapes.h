// The parameters that decide shapes, and the shapes that follow from them.

#ifndef PRECAST_DIALECTS_QNN_SHAPES_H
#define PRECAST_DIALECTS_QNN_SHAPES_H

#include "dialects/graph/Window.h"
#include "dialects/qnn/QnnOps.h"

namespace mlir::precast::qnn {

using graph::formatShape;
using graph::getShape;
using graph::Shape;

/// A parameter with a row for each axis, such as `pad_amount`.
DenseIntElementsAttr getMatrixAttr(MLIRContext *context,
                                   ArrayRef<ArrayRef<int64_t>> columns);
SmallVector<int64_t> getColumn(DenseIntElementsAttr matrix, int64_t column);

/// What QNN makes of a valid window. Unlike `graph`, it keeps a last window
/// that starts in the padding.
Shape getPooledShape(const graph::Window &window, ArrayRef<int64_t> input,
                     RoundingMode rounding);

/// Of every result.
LogicalResult verifyResultShape(Operation *op, ArrayRef<int64_t> expected);
/// `axis` is one of those of `value`.
LogicalResult verifyAxis(Operation *op, int64_t axis, Value value);
LogicalResult verifyLastAxis(Operation *op, int64_t axis);
/// The parameter `name` has `size` values, each from 1 to `kMaxExtent`.
LogicalResult verifyCounts(Operation *op, StringRef name,
                           ArrayRef<int64_t> values, size_t size);

} // namespace mlir::precast::qnn

#endif // PRECAST_DIALECTS_QNN_SHAPES_H
