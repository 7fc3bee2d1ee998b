// Where the taps of a sliding window fall, worked out when compiling.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_WINDOWTAPS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_WINDOWTAPS_H

#include "compiler/import/decompose/Windows.h"

namespace mlir::precast {

/// Calls `visit` with each position in `shape`, in row-major order.
void forEachPosition(ArrayRef<int64_t> shape,
                     function_ref<void(ArrayRef<int64_t>)> visit);

graph::Shape join(ArrayRef<int64_t> first, ArrayRef<int64_t> second);

/// How many windows fit along each of `extents`.
FailureOr<graph::Shape> countWindows(ArrayRef<int64_t> extents,
                                     const WindowOptions &window, Location loc);

/// For each of `counts` windows and each of its taps, the offset under
/// `strides` in an image of `extents`, or -1 in the padding.
FailureOr<SmallVector<int64_t>>
locateTaps(ArrayRef<int64_t> extents, ArrayRef<int64_t> strides,
           ArrayRef<int64_t> counts, const WindowOptions &window, Location loc);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_WINDOWTAPS_H
