// Sampling at coordinates that are computed at run time. A grid is
// [batch, spatial..., axes], with the last spatial axis's coordinate first. The
// input spans -1 to 1: from center to center of its corner elements if
// `alignsCorners`, and otherwise from edge to edge.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_GRIDS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_GRIDS_H

#include "compiler/import/decompose/Expr.h"
#include "compiler/import/decompose/Resampling.h"

namespace mlir::precast {

/// What lies beyond the input.
enum class GridPadding : uint8_t { Zeros, Border, Reflection };

struct GridOptions {
  Interpolation interpolation;
  GridPadding padding;
  bool alignsCorners;
};

/// Samples [batch, channels, spatial...], which has no empty spatial axis, and
/// gives [batch, points, channels]. `coordinates` has a [batch, points] for
/// each spatial axis in order, counted in elements.
Expr buildSamples(Expr input, ArrayRef<Expr> coordinates,
                  const GridOptions &options);

/// Takes and gives [batch, channels, spatial...].
Value buildGridSample(graph::Builder &builder, Value input, Value grid,
                      const GridOptions &options);

/// The grid of `extents` under each of `matrices`, [batch, axes, axes + 1].
Value buildAffineGrid(graph::Builder &builder, Value matrices,
                      ArrayRef<int64_t> extents, bool alignsCorners);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_GRIDS_H
