// Orders tasks into few runs, each of which is on one worker.

#ifndef PRECAST_COMPILER_SUPPORT_SCHEDULER_H
#define PRECAST_COMPILER_SUPPORT_SCHEDULER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace mlir::precast {

struct Task {
  unsigned worker;
  /// The earlier tasks whose results it takes.
  llvm::SmallVector<unsigned, 2> needs;
};

/// Gives runs of tasks, each ascending and all of one worker. A run needs only
/// what it or earlier runs make, so there is no cycle. A worker waits until no
/// lower one has anything to do, which gives the highest the fewest runs that
/// any order could.
///
/// For workers from `firstRemote` on, a result costs less if it stays within a
/// run. Their tasks wait for the run that first needs them, if it is their own.
std::vector<std::vector<unsigned>> scheduleRuns(llvm::ArrayRef<Task> tasks,
                                                unsigned firstRemote);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_SCHEDULER_H
