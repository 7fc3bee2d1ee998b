#ifndef PRECAST_COMPILER_PLACE_RUNS_H
#define PRECAST_COMPILER_PLACE_RUNS_H

#include "compiler/backends/Backend.h"

namespace mlir::precast {

/// Ops that run one after another on one backend, or on none.
struct Run {
  StringAttr backend;
  SmallVector<Operation *> ops;
};

/// Orders the ops of `block`, but for its constants, so that the first of
/// `backends` has as few runs as can be. Each op must be placed on one of them,
/// or on none. The block is left as it is.
std::vector<Run> findRuns(Block &block, ArrayRef<NamedBackend> backends);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLACE_RUNS_H
