// Pooling over regions of an image that are given at run time.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_REGIONS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_REGIONS_H

#include "compiler/import/decompose/Expr.h"

namespace mlir::precast {

struct RegionOptions {
  /// How many bins a region is cut into.
  int64_t rows;
  int64_t columns;
  /// For each axis of a bin. With 0, as many as it spans elements, rounded up.
  int64_t samples;
  /// From the regions' units to elements.
  float scale;
  /// Otherwise an element's center is at its index, and a region spans at least
  /// one element.
  bool hasHalfPixelCenters;
  /// The greatest weighted neighbour of any sample, and not the samples' mean.
  bool takesMaximum;
};

/// Takes [batch, channels, height, width] and gives
/// [regions, channels, rows, columns]. Each row of `regions` is left, top,
/// right and bottom, and `images` says where in the batch it is.
Expr buildRegionAlign(Expr x, Expr regions, Value images,
                      const RegionOptions &options);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_REGIONS_H
