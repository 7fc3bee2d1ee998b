// Steps along one axis, and tables of constants, that the families of
// decompositions share. As in graph::Builder, a null operand gives a null
// value.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_AXES_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_AXES_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

using graph::Extent;
using graph::Extents;
using graph::getExtents;

/// `axis` as an index below `rank`. A negative one counts from the end.
FailureOr<int64_t> normalizeAxis(int64_t axis, int64_t rank, Location loc);
/// The same for each of `axes`, which must be distinct.
FailureOr<graph::Shape> normalizeAxes(ArrayRef<int64_t> axes, int64_t rank,
                                      Location loc);

/// `shape`, with any -1 replaced by what the others leave of the elements of a
/// tensor of shape `whole`. Nothing if that cannot be told.
std::optional<Extents> completeShape(Extents shape, Extents whole);

/// Refuses a table of indices or weights that is too large to compute when
/// compiling. Its shape may be anything that a model can ask for.
LogicalResult verifyTableShape(ArrayRef<int64_t> shape, Location loc);

/// Refuses a loop or a sequence that is too long to unroll.
LogicalResult verifyStepCount(int64_t steps, Location loc);

/// An i64 of rank 0.
Value buildIndex(graph::Builder &builder, const Extent &value);
/// The i64s 0, `step`, 2 * `step` and so on, followed by `unitAxes` axes of
/// extent 1 so that they broadcast along an outer axis.
Value buildPositions(graph::Builder &builder, const Extent &count,
                     size_t unitAxes = 0, const Extent &step = 1);
Value buildTable(graph::Builder &builder, ArrayRef<double> values,
                 ArrayRef<int64_t> shape, Type elementType);
Value buildFilled(graph::Builder &builder, double value, const Extents &shape,
                  Type elementType);

/// Evenly spaced positions along an axis.
struct Stretch {
  /// From `start` towards `end`. Those count from the end of an axis of
  /// `extent` if they are negative, and are then clamped to it.
  static Stretch between(int64_t axis, const Extent &extent,
                         const Extent &start, const Extent &end, int64_t step);

  int64_t axis = 0;
  Extent start = 0;
  Extent count = 0;
  int64_t step = 1;
};

/// A position that counts from the end if it is negative, counted from the
/// start.
Extent resolvePosition(const Extent &position, const Extent &extent);

/// The stretches are for distinct axes.
Value buildSlice(graph::Builder &builder, Value input,
                 ArrayRef<Stretch> stretches);
Value sliceAlong(graph::Builder &builder, Value input, int64_t axis,
                 const Extent &start, const Extent &count, int64_t step = 1);
Value reverseAlong(graph::Builder &builder, Value input, int64_t axis);
/// The slice at `index`, without that axis.
Value takeAlong(graph::Builder &builder, Value input, int64_t axis,
                const Extent &index);
Value gatherAlong(graph::Builder &builder, Value input, int64_t axis,
                  ArrayRef<int64_t> indices);
Value gatherAlong(graph::Builder &builder, Value input, int64_t axis,
                  Value indices);
/// Joins one or more tensors along a new axis.
Value stackAlong(graph::Builder &builder, ArrayRef<Value> inputs, int64_t axis);
/// Adds an axis of extent 1.
Value addAxis(graph::Builder &builder, Value input, int64_t axis);
Value moveAxis(graph::Builder &builder, Value input, int64_t from, int64_t to);

/// Refuses an extent that varies where a decomposition needs its value.
FailureOr<int64_t> expectConstant(const Extent &extent, Location loc);

/// `role` names the tensor in an error.
LogicalResult expectShape(Value value, const Extents &shape, StringRef role,
                          Location loc);
LogicalResult expectRank(Value value, size_t rank, StringRef role,
                         Location loc);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_AXES_H
