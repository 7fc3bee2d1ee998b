// Decompositions of the windowed ops that `graph` has no op for. They take and
// give [batch, channels, spatial...], and the window's lists are positive
// 32-bit values, pads aside.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_SLIDINGWINDOWS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_SLIDINGWINDOWS_H

#include "compiler/import/decompose/Windows.h"

namespace mlir::precast {

/// The extent that windows cover when one is placed for each of `count` inputs.
/// Saturates far above any valid extent.
int64_t getCoveredExtent(const WindowOptions &window, size_t axis,
                         int64_t count);

/// The filter is [channels, outputs / groups, spatial...]. The window's pads
/// crop the result, or extend it if negative. `bias` may be null.
Value buildConvTranspose(graph::Builder &builder, Value input, Value filter,
                         Value bias, const WindowOptions &window,
                         int64_t groups);

/// The norm of order `power` over each window.
Value buildLpPool(graph::Builder &builder, Value input, WindowOptions window,
                  int64_t power);

/// Where, within its channel, each window's first greatest element lies.
Value buildMaxPoolIndices(graph::Builder &builder, Value input,
                          const WindowOptions &window, bool isColumnMajor);

/// Sums [batch, channels * taps, windows] into an image of `extents`.
Value buildColumnsToImage(graph::Builder &builder, Value input,
                          ArrayRef<int64_t> extents,
                          const WindowOptions &window);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_SLIDINGWINDOWS_H
