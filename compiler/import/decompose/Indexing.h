// Decompositions of ops that read or write where a tensor of indices says. An
// index that is out of range fails the run. Axes are normalized.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_INDEXING_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_INDEXING_H

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

/// Refuses constant indices that would fail in every run.
LogicalResult verifyConstantIndices(Value indices, int64_t extent,
                                    Location loc);

/// `indices` as i64, failing the run unless each is from 0 to `count` - 1.
Value buildRangeCheck(graph::Builder &builder, Value indices,
                      const Extent &count);

/// The last axis of `indices` has coordinates along the axes of `input` that
/// follow the `batchAxes` which the two share.
Value buildGatherNd(graph::Builder &builder, Value input, Value indices,
                    int64_t batchAxes);

/// A mean takes in the element that was there before.
enum class ScatterReduction : uint8_t { Replace, Add, Mul, Max, Min, Mean };

Value buildScatterElements(graph::Builder &builder, Value input, Value indices,
                           Value updates, int64_t axis,
                           ScatterReduction reduction);
Value buildScatterNd(graph::Builder &builder, Value input, Value indices,
                     Value updates, ScatterReduction reduction);

/// Writes `update` along `axis`, from a start for each position on axis 0.
Value buildCacheUpdate(graph::Builder &builder, Value cache, Value update,
                       Value starts, int64_t axis, bool isCircular);

/// Booleans with a new `axis` of `depth`, true at the position that each index
/// names. An index outside that axis names none.
Value buildOneHot(graph::Builder &builder, Value indices, const Extent &depth,
                  int64_t axis);

/// Reverses the first `lengths[i]` steps of each sequence i.
Value buildReverseSequences(graph::Builder &builder, Value input, Value lengths,
                            int64_t batchAxis, int64_t timeAxis);

/// A matrix of i64 that holds each element's column minus its row.
Value buildDiagonalNumbers(graph::Builder &builder, const Extent &rows,
                           const Extent &columns);

/// Zeroes what lies to one side of `diagonal`, an integer of rank 0.
Value buildTriangle(graph::Builder &builder, Value input, Value diagonal,
                    bool keepUpper);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_INDEXING_H
