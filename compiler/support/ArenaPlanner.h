#ifndef PRECAST_COMPILER_SUPPORT_ARENAPLANNER_H
#define PRECAST_COMPILER_SUPPORT_ARENAPLANNER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"

namespace mlir::precast {

/// Memory that is needed from step `first` to step `last`, both included.
struct ArenaRequest {
  int64_t bytes;
  int64_t first;
  int64_t last;
};

struct ArenaPlan {
  /// One for each request.
  SmallVector<int64_t> offsets;
  int64_t bytes = 0;
};

/// Places the requests so that no two that are live at once overlap. It
/// searches, for a bounded time, until it is within 1% of the greatest sum of
/// live bytes.
ArenaPlan planArena(ArrayRef<ArenaRequest> requests, int64_t alignment);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_ARENAPLANNER_H
