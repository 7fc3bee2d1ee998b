#ifndef PRECAST_COMPILER_IMPORT_GROWINGSTATES_H
#define PRECAST_COMPILER_IMPORT_GROWINGSTATES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast {

/// Gives each state whose length varies along one axis, as a cache that grows
/// by concatenation does, a buffer of its greatest size and a further state for
/// its length. What a function appends is then written in place.
LogicalResult boundGrowingStates(ModuleOp module);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_GROWINGSTATES_H
