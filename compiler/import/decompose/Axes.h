// Steps along one axis, and tables of constants, that the families of
// decompositions share. As in graph::Builder, a null operand gives a null
// value.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_AXES_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_AXES_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

/// Refuses a table of indices or weights that is too large to compute when
/// compiling. Its shape may be anything that a model can ask for.
LogicalResult verifyTableShape(ArrayRef<int64_t> shape, Location loc);

/// Refuses a loop or a sequence that is too long to unroll.
LogicalResult verifyStepCount(int64_t steps, Location loc);

/// An i64 of rank 0.
Value buildIndex(graph::Builder &builder, int64_t value);
/// The i64s 0, `step`, 2 * `step` and so on, followed by `unitAxes` axes of
/// extent 1 so that they broadcast along an outer axis.
Value buildPositions(graph::Builder &builder, int64_t count,
                     size_t unitAxes = 0, int64_t step = 1);
Value buildTable(graph::Builder &builder, ArrayRef<double> values,
                 ArrayRef<int64_t> shape, Type elementType);
Value buildFilled(graph::Builder &builder, double value,
                  ArrayRef<int64_t> shape, Type elementType);

Value sliceAlong(graph::Builder &builder, Value input, int64_t axis,
                 int64_t start, int64_t count, int64_t step = 1);
/// The slice at `index`, without that axis.
Value takeAlong(graph::Builder &builder, Value input, int64_t axis,
                int64_t index);
Value gatherAlong(graph::Builder &builder, Value input, int64_t axis,
                  ArrayRef<int64_t> indices);
Value gatherAlong(graph::Builder &builder, Value input, int64_t axis,
                  Value indices);
/// Joins one or more tensors.
Value joinAlong(graph::Builder &builder, ArrayRef<Value> inputs, int64_t axis);
/// Joins one or more tensors along a new axis.
Value stackAlong(graph::Builder &builder, ArrayRef<Value> inputs, int64_t axis);
/// Adds an axis of extent 1.
Value addAxis(graph::Builder &builder, Value input, int64_t axis);
Value moveAxis(graph::Builder &builder, Value input, int64_t from, int64_t to);

/// `role` names the tensor in an error.
LogicalResult expectShape(Value value, ArrayRef<int64_t> shape, StringRef role,
                          Location loc);
LogicalResult expectRank(Value value, size_t rank, StringRef role,
                         Location loc);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_AXES_H
