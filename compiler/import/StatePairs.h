#ifndef PRECAST_COMPILER_IMPORT_STATEPAIRS_H
#define PRECAST_COMPILER_IMPORT_STATEPAIRS_H

#include "compiler/import/ModelOptions.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::precast {

/// Turns the inputs and outputs that `pairs` name into states, which take the
/// inputs' names. A method may have either side alone; with `needsBothSides`,
/// some other method must then have the other.
LogicalResult bindStatePairs(ModuleOp module, ArrayRef<StatePair> pairs,
                             bool needsBothSides);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_STATEPAIRS_H
