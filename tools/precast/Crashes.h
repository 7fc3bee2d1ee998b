#ifndef PRECAST_TOOLS_PRECAST_CRASHES_H
#define PRECAST_TOOLS_PRECAST_CRASHES_H

namespace mlir::precast {

/// From now on a crash, or a lack of memory, removes unfinished files, says
/// what to do, and exits with a status.
void handleCrashes();

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_CRASHES_H
